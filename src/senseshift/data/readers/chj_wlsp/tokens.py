"""The rows of CHJ-WLSP, and the sentences that Komiya, Oki and Asahara (2022) make of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from senseshift.data.io.files import kind_of
from senseshift.data.io.text import nfc, read_lines
from senseshift.data.tabular.cells import WORKBOOKS, Cells, open_sheets, sheet_cells
from senseshift.data.tabular.rows import Row
from senseshift.errors import InputError

#: This work, the Toraakira-bon Kyogen, has no full stops.
UNPUNCTUATED = "虎明"
_SAMPLE = re.compile(r"\d\d.(..)(\d{4})_.+")


@dataclass(frozen=True, slots=True)
class Token:
    """One row of CHJ-WLSP."""

    surface: str
    starts_sentence: bool = False
    lemma: str = ""
    #: Its sense, as the Word List by Semantic Principles numbers it. Empty if it has none.
    wlsp: str = ""
    position: int = 0

    @property
    def is_masked(self) -> bool:
        """Whether the word consists only of 〓, as all words of the public release do."""
        return set(self.surface) == {"〓"}


def work_of(sample: str) -> str:
    """Return the work that a sample's id names, such as 竹取 for 20-竹取0900_00001."""
    return sample[3:5]


def read_samples(files: Iterable[Path], encoding: str) -> dict[str, list[Token]]:
    """Return the tokens of each sample by its pSampleID, in the order of the text."""
    samples = defaultdict(list)
    for file in files:
        for number, cells in _cells(file, encoding):
            padded = [*cells, *[""] * 7]
            _, boundary, surface, lemma, wlsp, sample, position = map(nfc, padded[:7])
            sample = sample.strip()
            position = position.strip()
            if sample.lower() == "psampleid" or not "".join(cells).strip():
                continue
            if not (_SAMPLE.fullmatch(sample) and position.isdecimal() and len(position) < 10):
                raise Row(file, number, {}).error(
                    "not a row of CHJ-WLSP, whose tab-separated columns 6 and 7 are a pSampleID such as "
                    "20-竹取0900_00001 and a pStart such as 10. Use the file as released."
                )
            token = Token(surface.strip(" "), boundary.strip() == "B", lemma.strip(), wlsp.strip(), int(position))
            samples[sample].append(token)
    if not samples:
        raise InputError("dataset.path holds no rows of CHJ-WLSP. Check the path.")
    return {sample: sorted(tokens, key=lambda token: token.position) for sample, tokens in samples.items()}


def _cells(path: Path, encoding: str) -> Iterator[Cells]:
    if kind_of(path) not in WORKBOOKS:
        yield from enumerate((line.split("\t") for line in read_lines(path, encoding)), 1)
        return
    with open_sheets(path) as sheets:
        for sheet in sheets.values():
            rows = (row for row in sheet_cells(path, sheet))
            # Whatever stands above the header, or on a sheet without one, is notes. `any` uses those rows up.
            if any("psampleid" in (cell.strip().lower() for cell in cells) for _, cells in rows):
                yield from rows


def sentences(tokens: Iterable[Token], work: str) -> Iterator[list[Token]]:
    """Group a work's tokens into sentences.

    They end at 。, except in the Toraakira-bon Kyogen, where blanks and boundary marks end them.
    """
    sentence: list[Token] = []
    for token in tokens:
        is_blank = work == UNPUNCTUATED and not token.surface.strip()
        if sentence and work == UNPUNCTUATED and (token.starts_sentence or is_blank):
            yield sentence
            sentence = []
        if token.wlsp or not is_blank:
            sentence.append(token)
        if work != UNPUNCTUATED and token.surface == "。":
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def token_starts(sentence: Sequence[Token]) -> tuple[int, ...]:
    """Return where each token starts in its sentence's text, which has no spaces."""
    return tuple(accumulate((len(token.surface) for token in sentence[:-1]), initial=0))


def wlsp_number(cell: str) -> str | None:
    """Return a WLSP sense as in 1.5240, or None if the cell is not one such number.

    The historical thesaurus writes that sense as 15240, and a spreadsheet as 1.524.
    """
    match = re.fullmatch(r"(\d)[.,](\d{1,4})|(\d)(\d{4})", cell)
    return f"{match[1] or match[3]}.{match[2] or match[4]:0<4}" if match else None
