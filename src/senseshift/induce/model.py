"""The vector of a use, by which it is clustered."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, PositiveInt

from senseshift.corpus.reference import Reference
from senseshift.data.types import Usage
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.encoder.device import Hardware
from senseshift.encoder.inputs import Tokenising
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.uses import Scale, UseEncoder, UseVectors
from senseshift.induce.clustering import Points
from senseshift.induce.senses import sources_of
from senseshift.task import Model
from senseshift.workspace import Workspace

Words = Mapping[str, Sequence[Usage]]


@dataclass(frozen=True, kw_only=True)
@defaults_from("induce/model/contextual")
class UseModel(Model):
    """A transformer's vector for the target, plus that of its context, on the scale of the reference sample."""

    encoder: str = FROM_YAML
    #: The layers to average, or "auto" for the top sixth.
    layer: list[int] | Literal["auto"] = FROM_YAML
    #: The weight of the context's vector, where the target's is 1.
    context: NonNegativeFloat = FROM_YAML
    #: Whether each written form's own mean is taken out of the target's vector.
    ignore_form: bool = FROM_YAML
    max_length: PositiveInt = FROM_YAML
    fold_unknown: bool = FROM_YAML
    markers: tuple[str, str] | None = FROM_YAML

    uses = ("trainer",)

    @cached_property
    def pretrained(self) -> Encoder:
        return Encoder(self.encoder)

    def check(self, words: Words, reference: Reference, from_corpus: bool, workspace: Workspace) -> list[str]:
        return self._encoder(from_corpus).check({Reference.NAME: reference.uses, **words}, workspace.cache)

    def points(
        self, words: Words, reference: Reference, from_corpus: bool, hardware: Hardware, workspace: Workspace
    ) -> Iterator[tuple[str, Points]]:
        encoded = self._encoder(from_corpus).encode({Reference.NAME: reference.uses, **words}, hardware, workspace)
        _, ordinary = next(encoded)
        target_scale, context_scale = map(Scale.of, ordinary)

        def vectors_of(layers: UseVectors, uses: Sequence[Usage] = ()) -> np.ndarray:
            target = _unit(target_scale(layers.target))
            if uses and self.ignore_form:
                target = _unit(_without_forms(target, uses))
            return _unit(target + self.context * _unit(context_scale(layers.context)))

        vectors, lemmas = vectors_of(ordinary), np.array([use.lemma for use in reference.uses])
        usual = 1 - (vectors @ vectors.T)[np.triu(lemmas[:, None] == lemmas, 1)]
        for word, layers in encoded:
            yield (
                word,
                Points(vectors_of(layers, words[word]), sources_of(words[word]), usual, self.pretrained.is_tuned()),
            )

    def _encoder(self, from_corpus: bool) -> UseEncoder:
        tokenising = Tokenising(self.pretrained, self.max_length, self.fold_unknown, markers=self.markers)
        return UseEncoder(tokenising, self.layer, from_corpus)


def _without_forms(vectors: np.ndarray, uses: Sequence[Usage]) -> np.ndarray:
    """Moves each inflection, spelling and case to the word's mean. A rare one's own mean is trusted less."""
    forms = pd.factorize(np.array([use.text[use.start : use.end] for use in uses], dtype=object))[0]
    sums = np.eye(forms.max() + 1, dtype=np.float32)[forms].T @ (vectors - vectors.mean(axis=0))
    return vectors - (sums / (np.bincount(forms)[:, None] + 1).astype(np.float32))[forms]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
