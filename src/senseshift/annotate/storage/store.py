"""The table of labels with its list of senses and its history, which several servers can share."""

import hashlib
import shutil
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from senseshift.annotate.labels import Answer, Label, Sense, answer_of
from senseshift.annotate.pool import Pool
from senseshift.annotate.storage.history import Change, Edit, History
from senseshift.annotate.storage.sheet import Sheet
from senseshift.data.labels.annotations import PICKED, RANDOM
from senseshift.data.labels.origin import origin_of
from senseshift.data.tabular.rows import Row
from senseshift.errors import InputError

_LOCK_SECONDS = 30
_OPTIONAL = ("document", "text", "start", "period", "run", "annotator", "drawn", "status", "first_answer")
#: The cells of a row that holds no answer.
_UNANSWERED = dict.fromkeys(["annotator", "drawn", *Answer._fields], "")


class StoredRow(NamedTuple):
    """One of a word's rows in the table."""

    cells: list[str]
    #: The use's key in the pool, or its id if the pool lacks it.
    use: str
    #: The use's position in the pool, if it is there.
    position: int | None
    annotator: str
    answer: Answer | None


class LabelStore:
    """Reads and changes the labels in a table such as labels.tsv. Use it only inside `locked`.

    The senses and their definitions lie beside it in labels.senses.tsv, and the history in a hidden file. The table is
    what counts: it is read again before every change, and rows and columns that are the user's own stay as they are.
    """

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in (".tsv", ".csv") or path.is_dir():
            raise InputError(f"The output {path} must be a file that ends in .tsv or .csv.")
        # Through a link, it is the linked file that is replaced.
        self.path = path.resolve()
        self._table = Sheet(self.path, ["id", "lemma", "sense"], _OPTIONAL)
        self._senses = Sheet(self.path.with_suffix(f".senses{self.path.suffix}"), ["lemma", "sense"], ["gloss"])
        self.history = History(self.path.with_name(f".{self.path.name}.history"))
        self._thread_lock = threading.Lock()
        self._file_lock = FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=_LOCK_SECONDS)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other threads and servers out for the time of the block, which sees the files as they are now."""
        try:
            with self._thread_lock, self._file_lock:
                self._table.refresh()
                self._senses.refresh()
                yield
        except Timeout:
            raise InputError(f"Another program is writing {self.path.name}, and does not finish. Stop it.") from None

    def ids(self) -> set[str]:
        """Return the id of every row."""
        return {self._table.read(cells)["id"] for cells in self._table.rows}

    def refuse_foreign(self) -> None:
        """Refuse a table whose guesses would pass for a person's labels, or whose own column `status` would be lost."""
        for cells in self._table.rows:
            row = Row(self.path, 0, self._table.read(cells))
            if row["status"] and not answer_of("", row["status"], ""):
                raise InputError(
                    f"{self.path.name} has {row['status']!r} in its column status, which is kept for unclear and "
                    "not_this_word. Rename that column."
                )
            if origin_of(row):
                raise InputError(
                    f"{self.path.name} holds a program's guesses. Give it as dataset=table "
                    f"dataset.path={self.path.name}, and choose another output."
                )

    def rows(self, pool: Pool) -> list[StoredRow]:
        """Return the rows of a pool's word, each with the use that it stands for."""
        rows = []
        for cells in self._table.rows:
            row = self._table.read(cells)
            if row["lemma"] != pool.lemma:
                continue
            position = pool.find(row["id"], row["document"], row["text"], row["start"])
            answer = answer_of(row["sense"], row["status"], row["first_answer"])
            use = row["id"] if position is None else pool.keys[position]
            rows.append(StoredRow(cells, use, position, row["annotator"], answer))
        return rows

    def senses(self, lemma: str, rows: Sequence[StoredRow]) -> list[Sense]:
        """Return a word's senses in their listed order, and then those that only its rows name."""
        listed = {row["sense"]: row["gloss"] for row in map(self._senses.read, self._sense_rows(lemma))}
        used = {row.answer.sense: "" for row in rows if row.answer and row.answer.sense not in listed}
        return [Sense(name, definition) for name, definition in (listed | used).items() if name]

    def apply(self, pool: Pool, change: Change) -> None:
        """Carry out a change, and return once it is on the disk."""
        with self.history.recording(change):
            self._write(pool, change.edits, change.senses_after)

    def undo(self, pool: Pool, change: Change) -> None:
        """Take a change back, except where something else has changed the same answer or sense since."""
        listed = self.senses(pool.lemma, [])
        senses = [sense for sense in listed if sense in change.senses_before or sense not in change.senses_after]
        for place, sense in enumerate(change.senses_before):
            if sense not in change.senses_after and sense.name not in dict(senses):
                senses.insert(place, sense)
        # Recorded last: after a kill between the two steps, the change can only be undone again, to no effect.
        self._write(pool, [edit.reversed() for edit in change.edits], senses)
        with self.history.recording(Change(lemma=pool.lemma, author=None, description="undo", undoes=change.id)):
            pass

    def missing(self, pool: Pool, rows: Sequence[StoredRow]) -> list[Edit]:
        """Return the edits that would bring back the answers that were given and are no longer in the table.

        That happens when a spreadsheet saves a copy that it opened before they were given.
        """
        given: dict[tuple[str, str], Answer | None] = {}
        for change in self.history.changes(pool.lemma):
            given |= {(edit.use, edit.annotator): edit.after for edit in change.edits}
        present = {(row.use, row.annotator) for row in rows if row.answer}
        return [
            Edit(use=use, annotator=annotator, before=None, after=answer)
            for (use, annotator), answer in given.items()
            if answer and use in pool.positions and (use, annotator) not in present
        ]

    def out_of_turn(self, pool: Pool) -> int:
        """Count the rows that are marked as random, but are not in the pool's random sample."""
        rows = self.rows(pool)
        sample = pool.random_sample({label.position for label in labels_of(rows)})
        return sum(self._table.read(row.cells)["drawn"] == RANDOM and row.position not in sample for row in rows)

    def keep_copy(self) -> Path:
        """Copy the table as it is now, and return the copy's path, which is the same for the same content."""
        digest = hashlib.sha256(self.path.read_bytes()).hexdigest()[:6]
        copy = self.path.with_suffix(f".before-{digest}{self.path.suffix}")
        shutil.copy(self.path, copy)
        return copy

    def _write(self, pool: Pool, edits: Sequence[Edit], senses: Sequence[Sense]) -> None:
        """Make some edits, set the word's senses, and save both files."""
        earlier_senses = self.senses(pool.lemma, [])
        rows_by_use = defaultdict(list)
        for row in self.rows(pool):
            rows_by_use[row.use].append(row)
        for edit in edits:
            self._edit(pool, edit, rows_by_use[edit.use])
        self._mark_random_sample(pool)
        self._set_senses(pool.lemma, senses)
        self._senses.save()
        try:
            self._table.save()
        except Exception:
            self._set_senses(pool.lemma, earlier_senses)
            self._senses.save()
            raise

    def _edit(self, pool: Pool, edit: Edit, rows: list[StoredRow]) -> None:
        """Change one answer among the rows of its use, provided that it still is what the edit expects."""
        own = [row for row in rows if row.answer and row.annotator == edit.annotator]
        cells = {"annotator": edit.annotator, **edit.after._asdict()} if edit.after else _UNANSWERED
        if edit.before is None and not own and edit.use in pool.positions:
            if waiting := next((row for row in rows if not row.answer), None):
                rows.remove(waiting)
                self._table.set(waiting.cells, cells)
            else:
                self._table.append(pool.rows[pool.positions[edit.use]] | _UNANSWERED | cells)
        for row in own:
            if row.answer != edit.before:
                continue
            if edit.after or edit.fills_row or self._has_users_cells(pool, row):
                self._table.set(row.cells, cells)
            else:
                self._table.remove(row.cells)

    def _has_users_cells(self, pool: Pool, row: StoredRow) -> bool:
        """Tell whether a row has text in a column that the user added, such as a comment."""
        return not set(self._table.filled_columns(row.cells)) <= {*pool.rows[0], *_UNANSWERED}

    def _mark_random_sample(self, pool: Pool) -> None:
        """Set `drawn` in each of a word's answered rows, and the id and the period that its use now has."""
        rows = [row for row in self.rows(pool) if row.answer]
        sample = pool.random_sample({label.position for label in labels_of(rows)})
        for row in rows:
            cells = {"drawn": RANDOM if row.position in sample else PICKED}
            if row.position is not None:
                cells |= {column: pool.rows[row.position][column] for column in ("id", "period")}
            if not cells.items() <= self._table.read(row.cells).items():
                self._table.set(row.cells, cells)

    def _sense_rows(self, lemma: str) -> list[list[str]]:
        return [cells for cells in self._senses.rows if self._senses.read(cells)["lemma"] == lemma]

    def _set_senses(self, lemma: str, senses: Sequence[Sense]) -> None:
        """Make these the word's listed senses. A row that stays keeps the user's own cells."""
        if list(senses) == self.senses(lemma, []):
            return
        earlier = {self._senses.read(cells)["sense"]: cells for cells in self._sense_rows(lemma)}
        for cells in self._sense_rows(lemma):
            self._senses.remove(cells)
        # A sense that was renamed takes over the row of the one that went.
        gone = [cells for name, cells in earlier.items() if name not in dict(senses)]
        for sense in senses:
            row = earlier.get(sense.name) or (gone.pop() if gone else [])
            self._senses.rows.append(row)
            self._senses.set(row, {"lemma": lemma, "sense": sense.name, "gloss": sense.definition})


def labels_of(rows: Sequence[StoredRow]) -> list[Label]:
    """Return the answers that some rows give for uses in the pool."""
    return [Label(row.position, row.annotator, row.answer) for row in rows if row.answer and row.position is not None]
