"""The change model that gives each use of a target a transformer's vector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt
from sklearn.metrics.pairwise import cosine_distances

from senseshift.change.model import ChangeModel
from senseshift.change.space import Space, UseSample, documents_of, ids_of, sample_uses
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.corpus.reference import Reference
from senseshift.data.types import Usage
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.encoder.inputs import Tokenising
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.uses import Scale, UseEncoder
from senseshift.workspace import Workspace

#: With fewer targets, their own uses are no fair sample to standardise by. Centred on their own mean, one word's two
#: periods would point in opposite directions, however alike they are.
_ENOUGH_TARGETS = 20


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/model/contextual")
class Contextual(ChangeModel):
    """Represents each use of the targets by a pretrained transformer's vector. It scores no other words.

    Args:
        encoder: A Hugging Face name, a folder, or "run:NAME" for the encoder that a run has tuned.
        layer: The layers to average, where -1 is the last, or "auto" for the top sixth.
        standardise: Whether each dimension is scaled over the uses of ordinary words. With 20 or more targets, the
            score is made from vectors that are scaled over their uses instead, and the verdict is not.
        max_uses: The most uses of each target in each period. They are spread over its documents.
        max_length: The most tokens around the target that the encoder reads.
        fold_unknown: Whether characters that the tokenizer does not know are replaced by ones that it does.
        markers: The two strings that a word-in-context encoder expects around the target, or None.
    """

    encoder: str = FROM_YAML
    layer: list[int] | Literal["auto"] = FROM_YAML
    standardise: bool = FROM_YAML
    max_uses: PositiveInt = FROM_YAML
    max_length: PositiveInt = FROM_YAML
    fold_unknown: bool = FROM_YAML
    markers: tuple[str, str] | None = FROM_YAML

    uses = ("measure", "trainer")
    by_use = True

    @cached_property
    def pretrained(self) -> Encoder:
        """Return the encoder that the setting `encoder` names."""
        return Encoder(self.encoder)

    def check(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[str]:
        """Refuse an encoder or a layer that cannot serve for the sampled uses, and return notes for the user."""
        pooled = _pooled(self._samples(periods, targets, workspace.seed))
        return self._encoder(periods).check(pooled | {Reference.NAME: Reference.of(periods).uses}, workspace.cache)

    def represent(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        """Return for each period a space in which a target's row is the matrix of its sampled uses' vectors."""
        samples = self._samples(periods, targets, workspace.seed)
        reference = Reference.of(periods).uses
        words = _pooled(samples) | {Reference.NAME: reference}
        encoded = self._encoder(periods).encode(words, groups["trainer"], workspace)
        layers = {word: vectors.target for word, vectors in encoded}
        ordinary = layers.pop(Reference.NAME)
        scale = Scale.of(ordinary) if self.standardise else Scale()
        distance = _ordinary_distance(reference, scale(ordinary))
        absolute = [replace(space, ordinary_distance=distance) for space in _spaces(samples, layers, scale)]
        if not self.standardise or len(layers) < _ENOUGH_TARGETS:
            return absolute
        # The targets' own scale ranks them better, but no verdict may depend on it.
        relative = _spaces(samples, layers, Scale.of(np.hstack(list(layers.values()))))
        return [
            replace(space, absolute=own, ordinary_distance=distance)
            for space, own in zip(relative, absolute, strict=True)
        ]

    def _samples(self, periods: Sequence[Period], targets: Sequence[str], seed: int) -> list[UseSample]:
        """Draw up to `max_uses` uses of each target from each period, and return them by period and word."""
        return [sample_uses(period, targets, self.max_uses, seed) for period in periods]

    def _encoder(self, periods: Sequence[Period]) -> UseEncoder:
        tokenising = Tokenising(self.pretrained, self.max_length, self.fold_unknown, markers=self.markers)
        return UseEncoder(tokenising, self.layer, isinstance(periods[0], Index))


def _pooled(samples: Sequence[UseSample]) -> dict[str, list[Usage]]:
    """Return each word's sampled uses from all periods together."""
    words: dict[str, list[Usage]] = {}
    for sample in samples:
        for word, uses in sample.items():
            words.setdefault(word, []).extend(uses)
    return words


def _spaces(samples: Sequence[UseSample], layers: Mapping[str, np.ndarray], scale: Scale) -> list[Space]:
    """Return a space for each period, given the layers of each word's `_pooled` uses."""
    vectors = {word: iter(scale(own)) for word, own in layers.items()}
    spaces = []
    for sample in samples:
        matrices = (np.array([next(vectors[word]) for _ in uses]) for word, uses in sample.items())
        rows = np.fromiter(matrices, dtype=object)
        spaces.append(Space(list(sample), rows, documents=documents_of(sample), ids=ids_of(sample)))
    return spaces


def _ordinary_distance(uses: Sequence[Usage], vectors: np.ndarray) -> float:
    """Return the mean cosine distance between two uses of one word, averaged over the words of these uses."""
    words = np.array([use.lemma for use in uses])
    distances = (cosine_distances(vectors[words == word]) for word in np.unique(words))
    return float(np.mean([own[np.triu_indices_from(own, 1)].mean() for own in distances]))
