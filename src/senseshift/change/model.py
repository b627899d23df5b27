"""What the pipeline asks of a change model."""

from collections.abc import Sequence
from typing import Any, ClassVar

from senseshift.change.index import Index
from senseshift.change.space import Space
from senseshift.workspace import Workspace


class ChangeModel:
    #: The config groups that the model uses besides its own. The others are dropped from its jobs.
    uses: ClassVar[tuple[str, ...]] = ("measure",)
    #: Whether it represents each use of the targets, in place of each word of the vocabulary.
    by_use: ClassVar[bool] = False

    def represent(
        self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        """One space per period. `groups` holds the `alignment` and the `trainer` if the model uses them."""
        raise NotImplementedError


class Embedding(ChangeModel):
    """A model that embeds each period in a space of its own, which an alignment then makes comparable."""

    uses = ("alignment", "measure")

    def embed(self, index: Index, workspace: Workspace) -> Space:
        raise NotImplementedError

    def represent(
        self, periods: Sequence[Any], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[Space]:
        return groups["alignment"].train(self, periods, workspace)
