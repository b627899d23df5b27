"""The change model that makes word vectors from counts, by positive PMI and SVD."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from senseshift.change.alignment import TrainsJointly
from senseshift.change.model import Embedding
from senseshift.change.space import Space, frequent_words, own_words
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError
from senseshift.index.cooccurrence import cooccurrences, positive_pmi
from senseshift.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/model/ppmi_svd")
class PpmiSvd(Embedding):
    """Embeds words by their positive pointwise mutual information with contexts, reduced by SVD (Levy et al. 2015).

    Args:
        dim: The number of dimensions of a vector.
        window: How many words on each side of a word count as its context.
        min_count: A word with fewer uses in a period gets no vector there.
        context_exponent: The contexts' counts are raised to this power. Under 1, it damps the rare contexts' PMI.
        singular_exponent: The power of the singular values by which the dimensions are weighted.
    """

    dim: PositiveInt = FROM_YAML
    window: PositiveInt = FROM_YAML
    min_count: PositiveInt = FROM_YAML
    context_exponent: PositiveFloat = FROM_YAML
    singular_exponent: float = FROM_YAML

    def least_uses(self) -> int:
        """Return `min_count`, the uses that a word needs in each period to be scored."""
        return self.min_count

    def check(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[str]:
        """Raise an `InputError` if `dim` is more than the vocabulary or the alignment allows. There are no notes."""
        alignment = groups["alignment"]
        alignment.check(self.dim)
        indexes = running_text(periods)
        trainings = [indexes] if alignment.needs is TrainsJointly else [[index] for index in indexes]
        for together in trainings:
            self._check_size(len(frequent_words(together, self.min_count)))
        return []

    def _check_size(self, words: int) -> None:
        """Raise an `InputError` if a matrix of so many words cannot give `dim` dimensions."""
        if self.dim > words:
            raise InputError(f"model.dim={self.dim} exceeds the {words} words at hand. Lower it.")

    def embed(self, index: Index, workspace: Workspace) -> Space:
        """Return one period's word vectors, from an SVD of its own matrix."""
        return self.embed_jointly([index], workspace)[0]

    def embed_jointly(self, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        """Return each period's word vectors from one SVD of their stacked matrices, so that they share their axes."""

        def build(folder: Path) -> None:
            vocabulary = frequent_words(indexes, self.min_count).index
            words = []
            matrices = []
            for index in indexes:
                counts = cooccurrences(index, vocabulary.tolist(), self.window, workspace)
                ppmi = positive_pmi(counts, self.context_exponent)
                own = own_words(index, vocabulary, self.min_count) & (ppmi.sum(axis=1) > 0)
                words.append(vocabulary[own].tolist())
                matrices.append(ppmi[own])
            stacked = sparse.vstack(matrices)
            self._check_size(min(stacked.shape))  # a word without contexts has dropped out
            left, singular, _ = randomized_svd(stacked, self.dim, n_iter=5, random_state=workspace.seed)
            parts = np.split(left * singular**self.singular_exponent, np.cumsum([len(part) for part in words])[:-1])
            for number, (part, vectors) in enumerate(zip(words, parts, strict=True)):
                Space(part, vectors).save(folder / str(number))

        folder = workspace.cache.entry("embeddings", (self, list(indexes), workspace.seed), build)
        return [Space.load(folder / str(number)) for number in range(len(indexes))]
