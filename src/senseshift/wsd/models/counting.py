"""Baselines that only count labels, always in the training part."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from senseshift.data.labels.annotations import is_picked
from senseshift.data.types import Usage
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError
from senseshift.wsd.model import Guess, Outcome, Study, WsdModel

#: How often each label occurs.
Counts = Mapping[str, int]


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/model/mfs")
class MostFrequentSense(WsdModel):
    """`model=mfs`: answers with the sense that training saw most often for the word and its part of speech.

    A word that training never saw gets the dictionary's first sense, if the data has a dictionary.
    """

    #: Whether to count within the example's own document, where training saw the word in it.
    per_document: bool = FROM_YAML

    def learns_from_dev(self) -> bool:
        """Return False, since only the training part is counted."""
        return False

    def knows_documents(self) -> bool:
        """Tell whether the senses are counted within each document."""
        return self.per_document

    def check(self, study: Study) -> int:
        """Refuse to count by document in data without documents. Return 0, since counting is no fit."""
        if self.per_document and all(usage.document is None for usage in study.usages):
            raise InputError("MFS per document needs documents. Name the column with dataset.columns.document.")
        return 0

    def answerable(self, study: Study) -> int:
        """Count the test examples whose word is in the training part or in the dictionary."""
        return len(self.predict(study).guesses) if study.inventory else super().answerable(study)

    def predict(self, study: Study) -> Outcome:
        """Answer each test example with the commonest sense in its split's training part."""
        outcome = first_senses(study)
        for part in study.parts():
            train = study.at(part.train)
            test = study.at(part.test)
            first = {pos: study.inventory.first(part.word, pos) for pos in {usage.pos for usage in test}}
            counts = {}
            for pos in first:
                alike = [usage for usage in train if usage.pos in (pos, None)] if pos else train
                # Where training lacks this part of speech, the dictionary's first sense stands, if there is one.
                if alike or not first[pos]:
                    counts[pos] = self._count(alike or train)
            guesses = [_guess(use, *counts[use.pos], first[use.pos]) if use.pos in counts else None for use in test]
            outcome.add(part, guesses)
        return outcome

    def keep(self, study: Study, outcome: Outcome, folder: Path) -> None:
        """Count each word's senses in all examples, and save the counts in a folder."""
        counts = {part.word: self._count(study.at(part.train)) for part in study.refit_parts()}
        (folder / "counts.json").write_text(json.dumps(counts))

    def tag(self, study: Study, folder: Path) -> dict[int, Guess | None]:
        """Answer each use, by its position, from the counts that are saved in a folder."""
        counts = json.loads((folder / "counts.json").read_text())
        return {row: _guess(usage, *counts[usage.lemma]) for row, usage in enumerate(study.usages)}

    def _count(self, train: Sequence[Usage]) -> tuple[Counts, Mapping[str, Counts]]:
        """Count the senses of some examples: overall, and with `per_document` in each document."""
        # Picked examples overstate the rare senses, which would make this baseline too easy to beat.
        train = [usage for usage in train if not is_picked(usage)] or train
        by_document: dict[str, Counter[str]] = defaultdict(Counter)
        for usage in train if self.per_document else ():
            by_document[usage.document or ""][usage.senses[0]] += 1
        return Counter(usage.senses[0] for usage in train), by_document


def first_senses(study: Study) -> Outcome:
    """Answer each test example with the dictionary's first sense for its word, if there is one."""
    outcome = Outcome()
    for fold, split in enumerate(study.splits if study.inventory else ()):
        for row, usage in zip(split.test.tolist(), study.at(split.test), strict=True):
            if sense := study.inventory.first(usage.lemma, usage.pos):
                outcome.guesses[fold, row] = Guess(sense)
    return outcome


def _guess(usage: Usage, overall: Counts, by_document: Mapping[str, Counts], first: str | None = None) -> Guess:
    """Answer with the commonest sense in the use's document, or else overall. Its share is the probability."""
    own = by_document.get(usage.document or "", overall)
    sense = _commonest(own, overall, first)
    return Guess(sense, own[sense] / sum(own.values()))


def most_frequent_document(train: Sequence[Usage]) -> str:
    """Return the document that holds most of these examples."""
    counts = Counter(usage.document or "" for usage in train)
    return _commonest(counts, counts)


def _commonest(counts: Counts, overall: Counts, first: str | None = None) -> str:
    """Return the label with the highest count.

    Ties go to the label that is commoner overall, then to `first`, then by the alphabet, and never by row order.
    """
    return min(counts, key=lambda label: (-counts[label], -overall[label], label != first, label))
