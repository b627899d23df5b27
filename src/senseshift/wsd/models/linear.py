"""The models that are a logistic regression for each word: `ngram` and `hybrid`."""

import functools
import itertools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from senseshift.encoder.checks import check_encoder, check_layers
from senseshift.workers import OnStep
from senseshift.wsd.fits import Fits
from senseshift.wsd.model import Guess, Outcome, Part, Study, WsdModel, weights_file
from senseshift.wsd.models.encoded import Encoded
from senseshift.wsd.training.ngrams import NgramCounts
from senseshift.wsd.training.regression import Regression, WordExamples

# A word's fits take a moment, so words are cached and handed to workers in groups.
_MOST_GROUPS = 64


@dataclass(frozen=True)
class Ngram(WsdModel):
    """Logistic regression on the character n-grams around the target."""

    #: scikit-learn's inverse strength of regularisation.
    c: PositiveFloat
    #: The dev part has nothing to choose here, so it may train. Off, the model sees what a neural one does.
    train_on_dev: bool

    def learns_from_dev(self) -> bool:
        return self.train_on_dev

    def predict(self, study: Study) -> Outcome:
        parts = list(study.parts())
        words = [list(own) for _, own in itertools.groupby(parts, key=lambda part: part.word)]
        found = Fits(study, self._key(), self._vectors, self._guess).cached(_grouped(words), len(parts))
        outcome = Outcome()
        for part, guesses in zip(parts, itertools.chain.from_iterable(found), strict=True):
            outcome.add(part, guesses)
        return outcome

    def kept_bytes(self, study: Study) -> int:
        total = 0
        for usages in (study.at(part.train) for part in study.refit_parts()):
            senses = len({usage.senses[0] for usage in usages})
            total += NgramCounts.of(usages).counts.shape[1] * (4 * senses + 16)
        return total

    def keep(self, study: Study, outcome: Outcome, folder: Path) -> None:
        save = functools.partial(self._save, folder)
        Fits(study, self._key(), self._vectors, save).refit(_grouped(study.refit_parts()))

    def tag(self, study: Study, folder: Path) -> dict[int, Guess | None]:
        vectors = self._vectors(study)
        guesses: dict[int, Guess | None] = {}
        for part in study.refit_parts():
            regression, ngrams = Regression.load(weights_file(folder, part.word))
            found = regression.guess(_examples(study, part.train, vectors, ngrams), np.arange(len(part.train)))
            guesses |= dict(zip(part.train.tolist(), found, strict=True))
        return guesses

    def _guess(self, study: Study, vectors: np.ndarray, words: list[list[Part]], on_step: OnStep) -> list[list[Guess]]:
        guesses = []
        for parts in words:
            rows = study.rows_of(parts[0].word)
            examples = _examples(study, rows, vectors)
            for part in parts:
                train = np.union1d(part.train, part.dev) if self.train_on_dev else part.train
                regression = self._fit(examples, rows.searchsorted(train))
                guesses.append(regression.guess(examples, rows.searchsorted(part.test)))
                on_step(1 / len(words) / len(parts))
        return guesses

    def _save(self, folder: Path, study: Study, vectors: np.ndarray, parts: list[Part], on_step: OnStep) -> None:
        for part in parts:
            examples = _examples(study, part.train, vectors)
            regression = self._fit(examples, np.arange(len(part.train)))
            regression.save(weights_file(folder, part.word), examples.ngrams.ngrams)
            on_step(1 / len(parts))

    def _fit(self, examples: WordExamples, rows: np.ndarray) -> Regression:
        return Regression.fit(examples, rows, self.c, 0, 0)

    def _vectors(self, study: Study) -> np.ndarray:
        return np.zeros((len(study.usages), 0))

    def _key(self) -> object:
        return self


@dataclass(frozen=True)
class Hybrid(Encoded, Ngram):
    """Logistic regression on n-grams, a frozen encoder's vector and the document."""

    #: The layers to average, or "auto" for the top third.
    layer: list[int] | Literal["auto"]
    #: The squared lengths of the standardised vector and of the document's indicator. The sentence's n-grams have 1.
    encoder_share: NonNegativeFloat
    document_share: NonNegativeFloat

    def learns_from_dev(self) -> bool:
        return self.train_on_dev

    def knows_documents(self) -> bool:
        return self.document_share > 0

    def check(self, study: Study) -> int:
        check_encoder(self.pretrained, study.workspace.cache)
        self._layers(study)
        return super().check(study)

    def _layers(self, study: Study) -> list[int]:
        depth = self.tokenise(study.usages, study.workspace).depth
        layers = list(range(depth * 2 // 3 + 1, depth + 1)) if self.layer == "auto" else self.layer
        check_layers(layers, depth)
        return layers

    def _fit(self, examples: WordExamples, rows: np.ndarray) -> Regression:
        return Regression.fit(examples, rows, self.c, self.encoder_share, self.document_share)

    def _vectors(self, study: Study) -> np.ndarray:
        if not self.encoder_share:
            return super()._vectors(study)
        return self.encoding(study).target_vectors(self._layers(study), study.workspace)

    def _key(self) -> object:
        return self, self.pretrained


def _grouped(words: list[Any]) -> list[list[Any]]:
    size = math.ceil(len(words) / _MOST_GROUPS)
    return [words[start : start + size] for start in range(0, len(words), size)]


def _examples(
    study: Study, rows: np.ndarray, vectors: np.ndarray, ngrams: list[list[str]] | None = None
) -> WordExamples:
    usages = study.at(rows)
    return WordExamples(usages, NgramCounts.of(usages, ngrams), vectors[rows])
