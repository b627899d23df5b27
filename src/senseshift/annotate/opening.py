"""From a corpus or a table of uses to the words that are to be labelled."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from senseshift.annotate.labels import Label, answer_of
from senseshift.annotate.pool import Pool
from senseshift.annotate.word import Word
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.corpus.source import Quotation
from senseshift.data.corpus.tokenise import mended, on_one_line
from senseshift.data.labels.annotations import PICKED
from senseshift.data.labels.origin import origin_of
from senseshift.data.periods import assign_periods
from senseshift.data.tabular.rows import Row
from senseshift.data.types import Usage

#: So many sentences are shown on each side of a use, and at most so many characters of them.
_SENTENCES_AROUND = 3
_CHARACTERS_AROUND = 1500


def open_words(
    periods: Sequence[Period],
    targets: Sequence[str],
    table_rows: Iterable[tuple[Usage, Row]],
    labelled_ids: set[str],
    seed: int,
    sample: int | None,
) -> list[Word]:
    """Return each target that has any use, ready to be labelled.

    Args:
        periods: The dataset's opened periods. One alone is cut into round ones, as a timeline would cut it.
        targets: The names of the words.
        table_rows: Every row of the dataset, if it is a table of uses. Its labels and clusters are taken over.
        labelled_ids: The ids of the uses that have been labelled before.
        seed: The seed of the random order.
        sample: The most uses of a word to take from each period.
    """
    uses_by_word = defaultdict(list)
    for use in _uses_in_periods(periods, targets, seed):
        uses_by_word[use.lemma].append(use)
    rows_by_id = _rows_by_id(table_rows, [use for uses in uses_by_word.values() for use in uses])

    words = []
    for uses in (uses_by_word[target] for target in targets if target in uses_by_word):
        answered = {use.id for use in uses if any(map(_label_in, rows_by_id[use.id]))}
        drawn = {use.id: {row["drawn"] for row in rows_by_id[use.id]} - {""} for use in uses}
        # A table that `annotate` wrote holds no other uses, so its picked ones can never become a fair sample.
        picked = {name for name, ways in drawn.items() if ways == {PICKED}} if all(drawn.values()) else set()
        word = Word(Pool.of(uses, seed, sample, labelled_ids | answered, picked), partial(_surroundings, periods))
        for position, use in enumerate(word.pool.uses):
            for row in rows_by_id[use.id]:
                if origin_of(row):
                    word.clusters.setdefault(row["sense"], []).append(position)
                elif label := _label_in(row, position):
                    word.given_labels.append(label)
        word.clusters = dict(sorted(word.clusters.items()))
        words.append(word)
    return words


def _rows_by_id(table_rows: Iterable[tuple[Usage, Row]], uses: Sequence[Usage]) -> defaultdict[str, list[Row]]:
    """Return a table's rows for each of these uses. A second annotator's row may have another id for the same text."""
    ids = {use.id for use in uses}
    id_of_text = {(use.document, use.text, use.start): use.id for use in uses}
    rows = defaultdict(list)
    for use, row in table_rows:
        rows[use.id if use.id in ids else id_of_text.get((use.document, use.text, use.start), "")].append(row)
    return rows


def _label_in(row: Row, position: int = 0) -> Label | None:
    """Return the label that a person gave in a table's row, if there is one."""
    answer = None if origin_of(row) else answer_of(row["sense"], row["status"], row["first_answer"])
    return Label(position, row["annotator"], answer) if answer else None


def _uses_in_periods(periods: Sequence[Period], targets: Sequence[str], seed: int) -> Iterator[Usage]:
    """Yield every use of the targets with the name of its period, the oldest period first and the undated uses last."""
    if len(periods) > 1:
        for period in sorted(periods, key=lambda period: not period.name):
            yield from (replace(use, period=period.name) for use in period.uses(targets, None, seed))
        return
    [whole] = periods
    uses = whole.uses(targets, None, seed)
    # The cuts go by all the data, so that they do not depend on the targets.
    years = whole.documents["year"] if isinstance(whole, Index) else [use.year for use in whole.usages]
    dated = pd.Series([*(use.year for use in uses), *years], dtype="Int64")
    column = assign_periods(pd.DataFrame({"year": dated})).column[: len(uses)]
    for row in column.argsort(kind="stable"):
        yield replace(uses[row], period="" if pd.isna(column[row]) else column[row])


def _surroundings(periods: Sequence[Period], use: Usage) -> tuple[str, str]:
    """Return the sentences before and after a use's own, within its document. A table of uses has none."""
    index = next((period for period in periods if period.name == use.period), periods[0])
    if not (isinstance(index, Index) and isinstance(use, Quotation)):
        return "", ""
    own = int(np.searchsorted(index.bounds, use.token, side="right")) - 1
    first, end = index.document_bounds[use.document_row : use.document_row + 2].tolist()

    def text_of(sentences: range) -> str:
        return " ".join(on_one_line(mended("".join(index.source(number).pieces))) for number in sentences)

    before = text_of(range(max(own - _SENTENCES_AROUND, first), own))
    after = text_of(range(own + 1, min(own + 1 + _SENTENCES_AROUND, end)))
    return before[-_CHARACTERS_AROUND:], after[:_CHARACTERS_AROUND]
