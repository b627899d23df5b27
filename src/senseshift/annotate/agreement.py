"""How well the people who labelled the same uses agree."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from sklearn.metrics import accuracy_score, cohen_kappa_score

from senseshift.annotate.labels import Answer, Label


class Agreement(NamedTuple):
    """Two annotators compared, on the uses that both have answered."""

    first: str
    second: str
    uses: int
    #: The share of those uses to which they gave the same answer.
    same: float
    #: Cohen's kappa. It is None while they have given only one and the same answer, where it is not defined.
    kappa: float | None
    #: On how many uses they differ now, after any revisions.
    disputed: int


def agreements(labels: Sequence[Label]) -> list[Agreement]:
    """Compare each two annotators who share any use. "Unclear" and "not this word" count as answers.

    An answer that was revised in view of the other's counts as it first was, or settling disputes would raise kappa.
    """
    answers: dict[str, dict[int, Answer]] = defaultdict(dict)
    for label in labels:
        answers[label.annotator][label.position] = label.answer
    found = []
    for first, second in combinations(sorted(answers), 2):
        pairs = [(answer, answers[second][use]) for use, answer in answers[first].items() if use in answers[second]]
        if not pairs:
            continue
        ones = [one.first_answer or one.name for one, _ in pairs]
        others = [other.first_answer or other.name for _, other in pairs]
        kappa = float(cohen_kappa_score(ones, others)) if len({*ones, *others}) > 1 else None
        disputed = sum(one.name != other.name for one, other in pairs)
        found.append(Agreement(first, second, len(pairs), float(accuracy_score(ones, others)), kappa, disputed))
    return found
