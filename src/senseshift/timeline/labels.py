"""What a timeline is given of the `wsd` runs whose models guessed its senses, and how it labels uses with one."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Protocol

import pandas as pd

from senseshift.data.types import Usage
from senseshift.data.uses import UseTable

#: So many uses are tagged together, which keeps memory flat.
_AT_ONCE = 2000


@dataclass(frozen=True)
class TestedModel:
    """What a stored WSD run knows of its model."""

    #: The option of the group `model`, and the run's name.
    model: str
    name: str
    #: The held-out predictions, counted by `lemma`, `document`, `gold` and `predicted`.
    confusion: pd.DataFrame
    #: The run's examples by the digest of their text, with their `gold` and their held-out `predicted` sense.
    #: Either is "" where the run did not record it.
    examples: pd.DataFrame
    #: Whether it was tested on documents that it had not trained on, as new text is.
    was_tested_on_new_documents: bool
    #: Whether a person gave or checked all the labels that it was trained on.
    has_checked_labels: bool

    def examples_among(self, table: UseTable) -> pd.DataFrame:
        """Return `gold` and `predicted` for each use of a table that was one of the run's examples, by its row.

        They are recognised by their content, whatever file, sheet or id they have now.
        """
        digests = table.use_digests
        digests = digests[digests.isin(self.examples.index)]
        return self.examples.loc[digests].set_axis(digests.index)


class Tagger(Protocol):
    """A saved model, as far as a timeline needs one."""

    @property
    def forms(self) -> Collection[str]:
        """The words that it knows."""

    def tag(self, usages: Sequence[Usage]) -> Sequence[Any]:
        """Return a guess with a `sense` for each use, or None for one whose word it does not know."""


@dataclass(frozen=True)
class LabellingRuns:
    """The runs that a table names as the source of its senses, and the one that was typed to label its uses."""

    #: All of them, by their ids.
    models: Mapping[str, TestedModel] = field(default_factory=dict)
    #: The id of the one that was typed as `run`.
    typed: str | None = None
    #: Whether that one saved its model.
    has_saved_model: bool = False
    #: Loads that model, or says why it cannot.
    load_model: Callable[[], AbstractContextManager[Tagger]] | None = None

    def fingerprint(self) -> object:
        """Return the runs' ids, which stand for them in a job's identity."""
        return self.typed, sorted(self.models)

    def can_label(self, table: UseTable) -> bool:
        """Tell whether the typed run can give a sense to any use of a table."""
        held_out, new_rows = self._divide(table)
        if len(held_out) or new_rows.empty:
            return bool(len(held_out))
        assert self.load_model
        with self.load_model() as model:
            return bool(table.uses["lemma"][new_rows].isin(list(model.forms)).any())

    def senses(self, table: UseTable) -> tuple[pd.Series, str]:
        """Return the typed run's sense for each use that it can label, by row, and a phrase for their source.

        The saved model has seen the answers of the run's own examples, so those get their held-out predictions instead.
        """
        held_out, new_rows = self._divide(table)
        by_model = held_out[:0] if new_rows.empty else self._tagged(table.with_text(new_rows))
        parts = (("held-out predictions", held_out), ("saved model", by_model))
        return pd.concat([held_out, by_model]), " and ".join(name for name, senses in parts if len(senses))

    def _divide(self, table: UseTable) -> tuple[pd.Series, pd.Index]:
        """Return the typed run's held-out predictions by row, and the rows that its saved model is to tag."""
        assert self.typed
        own = self.models[self.typed].examples_among(table)["predicted"]
        new_rows = table.use_digests.index.difference(own.index)
        # A run without a saved model can still label its own examples.
        is_tagging = self.has_saved_model or own.empty
        return own[own != ""], new_rows if is_tagging else new_rows[:0]

    def _tagged(self, uses: Iterable[tuple[int, Usage]]) -> pd.Series:
        """Return the senses that the saved model gives to some uses, by their rows."""
        assert self.load_model
        uses = iter(uses)
        senses: dict[int, str] = {}
        with self.load_model() as model:
            while chunk := dict(islice(uses, _AT_ONCE)):
                guesses = zip(chunk, model.tag(list(chunk.values())), strict=True)
                senses |= {row: guess.sense for row, guess in guesses if guess}
        return pd.Series(list(senses.values()), pd.Index(list(senses), int), object)
