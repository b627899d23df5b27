"""WordNet's own `dict` folder, read as a dictionary of senses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from senseshift.data.inventory import Sense
from senseshift.data.io.text import nfc, read_lines
from senseshift.errors import InputError

_INDEX = "index.sense"
#: The word in the files' names for each part of speech.
_FILE_NAMES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
#: The part of speech that the first digit of a sense key stands for. 5 is a satellite adjective.
_KEY_TYPES = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
_INDEX_LINE = re.compile(r"(?P<key>(?P<lemma>\S+)%(?P<type>[1-5]):\S+)\s+(?P<offset>\d{8})\s+(?P<rank>\d+)\s+\d+")
#: A definition ends where its first example opens.
_EXAMPLES = re.compile(r'[;:]?\s*"')


class WordNet:
    """Reads the senses and the irregular forms in WordNet's database files.

    Args:
        folder: The `dict` folder, or the folder around it.
        encoding: The encoding of the files.
    """

    def __init__(self, folder: Path, encoding: str) -> None:
        if (folder / "dict").is_dir():
            folder = folder / "dict"
        self._encoding = encoding
        self._index = folder / _INDEX
        self._data = {pos: folder / f"data.{name}" for pos, name in _FILE_NAMES.items()}
        self._exceptions = {pos: file for pos, name in _FILE_NAMES.items() if (file := folder / f"{name}.exc").exists()}
        if missing := [file.name for file in self._data.values() if not file.is_file()]:
            raise InputError(
                f"dataset.glosses: {folder} has no {missing[0]}. Give WordNet's dict folder, or a table of glosses."
            )
        if not self._index.is_file():
            raise InputError(
                f"dataset.glosses: {folder} has no {_INDEX}, which lists WordNet's sense keys. Copy it there from "
                "WordNet's dict folder. On Debian and Ubuntu, install the package wordnet-sense-index."
            )

    @property
    def files(self) -> list[Path]:
        """Return the files that are read."""
        return [self._index, *self._data.values(), *self._exceptions.values()]

    def senses(self) -> dict[tuple[str, str], Sense]:
        """Return the senses by lemma and sense key. A gloss is the definition, without the examples."""
        glosses = {pos: self._glosses(file) for pos, file in self._data.items()}
        senses = {}
        for number, line in self._lines(self._index):
            if not (entry := _INDEX_LINE.fullmatch(line.strip())):
                raise InputError(
                    f"{self._index}, line {number}: expected a sense key, an offset, a sense number and a count."
                )
            pos = _KEY_TYPES[entry["type"]]
            if entry["offset"] not in glosses[pos]:
                raise InputError(
                    f"{self._index}, line {number}: {self._data[pos].name} has no synset {entry['offset']}. "
                    "Take all the files from one copy of WordNet."
                )
            gloss = glosses[pos][entry["offset"]]
            senses[entry["lemma"], entry["key"]] = Sense(entry["lemma"], entry["key"], pos, int(entry["rank"]), gloss)
        if not senses:
            raise InputError(f"dataset.glosses: {self._index} is empty.")
        return senses

    def irregular_forms(self) -> dict[tuple[str, str], list[str]]:
        """Return the forms that follow no rule, such as "bore" of "bear", by lemma and part of speech."""
        forms = defaultdict(list)
        for pos, file in self._exceptions.items():
            for _, line in self._lines(file):
                form, *lemmas = line.split()
                for lemma in lemmas:
                    forms[lemma, pos].append(form)
        return dict(forms)

    def _glosses(self, file: Path) -> dict[str, str]:
        """Return the definitions in a data file, by their synset's offset."""
        # The licence at the top has no bar.
        synsets = (line.partition(" | ") for _, line in self._lines(file))
        return {head[:8]: _EXAMPLES.split(gloss, maxsplit=1)[0].strip() for head, bar, gloss in synsets if bar}

    def _lines(self, file: Path) -> Iterator[tuple[int, str]]:
        """Yield the number and the text of each line that is not blank."""
        return ((number, nfc(line)) for number, line in enumerate(read_lines(file, self._encoding), 1) if line.strip())
