"""One word's uses that can be labelled, in the random order in which they are drawn."""

import hashlib
from collections import Counter
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from senseshift.corpus.concordance import concordance_table
from senseshift.data.types import Usage

#: By default, a pool holds about so many of a frequent word's uses.
_MOST_USES = 5000
#: A period that is small beside the others still keeps so many.
_LEAST_OF_A_PERIOD = 200


@dataclass(frozen=True)
class Pool:
    """The uses of one word, shuffled. Elsewhere a use is known by its position here.

    The shuffle depends only on the seed and on each use's own text and document. So it is fixed before the first label,
    and is the same after a restart, for another annotator, and whatever else the corpus holds.
    """

    lemma: str
    #: Each one names its period, which is "" if it has none.
    uses: list[Usage]
    #: A name for each use that holds even if its id changes, as when a corpus is corrected or a table is sorted.
    keys: list[str]
    #: For each period, oldest first, the positions of the uses that can be drawn at random, in their turn.
    orders: dict[str, list[int]]
    #: How many uses the word has in all.
    total: int

    @classmethod
    def of(
        cls,
        uses: Sequence[Usage],
        seed: int,
        sample: int | None = None,
        labelled: Container[str] = (),
        picked: Container[str] = (),
    ) -> "Pool":
        """Shuffle a word's uses, and keep those at the start of each period's order.

        Args:
            uses: All uses of the word, with the oldest period's first.
            seed: The seed of the order.
            sample: The most uses to keep of each period. By default, a frequent word keeps about 5,000 in all.
            labelled: The ids of uses that have labels. They are kept in any case.
            picked: The ids of uses that are known to be no fair sample, and that are never drawn at random.
        """
        keys = _keys_of(uses)
        shuffled = sorted(range(len(uses)), key=lambda row: hashlib.sha256(f"{seed} {keys[row]}".encode()).digest())
        orders: dict[str, list[int]] = {use.period or "": [] for use in uses}
        kept: list[int] = []
        for rank, row in enumerate(shuffled):
            use = uses[row]
            order = orders[use.period or ""]
            has_room = len(order) < sample if sample else rank < _MOST_USES or len(order) < _LEAST_OF_A_PERIOD
            if has_room and use.id not in picked:
                order.append(len(kept))
                kept.append(row)
            elif use.id in labelled:
                kept.append(row)
        return cls(uses[0].lemma, [uses[row] for row in kept], [keys[row] for row in kept], orders, len(uses))

    def random_sample(self, answered: Collection[int]) -> set[int]:
        """Return the answered uses that are a uniform sample of their period: the unbroken start of its order.

        It does not matter how a use came to be answered. Leaving out one that was picked before its turn would make the
        sample poor in the senses that were sought. Going on past a gap would make it poor in those that were skipped.
        """
        return {position for order in self.orders.values() for position in takewhile(answered.__contains__, order)}

    def find(self, use_id: str, document: str, text: str, start: str) -> int | None:
        """Return the position of the use that a table's row stands for, or None if the pool lacks it.

        The row's text counts before its id, since ids shift. The id serves where somebody has corrected the text.
        """
        by_id = self._by_id.get(use_id)
        with_this_text = self._by_place.get((document, text, start))
        return with_this_text[0] if with_this_text and by_id not in with_this_text else by_id

    @cached_property
    def rows(self) -> list[dict[str, str]]:
        """Each use as a row of a concordance, with its cells as text."""
        table = concordance_table((use, use.period or "") for use in self.uses)
        return table.astype("string").fillna("").to_dict("records")

    @cached_property
    def positions(self) -> dict[str, int]:
        """The position of each use, by its key."""
        return {key: position for position, key in enumerate(self.keys)}

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {row["id"]: position for position, row in enumerate(self.rows)}

    @cached_property
    def _by_place(self) -> dict[tuple[str, str, str], list[int]]:
        places: dict[tuple[str, str, str], list[int]] = {}
        for position, row in enumerate(self.rows):
            places.setdefault((row["document"], row["text"].strip(), row["start"]), []).append(position)
        return places


def _keys_of(uses: Sequence[Usage]) -> list[str]:
    """Return a digest of each use's document and text. A sentence that a document repeats gets a new one each time."""
    seen: Counter[str] = Counter()
    keys = []
    for use in uses:
        place = f"{use.document} {use.digest}"
        seen[place] += 1
        keys.append(hashlib.sha256(f"{place} {seen[place]}".encode()).hexdigest()[:16])
    return keys
