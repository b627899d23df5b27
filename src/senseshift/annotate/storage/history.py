"""Every change that was made to a table of labels, so that it can be undone, also after a restart."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from senseshift.annotate.labels import Answer, Sense


class Edit(BaseModel):
    """One person's answer for one use, before and after a change. None is no answer."""

    #: The use's key in its pool, or its id if the pool lacks it.
    use: str
    annotator: str
    before: Answer | None
    after: Answer | None
    #: Whether the table had a row for the use that was waiting for an answer.
    fills_row: bool = False

    def reversed(self) -> "Edit":
        """Return the edit that takes this one back."""
        return self.model_copy(update={"before": self.after, "after": self.before})


class Change(BaseModel):
    """One thing that a person did to the labels or the senses of a word."""

    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    lemma: str
    #: Who can undo it. Nobody can undo a change without one.
    author: str | None
    #: What the page calls it, as in "the merge of a into b".
    description: str
    edits: list[Edit] = []
    senses_before: list[Sense] = []
    senses_after: list[Sense] = []
    #: The id of the change that this one takes back.
    undoes: str | None = None


class History:
    """A file of changes with one on each line, which only grows."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._changes: list[Change] = []
        #: How many of the file's bytes have been read.
        self._size = 0

    def changes(self, lemma: str) -> list[Change]:
        """Return the changes to a word that have not been undone, oldest first."""
        size = self.path.stat().st_size if self.path.exists() else 0
        if size < self._size:
            self._changes = []
            self._size = 0
        if size > self._size:
            with self.path.open("rb") as file:
                file.seek(self._size)
                for line in file:
                    with suppress(ValidationError):  # a kill can leave half a line
                        self._changes.append(Change.model_validate_json(line))
                self._size = file.tell()
        undone = {change.undoes for change in self._changes}
        return [one for one in self._changes if one.lemma == lemma and not one.undoes and one.id not in undone]

    @contextmanager
    def recording(self, change: Change) -> Iterator[None]:
        """Put a change on the disk before the block carries it out, and take it off again if the block fails."""
        size = self.path.stat().st_size if self.path.exists() else 0
        try:
            with self.path.open("ab") as file:
                # The line break comes first, to end any half line.
                file.write(b"\n" + change.model_dump_json(exclude_defaults=True).encode())
                file.flush()
                os.fsync(file.fileno())
            yield
        except Exception:
            with suppress(OSError):
                os.truncate(self.path, size)
            raise
