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
    """Always the commonest sense of the word and its part of speech in training, or else the dictionary's first."""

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

    def answerable(self, study: Study) -> int:
        return len(self.predict(study).guesses) if study.inventory else super().answerable(study)

    def predict(self, study: Study) -> Outcome:
        outcome = first_senses(study)
        for part in study.parts():
            train, test, counts = study.at(part.train), study.at(part.test), {}
            first = {pos: study.inventory.first(part.word, pos) for pos in {usage.pos for usage in test}}
            for pos in first:
                alike = [usage for usage in train if usage.pos in (pos, None)] if pos else train
                counts[pos] = self._count(alike or train) if alike or not first[pos] else None
            outcome.add(part, [(own := counts[use.pos]) and _guess(use, *own, first[use.pos]) for use in test])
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


def first_senses(study: Study) -> Outcome:
    """The dictionary's first sense for each test example that has one."""
    outcome = Outcome()
    for fold, split in enumerate(study.splits if study.inventory else ()):
        for row, usage in zip(split.test.tolist(), study.at(split.test), strict=True):
            if sense := study.inventory.first(usage.lemma, usage.pos):
                outcome.guesses[fold, row] = Guess(sense)
    return outcome


def _guess(usage: Usage, overall: Counts, by_document: Mapping[str, Counts], first: str | None = None) -> Guess:
    own = by_document.get(usage.document or "", overall)
    sense = _commonest(own, overall, first)
    return Guess(sense, own[sense] / sum(own.values()))


def most_frequent_document(train: Sequence[Usage]) -> str:
    counts = Counter(usage.document or "" for usage in train)
    return _commonest(counts, counts)


def _commonest(counts: Counts, overall: Counts, first: str | None = None) -> str:
    """Ties go to the label that is commoner overall, then to `first`, then by the alphabet: never by row order."""
    return min(counts, key=lambda label: (-counts[label], -overall[label], label != first, label))
