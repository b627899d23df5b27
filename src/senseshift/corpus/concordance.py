"""The uses of some words as a table, to read or to annotate."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

import pandas as pd
import regex

from senseshift.corpus.period import Period
from senseshift.corpus.source import Quotation
from senseshift.corpus.words.likely import skeleton
from senseshift.data.corpus.tokenise import UNSPACED
from senseshift.data.labels.found_by import FOUND_BY
from senseshift.data.types import Usage

#: The columns with which every concordance starts. The metadata follows them.
COLUMNS = ["id", "lemma", "sense", "target", "start", "end", "text", "left", "right", "document", "line", "year"]
COLUMNS += ["period"]
#: The context by which a concordance can be sorted.
Side = Literal["left", "right"]

#: The metadata that comes first, even where it is empty, and the metadata that senseshift adds, which comes last.
_FIRST = ("author", "title")
_LAST = ("work", "unit", "copy_of", FOUND_BY)
#: A reader of uses would take metadata under these headers for something else.
_RESERVED = ("split", "run", "probability")
#: A table of uses says in these how each was labelled. In a corpus's metadata they mean something else.
_OF_LABELS = ("annotator", "drawn", "status", "first_answer")
#: Turns into spaces the characters that would break a row's one line, or that a workbook cannot hold.
_CONTROLS = dict.fromkeys([*range(32), 0x85, 0x2028, 0x2029, 0xFFFE, 0xFFFF], " ")
#: In a script without spaces, each character is sorted by as a word would be.
_WORD = regex.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")


def concordance_of(periods: Sequence[Period], targets: Sequence[str], sample: int | None, seed: int) -> pd.DataFrame:
    """Return the uses of the targets, by target as they are listed and then in the corpus's order.

    With `sample`, at most so many uses of each target are drawn from each period, evenly over its documents.
    """
    order = {target: position for position, target in enumerate(targets)}
    uses = [(use, period.name) for period in periods for use in period.uses(targets, sample, seed, spread=True)]
    return concordance_table(sorted(uses, key=lambda pair: order[pair[0].lemma]))


def concordance_table(uses: Iterable[tuple[Usage, str]]) -> pd.DataFrame:
    """Return a table in the concordance's columns, given each use with the name of its period."""
    uses = list(uses)
    table = pd.DataFrame([_row(use, period) for use, period in uses], columns=COLUMNS)
    table = table.astype(dict.fromkeys(("start", "end", "line", "year"), "Int64"))
    return pd.concat([table, metadata_columns([use for use, _ in uses], [*COLUMNS, *_RESERVED])], axis=1)


def metadata_columns(uses: Sequence[Usage], taken: Collection[str]) -> pd.DataFrame:
    """Return a row of metadata for each use: `author`, `title`, the other columns, and last how it was found.

    A header that is among the columns `taken` by the rest of the table gets the prefix `listed_`.
    """
    if uses and isinstance(uses[0], Quotation):
        taken = [*taken, *_OF_LABELS]
    every = dict.fromkeys([*_FIRST, *(header for use in uses for header in use.metadata)])
    ordered = [*(header for header in every if header not in _LAST), *(header for header in _LAST if header in every)]
    table = {}
    for header in ordered:
        name = header
        while name.casefold() in taken or (name != header and name in every):
            name = f"listed_{name}"
        table[name] = [_on_one_line(use.metadata.get(header, "")) for use in uses]
    return pd.DataFrame(table, dtype=str)


def sorted_by_context(table: pd.DataFrame, side: Side) -> pd.DataFrame:
    """Sort each word's uses by the words on one side, the nearest first. Case, accents and punctuation do not count."""
    order = {lemma: position for position, lemma in enumerate(table["lemma"].unique())}
    step = -1 if side == "left" else 1
    keys = [
        (order[lemma], [skeleton(word) for word in _WORD.findall(context)[::step]])
        for lemma, context in zip(table["lemma"], table[side], strict=True)
    ]
    return table.iloc[sorted(range(len(keys)), key=keys.__getitem__)].reset_index(drop=True)


def _row(use: Usage, period: str) -> tuple[object, ...]:
    text = _on_one_line(use.text)
    left = text[: use.start]
    target = text[use.start : use.end]
    right = text[use.end :]
    # A user's own reader may number each word's uses anew.
    name = use.id if use.id.startswith(f"{use.lemma}:") else f"{use.lemma}:{use.id}"
    document = " ".join((use.document or "").split())
    return name, use.lemma, "", target, use.start, use.end, text, left, right, document, use.line, use.year, period


def _on_one_line(text: str) -> str:
    return text if text.isprintable() else text.translate(_CONTROLS)
