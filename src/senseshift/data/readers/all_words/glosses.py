"""Tables of senses with their definitions."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from senseshift.data.inventory import Sense
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Columns, Row, read_rows
from senseshift.errors import InputError

# Universal Dependencies' tags and WordNet's satellite adjectives, as WordNet's four letters.
_PARTS_OF_SPEECH = {"noun": "n", "propn": "n", "verb": "v", "adj": "a", "s": "a", "adv": "r"}
_COLUMNS = Columns(
    {
        "lemma": ["lemma", "word"],
        "sense": ["sense", "sense id"],
        "gloss": ["gloss", "definition"],
        "pos": ["pos"],
        "rank": ["rank"],
    },
    ["lemma", "sense", "gloss"],
)


def part_of_speech(tag: str) -> str:
    """Return a part-of-speech tag as WordNet's letter n, v, a or r. Any other tag is only put in lower case."""
    return _PARTS_OF_SPEECH.get(tag.lower(), tag.lower())


def read_glosses(path: Path, encoding: str, notes: list[str]) -> dict[tuple[str, str], Sense]:
    """Return the senses by lemma and name. Without ranks, each word's senses rank as they are listed."""
    senses: dict[tuple[str, str], Sense] = {}
    # This counts the senses that each word and part of speech has had so far.
    listed: Counter[tuple[str, str]] = Counter()
    odd = OddRows(path)

    def read(row: Row) -> None:
        lemma = row["lemma"]
        name = row["sense"]
        pos = part_of_speech(row["pos"])
        if not (lemma and name):
            raise row.error("a gloss needs its lemma and its sense. Fill them in, or delete the row.")
        listed[lemma, pos] += (lemma, name) not in senses
        rank = _rank(row) if "rank" in row.cells else listed[lemma, pos]
        if not add_sense(senses, Sense(lemma, name, pos, rank, row["gloss"])):
            raise row.error(f"the sense {name} of {lemma} already has another gloss. Keep one of them.")

    list(odd.sound(read_rows(path, _COLUMNS, encoding, odd=odd), read))
    notes += odd.notes()
    if not senses:
        raise InputError(f"dataset.glosses: {path} has no rows.")
    return senses


def add_sense(senses: dict[tuple[str, str], Sense], sense: Sense) -> bool:
    """Add a sense unless it is there, and tell whether it has the gloss that was kept."""
    return senses.setdefault((sense.lemma, sense.name), sense).gloss == sense.gloss


def unlisted(labels: Iterable[tuple[str, str]], senses: dict[tuple[str, str], Sense]) -> list[str]:
    """Describe the pairs of a lemma and a sense that `senses` lacks, each as in "river of bank"."""
    return [f"{name} of {lemma}" for lemma, name in sorted(set(labels) - senses.keys())]


def _rank(row: Row) -> int:
    rank = row["rank"].removesuffix(".0")
    if rank and not (rank.isdecimal() and 0 < len(rank.lstrip("0")) < 7):
        raise row.error(f"rank is {row['rank'][:40]!r}. Count each word's senses from 1.")
    return int(rank or 0)
