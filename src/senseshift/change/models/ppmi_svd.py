"""Count-based embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy import sparse

from senseshift.change.alignment import TrainsJointly
from senseshift.change.model import Embedding
from senseshift.change.space import Space, frequent_words, own_words
from senseshift.corpus.index import Index
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError
from senseshift.index.cooccurrence import cooccurrences, positive_pmi
from senseshift.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/model/ppmi_svd")
class PpmiSvd(Embedding):
    """Positive PMI with smoothed context counts, reduced by SVD (Levy et al. 2015)."""

    dim: PositiveInt = FROM_YAML
    window: PositiveInt = FROM_YAML
    min_count: PositiveInt = FROM_YAML
    context_exponent: PositiveFloat = FROM_YAML
    singular_exponent: float = FROM_YAML

    def least_uses(self) -> int:
        return self.min_count

    def check(self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any) -> list[str]:
        alignment = groups["alignment"]
        alignment.check(self.dim)
        for together in [periods] if alignment.needs is TrainsJointly else [[period] for period in periods]:
            self._check_size(len(frequent_words(together, self.min_count)))
        return []

    def _check_size(self, words: int) -> None:
        if self.dim > words:
            raise InputError(f"model.dim={self.dim} exceeds the {words} words at hand. Lower it.")

    def embed(self, index: Index, workspace: Workspace) -> Space:
        return self.embed_jointly([index], workspace)[0]

    def embed_jointly(self, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        """Stack the periods' matrices, so that one SVD gives them one set of axes."""

        def build(folder: Path) -> None:
            from sklearn.utils.extmath import randomized_svd

            vocabulary = frequent_words(indexes, self.min_count).index
            words, matrices = [], []
            for index in indexes:
                counts = cooccurrences(index, vocabulary.tolist(), self.window, workspace)
                ppmi = positive_pmi(counts, self.context_exponent)
                own = own_words(index, vocabulary, self.min_count) & (ppmi.sum(axis=1) > 0)
                words.append(vocabulary[own].tolist())
                matrices.append(ppmi[own])
            stacked = sparse.vstack(matrices)
            self._check_size(min(stacked.shape))  # a word that keeps no company drops out
            left, singular, _ = randomized_svd(stacked, self.dim, n_iter=5, random_state=workspace.seed)
            parts = np.split(left * singular**self.singular_exponent, np.cumsum([len(part) for part in words])[:-1])
            for number, (part, vectors) in enumerate(zip(words, parts, strict=True)):
                Space(part, vectors).save(folder / str(number))

        folder = workspace.cache.entry("embeddings", (self, list(indexes), workspace.seed), build)
        return [Space.load(folder / str(number)) for number in range(len(indexes))]
