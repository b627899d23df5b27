"""Vectors for the uses of words, cached word by word, so that `change` and `induce` encode each use once."""

import functools
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from senseshift.cache import Cache
from senseshift.data.labels.spans import Span, closed_up
from senseshift.data.types import Sentence, Usage
from senseshift.encoder.checks import check_encoder, check_layers
from senseshift.encoder.device import Hardware
from senseshift.encoder.inputs import Input, Tokenised, Tokenising
from senseshift.encoder.vectors import Encoding, load_frozen
from senseshift.terminal import progress
from senseshift.workspace import Workspace

#: A part of speech or a homograph number at the end of a word, as in attack_nn and dico#2.
_TAG = re.compile(r"(?<=[^\s\0])[_#]\w{1,5}(?![^\s\0])")


class UseVectors(NamedTuple):
    """The vectors of one word's uses. Each array is layers × uses × dimensions."""

    #: The mean of the target's subwords.
    target: np.ndarray
    #: The mean of all the tokens that the encoder read.
    context: np.ndarray


@dataclass(frozen=True)
class Scale:
    """Turns a use's layers into one vector: it standardises each dimension of each layer, and averages the layers.

    Without the first step, a few huge dimensions would decide every cosine. By default it only averages.
    """

    mean: np.ndarray | float = 0
    deviation: np.ndarray | float = 1

    @classmethod
    def of(cls, layers: np.ndarray) -> "Scale":
        """Take the mean and the deviation from some uses' vectors, given as layers × uses × dimensions."""
        return cls(layers.mean(axis=1, keepdims=True), np.maximum(layers.std(axis=1, keepdims=True), 1e-6))

    def __call__(self, layers: np.ndarray) -> np.ndarray:
        """Return one vector for each use, given layers × uses × dimensions."""
        return ((layers - self.mean) / self.deviation).mean(axis=0, dtype=np.float32)


@dataclass(frozen=True)
class UseEncoder:
    """A frozen encoder, and the layers to take from it."""

    tokenising: Tokenising
    #: The numbers of the layers. "auto" takes the top sixth, or the last one of an encoder that was trained for it.
    layer: Sequence[int] | Literal["auto"]
    #: Whether the uses come from a corpus, which may be tokenised or tagged.
    from_corpus: bool

    def check(self, words: Mapping[str, Sequence[Usage]], cache: Cache) -> list[str]:
        """Refuse an encoder or a layer that cannot encode these words' uses, and return notes for the user."""
        check_encoder(self.tokenising.encoder, cache)
        tokenised = self._tokenised(words, cache)
        check_layers(self._layers(tokenised.depth), tokenised.depth)
        return tokenised.notes

    def encode(
        self, words: Mapping[str, Sequence[Usage]], hardware: Hardware, workspace: Workspace
    ) -> Iterator[tuple[str, UseVectors]]:
        """Yield each word with its vectors, which depend neither on the other words nor on the order of its uses."""
        encoder = self.tokenising.encoder
        tokenised = self._tokenised(words, workspace.cache)
        load = functools.cache(lambda: load_frozen(encoder, hardware, workspace))
        inputs = filter(None, tokenised.inputs)
        # Each word is a short stage of its own, which cannot say how long all of them will take.
        with progress("Going through the words", sum(map(len, words.values()))) as advance:
            for word, uses in words.items():
                targets = list(itertools.islice(inputs, len(uses)))
                wanted = targets + [Input(use.ids, 1, max(len(use.ids) - 1, 2)) for use in targets]
                distinct = sorted(set(wanted), key=lambda use: (use.ids, use.first, use.last))
                encoding = Encoding(encoder, distinct, hardware, load, word)
                vectors = encoding.layer_vectors(self._layers(tokenised.depth), workspace)
                row = {use: number for number, use in enumerate(distinct)}
                yield word, UseVectors(*np.split(vectors[:, [row[use] for use in wanted]], 2, axis=1))
                advance(len(uses))

    def _tokenised(self, words: Mapping[str, Sequence[Usage]], cache: Cache) -> Tokenised:
        uses = [use for own in words.values() for use in own]
        return self.tokenising.apply(list(map(as_text, uses)) if self.from_corpus else uses, cache)

    def _layers(self, depth: int) -> Sequence[int]:
        if self.layer != "auto":
            return self.layer
        if self.tokenising.markers or self.tokenising.encoder.is_tuned():
            return [depth]  # it was trained for that one
        return range(depth - math.ceil(depth / 6) + 1, depth + 1)


def as_text(usage: Usage) -> Usage:
    """Return a use as an encoder expects it, without a tokenised corpus's tags such as _nn or spaces in Japanese."""
    marked = Sentence.MARK.join(
        [usage.text[: usage.start], usage.text[usage.start : usage.end], usage.text[usage.end :]]
    )
    left, target, right = closed_up(_TAG.sub("", marked)).split(Sentence.MARK)
    return Usage(usage.id, usage.lemma, *Span.between(left, target, right), (), usage.document, usage.year)
