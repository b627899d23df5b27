"""What turns up while the files of a labelled dataset are read, and the dataset that comes of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from senseshift.data.labels.selection import wsd_dataset
from senseshift.data.labels.senses import checked_labels
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.types import Usage, WsdDataset


@dataclass
class Reading:
    """Collects the notes and the counts of a dataset's training, dev and test files."""

    #: Sentences for the user.
    notes: list[str] = field(default_factory=list)
    #: How many examples were left out, by reason.
    dropped: Counter[str] = field(default_factory=Counter)
    #: How many senses a program gave.
    unchecked: int = 0

    def add_odd_rows(self, odd: OddRows) -> None:
        """Take note of the odd rows of a table that has been read to its end."""
        self.notes += odd.notes()
        self.dropped["row cannot be read"] += len(odd.left_out)

    def dataset(
        self, usages: Sequence[Usage], parts: Sequence[Path], words: Sequence[str] | None, min_examples: int = 1
    ) -> WsdDataset:
        """Return the dataset of the requested words' labelled uses. `parts` are its files, the training part first."""
        name = parts[0].name
        dataset = wsd_dataset(name, usages, words, min_examples, parts, self.dropped, self.notes)
        notes = [*dataset.notes, *checked_labels(name, dataset.usages)]
        return replace(dataset, notes=tuple(notes), needs_given_split=len(parts) > 1, unchecked=self.unchecked)
