"""The models that are a logistic regression for each word: `ngram` and `hybrid`."""

import functools
import itertools
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from senseshift.data.labels.annotations import is_picked
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.encoder.checks import check_encoder, check_layers
from senseshift.workers.process import OnStep
from senseshift.wsd.classifiers.ngrams import NgramCounts
from senseshift.wsd.classifiers.regression import Regression, WordExamples
from senseshift.wsd.fits import FitScheduler
from senseshift.wsd.model import Guess, Outcome, Part, Study, WsdModel, weights_file
from senseshift.wsd.models.encoded import Encoded
from senseshift.wsd.splits import Split, sentence_of

#: One word's fits take only a moment, so words are cached and handed to workers in at most so many groups.
_MOST_GROUPS = 64
#: Leaving each example out takes time with the cube of their number. Of more than this, a fifth calibrates well.
_MOST_LEFT_OUT = 1000


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/model/ngram")
class Ngram(WsdModel):
    """`model=ngram`: a logistic regression for each word on the character n-grams around the target.

    Example:
        >>> Ngram(c=10)
        Ngram(c=10, train_on_dev=False)
    """

    #: The inverse strength of the regularisation, as in scikit-learn.
    c: PositiveFloat = FROM_YAML
    #: Whether the dev part trains too, since it has nothing to choose here.
    train_on_dev: bool = FROM_YAML

    def learns_from_dev(self) -> bool:
        """Tell whether the dev part is added to the training part."""
        return self.train_on_dev

    def predict(self, study: Study) -> Outcome:
        """Fit a regression for each word in each split, and guess that split's test examples."""
        parts = list(study.parts())
        words = [list(own) for _, own in itertools.groupby(parts, key=lambda part: part.word)]
        found = FitScheduler(study, self._key(), self._vectors, self._guess).cached(_grouped(words), len(parts))
        outcome = Outcome()
        for part, guesses in zip(parts, itertools.chain.from_iterable(found), strict=True):
            outcome.add(part, guesses)
        return outcome

    def calibration_split(self, study: Study) -> Split:
        """Test a small training part whole, since one regression can guess each of its examples as if it were left out.

        An example whose word is in the same sentence again is not tested, as that other use would give it away.
        """
        [split] = study.splits
        usual = super().calibration_split(study)
        trained = self._trained_rows(split)
        if len(trained) > _MOST_LEFT_OUT:
            return usual
        repeats = Counter((use.lemma, sentence_of(use)) for use in study.at(trained))
        is_tested = [repeats[use.lemma, sentence_of(use)] == 1 and not is_picked(use) for use in study.at(split.train)]
        return Split(split.train, split.dev, split.train[is_tested]) if sum(is_tested) > len(usual.test) else usual

    def keep(self, study: Study, outcome: Outcome, folder: Path) -> None:
        """Refit each word on all its examples, and save its weights in a folder."""
        save = functools.partial(self._save, folder)
        FitScheduler(study, self._key(), self._vectors, save).refit(_grouped(study.refit_parts()))

    def tag(self, study: Study, folder: Path) -> dict[int, Guess | None]:
        """Guess each use's sense, by its position, with the regressions that are saved in a folder."""
        vectors = self._vectors(study)
        guesses: dict[int, Guess | None] = {}
        for part in study.refit_parts():
            regression, ngrams = Regression.load(weights_file(folder, part.word))
            found = regression.guess(_examples(study, part.train, vectors, ngrams), np.arange(len(part.train)))
            guesses |= dict(zip(part.train.tolist(), found, strict=True))
        return guesses

    def _guess(self, study: Study, vectors: np.ndarray, words: list[list[Part]], on_step: OnStep) -> list[list[Guess]]:
        """Fit each part of some words, and return its test guesses. A word's n-grams are counted once."""
        guesses = []
        for parts in words:
            rows = study.rows_of(parts[0].word)
            examples = _examples(study, rows, vectors)
            for part in parts:
                train = rows.searchsorted(self._trained_rows(part))
                test = rows.searchsorted(part.test)
                regression = self._fit(examples, train)
                if np.isin(test, train).all():  # as in `calibration_split`
                    left_out = dict(zip(train, regression.guess_left_out(examples, train, self.c), strict=True))
                    guesses.append([left_out[row] for row in test])
                else:
                    guesses.append(regression.guess(examples, test))
                on_step(1 / len(words) / len(parts))
        return guesses

    def _trained_rows(self, split: Split) -> np.ndarray:
        """Return the rows of a split that the regressions are fitted on."""
        return np.union1d(split.train, split.dev) if self.train_on_dev else split.train

    def _save(self, folder: Path, study: Study, vectors: np.ndarray, parts: list[Part], on_step: OnStep) -> None:
        """Fit each of these parts, and write its weights into the folder."""
        for part in parts:
            examples = _examples(study, part.train, vectors)
            regression = self._fit(examples, np.arange(len(part.train)))
            regression.save(weights_file(folder, part.word), examples.ngrams.ngrams)
            on_step(1 / len(parts))

    def _fit(self, examples: WordExamples, rows: np.ndarray) -> Regression:
        """Fit a regression on some rows of one word's examples."""
        return Regression.fit(examples, rows, self.c, 0, 0)

    def _vectors(self, study: Study) -> np.ndarray:
        """Return the encoder's vector of each use. Without an encoder, the array has no columns."""
        return np.zeros((len(study.usages), 0))

    def _key(self) -> object:
        """Return what identifies this model's fits in the cache."""
        return self


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/model/hybrid")
class Hybrid(Encoded, Ngram):
    """`model=hybrid`: a logistic regression for each word on n-grams, a frozen encoder's vector and the document.

    Example:
        >>> Hybrid(encoder="google-bert/bert-base-cased", document_share=0).knows_documents()
        False
    """

    #: The layers to average, or "auto" for the top third.
    layer: list[int] | Literal["auto"] = FROM_YAML
    #: The weight (squared length) of the encoder's vector, where the sentence's n-grams have 1. 0 ignores the encoder.
    encoder_share: NonNegativeFloat = FROM_YAML
    #: The weight of the example's document, on the same scale. 0 ignores it.
    document_share: NonNegativeFloat = FROM_YAML

    def learns_from_dev(self) -> bool:
        """Tell whether the dev part is added to the training part."""
        return self.train_on_dev

    def knows_documents(self) -> bool:
        """Tell whether the document is among the features."""
        return self.document_share > 0

    def check(self, study: Study) -> int:
        """Refuse an encoder or layers that cannot be used, and return the number of fits ahead."""
        check_encoder(self.pretrained, study.workspace.cache)
        self._layers(study)
        return super().check(study)

    def _layers(self, study: Study) -> list[int]:
        """Return the numbers of the layers to average, and refuse those that the encoder lacks."""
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
    """Divide the words into a limited number of runs of neighbours."""
    size = math.ceil(len(words) / _MOST_GROUPS)
    return [words[start : start + size] for start in range(0, len(words), size)]


def _examples(
    study: Study, rows: np.ndarray, vectors: np.ndarray, ngrams: list[list[str]] | None = None
) -> WordExamples:
    """Collect the features of some uses of one word. `ngrams` fixes the columns to those of a saved model."""
    usages = study.at(rows)
    return WordExamples(usages, NgramCounts.of(usages, ngrams), vectors[rows])
