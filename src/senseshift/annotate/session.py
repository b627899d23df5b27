"""One person's work on a table of labels, which is all that the page can ask for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from senseshift.annotate.editing import Editor, Outdated
from senseshift.annotate.labels import Label
from senseshift.annotate.queue import Offer, Queue, Request
from senseshift.annotate.storage.store import LabelStore, labels_of
from senseshift.annotate.views import counts_view, figures_view, use_view
from senseshift.annotate.word import Word


class Session:
    """Joins the words to the table that holds their labels. It keeps no label itself, so the table is never stale.

    Args:
        words: The words to label.
        store: The table.
        annotator: The name that goes into each new row, which may be empty.
    """

    def __init__(self, words: Sequence[Word], store: LabelStore, annotator: str) -> None:
        self.words = {word.pool.lemma: word for word in words}
        self.store = store
        self.annotator = annotator
        #: What the person must know before the first change, if anything.
        self.caution = ""

    def start(self) -> list[str]:
        """Check the table, copy in the labels that came with the words, and return notes for the user."""
        with self.store.locked():
            self.store.refuse_foreign()
            if stray := sum(self.store.out_of_turn(word.pool) for word in self.words.values()):
                self.caution = (
                    f"{stray:,} rows of {self.store.path.name} are marked as random, but are not the start of this "
                    "command's random order. The texts, the periods or the seed differ, or rows were deleted. From the "
                    "next change on they count as picked, until their turn comes. The table as it was is kept as "
                    f"{self.store.keep_copy().name}."
                )
        notes = []
        for lemma, word in self.words.items():
            with self.editing(lemma) as editor:
                if count := editor.take_over(word.given_labels):
                    notes.append(f"{count:,} labels of {lemma} were copied from the table of uses.")
        return notes

    @contextmanager
    def editing(self, lemma: str) -> Iterator[Editor]:
        """Lock the table, and yield the editor for one change to a word."""
        pool = self._word(lemma).pool
        with self.store.locked():
            yield Editor.of(self.store, pool, self.annotator)

    def state(self, lemma: str, request: Request, again: str = "") -> dict[str, Any]:
        """Return the next use with the senses and the counts. `again` is the key of a use to show in its place."""
        word = self._word(lemma)
        with self.editing(lemma) as editor:
            last = editor.last_change()
            missing = len(self.store.missing(word.pool, editor.rows))
        labels = labels_of(editor.rows)
        if again in word.pool.positions:
            offer: Offer | None = Offer(word.pool.positions[again], "again")
        else:
            offer = Queue(word.pool, labels, self.annotator, word.similarities, word.clusters).next(request)
        return {
            "use": use_view(word, offer, labels, self.annotator) if offer else None,
            "senses": [sense._asdict() for sense in editor.senses],
            "counts": counts_view(word, labels, self.annotator),
            "periods": [period for period in word.pool.orders if period],
            "has_others": any(label.annotator != self.annotator for label in labels),
            "undo": {"id": last.id, "description": last.description} if last else None,
            "missing": missing,
        }

    def figures(self, lemma: str) -> dict[str, Any]:
        """Return the figures so far. They take longer than a use, so the table is not locked while they are made."""
        return figures_view(self._word(lemma), self.labels(lemma))

    def labels(self, lemma: str) -> list[Label]:
        """Return everybody's labels of a word, as the table now has them."""
        with self.editing(lemma) as editor:
            return labels_of(editor.rows)

    def _word(self, lemma: str) -> Word:
        if lemma not in self.words:
            raise Outdated(f"This command has no word {lemma}. Load the page again.")
        return self.words[lemma]
