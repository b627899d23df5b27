"""Change from a transformer's vector for each use of a word."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt

from senseshift.change.model import ChangeModel
from senseshift.change.space import Space
from senseshift.data.labels.spans import Span, closed_up
from senseshift.data.types import Sentence, Usage
from senseshift.encoder.checks import check_encoder, check_layers
from senseshift.encoder.inputs import Input, Tokenised, Tokenising
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.vectors import Encoding
from senseshift.errors import InputError
from senseshift.index.period import Period
from senseshift.workspace import Workspace

#: With fewer, the targets' own uses are no fair sample to standardise by.
_ENOUGH_TARGETS = 20
_LEAST_OTHERS = 1000
_TAG = re.compile(r"(?<=[^\s\0])[_#]\w{1,5}(?![^\s\0])")


@dataclass(frozen=True)
class Contextual(ChangeModel):
    """A transformer's vector for each use of the targets."""

    encoder: str
    #: The layers to average, or "auto" for the one two thirds of the way up.
    layer: list[int] | Literal["auto"]
    standardise: bool
    max_uses: PositiveInt
    max_length: PositiveInt
    fold_unknown: bool
    markers: tuple[str, str] | None

    uses = ("measure", "trainer")
    by_use = True

    @cached_property
    def pretrained(self) -> Encoder:
        return Encoder(self.encoder)

    def check(self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any) -> list[str]:
        if self.markers and self.standardise and len(targets) < _ENOUGH_TARGETS:
            raise InputError(
                f"With markers, standardising needs {_ENOUGH_TARGETS} targets. Set model.standardise=false."
            )
        check_encoder(self.pretrained, workspace.cache)
        tokenised = self._tokenised(_pooled(self._samples(periods, targets, workspace.seed)), workspace)
        check_layers(self._layers(tokenised.depth), tokenised.depth)
        return tokenised.notes

    def represent(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        samples = self._samples(periods, targets, workspace.seed)
        usages = _pooled(samples)
        tokenised = self._tokenised(usages, workspace)
        inputs = [use for use in tokenised.inputs if use]
        few = self.standardise and len({usage.lemma for usage in usages}) < _ENOUGH_TARGETS
        others = _other_tokens(inputs, workspace.seed) if few else []
        encoding = Encoding(self.pretrained, inputs + others, groups["trainer"])
        vectors = encoding.target_vectors(self._layers(tokenised.depth), workspace)
        if self.standardise:
            # A few huge dimensions otherwise decide every cosine.
            population = vectors[len(inputs) :] if others else vectors
            vectors = (vectors - population.mean(axis=0)) / np.maximum(population.std(axis=0), 1e-6)
        row = {usage: i for i, usage in enumerate(usages)}
        spaces = []
        for sample in samples:
            rows = defaultdict(list)
            for usage in sample:
                rows[usage.lemma].append(row[usage])
            matrices = np.fromiter((vectors[uses] for uses in rows.values()), dtype=object)
            documents = [[usages[use].document or "" for use in uses] for uses in rows.values()]
            spaces.append(Space(list(rows), matrices, documents=documents))
        return spaces

    def _samples(self, periods: Sequence[Period], targets: Sequence[str], seed: int) -> list[list[Usage]]:
        samples = [period.uses(targets, self.max_uses, seed) for period in periods]
        return [list(map(_as_text, sample)) for sample in samples] if periods[0].has_text else samples

    def _tokenised(self, usages: Sequence[Usage], workspace: Workspace) -> Tokenised:
        tokenising = Tokenising(self.pretrained, self.max_length, self.fold_unknown, markers=self.markers)
        return tokenising.apply(usages, workspace.cache)

    def _layers(self, depth: int) -> list[int]:
        if self.layer != "auto":
            return self.layer
        # A word-in-context encoder was trained for its last layer.
        return [depth if self.markers else round(depth * 2 / 3)]


def _pooled(samples: Sequence[Sequence[Usage]]) -> list[Usage]:
    """In an order that ignores the periods, so that a shuffled control finds the vectors in the cache."""
    return sorted({usage for sample in samples for usage in sample}, key=lambda usage: (usage.lemma, usage.id))


def _other_tokens(inputs: Sequence[Input], seed: int) -> list[Input]:
    """Random tokens of the same sentences, which cost no more encoding.

    Centred on their own mean, one word's two periods would point in opposite directions, however alike they are.
    """
    rng, draws = np.random.default_rng(seed), math.ceil(_LEAST_OTHERS / len(inputs))
    places = ((use.ids, int(at)) for use in inputs for at in rng.integers(1, max(len(use.ids) - 1, 2), draws))
    return [Input(ids, at, at + 1) for ids, at in places]


def _as_text(usage: Usage) -> Usage:
    """As an encoder expects it: without a tokenised corpus's tags such as _nn, or its spaces in Japanese."""
    marked = Sentence.MARK.join(
        [usage.text[: usage.start], usage.text[usage.start : usage.end], usage.text[usage.end :]]
    )
    left, target, right = closed_up(_TAG.sub("", marked)).split(Sentence.MARK)
    return Usage(usage.id, usage.lemma, *Span.between(left, target, right), (), usage.document, usage.year)
