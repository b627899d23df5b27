"""Writing fixtures, and reading results in a form that is easy to compare."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import unicodedata

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from senseshift.errors import InputError

_COMPRESSORS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}

#: The ways in which a program may save any text file.
FORMS = {
    "clean": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16le"),
    "utf-16be": lambda text: ("\ufeff" + text).encode("utf-16be"),
    "nfd": lambda text: nfd(text).encode(),
    "no-last-newline": lambda text: text.rstrip("\n").encode(),
    "blank-last-lines": lambda text: (text + "\n\n").encode(),
}
every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


def nfd(text):
    return unicodedata.normalize("NFD", text)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    data = content.encode() if isinstance(content, str) else content
    path.write_bytes(_COMPRESSORS.get(path.suffix, bytes)(data))
    return path


def delimited(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


def write_table(path, rows):
    """In the format that the name gives. The first row is the header."""
    if path.suffix == ".xlsx":
        return write_workbook(path, {"Sheet": rows})
    if path.suffix in (".jsonl", ".parquet"):
        records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
        if path.suffix == ".jsonl":
            return write(path, "".join(json.dumps(record) + "\n" for record in records))
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)
        return path
    return write(path, delimited(rows, "\t" if ".tsv" in path.suffixes else ","))


def write_workbook(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def sentences(corpus):
    return [" ".join(sentence) for document in corpus.documents() for sentence in document.sentences]


def names(corpus):
    return [document.name for document in corpus.documents()]


def marked(usages):
    """Each text with its target in brackets."""
    return [f"{u.text[: u.start]}[{u.text[u.start : u.end]}]{u.text[u.end :]}" for u in usages]


def refused(*parts):
    """Expect an InputError whose message holds these parts, in this order."""
    return pytest.raises(InputError, match="(?s)" + ".*".join(map(re.escape, parts)))
