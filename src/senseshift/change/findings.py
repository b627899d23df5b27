"""Makes a change job's tables of words: its scores, its discoveries, its candidates and every word's verdict."""

import re
from collections.abc import Collection, Sequence

import pandas as pd

from senseshift.change.dating.sides import counts_around, middle_year
from senseshift.change.dating.years import YEAR_COLUMNS
from senseshift.change.listing import ranked
from senseshift.change.noise.threshold import HAS_DIGITS, TOO_FEW_WORKS
from senseshift.change.scoring import with_counts
from senseshift.change.verdicts import verdicts
from senseshift.corpus.period import Period, running_text
from senseshift.index.period import counts_side_by_side

#: How many words a run proposes for a closer look.
CANDIDATES = 100
#: The first columns of `scores.tsv`.
_FIRST_COLUMNS = ["score", "changed", "is_target", "count_old", "count_new"]
#: A word's uses on the two sides that its score compares.
_USES = ["count_old", "count_new"]
#: A digit, unless it only numbers a homograph, as in dico#2.
_DIGIT = re.compile(r"^[^#]*\d")


def has_digits(words: pd.Index, targets: Sequence[str]) -> pd.Series:
    """Tell for each word whether it is left out of lists for its digits, as 1848 and 30th are. A target never is."""
    return pd.Series([bool(_DIGIT.match(word)) for word in words], words, dtype=bool) & ~words.isin(targets)


def with_flags(table: pd.DataFrame, targets: Sequence[str], min_uses: int) -> pd.DataFrame:
    """Return a table of words with the columns `is_target` and `is_frequent`."""
    is_rare = table[_USES].min(axis=1) < min_uses
    return table.assign(is_target=table.index.isin(targets), is_frequent=~is_rare)


def with_documents(table: pd.DataFrame, periods: Sequence[Period]) -> pd.DataFrame:
    """Return a table of words with the number of documents that hold each in the first and the last period.

    The table of a search has them already.
    """
    if len(periods) == 1:
        return table
    for name, period in (("documents_old", periods[0]), ("documents_new", periods[-1])):
        documents = period.document_frequencies.astype("Int64")
        table = table.assign(**{name: documents.reindex(table.index, fill_value=0 if len(documents) else None)})
    return table


def without_unsound_flags(table: pd.DataFrame, targets: Sequence[str], too_few_works: bool) -> pd.DataFrame:
    """Return the words that a test has labelled, with no flag on tokens with digits, and none if works are too few."""
    if too_few_works:
        # What was tested then are passages of those few works, and their p-values would mislead.
        untested = dict.fromkeys(table.columns.intersection(["p_value", "q_value"]), float("nan"))
        return table.assign(changed=False, reason=TOO_FEW_WORKS, **untested)
    is_number = has_digits(table.index, targets)
    reasons = table.get("reason", pd.Series("", table.index))
    return table.assign(changed=table["changed"] & ~is_number, reason=reasons.mask(is_number, HAS_DIGITS))


def every_word(
    table: pd.DataFrame, periods: Sequence[Period], targets: Sequence[str], min_uses: int, scores_all_words: bool
) -> pd.DataFrame:
    """Return the labelled words by falling score, then the unscored targets, and then the corpus's other words.

    Each has its counts, its flags and its `verdict`. In a search, a dated word is counted on each side of its `year`.

    Args:
        table: The scored words, as the threshold has labelled them, with their years if they were dated.
        periods: The periods, or the one span that was searched.
        targets: The job's targets.
        min_uses: How many uses on each side make a word frequent.
        scores_all_words: Whether the model scores every word that has enough uses in enough works.
    """
    table = table.sort_index().sort_values("score", ascending=False, kind="stable")
    uses = counts_side_by_side(periods).sum(axis=1)
    words = pd.Index([*table.index, *targets, *uses.index[uses > 0]], dtype=object).unique()
    if len(periods) == 1:
        split_years = table["year"].fillna(table["split_year"]) if "year" in table else table["split_year"]
        (span,) = running_text(periods)
        counts = counts_around(span, split_years.astype(int)).reindex(words)
        counts = counts.fillna({"split_year": middle_year(span)}).fillna(0)
        table = table.reindex(words).assign(**counts.astype("Int64"))
    else:
        table = with_documents(with_counts(table.reindex(words), periods), periods)
    table = with_flags(table, targets, min_uses)
    return table.assign(verdict=verdicts(table, has_digits(words, targets), scores_all_words))


def scores_table(words: pd.DataFrame) -> pd.DataFrame:
    """Return the table of `scores.tsv` from that of `every_word`: the scored words and the targets."""
    rows = words[words["score"].notna() | words["is_target"]]
    rows = rows[[*_FIRST_COLUMNS, *rows.columns.drop([*_FIRST_COLUMNS, "is_frequent"])]]
    return rows.astype(dict.fromkeys(_FIRST_COLUMNS[1:], "Int64")).rename_axis("word").reset_index()


def vocabulary_table(words: pd.DataFrame) -> pd.DataFrame:
    """Return each word's verdict, uses and years, from the table of `every_word`."""
    columns = ["verdict", *_USES, *words.columns.intersection([*YEAR_COLUMNS, "split_year"])]
    return words[columns].astype(dict.fromkeys(_USES, "Int64")).rename_axis("word").reset_index()


def discoveries_among(scores: pd.DataFrame, min_uses: int) -> pd.DataFrame:
    """Return the rows of `scores.tsv` that are listed, `ranked`: those of frequent words without digits."""
    is_rare = scores[_USES].astype(float).min(axis=1) < min_uses
    is_number = has_digits(pd.Index(scores["word"]), scores["word"][scores["is_target"] == 1]).to_numpy()
    return ranked(scores[scores["score"].notna() & ~is_rare & ~is_number])


def with_changed_targets(discoveries: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Return the discoveries together with the changed targets, `ranked`. The user asked for those, however rare."""
    is_changed_target = ((scores["is_target"] == 1) & (scores["changed"] == 1)).fillna(False)
    return ranked(scores[scores["word"].isin(discoveries["word"]) | is_changed_target])


def candidates_among(discoveries: pd.DataFrame, least_size: float, left_out: Collection[str]) -> tuple[str, ...]:
    """Return the best discoveries for a closer look, other than those `left_out`: the changed words, then near misses.

    A near miss has a change of `least_size`, and goes by its p-value, since the largest unproven differences are the
    names of single books. Without a test, the words go by their scores.
    """
    rows = discoveries[~discoveries["word"].isin(left_out)]
    if "size" in rows:
        is_near = (rows["changed"] == 0) & (rows["size"] >= least_size) & rows["p_value"].notna()
        near_misses = rows[is_near].sort_values("p_value", kind="stable")
        rows = pd.concat([rows[rows["changed"] == 1], near_misses, rows])
    return tuple(rows["word"].drop_duplicates()[:CANDIDATES])
