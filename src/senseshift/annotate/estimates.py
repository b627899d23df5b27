"""What the labels so far show: each sense's share and recall, and what to label next. Only random uses count."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from senseshift.annotate.classifier import Similarities, fit_guesses
from senseshift.annotate.labels import STATUSES, Label, agreed_answers
from senseshift.annotate.pool import Pool
from senseshift.annotate.queue import ENOUGH_USES, Kind
from senseshift.data.labels.annotations import PICKED, RANDOM
from senseshift.stats.intervals import accuracy_interval
from senseshift.timeline.frames import sense_shares

#: What the uses without a period are called.
UNDATED = "undated"
_FOLDS = 5
#: A sense that the model finds less often than this needs more examples.
_GOOD_RECALL = 0.7


class Recall(NamedTuple):
    """How many of one sense's random uses the model finds, when it has seen no label from their works."""

    tested: int
    found: int
    #: The 95% interval of their ratio. It is all of 0 to 1 while the uses come from one work.
    low: float
    high: float


class Advice(NamedTuple):
    """A sentence on what to label next, and the queue that does it."""

    text: str
    kind: Kind
    name: str


def shares_so_far(pool: Pool, labels: Sequence[Label], has_chosen_unit: bool = False) -> pd.DataFrame:
    """Return the table of shares that `timeline` would give for these labels. It is empty until one is random.

    With `has_chosen_unit`, the intervals count the units that the uses name, and not their authors or works.
    """
    sample = pool.random_sample({label.position for label in labels})
    is_dated = any(pool.orders)
    rows = []
    for position, annotator, answer in labels:
        use = pool.uses[position]
        source = {**use.metadata, "document": use.document, "year": use.year}
        if has_chosen_unit:
            source = {"document": use.metadata.get("unit") or use.document}
        row = {**source, "id": use.id, "lemma": use.lemma}
        row |= {"period": use.period if is_dated else UNDATED, "drawn": RANDOM if position in sample else PICKED}
        rows.append({**row, "annotator": annotator, "sense": answer.sense, "status": answer.status})
    if not any(row["sense"] and row["period"] and row["drawn"] == RANDOM for row in rows):
        return pd.DataFrame(columns=["period", "sense", "count", "uses", "share", "low", "high"])
    table = pd.DataFrame(rows)
    periods = [period for period in pool.orders if period] or [UNDATED]
    return sense_shares(table.assign(period=pd.Series(pd.Categorical(table["period"].replace("", None), periods))))


def held_out_recall(pool: Pool, labels: Sequence[Label], similarities: Similarities) -> dict[str, Recall]:
    """Test the model on the random uses by cross-validation over works, and return the recall of each sense.

    Picked uses only train, since the model itself chose them.
    """
    answers = agreed_answers(labels)
    sample = pool.random_sample({label.position for label in labels})
    positions = np.array(sorted(answers), int)
    units = _units(pool)[positions]
    if len(set(units)) < 2:
        return {}

    tests = []
    for train, test in GroupKFold(min(_FOLDS, len(set(units)))).split(positions, groups=units):
        guesses = fit_guesses(similarities, {position: answers[position] for position in positions[train].tolist()})
        for position, unit in zip(positions[test].tolist(), units[test], strict=True):
            if position in sample and answers[position] not in STATUSES:
                tests.append((answers[position], guesses.best(position) == answers[position], unit))

    recalls = {}
    for sense, own in pd.DataFrame(tests, columns=["sense", "is_found", "unit"]).groupby("sense"):
        low, high = accuracy_interval(own["is_found"], own["unit"]).values() or (0, 1)
        recalls[sense] = Recall(len(own), int(own["is_found"].sum()), low, high)
    return recalls


def _units(pool: Pool) -> np.ndarray:
    """Return a number for each use, which the uses of one author, work or document share, as the dataset's unit is."""
    names = [use.metadata.get("unit") or use.document or "" for use in pool.uses]
    # Where the data names no two, only the uses in one sentence are known to hang together.
    return pd.factorize(pd.Series(names if len(set(names)) > 1 else [use.text for use in pool.uses]))[0]


def advice_on(pool: Pool, labels: Sequence[Label], shares: pd.DataFrame, recalls: dict[str, Recall]) -> list[Advice]:
    """Return what would help most: examples of rare or ill-recognised senses, and random uses of the vaguest period."""
    advice = []
    counts = Counter(answer for answer in agreed_answers(labels).values() if answer not in STATUSES)
    for sense, count in reversed(counts.most_common()):
        recall = recalls.get(sense)
        if count < ENOUGH_USES:
            text = f"A model needs {ENOUGH_USES} uses or more, and this has {count}."
            advice.append(Advice(text, "likely", sense))
        elif recall and recall.tested >= ENOUGH_USES / 2 and recall.found < _GOOD_RECALL * recall.tested:
            text = f"The model finds only {recall.found} of its {recall.tested} random uses."
            advice.append(Advice(text, "likely", sense))

    answered = {label.position for label in labels}
    widths = (shares["high"] - shares["low"]).astype(float).fillna(1).groupby(shares["period"]).max()
    unfinished = [period for period, order in pool.orders.items() if period and not answered.issuperset(order)]
    if len(shares) and unfinished:
        period = max(unfinished, key=lambda period: widths.get(period, 1))
        text = f"Its widest interval spans {100 * widths.get(period, 1):.0f} points. Only random uses narrow it."
        advice.insert(0, Advice(text, "random", period))
    return advice
