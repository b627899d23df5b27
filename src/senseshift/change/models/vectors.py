"""The change model that compares word vectors which the user brings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from senseshift.change.checks import near_misses
from senseshift.change.model import ChangeModel
from senseshift.change.space import Space
from senseshift.corpus.period import Period
from senseshift.data.readers.vectors import read_vectors
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError
from senseshift.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/model/vectors")
class Vectors(ChangeModel):
    """Compares two files of word vectors that were trained elsewhere. It needs no text.

    Args:
        old: The file of the old period's vectors, in word2vec's text or binary format.
        new: The file of the new period's vectors.
        encoding: The text encoding of the words in both files.
    """

    old: Path
    new: Path
    encoding: str = FROM_YAML

    uses = ("alignment", "measure")
    reads_periods = False

    def check(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[str]:
        """Read both files, refuse them if they cannot be compared, and return the notes from reading them."""
        if len(periods) != 2:
            raise InputError(f"model=vectors compares two periods, and the dataset has {len(periods)}.")
        groups["alignment"].check(self.spaces[0].vectors.shape[1])
        return self._notes

    def describe(self, targets: Sequence[str]) -> dict[str, pd.DataFrame]:
        """Return a table of the two vocabularies' sizes, and one of any targets that lack a vector."""
        old = self.spaces[0].vocabulary
        new = self.spaces[1].vocabulary
        sizes = {"old words": len(old), "new words": len(new), "shared": old.isin(new).sum()}
        tables = {"Vectors": pd.DataFrame([sizes | {"dimensions": self.spaces[0].vectors.shape[1]}])}
        if lacking := [word for word in targets if word not in old or word not in new]:
            near = near_misses(lacking, pd.Series(1, old.union(new)))
            rows = [(word, word in old, word in new, near[word].replace(" ×1", "")) for word in lacking]
            tables["Targets without a vector"] = pd.DataFrame(
                rows, columns=["target", "in old", "in new", "near misses"]
            )
        return tables

    def scorable(self, periods: Sequence[Period], targets: Sequence[str]) -> pd.Index:
        """Return the words that have a vector in both files."""
        return self.spaces[0].vocabulary.intersection(self.spaces[1].vocabulary)

    def represent(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        """Return the two files' vectors as they are, whatever the periods hold."""
        return list(self.spaces)

    @cached_property
    def _notes(self) -> list[str]:
        """Return the list to which reading the files adds its notes for the user."""
        return []

    @cached_property
    def spaces(self) -> tuple[Space, Space]:
        """Read the old and the new file, once, and return their vectors. They must have the same dimensions."""
        old = Space(*read_vectors(Path(self.old), self.encoding, self._notes))
        new = Space(*read_vectors(Path(self.new), self.encoding, self._notes))
        if old.vectors.shape[1] != new.vectors.shape[1]:
            raise InputError(
                f"{self.old} has {old.vectors.shape[1]} dimensions and {self.new} has {new.vectors.shape[1]}. "
                "Both periods need the same number."
            )
        return old, new
