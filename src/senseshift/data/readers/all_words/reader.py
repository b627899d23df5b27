"""Reads `dataset=all_words`: examples from tables or XML, and the glosses of their senses."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from senseshift.cache import Cache
from senseshift.data.inventory import Inventory, Sense
from senseshift.data.io.downloads import dataset_folder
from senseshift.data.io.files import kind_of, require_file
from senseshift.data.labels.given_split import read_parts
from senseshift.data.labels.reading import Reading
from senseshift.data.readers.all_words.glosses import add_sense, part_of_speech, read_glosses, unlisted
from senseshift.data.readers.all_words.raganato import ADDRESSES, key_file, read_xml, usual_part
from senseshift.data.readers.all_words.wordnet import WordNet
from senseshift.data.readers.table import labelled_usages
from senseshift.data.readers.use_cells import table_columns
from senseshift.data.readers.use_rows import UseRows
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Row
from senseshift.data.types import Usage, WsdDataset
from senseshift.errors import InputError, first_few

# As the AXOLOTL-24 shared task heads its tables.
_ALIASES = {"lemma": ["word"], "sense": ["sense id"], "text": ["example"], "id": ["usage id"]}


def read_all_words(
    path: Path | None = None,
    dev: Path | None = None,
    test: Path | None = None,
    glosses: Path | None = None,
    words: list[str] | None = None,
    columns: dict[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    name: Literal["raganato"] | None = None,
    cache: Cache | None = None,
) -> WsdDataset:
    """Read an all-words set from tables or XML, with the glosses on its rows, in a table, or from WordNet.

    Args:
        path: A table with one example a row, or NAME.data.xml with NAME.gold.key.txt beside it. Or the folder of
            Raganato et al.'s framework, in which SemCor trains, SemEval-2007 is the dev set, and ALL the test set.
        dev: Such a file of dev examples, which may be a part of the test set.
        test: Such a file of test examples. `path` is then the training part.
        glosses: WordNet's `dict` folder, or a table of lemma, sense and gloss, and perhaps pos and rank.
        words: The lemmas to keep. By default, all are kept.
        columns: The tables' own header for any column. None ignores an optional column.
        sheet: The sheet to read, if an xlsx workbook has several such tables.
        encoding: The encoding of the text files.
        name: "raganato" downloads that framework, in place of `path`.
        cache: Where a download is kept.
    """
    if path is None and name is None:
        raise InputError(
            "Give a file of examples as dataset.path, or download the English sets: dataset.name=raganato."
        )
    reading = Reading()
    # The glosses come first, so that a fault in them does not wait for a download.
    wordnet = WordNet(glosses, encoding) if glosses and glosses.is_dir() else None
    listed = {}
    if glosses:
        listed = wordnet.senses() if wordnet else read_glosses(glosses, encoding, reading.notes)
    if name or path is None or path.is_dir():
        framework = dataset_folder(path, name, ADDRESSES, cache)
        path = usual_part(framework, "path")
        dev = dev or usual_part(framework, "dev")
        test = test or usual_part(framework, "test")
        if not glosses:
            reading.notes.append(
                "The framework has no glosses. They are in WordNet 3.0's dict folder: dataset.glosses."
            )
    on_rows: dict[tuple[str, str], Sense] = {}
    headers = table_columns(columns, ("lemma", "sense"), "pos", "gloss", "subset", **_ALIASES)

    def described(odd: OddRows, row: Row) -> dict[str, str | None]:
        """Return a row's part of speech and subset, and keep its gloss in `on_rows`."""
        pos = part_of_speech(row["pos"])
        sense = Sense(row["lemma"], row["sense"], pos, 0, row["gloss"], from_example=True)
        if row["gloss"] and row["sense"] and not add_sense(on_rows, sense):
            odd.remark(row.line, "give their sense another gloss than its first, which is kept")
        return {"pos": pos or None, "subset": row["subset"] or None}

    def read(file: Path) -> list[Usage]:
        if kind_of(require_file(file)) != ".xml":
            rows = UseRows.read(file, headers, sheet, encoding)
            return labelled_usages(rows, reading, partial(described, rows.table.odd), finds_forms=True)
        uses = read_xml(file, encoding, reading.notes)
        return [replace(use, pos=use.pos and part_of_speech(use.pos)) for use in uses]

    usages, parts = read_parts(read, path, dev, test)
    files = [*parts, *(key_file(file) for file in parts if kind_of(file) == ".xml")]
    if glosses:
        files += wordnet.files if wordnet else [glosses]
    dataset = reading.dataset(usages, parts, words)
    notes = list(dataset.notes)
    senses = on_rows | listed
    labels = {(use.lemma, sense) for use in dataset.usages for sense in use.senses}
    if senses and (lacking := unlisted(labels, senses)):
        if len(lacking) == len(labels):
            raise InputError(
                f"No labelled sense has a gloss. The examples have {first_few(lacking, 2)}, and the glosses "
                f"{first_few(unlisted(senses, {}), 2)}. Spell the lemmas and the senses alike."
            )
        notes.append(f"{len(lacking):,} of {len(labels):,} labelled senses have no gloss: {first_few(lacking, 3)}.")
    return replace(
        dataset,
        notes=tuple(notes),
        files=tuple(files),
        inventory=Inventory(senses.values(), wordnet.irregular_forms() if wordnet else None),
        is_all_words=True,
    )
