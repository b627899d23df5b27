"""Baselines that only count, always on the training part."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.wsd.model import Guess, Outcome, Study, WsdModel

Counts = Mapping[str, int]


@dataclass(frozen=True)
class MostFrequentSense(WsdModel):
    """Always the word's commonest sense in training."""

    #: Count within the example's own document, where training saw the word in it.
    per_document: bool

    def learns_from_dev(self) -> bool:
        return False

    def knows_documents(self) -> bool:
        return self.per_document

    def check(self, study: Study) -> int:
        if self.per_document and all(usage.document is None for usage in study.usages):
            raise InputError("MFS per document needs documents. Name the column with dataset.columns.document.")
        return 0

    def predict(self, study: Study) -> Outcome:
        outcome = Outcome()
        for part in study.parts():
            counts = self._count(study.at(part.train))
            outcome.add(part, [_guess(usage, *counts) for usage in study.at(part.test)])
        return outcome

    def kept_bytes(self, study: Study) -> int:
        return 50 * len({(usage.lemma, usage.document, usage.senses[0]) for usage in study.usages})

    def keep(self, study: Study, outcome: Outcome, folder: Path) -> None:
        counts = {part.word: self._count(study.at(part.train)) for part in study.refit_parts()}
        (folder / "counts.json").write_text(json.dumps(counts))

    def tag(self, study: Study, folder: Path) -> dict[int, Guess | None]:
        counts = json.loads((folder / "counts.json").read_text())
        return {row: _guess(usage, *counts[usage.lemma]) for row, usage in enumerate(study.usages)}

    def _count(self, train: Sequence[Usage]) -> tuple[Counts, Mapping[str, Counts]]:
        """Overall, and in each document."""
        by_document: dict[str, Counter[str]] = defaultdict(Counter)
        for usage in train if self.per_document else ():
            by_document[usage.document or ""][usage.senses[0]] += 1
        return Counter(usage.senses[0] for usage in train), by_document


def _guess(usage: Usage, overall: Counts, by_document: Mapping[str, Counts]) -> Guess:
    own = by_document.get(usage.document or "", overall)
    sense = _commonest(own, overall)
    return Guess(sense, own[sense] / sum(own.values()))


def most_frequent_document(train: Sequence[Usage]) -> str:
    counts = Counter(usage.document or "" for usage in train)
    return _commonest(counts, counts)


def _commonest(counts: Counts, overall: Counts) -> str:
    """Ties go to the label that is commoner overall, then to the first in the alphabet: never by the order of rows."""
    return min(counts, key=lambda label: (-counts[label], -overall[label], label))
