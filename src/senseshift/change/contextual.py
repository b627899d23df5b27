"""Change from a transformer's vector for each use of a word."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt

from senseshift.change.model import ChangeModel
from senseshift.change.space import Space
from senseshift.change.uses import Period, uses_in
from senseshift.encoder.inputs import Tokenising
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.vectors import Encoding
from senseshift.errors import InputError
from senseshift.workspace import Workspace


@dataclass(frozen=True)
class Contextual(ChangeModel):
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

    def represent(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        samples = [uses_in(period, targets, self.max_uses, workspace.seed) for period in periods]
        # In an order that ignores the periods, so that a shuffled control finds the vectors in the cache.
        usages = sorted({usage for sample in samples for usage in sample}, key=lambda usage: (usage.lemma, usage.id))
        if not usages:
            raise InputError("No target occurs in the text. Check the targets with dry_run=true.")
        encoder = Encoder(self.encoder)
        tokenised = Tokenising(encoder, self.max_length, self.fold_unknown, markers=self.markers).apply(
            usages, workspace.cache
        )
        encoding = Encoding(encoder, [use for use in tokenised.inputs if use], groups["trainer"])
        vectors = encoding.target_vectors(self._layers(tokenised.depth), workspace)
        if self.standardise:
            # A few huge dimensions otherwise decide every cosine.
            vectors = (vectors - vectors.mean(axis=0)) / np.maximum(vectors.std(axis=0), 1e-6)
        row = {usage: i for i, usage in enumerate(usages)}
        spaces = []
        for sample in samples:
            rows = defaultdict(list)
            for usage in sample:
                rows[usage.lemma].append(row[usage])
            spaces.append(Space(list(rows), np.fromiter((vectors[uses] for uses in rows.values()), dtype=object)))
        return spaces

    def _layers(self, depth: int) -> list[int]:
        if self.layer != "auto":
            return self.layer
        # A word-in-context encoder was trained for its last layer.
        return [depth if self.markers else round(depth * 2 / 3)]
