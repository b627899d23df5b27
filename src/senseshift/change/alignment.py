"""Ways to make two periods' vectors comparable: during training, or after it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import PositiveInt

from senseshift.change.index import Index
from senseshift.change.side_by_side import side_by_side
from senseshift.change.space import Space
from senseshift.errors import InputError
from senseshift.workspace import Workspace


class Alignment:
    """Trains the periods apart and leaves them as they are. Subclasses change one step or the other."""

    #: The method that a model must have, if any.
    needs: str | None = None

    def check(self, dim: int) -> None:
        """Refuse vectors of a size that it cannot align."""

    def train(self, model: Any, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        at_once = min(max(workspace.threads // getattr(model, "workers", 1), 1), len(indexes))
        share = replace(workspace, threads=max(workspace.threads // at_once, 1))
        return side_by_side(lambda index: model.embed(index, share), indexes, at_once)

    def align(self, old: Space, new: Space) -> tuple[Space, Space]:
        return old, new


@dataclass(frozen=True)
class Procrustes(Alignment):
    centre: bool
    #: Fit the rotation on this many of the most frequent shared words; None for all of them.
    anchors: PositiveInt | None

    def check(self, dim: int) -> None:
        if self.anchors and self.anchors < dim:
            raise InputError(f"alignment.anchors={self.anchors} cannot fix a rotation of {dim} dimensions. Raise it.")

    def align(self, old: Space, new: Space) -> tuple[Space, Space]:
        # Normalise each whole vocabulary, and only then take the shared words: the other order moves the mean.
        old, new = (Space(space.words, self._normalise(space.vectors)) for space in (old, new))
        shared = old.shared_with(new)
        if self.anchors:
            # Spaces list frequent words first.
            rank = np.maximum(old.vocabulary.get_indexer(shared), new.vocabulary.get_indexer(shared))
            shared = [shared[i] for i in np.argsort(rank, kind="stable")[: self.anchors]]
        self.check(old.vectors.shape[1])
        left, _, right = np.linalg.svd(new.select(shared).T @ old.select(shared))
        return old, Space(new.words, new.vectors @ (left @ right))

    def _normalise(self, vectors: np.ndarray) -> np.ndarray:
        vectors = vectors.astype(np.float64)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        vectors /= np.where(lengths > 0, lengths, 1)
        return vectors - vectors.mean(axis=0) if self.centre else vectors


class Initialization(Alignment):
    """Each period goes on training from the one before (Kim et al. 2014)."""

    needs = "embed_after"

    def train(self, model: Any, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        spaces = [model.embed(indexes[0], workspace)]
        for index in indexes[1:]:
            spaces.append(model.embed_after(index, spaces[-1], workspace))
        return spaces


class TemporalReferencing(Alignment):
    """One model, in which words have a vector per period and contexts do not (Dubossarsky et al. 2019)."""

    needs = "embed_jointly"

    def train(self, model: Any, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        return model.embed_jointly(indexes, workspace)
