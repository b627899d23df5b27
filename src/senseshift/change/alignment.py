"""The options of `alignment`: ways to make the periods' vectors comparable, during training or after it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

import numpy as np
import scipy
from pydantic import PositiveInt
from sklearn.preprocessing import normalize

from senseshift.change.space import Space
from senseshift.corpus.index import Index
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError
from senseshift.threads import in_threads
from senseshift.workspace import Workspace


@runtime_checkable
class TrainsOnward(Protocol):
    """An embedding that can start from an earlier period's vectors."""

    def embed_after(self, index: Index, earlier: Space, workspace: Workspace) -> Space:
        """Train on a period's text, starting from the vectors of `earlier`, and return the new vectors."""


@runtime_checkable
class TrainsJointly(Protocol):
    """An embedding that can give all periods one space."""

    def embed_jointly(self, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        """Train on all periods together, and return each one's vectors, which share their axes."""


class Alignment:
    """Trains each period on its own, and leaves the vectors as they are. A subclass overrides `train` or `align`."""

    #: The class or protocol that a model must be an instance of to be aligned in this way.
    needs: type = object

    def check(self, dim: int) -> None:
        """Raise an `InputError` if vectors with `dim` dimensions cannot be aligned."""

    def train(self, model: Any, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        """Embed each period with the model, side by side as far as the threads allow, and return their spaces."""
        at_once = min(max(workspace.threads // model.threads(), 1), len(indexes))
        share = replace(workspace, threads=max(workspace.threads // at_once, 1))
        return in_threads(lambda index: model.embed(index, share), indexes, at_once)

    def align(self, old: Space, new: Space) -> tuple[Space, Space]:
        """Return two trained spaces in a form in which their vectors can be compared. Here they stay as they are."""
        return old, new


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/alignment/procrustes")
class Procrustes(Alignment):
    """Rotates the new period's vectors onto the old period's (Kaiser et al. 2020).

    Args:
        centre: Whether each period's mean vector is subtracted first.
        anchors: The rotation is fitted on this many of the most frequent shared words, or on all of them if None.
    """

    centre: bool = FROM_YAML
    anchors: PositiveInt | None = FROM_YAML

    def check(self, dim: int) -> None:
        """Raise an `InputError` if there are fewer anchors than dimensions, which leaves the rotation open."""
        if self.anchors and self.anchors < dim:
            raise InputError(f"alignment.anchors={self.anchors} cannot fix a rotation of {dim} dimensions. Raise it.")

    def align(self, old: Space, new: Space) -> tuple[Space, Space]:
        """Return both spaces normalised, with the new one rotated to lie as near to the old one as it can."""
        # Normalise each whole vocabulary, and only then take the shared words: the other order moves the mean.
        old = Space(old.words, self._normalise(old.vectors))
        new = Space(new.words, self._normalise(new.vectors))
        shared = old.shared_with(new)
        if self.anchors:
            # Spaces list frequent words first.
            rank = np.maximum(old.vocabulary.get_indexer(shared), new.vocabulary.get_indexer(shared))
            shared = [shared[i] for i in np.argsort(rank, kind="stable")[: self.anchors]]
        self.check(old.vectors.shape[1])
        rotation, _ = scipy.linalg.orthogonal_procrustes(new.select(shared), old.select(shared))
        return old, Space(new.words, new.vectors @ rotation)

    def _normalise(self, vectors: np.ndarray) -> np.ndarray:
        """Scale each vector to length 1 and then, if `centre` is set, subtract their mean."""
        vectors = normalize(vectors.astype(np.float64))
        return vectors - vectors.mean(axis=0) if self.centre else vectors


class Initialization(Alignment):
    """Starts each period's training from the vectors of the period before (Kim et al. 2014)."""

    needs = TrainsOnward

    def train(self, model: Any, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        """Embed the periods one after another, each starting where the last one ended, and return their spaces."""
        spaces = [model.embed(indexes[0], workspace)]
        for index in indexes[1:]:
            spaces.append(model.embed_after(index, spaces[-1], workspace))
        return spaces


class TemporalReferencing(Alignment):
    """Trains one model, in which words have a vector for each period and contexts do not (Dubossarsky et al. 2019)."""

    needs = TrainsJointly

    def train(self, model: Any, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        """Embed all periods in one training, and return each one's space."""
        return model.embed_jointly(indexes, workspace)
