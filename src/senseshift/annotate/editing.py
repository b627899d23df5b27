"""The changes that a person can make to a word's labels and senses."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from senseshift.annotate.labels import STATUSES, Answer, Label, Sense
from senseshift.annotate.pool import Pool
from senseshift.annotate.storage.history import Change, Edit
from senseshift.annotate.storage.store import LabelStore, StoredRow
from senseshift.data.io.text import nfc
from senseshift.data.labels.senses import check_senses
from senseshift.errors import InputError

_LONGEST_NAME = 100


class Outdated(InputError):
    """The page asked for a change to labels that have changed since it showed them."""


@dataclass(frozen=True)
class Editor:
    """Changes one word's labels for one person. It holds inside one block of `LabelStore.locked`, for one change."""

    store: LabelStore
    pool: Pool
    annotator: str
    rows: Sequence[StoredRow]
    senses: list[Sense]

    @classmethod
    def of(cls, store: LabelStore, pool: Pool, annotator: str) -> "Editor":
        """Read a word's rows and senses from a locked store."""
        rows = store.rows(pool)
        return cls(store, pool, annotator, rows, store.senses(pool.lemma, rows))

    def answer(self, use: str, answer: Answer, replaces: str = "") -> None:
        """Record the answer for the use with this key. `replaces` is the earlier one, if the page showed any."""
        if use not in self.pool.positions:
            raise Outdated("That use is not among those of this command.")
        if not answer.status:
            self._require(answer.sense)
        rows = [row for row in self.rows if row.use == use]
        earlier = next((row.answer for row in rows if row.answer and row.annotator == self.annotator), None)
        if earlier and earlier.name == answer.name:
            return
        if (earlier.name if earlier else "") != replaces:
            raise Outdated("That use was answered meanwhile, in another tab or in the file. That answer stays.")
        if earlier:
            answer = answer._replace(first_answer=earlier.first_answer or earlier.name)
        is_waiting = not earlier and any(not row.answer for row in rows)
        edit = Edit(use=use, annotator=self.annotator, before=earlier, after=answer, fills_row=is_waiting)
        self._apply(f"the label {answer.name.replace('_', ' ') if answer.status else answer.name}", [edit], self.senses)

    def add_sense(self, name: str, definition: str) -> None:
        """Add a sense at the end of the list."""
        sense = Sense(self._checked_name(name), as_cell(definition))
        self._apply(f"the new sense {sense.name}", [], [*self.senses, sense])

    def revise_sense(self, shown: Sense, name: str, definition: str) -> None:
        """Rename a sense in everybody's labels, or define it anew. `shown` is the sense as the page showed it."""
        if shown not in self.senses:
            raise Outdated(f"The sense {shown.name} was changed meanwhile, in another tab or in the file.")
        revised = Sense(self._checked_name(name, instead_of=shown.name), as_cell(definition))
        senses = [revised if sense == shown else sense for sense in self.senses]
        if revised.name != shown.name:
            self._apply(f"the renaming of {shown.name}", self._relabelled(shown.name, revised.name), senses)
        elif revised != shown:
            self._apply(f"the definition of {shown.name}", [], senses)

    def merge(self, name: str, into: str) -> None:
        """Give all uses of one sense to another, which keeps the definitions of both."""
        merged = self._require(name)
        kept = self._require(into)
        if merged == kept:
            raise InputError("A sense cannot be merged into itself. Choose another.")
        joined = Sense(into, "; ".join(dict.fromkeys(filter(None, (kept.definition, merged.definition)))))
        senses = [joined if sense == kept else sense for sense in self.senses if sense != merged]
        self._apply(f"the merge of {name} into {into}", self._relabelled(name, into), senses)

    def remove_sense(self, name: str) -> None:
        """Take a sense that no use has off the list."""
        removed = self._require(name)
        if any(row.answer and row.answer.sense == name for row in self.rows):
            raise InputError(f"Some uses have the sense {name}. Merge it into another instead.")
        self._apply(f"the removal of {name}", [], [sense for sense in self.senses if sense != removed])

    def last_change(self) -> Change | None:
        """Return the change that `undo` would take back."""
        own = [change for change in self.store.history.changes(self.pool.lemma) if change.author == self.annotator]
        return own[-1] if own else None

    def undo(self, change_id: str) -> Change:
        """Take back the person's last change, which must be the one with this id, and return it."""
        change = self.last_change()
        if not change or change.id != change_id:
            raise Outdated("Something else was changed meanwhile in another tab, so nothing was undone.")
        self.store.undo(self.pool, change)
        return change

    def restore_missing(self) -> None:
        """Put back the answers that were given and are no longer in the table."""
        self._apply("the restoring of labels", self.store.missing(self.pool, self.rows), self.senses)

    def forget_missing(self) -> None:
        """Accept that those answers were deleted on purpose."""
        edits = [edit.reversed() for edit in self.store.missing(self.pool, self.rows)]
        self._apply("the leaving out of labels", edits, self.senses)

    def take_over(self, labels: Sequence[Label]) -> int:
        """Copy in the labels that came with a table of uses, unless that was done before. Return how many are new."""
        known = {(row.use, row.annotator) for row in self.rows if row.answer}
        for change in self.store.history.changes(self.pool.lemma):
            known |= {(edit.use, edit.annotator) for edit in change.edits}
        edits = []
        for position, annotator, answer in labels:
            use = self.pool.keys[position]
            if (use, annotator) not in known:
                known.add((use, annotator))
                edits.append(Edit(use=use, annotator=annotator, before=None, after=answer))
        if edits:
            names = {edit.after.sense for edit in edits if edit.after} - {"", *dict(self.senses)}
            senses = [*self.senses, *map(Sense, sorted(names))]
            change = Change(lemma=self.pool.lemma, author=None, description="import", edits=edits, senses_after=senses)
            self.store.apply(self.pool, change)
        return len(edits)

    def _apply(self, description: str, edits: list[Edit], senses: list[Sense]) -> None:
        change = Change(
            lemma=self.pool.lemma,
            author=self.annotator,
            description=description,
            edits=edits,
            senses_before=self.senses,
            senses_after=senses,
        )
        self.store.apply(self.pool, change)

    def _relabelled(self, old: str, new: str) -> list[Edit]:
        """Return the edits that put one sense in place of another, in everybody's answers."""
        edits = []
        for row in self.rows:
            if row.answer and old in (row.answer.sense, row.answer.first_answer):
                after = Answer(*(new if cell == old else cell for cell in row.answer))
                edits.append(Edit(use=row.use, annotator=row.annotator, before=row.answer, after=after))
        return edits

    def _require(self, name: str) -> Sense:
        """Return the sense with this name."""
        for sense in self.senses:
            if sense.name == name:
                return sense
        raise Outdated(f"The sense {name} was renamed or merged meanwhile. Nothing was changed.")

    def _checked_name(self, typed: str, instead_of: str = "") -> str:
        """Return a typed name as it will be stored, and refuse one that `wsd` or `timeline` would misread."""
        name = as_cell(typed)
        others = [sense.name for sense in self.senses if sense.name != instead_of]
        if not 0 < len(name) <= _LONGEST_NAME:
            raise InputError(f"Give the sense a name of 1 to {_LONGEST_NAME} characters.")
        if name.casefold() in map(str.casefold, others):
            raise InputError(f"There is a sense {name} already. Choose another name, or merge the two.")
        if name.lower().replace(" ", "_") in STATUSES:
            raise InputError(f"“{name}” is no sense, and has a key of its own.")
        check_senses("That name", [(self.pool.lemma, name)])
        return name


def as_cell(text: str) -> str:
    """Return typed text as a cell reads back: with single spaces, and without control characters."""
    return nfc(" ".join(regex.sub(r"[\p{Cc}\p{Cs}\ufeff]", " ", text).split()))
