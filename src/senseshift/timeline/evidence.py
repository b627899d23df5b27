"""The uses that a timeline quotes: each sense's first and last, and some behind every point of a figure."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from senseshift.data.types import Usage
from senseshift.data.uses import UseTable

#: How many uses are quoted for one point.
QUOTED = 5
_POINT = ["lemma", "period", "sense"]


@dataclass(frozen=True)
class Quotation:
    """A use as a page shows it."""

    #: Its text is empty if the data has none.
    use: Usage
    #: Whether a person gave its sense.
    is_checked: bool


@dataclass(frozen=True)
class Point:
    """What lies behind one sense's share in one period."""

    #: The uses of the sense in each author, work or document that has any, most first.
    units: dict[str, int]
    quotations: list[Quotation]


@dataclass(frozen=True)
class Evidence:
    """All that a timeline quotes."""

    #: The rows of `attestations.tsv`.
    attestations: pd.DataFrame
    #: For each of those rows, its quotation.
    attested: list[Quotation]
    #: By the name of a table of shares, and then by lemma, period and sense.
    points: Mapping[str, Mapping[tuple[str, ...], Point]]


def gather_evidence(
    known: pd.DataFrame, plotted: Mapping[str, pd.DataFrame], drawn: Collection[str], dataset: UseTable
) -> Evidence:
    """Find the attestations of all senses, and the documents and uses behind the points of the words that are drawn.

    Each table has rows of `dataset`, with the columns of `count_words` and `is_checked`. `known` has all dated uses
    with a sense, and `plotted` those behind each table of shares, by that table's name.
    """
    attested = _one_in_each_group(known) if dataset.by else _first_and_last(known)
    shown = {name: uses[uses["lemma"].isin(list(drawn))] for name, uses in plotted.items()}
    samples = {name: _sample(uses) for name, uses in shown.items()}
    texts = dataset.quote({row for uses in (attested, *samples.values()) for row in uses.index})
    quotations = _quoted(attested, texts)
    points = {name: _points(uses, samples[name], texts) for name, uses in shown.items()}
    return Evidence(_attestation_table(attested, quotations), quotations, points)


def _points(uses: pd.DataFrame, sample: pd.DataFrame, texts: Mapping[int, Usage]) -> dict[tuple[str, ...], Point]:
    points: dict[tuple[str, ...], Point] = {}
    for key, quotation in zip(sample[_POINT].values, _quoted(sample, texts), strict=True):
        points.setdefault(tuple(key), Point({}, [])).quotations.append(quotation)
    counts = uses.groupby([*_POINT, "unit"], observed=True).size().sort_values(ascending=False, kind="stable")
    for (*key, unit), count in counts.items():
        points[tuple(key)].units[unit] = count
    return points


def _first_and_last(uses: pd.DataFrame) -> pd.DataFrame:
    """Return each sense's first and last use. Where nobody checked that one, the nearest checked one is added."""
    found = []
    for end, is_ascending in (("first", True), ("last", False)):
        ordered = uses.sort_values(["year", "period", "is_checked"], ascending=[is_ascending, is_ascending, False])
        outermost = ordered.drop_duplicates(["lemma", "sense"])
        checked = ordered[ordered["is_checked"]].drop_duplicates(["lemma", "sense"])
        found.append(outermost.assign(attestation=end))
        found.append(checked.drop(outermost.index, errors="ignore").assign(attestation=f"{end} checked"))
    first, first_checked, last, last_checked = found
    table = pd.concat([first, first_checked, last_checked, last]).astype({"lemma": object, "sense": object})
    return table.sort_values(["lemma", "sense"], kind="stable")


def _one_in_each_group(uses: pd.DataFrame) -> pd.DataFrame:
    """Return a use of each sense in each group, drawn at random. One that a person checked comes before a guess."""
    shuffled = uses.dropna(subset="period").sample(frac=1, random_state=0)
    chosen = shuffled.sort_values("is_checked", ascending=False, kind="stable").drop_duplicates(_POINT)
    table = chosen.assign(attestation="example").astype({"lemma": object, "sense": object})
    return table.sort_values(["lemma", "sense", "period"])


def _sample(uses: pd.DataFrame) -> pd.DataFrame:
    """Draw some uses for each point: one from each unit before a second from any, and in the order of years."""
    shuffled = uses.sample(frac=1, random_state=0)
    turn = shuffled.groupby([*_POINT, "unit"], observed=True, dropna=False).cumcount()
    spread = shuffled.assign(turn=turn).sort_values("turn", kind="stable")
    return spread.groupby(_POINT, observed=True).head(QUOTED).sort_values("year", kind="stable")


def _quoted(uses: pd.DataFrame, texts: Mapping[int, Usage]) -> list[Quotation]:
    """Return a quotation for each row, with the document and the year by which it was counted."""
    quotations = []
    for row in uses.itertuples():
        document = None if pd.isna(row.document) else row.document
        year = None if pd.isna(row.year) else int(row.year)
        quotations.append(Quotation(replace(texts[row.Index], document=document, year=year), row.is_checked))
    return quotations


def _attestation_table(uses: pd.DataFrame, quotations: list[Quotation]) -> pd.DataFrame:
    """Return the rows of `attestations.tsv`."""
    table = uses[["lemma", "sense", "attestation", "year", "period", "document", "is_checked", "run"]]
    table = table.astype({"year": "Int64", "period": object, "document": object, "is_checked": int, "run": object})
    table = table.rename(columns={"is_checked": "checked"}).reset_index(drop=True)
    rows = []
    for use in (quotation.use for quotation in quotations):
        text = (use.id, use.text[use.start : use.end], use.text) if use.text else (None, None, None)
        rows.append((*text, use.metadata.get("author"), use.metadata.get("title"), use.line))
    quoted = pd.DataFrame(rows, columns=["id", "target", "text", "author", "title", "line"])
    return table.join(quoted.astype({"line": "Int64"}))
