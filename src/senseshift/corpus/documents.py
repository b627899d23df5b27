"""The table of a corpus's documents."""

from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from senseshift.data.types import Document

#: The columns that come from the metadata and that every table has, even if they are empty.
_ALWAYS = ["author", "title"]
#: The columns that are no metadata, whether every table has them or `Corpus.documents` adds them.
_OWN = ("id", "name", "year", "file", "first_token", "tokens", "unit_kind")
#: The names that a user's column cannot have: those, and the metadata that `with_units` adds.
_TAKEN = (*_OWN, "unit", "copy_of")


def metadata_columns(documents: pd.DataFrame) -> list[str]:
    """Return the columns of a table of documents that hold metadata."""
    return [column for column in documents if column not in _OWN]


def metadata_of(documents: pd.DataFrame) -> list[dict[str, str]]:
    """Return the known metadata of each row of a table of documents, by column."""
    metadata = documents[metadata_columns(documents)]
    return [{column: cell for column, cell in row.items() if pd.notna(cell)} for row in metadata.to_dict("records")]


def document_ids(names: Iterable[str]) -> list[str]:
    """Return a unique id for each document: its name on one line, with ~2, ~3 and so on after a name that recurs."""
    seen: Counter[str] = Counter()
    ids: dict[str, None] = {}
    for written in names:
        on_one_line = " ".join(written.split())
        # Equal strings are shared, since there may be a million.
        name = written if on_one_line == written else on_one_line
        unique = name
        while unique in ids:
            seen[name] += 1
            unique = f"{name}~{seen[name] + 1}"
        ids[unique] = None
    return list(ids)


def documents_table(documents: Sequence[Document], ids: Sequence[str]) -> pd.DataFrame:
    """Return a row for each document: its `id`, `name`, `year`, `author`, `title`, `file` and further metadata.

    A column of metadata whose name is taken gets the prefix `listed_`, unless it only repeats what the table has.
    """
    metadata = pd.DataFrame([dict(document.metadata) for document in documents], range(len(documents)), dtype=object)
    metadata = metadata.reindex(columns=list(dict.fromkeys([*_ALWAYS, *metadata]))).astype(object)
    metadata = metadata.where(metadata.notna() & (metadata != ""), None)
    table = pd.DataFrame(
        {
            "id": pd.Series(ids, dtype=object),
            "name": pd.Series([document.name for document in documents], dtype=object),
            "year": pd.Series([document.year for document in documents], dtype="Int64"),
            "author": metadata.pop("author"),
            "title": metadata.pop("title"),
            "file": pd.Series([document.file or None for document in documents], dtype=object),
        }
    )
    for column in metadata.columns.intersection(table.columns):
        listed = metadata[column].dropna()
        if (listed == table[column].astype(object).map(str)[listed.index]).all():
            del metadata[column]
    return pd.concat([table, metadata.rename(columns={name: f"listed_{name}" for name in _TAKEN})], axis=1)
