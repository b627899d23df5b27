"""The change model that gives each use of a target a transformer's vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt

from senseshift.change.model import ChangeModel
from senseshift.change.space import Space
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
        standardise: Whether each dimension is scaled over the uses of all targets, or of other words if those are few.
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
        return self._encoder(periods).check(pooled | self._reference(periods, pooled), workspace.cache)

    def represent(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        """Return for each period a space in which a target's row is the matrix of its sampled uses' vectors."""
        samples = self._samples(periods, targets, workspace.seed)
        pooled = _pooled(samples)
        encoded = self._encoder(periods).encode(pooled | self._reference(periods, pooled), groups["trainer"], workspace)
        layers = {word: vectors.target for word, vectors in encoded}
        scale = Scale()
        if self.standardise:
            scale = Scale.of(layers[Reference.NAME] if Reference.NAME in layers else np.hstack(list(layers.values())))
        vectors = {use: row for word in pooled for use, row in zip(pooled[word], scale(layers[word]), strict=True)}
        spaces = []
        for sample in samples:
            matrices = (np.array([vectors[use] for use in uses]) for uses in sample.values())
            documents = [[use.metadata.get("unit") or use.document or "" for use in uses] for uses in sample.values()]
            ids = [[use.id for use in uses] for uses in sample.values()]
            spaces.append(Space(list(sample), np.fromiter(matrices, dtype=object), documents=documents, ids=ids))
        return spaces

    def _samples(self, periods: Sequence[Period], targets: Sequence[str], seed: int) -> list[dict[str, list[Usage]]]:
        """Draw up to `max_uses` uses of each target from each period, and return them by period and word."""
        return [_by_word(period.uses(targets, self.max_uses, seed, spread=True)) for period in periods]

    def _reference(self, periods: Sequence[Period], pooled: dict[str, list[Usage]]) -> dict[str, list[Usage]]:
        """Return uses of ordinary words to standardise by, if the targets are too few for that, or else nothing."""
        is_needed = self.standardise and len(pooled) < _ENOUGH_TARGETS
        return {Reference.NAME: Reference.of(periods).uses} if is_needed else {}

    def _encoder(self, periods: Sequence[Period]) -> UseEncoder:
        tokenising = Tokenising(self.pretrained, self.max_length, self.fold_unknown, markers=self.markers)
        return UseEncoder(tokenising, self.layer, isinstance(periods[0], Index))


def _pooled(samples: Sequence[dict[str, list[Usage]]]) -> dict[str, list[Usage]]:
    """Return each word's sampled uses from all periods together."""
    return _by_word([use for sample in samples for uses in sample.values() for use in uses])


def _by_word(usages: Sequence[Usage]) -> dict[str, list[Usage]]:
    words: dict[str, list[Usage]] = {}
    for usage in usages:
        words.setdefault(usage.lemma, []).append(usage)
    return words
