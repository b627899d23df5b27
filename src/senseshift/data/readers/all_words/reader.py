"""Reads `dataset=all_words`: examples from tables or XML, and the glosses of their senses."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from senseshift.data.inventory import Inventory, Sense
from senseshift.data.io.files import kind_of, require_file
from senseshift.data.labels.given_split import read_parts
from senseshift.data.labels.reading import Reading
from senseshift.data.readers.all_words.glosses import add_sense, part_of_speech, read_glosses, unlisted
from senseshift.data.readers.all_words.raganato import key_file, read_xml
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
    path: Path,
    dev: Path | None = None,
    test: Path | None = None,
    glosses: Path | None = None,
    words: list[str] | None = None,
    columns: dict[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
) -> WsdDataset:
    """Read an all-words set from tables or XML, with the glosses on its rows or in a table of their own.

    Args:
        path: A table with one example a row, or NAME.data.xml with NAME.gold.key.txt beside it.
        dev: Such a file of dev examples, which may be a part of the test set.
        test: Such a file of test examples. `path` is then the training part.
        glosses: A table of lemma, sense and gloss, and perhaps pos and rank.
        words: The lemmas to keep. By default, all are kept.
        columns: The tables' own header for any column. None ignores an optional column.
        sheet: The sheet to read, if an xlsx workbook has several such tables.
        encoding: The encoding of the text files.
    """
    reading = Reading()
    listed = read_glosses(glosses, encoding, reading.notes) if glosses else {}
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
        files.append(glosses)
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
        inventory=Inventory(senses.values()),
        is_all_words=True,
    )
