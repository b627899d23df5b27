"""A saved gloss model's weights above the encoder, which turn the vectors of new uses into guesses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from senseshift.data.types import Usage
from senseshift.wsd.model import Guess
from senseshift.wsd.models.gloss.chooser import EntryChooser, Rivals
from senseshift.wsd.models.gloss.lexicon import Entry, Lexicon, labelled_entry
from senseshift.wsd.models.gloss.scorer import Candidates, SenseScorer
from senseshift.wsd.tagging.finder import form_of

_LEXICON = "lexicon.json"
_CHOOSER = "chooser.safetensors"
_USES_AT_ONCE = 256
#: This is added to how often an entry had a form, so that one which training never saw keeps a chance.
_UNSEEN = 0.5


class Tagger:
    """Guesses the sense of each use, and with it the lemma and the part of speech where those are not given.

    A sense's probability is that of its entry among the form's entries, times its own among the entry's senses.

    Args:
        candidates: The model's senses.
        scorer_weights: The file of the scorer's weights, in the saved model's folder.
    """

    def __init__(self, candidates: Candidates, scorer_weights: Path) -> None:
        self.inventory = candidates.senses.inventory
        self._candidates = candidates
        self._folder = scorer_weights.parent
        weights = load_file(scorer_weights)
        gloss_width, width = weights["projection"].shape
        with torch.device("meta"):
            self._scorer = SenseScorer(width, gloss_width, len(candidates.senses.learned))
        self._scorer.load_state_dict(weights, assign=True)
        self._pos_numbers = {pos: number for number, pos in enumerate(sorted({s.pos for s in self.inventory.senses}))}
        self._chooser = EntryChooser(width, len(self._pos_numbers))
        if (self._folder / _CHOOSER).exists():
            self._chooser.load_state_dict(load_file(self._folder / _CHOOSER))

    @torch.no_grad()
    def guess(self, usages: Sequence[Usage], vectors: np.ndarray) -> list[Guess]:
        """Guess each use's sense from its vector."""
        if not usages:
            return []
        entries = [self._entries(use) for use in usages]
        rivals, within_entries = self._rivals(usages, vectors, entries)
        remaining = iter(within_entries)
        guesses = []
        for own, shares in zip(entries, self._chooser(rivals).softmax(dim=1).tolist(), strict=True):
            best = [
                Guess(guess.sense, share * (guess.probability or 0), lemma=entry.lemma)
                for entry, guess, share in zip(own, islice(remaining, len(own)), shares, strict=False)
            ]
            guesses.append(max(best, key=lambda guess: guess.probability or 0))
        return guesses

    @torch.no_grad()
    def learn_entries(self, lexicon: Lexicon, usages: Sequence[Usage], vectors: np.ndarray) -> None:
        """Learn from labelled uses to choose among a lexicon's entries, and save both in the model's folder."""
        entries = [lexicon.entries(use) for use in usages]
        right = []
        for use, own in zip(usages, entries, strict=True):
            entry = labelled_entry(use, self.inventory)
            assert entry
            # A new use will not have been counted either.
            own[entry] -= 1
            right.append(list(own).index(entry))
        if usages:
            self._chooser.fit(self._rivals(usages, vectors, entries)[0], torch.tensor(right))
        lexicon.save(self._folder / _LEXICON)
        save_file(self._chooser.state_dict(), self._folder / _CHOOSER)

    def _entries(self, use: Usage) -> dict[Entry, int]:
        """Return a use's possible entries. A model of format 2 has no lexicon, and takes a lemma's senses as one."""
        return self._lexicon.entries(use) if self._lexicon else {Entry(use.lemma, use.pos or ""): 0}

    @cached_property
    def _lexicon(self) -> Lexicon | None:
        file = self._folder / _LEXICON
        return Lexicon.load(file, self.inventory) if file.exists() else None

    def _rivals(
        self, usages: Sequence[Usage], vectors: np.ndarray, entries: Sequence[Mapping[Entry, int]]
    ) -> tuple[Rivals, list[Guess]]:
        """Score the senses of each use's entries. Return what the chooser reads, and each entry's best sense."""
        rows = [row for row, own in enumerate(entries) for _ in own]
        readings = [
            replace(use, lemma=entry.lemma, pos=entry.pos)
            for use, own in zip(usages, entries, strict=True)
            for entry in own
        ]
        guesses = []
        fits = []
        for start in range(0, len(rows), _USES_AT_ONCE):
            batch = slice(start, start + _USES_AT_ONCE)
            scores, _ = self._scorer(torch.from_numpy(vectors[rows[batch]]), self._candidates.choices(readings[batch]))
            guesses += self._candidates.guesses(readings[batch], scores)
            fits.append(scores.logsumexp(dim=1))
        counts = torch.tensor([count for own in entries for count in own.values()])
        is_spelt_so = torch.tensor([form_of(use) == use.lemma for use in readings])
        features = torch.stack([(counts + _UNSEEN).log(), torch.cat(fits), is_spelt_so], dim=1)
        # A part of speech that no sense has belongs to a use's only entry, so any number does for it.
        pos = torch.tensor([self._pos_numbers.get(use.pos or "", 0) for use in readings])
        standardised = self._scorer.standardised(torch.from_numpy(vectors))
        return Rivals.of(standardised, features, pos, [len(own) for own in entries]), guesses
