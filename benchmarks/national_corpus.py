"""Writes a synthetic corpus of any size, for the benchmarks of speed.

    python benchmarks/national_corpus.py news --millions 30 --length 500       # many short documents
    python benchmarks/national_corpus.py books --millions 30 --length 500000   # a few long ones
    python benchmarks/national_corpus.py edition --millions 3 --kind tei

The text is raw, with capitals, punctuation, accents and paragraphs. Its vocabulary grows with its size, as a real one
does. Words have collocates, each document has favourite words, and the `CHANGED` words get other collocates in 1900.
"""

import argparse
import csv
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

KINDS = ("text", "tei", "tei_words", "table")
PERIODS = "dataset.periods=[1800-1899,1900-1999]"
#: The ranks, by frequency, of the words that change.
CHANGED = np.arange(200, 2200, 100)

_SYLLABLES = [first + second for first in "bcdfglmnprstv" for second in ("a", "e", "i", "o", "u", "ou", "an", "é")]
_WORDS = 2_000_000
#: Frequencies follow Zipf's law up to this rank, and fall faster beyond it.
_CORE_WORDS = 10_000
_SENTENCES_A_PARAGRAPH = 6
_TEI = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>{title}</title><author>{author}</author></titleStmt>
<sourceDesc><bibl type="firstEdition"><date>{year}</date></bibl></sourceDesc>
</fileDesc></teiHeader><text><body>
{body}
</body></text></TEI>
"""


class Document(NamedTuple):
    """One synthetic document, whose text has a blank line between its paragraphs."""

    title: str
    author: str
    year: int
    text: str


def word(rank: int) -> str:
    """Return the word that has a rank, where 0 is the most frequent. Rarer words are longer."""
    rest, last = divmod(rank, len(_SYLLABLES))
    return (word(rest - 1) if rest else "") + _SYLLABLES[last]


def documents(words: int, length: int, seed: int = 0) -> Iterator[Document]:
    """Yield documents of `length` words from 1800 to 1999. An author writes five, with others' in between."""
    rng = np.random.default_rng(seed)
    spellings = np.array([word(rank) for rank in range(_WORDS)], dtype=object)
    collocates = _draw_ranks(rng, 1_000_003)
    count = max(words // length, 2)
    for number in range(count):
        year = 1800 + 200 * number // count
        ranks = _draw_ranks(rng, length)
        is_favourite = rng.random(length) < 0.02
        ranks[is_favourite] = rng.choice(rng.integers(500, 30_000, 20), is_favourite.sum())
        heads = 2 * np.flatnonzero(rng.random(length // 2) < 0.5)
        has_changed = np.isin(ranks[heads], CHANGED) & (year >= 1900)
        choices = 20 * ranks[heads] + 10 * has_changed + rng.integers(10, size=len(heads))
        ranks[heads + 1] = collocates[choices % len(collocates)]
        author = f"Writer {number // 10 * 2 + number % 2}"
        yield Document(f"Text {number}", author, year, _punctuated(spellings[ranks], rng))


def write_corpus(folder: Path, words: int, length: int, kind: str = "text") -> Path:
    """Write a corpus into a folder, and return the path that `dataset=dated` takes. `tei_words` has a `<w>` a word."""
    folder.mkdir(parents=True)
    if kind == "table":
        with (folder / "texts.csv").open("w", encoding="utf-8", newline="") as table:
            csv.writer(table).writerows(itertools.chain([Document._fields], documents(words, length)))
        return folder / "texts.csv"
    for number, document in enumerate(documents(words, length)):
        name = f"{document.year}_{word(number)}"
        if kind == "text":
            (folder / f"{name}.txt").write_text(document.text, encoding="utf-8")
        else:
            (folder / f"{name}.xml").write_text(_as_tei(document, kind == "tei_words"), encoding="utf-8")
    return folder


def _draw_ranks(rng: np.random.Generator, count: int) -> np.ndarray:
    """Draw words' ranks, 93% of them from the core vocabulary."""
    quantiles = 1 - rng.random(count)
    core = (_CORE_WORDS + 1) ** quantiles - 1
    rare = _CORE_WORDS * quantiles**-1.25 % _WORDS
    return np.where(rng.random(count) < 0.93, core, rare).astype(np.int64)


def _punctuated(words: np.ndarray, rng: np.random.Generator) -> str:
    """Join words into sentences of about 20, and those into paragraphs."""
    chances = rng.random(len(words))
    words[chances > 0.93] += ","
    starts = [0, *(np.flatnonzero(chances[:-1] < 0.05) + 1), len(words)]
    sentences = [" ".join(words[start:end]).rstrip(",").capitalize() + "." for start, end in itertools.pairwise(starts)]
    firsts = range(0, len(sentences), _SENTENCES_A_PARAGRAPH)
    return "\n\n".join(" ".join(sentences[first : first + _SENTENCES_A_PARAGRAPH]) for first in firsts) + "\n"


def _as_tei(document: Document, marks_words: bool) -> str:
    """Return a document as a TEI file."""
    paragraphs = document.text.strip().split("\n\n")
    if marks_words:
        paragraphs = [" ".join(map(_as_elements, paragraph.split())) for paragraph in paragraphs]
    body = "\n".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return _TEI.format(**document._asdict(), body=body)


def _as_elements(token: str) -> str:
    """Return a word as a `<w>`, and any punctuation after it as a `<pc>`."""
    form = token.rstrip(",.")
    mark = token.removeprefix(form)
    return f'<w lemma="{form.lower()}">{form}</w>' + (f"<pc>{mark}</pc>" if mark else "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--millions", type=float, default=10, help="the size of the corpus, in words")
    parser.add_argument("--length", type=int, default=500, help="the words of each document")
    parser.add_argument("--kind", choices=KINDS, default="text")
    options = parser.parse_args()
    print(write_corpus(options.folder, round(options.millions * 1e6), options.length, options.kind))
