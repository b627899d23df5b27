"""Keeps each answer of a pair scorer in the cache, so that no pair is scored twice."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass

from senseshift.cache import Cache
from senseshift.errors import InputError

_TABLE = """
    CREATE TABLE IF NOT EXISTS pairs (word TEXT, first TEXT, second TEXT, similarity REAL,
    PRIMARY KEY (word, first, second)) WITHOUT ROWID
"""

#: Two uses of a word, each by its digest.
Pair = tuple[str, str]


@dataclass(frozen=True)
class PairMemory:
    """The similarities that one scorer has given so far. Jobs may share it, and may be killed at any moment."""

    cache: Cache
    #: A digest of the scorer's code and settings.
    scorer: str

    def read(self, word: str) -> dict[Pair, float]:
        """Return the similarity of each pair of a word's uses that has been scored."""
        with self._database() as database:
            rows = database.execute("SELECT first, second, similarity FROM pairs WHERE word = ?", [word])
            return {(first, second): similarity for first, second, similarity in rows}

    def add(self, word: str, similarities: Mapping[Pair, float]) -> None:
        """Save the similarities of more pairs of a word's uses."""
        rows = [(word, *pair, similarity) for pair, similarity in similarities.items()]
        with self._database() as database:
            database.executemany("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, ?)", rows)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """Yield the scorer's database, for one transaction."""
        with self.cache.growing("pairs", self.scorer) as folder:
            try:
                with closing(sqlite3.connect(folder / "pairs.sqlite")) as database, database:
                    database.execute(_TABLE)
                    yield database
            except sqlite3.DatabaseError as error:
                # The answers may have cost money, so they are not thrown away unasked.
                raise InputError(
                    f"Cannot use the cached pairs in {folder}: {error}. If they are damaged, delete that folder."
                ) from error
