"""Baselines that only count, always on the training part."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.wsd.model import Guess, Outcome, Study, WsdModel


@dataclass(frozen=True)
class MostFrequentSense(WsdModel):
    #: Count within the example's own document, where training saw the word in it.
    per_document: bool

    def check(self, study: Study) -> int:
        if self.per_document and all(usage.document is None for usage in study.usages):
            raise InputError("MFS per document needs documents. Name the column with dataset.columns.document.")
        return 0

    def predict(self, study: Study) -> Outcome:
        outcome = Outcome()
        for part in study.parts():
            train = study.at(part.train)
            overall = Counter(usage.senses[0] for usage in train)
            by_document: dict[str | None, Counter[str]] = defaultdict(Counter)
            for usage in train if self.per_document else ():
                by_document[usage.document][usage.senses[0]] += 1
            counts = (by_document.get(usage.document, overall) for usage in study.at(part.test))
            outcome.add(part, [Guess(_commonest(own, overall)) for own in counts])
        return outcome


def most_frequent_document(train: Sequence[Usage]) -> str:
    counts = Counter(usage.document or "" for usage in train)
    return _commonest(counts, counts)


def _commonest(counts: Counter[str], overall: Counter[str]) -> str:
    """Ties go to the label that is commoner overall, then to the first in the alphabet: never by the order of rows."""
    return min(counts, key=lambda label: (-counts[label], -overall[label], label))
