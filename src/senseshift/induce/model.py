"""The model of `induce`, which gives each use of a word the vector by which it is clustered."""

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

#: The uses of each word, by word.
Words = Mapping[str, Sequence[Usage]]


@dataclass(frozen=True, kw_only=True)
@defaults_from("induce/model/contextual")
class UseModel(Model):
    """Represents a use by a transformer's vector for the target, plus the vector of its context.

    Both are standardised by a reference sample of ordinary words, so a word's vectors do not depend on other targets.

    Args:
        encoder: A Hugging Face name, a folder, or "run:NAME" for the encoder that a run has tuned.
        layer: The layers to average, where -1 is the last, or "auto" for the top sixth.
        context: The weight of the context's vector, where the target's is 1.
        ignore_form: Whether each inflection's and spelling's own mean is taken out of the target's vector.
        ignore_period: Whether the way in which all words differ between the periods is taken out of the vectors.
        max_length: The most tokens around the target that the encoder reads.
        fold_unknown: Whether characters that the tokenizer does not know are replaced by ones that it does.
        markers: The two strings that a word-in-context encoder expects around the target, or None.
    """

    encoder: str = FROM_YAML
    layer: list[int] | Literal["auto"] = FROM_YAML
    context: NonNegativeFloat = FROM_YAML
    ignore_form: bool = FROM_YAML
    ignore_period: bool = FROM_YAML
    max_length: PositiveInt = FROM_YAML
    fold_unknown: bool = FROM_YAML
    markers: tuple[str, str] | None = FROM_YAML

    uses = ("trainer",)

    @cached_property
    def pretrained(self) -> Encoder:
        """Return the encoder that the setting `encoder` names."""
        return Encoder(self.encoder)

    def check(self, words: Words, reference: Reference, from_corpus: bool, workspace: Workspace) -> list[str]:
        """Refuse an encoder or a layer that cannot serve for these uses, and return notes for the user."""
        return self.use_encoder(from_corpus).check({Reference.NAME: reference.uses, **words}, workspace.cache)

    def points(
        self,
        words: Words,
        reference: Reference,
        from_corpus: bool,
        hardware: Hardware,
        workspace: Workspace,
        further: Words | None = None,
    ) -> Iterator[tuple[str, Points]]:
        """Encode the uses of one word after another, and yield each word with its vectors, ready to be clustered.

        The vectors of a word's `further` uses follow those of its uses in `words`, on which they have no effect.
        """
        further = further or {}
        batches = {Reference.NAME: reference.uses}
        for word, uses in words.items():
            batches[word] = list(uses)
            if further.get(word):
                batches[f"{word}\xa0beyond its sample"] = list(further[word])
        encoded = self.use_encoder(from_corpus).encode(batches, hardware, workspace)
        _, ordinary = next(encoded)
        target_scale = Scale.of(ordinary.target)
        context_scale = Scale.of(ordinary.context)

        def vectors_of(layers: UseVectors, uses: Sequence[Usage] = (), sampled: int = 0) -> np.ndarray:
            target = _unit_length(target_scale(layers.target))
            if uses and self.ignore_form:
                target = _unit_length(without_forms(target, uses, sampled))
            return _unit_length(target + self.context * _unit_length(context_scale(layers.context)))

        vectors = vectors_of(ordinary)
        style = np.zeros(vectors.shape[1], np.float32)
        if self.ignore_period and reference.is_general:
            style = style_of_periods(vectors, reference.uses)
        gap = gap_of_periods(vectors, reference.uses)
        vectors = _without(style, vectors)
        lemmas = np.array([use.lemma for use in reference.uses])
        pairs_of_one_word = np.triu(lemmas[:, None] == lemmas, 1)
        usual = 1 - (vectors @ vectors.T)[pairs_of_one_word]
        for word, layers in encoded:
            uses = [*words[word], *further.get(word, ())]
            if further.get(word):
                _, rest = next(encoded)
                layers = UseVectors(*(np.concatenate(pair, axis=1) for pair in zip(layers, rest, strict=True)))
            own = _without(style, vectors_of(layers, uses, len(words[word])))
            yield word, Points(own, sources_of(uses), usual, self.pretrained.is_tuned(), gap / max(usual.mean(), 1e-12))

    def use_encoder(self, from_corpus: bool) -> UseEncoder:
        """Return the encoder of uses that these settings describe, for uses from a corpus or from a table."""
        tokenising = Tokenising(self.pretrained, self.max_length, self.fold_unknown, markers=self.markers)
        return UseEncoder(tokenising, self.layer, from_corpus)


def without_forms(vectors: np.ndarray, uses: Sequence[Usage], sampled: int | None = None) -> np.ndarray:
    """Return the uses' vectors, moved so that each inflection, spelling and case is centred on the word's mean.

    A rare form's own mean is trusted less, so its uses move only part of the way. The means are those of the first
    `sampled` uses, or of all.
    """
    forms = pd.factorize(np.array([use.text[use.start : use.end] for use in uses], dtype=object))[0]
    members = np.eye(forms.max() + 1, dtype=np.float32)[forms[:sampled]]
    sums = members.T @ (vectors[:sampled] - vectors[:sampled].mean(axis=0))
    offsets = sums / (members.sum(axis=0)[:, None] + 1)
    return vectors - offsets[forms]


def style_of_periods(vectors: np.ndarray, uses: Sequence[Usage]) -> np.ndarray:
    """Return the direction in which the uses of ordinary words differ most between their periods, with length 1.

    For uses without dates, it is all zeros.
    """
    dates = _standardised_dates(uses)
    if not dates.any():
        return np.zeros(vectors.shape[1], np.float32)
    return np.linalg.svd(dates.T @ vectors, full_matrices=False).Vh[0].astype(np.float32)


def gap_of_periods(vectors: np.ndarray, uses: Sequence[Usage]) -> float:
    """Return the variance of the vectors that their periods explain, which is about 0 if the periods write alike.

    It rests on pairs of different words in different sentences, so that it is what all words share.
    """
    dates = _standardised_dates(uses)
    words = pd.factorize(np.array([use.lemma for use in uses], object))[0]
    texts = pd.factorize(np.array([use.text for use in uses], object))[0]
    is_unrelated = (words[:, None] != words) & (texts[:, None] != texts)
    centred = vectors - vectors.mean(axis=0)
    explained = (centred @ centred.T) * (dates @ np.linalg.pinv(dates, 1e-6))
    return max(float(explained.sum(where=is_unrelated)) / len(uses), 0)


def _standardised_dates(uses: Sequence[Usage]) -> np.ndarray:
    """Return a standardised column for each period of the uses, or one of their years if they are all in one period."""
    dates = pd.get_dummies(pd.Series([use.period or None for use in uses], dtype=object), dtype=float)
    if dates.shape[1] < 2:
        dates = pd.DataFrame({"year": [use.year for use in uses]}, dtype=float)
    return ((dates - dates.mean()) / dates.std()).fillna(0).to_numpy()


def _without(direction: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Take one direction out of all vectors alike, whatever their periods, and scale them to length 1 again."""
    return _unit_length(vectors - np.outer(vectors @ direction, direction))


def _unit_length(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1. A row of zeros stays as it is."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
