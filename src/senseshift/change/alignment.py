"""Ways to make two periods' vectors comparable: during training, or after it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

import numpy as np
import scipy
from pydantic import PositiveInt

from senseshift.change.space import Space
from senseshift.corpus.index import Index
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError
from senseshift.threads import in_threads
from senseshift.workspace import Workspace


@runtime_checkable
class TrainsOnward(Protocol):
    """An embedding that can start from an earlier period's vectors."""

    def embed_after(self, index: Index, earlier: Space, workspace: Workspace) -> Space: ...


@runtime_checkable
class TrainsJointly(Protocol):
    """An embedding that can give all periods one space."""

    def embed_jointly(self, indexes: Sequence[Index], workspace: Workspace) -> list[Space]: ...


class Alignment:
    """Trains the periods apart and leaves them as they are. Subclasses change one step or the other."""

    #: What a model must be.
    needs: type = object

    def check(self, dim: int) -> None:
        """Refuse vectors of a size that it cannot align."""

    def train(self, model: Any, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        at_once = min(max(workspace.threads // model.threads(), 1), len(indexes))
        share = replace(workspace, threads=max(workspace.threads // at_once, 1))
        return in_threads(lambda index: model.embed(index, share), indexes, at_once)

    def align(self, old: Space, new: Space) -> tuple[Space, Space]:
        return old, new


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/alignment/procrustes")
class Procrustes(Alignment):
    """Rotates the new period onto the old (Kaiser et al. 2020)."""

    centre: bool = FROM_YAML
    #: Fit the rotation on this many of the most frequent shared words; None for all of them.
    anchors: PositiveInt | None = FROM_YAML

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
        rotation, _ = scipy.linalg.orthogonal_procrustes(new.select(shared), old.select(shared))
        return old, Space(new.words, new.vectors @ rotation)

    def _normalise(self, vectors: np.ndarray) -> np.ndarray:
        from sklearn.preprocessing import normalize

        vectors = normalize(vectors.astype(np.float64))
        return vectors - vectors.mean(axis=0) if self.centre else vectors


class Initialization(Alignment):
    """Each period goes on training from the one before (Kim et al. 2014)."""

    needs = TrainsOnward

    def train(self, model: Any, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        spaces = [model.embed(indexes[0], workspace)]
        for index in indexes[1:]:
            spaces.append(model.embed_after(index, spaces[-1], workspace))
        return spaces


class TemporalReferencing(Alignment):
    """One model, in which words have a vector per period and contexts do not (Dubossarsky et al. 2019)."""

    needs = TrainsJointly

    def train(self, model: Any, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        return model.embed_jointly(indexes, workspace)
