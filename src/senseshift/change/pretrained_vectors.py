"""A user's own word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from senseshift.change.model import ChangeModel
from senseshift.change.space import Space
from senseshift.data.vectors import read_vectors
from senseshift.errors import InputError
from senseshift.workspace import Workspace


@dataclass(frozen=True)
class Vectors(ChangeModel):
    old: Path
    new: Path
    encoding: str

    uses = ("alignment", "measure")

    def check(self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any) -> list[str]:
        groups["alignment"].check(self.spaces[0].vectors.shape[1])
        return []

    def scorable(self, periods: Sequence[Any], targets: Sequence[str]) -> pd.Index:
        return self.spaces[0].vocabulary.intersection(self.spaces[1].vocabulary)

    def represent(
        self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        return list(self.spaces)

    @cached_property
    def spaces(self) -> tuple[Space, Space]:
        old, new = (Space(*read_vectors(path, self.encoding)) for path in (self.old, self.new))
        if old.vectors.shape[1] != new.vectors.shape[1]:
            raise InputError(
                f"{self.old} has {old.vectors.shape[1]} dimensions and {self.new} has {new.vectors.shape[1]}. "
                "Both periods need the same number."
            )
        return old, new
