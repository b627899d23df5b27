"""A corpus for use from Python, with its documents and the uses of its words as data frames."""

from functools import cached_property
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from senseshift.cache import Cache
from senseshift.corpus.concordance import Side, concordance_of, sorted_by_context
from senseshift.corpus.selecting import index_periods
from senseshift.corpus.words.found import FoundWords, find_targets
from senseshift.corpus.words.spelling import Spelling
from senseshift.data.corpus.choice import Choice
from senseshift.data.corpus.layout import LayoutSettings
from senseshift.data.corpus.sentences import FormatChoice, Layer
from senseshift.data.groups import Where, conditions_of
from senseshift.data.io.text import nfc
from senseshift.data.labels.spellings import read_spellings
from senseshift.data.readers.dated import dated_texts
from senseshift.errors import InputError


class Corpus:
    """A collection of texts, which is read and indexed once and can then be searched.

    It reads whatever `dataset=dated` does, in the same way, and shares its index with the commands.

    Args:
        path: A folder, zip or glob of text files; one file; or a table with a `text` and a `date` in each row.
        metadata: A table with each file's name and date. All of its columns become columns of `documents`.
        where: The value, or the list of values, that a document must have in each of some columns of metadata.
        spelling: A table with the columns `variant` and `standard`. Each variant counts as its standard.
        format: "raw", "tokenised", "vertical", "conllu" or "tei". By default it is told from the files.
        layer: Whether to search each word's "token" or its "lemma". By default, lemmas if the files have them.
        lowercase: Whether to ignore case. By default, that is so in raw text and TEI only.
        language: For raw text, "ja" to split Japanese, or a code such as "de" for `layer="lemma"`.
        wrapped: Whether raw text breaks its lines at a margin. By default it is told for each document.
        lemma_column: The column of a vertical file that holds the lemmas, from 1. By default it is found.
        columns: The table's headers where they are not the usual ones, as in `{"file": "Datei", "date": "Jahr"}`.
        sheet: The table's sheet, in a workbook that has several.
        encoding: The encoding of the texts and the table.
        cache_dir: The folder in which the index is kept.

    Raises:
        InputError: If a file or a setting is faulty. The message names the cause.

    Example:
        >>> from senseshift import Corpus
        >>> corpus = Corpus("novels", metadata="books.tsv")
        >>> corpus.documents.groupby("author")["tokens"].sum()
        >>> corpus.uses("zug|züge").groupby("year").size()
    """

    def __init__(
        self,
        path: str | Path,
        metadata: str | Path | None = None,
        *,
        where: Where = None,
        spelling: str | Path | None = None,
        format: FormatChoice = "auto",
        layer: Layer | None = None,
        lowercase: bool | None = None,
        language: str | None = None,
        wrapped: bool | None = None,
        lemma_column: int | None = None,
        columns: dict[str, str | None] | None = None,
        sheet: str | None = None,
        encoding: str = "utf-8",
        cache_dir: str | Path = ".senseshift_cache",
    ) -> None:
        cache = Cache(Path(cache_dir).expanduser().resolve())
        typed = _checked(
            format=format,
            layer=layer,
            lowercase=lowercase,
            language=language,
            wrapped=wrapped,
            lemma_column=lemma_column,
        )
        table = None if metadata is None else Path(metadata).expanduser()
        choice = Choice(conditions_of(where))
        texts = dated_texts(Path(path).expanduser(), (), typed, columns, sheet, encoding, table, cache, choice=choice)
        self._path = path
        self._cache = cache
        standards = {} if spelling is None else read_spellings(Path(spelling).expanduser(), texts.layout.spell)
        self._spelling = Spelling(texts.layout, standards)
        [self._index] = self._spelling.apply(index_periods(texts.periods, cache), cache)
        #: Sentences that say how the texts were read and dated, and what was left out.
        self.notes: list[str] = [*texts.notes, *self._index.notes]

    def __repr__(self) -> str:
        return f"<Corpus {self._path}: {len(self._index.documents):,} documents, {len(self._index.tokens):,} tokens>"

    @cached_property
    def documents(self) -> pd.DataFrame:
        """A table with a row for each document that has words, in the order of the files' names or the table's rows.

        It has each document's unique `id`, its `name`, `year`, `author`, `title` and `file`, then all other metadata
        as text, then its `work`, its `unit` in tests and the work that it is a `copy_of`, and last the place of its
        `first_token` in the corpus and its number of `tokens`. The author and the title
        come from the metadata, or else from a TEI header. What is not known is missing.
        """
        bounds = self._index.token_bounds
        documents = self._index.documents.drop(columns="unit_kind", errors="ignore")
        return documents.assign(first_token=bounds[:-1], tokens=np.diff(bounds))

    def uses(self, word: str, sort: Side | None = None) -> pd.DataFrame:
        """Return every use of a word or a phrase, in the corpus's order and in the columns of a concordance.

        Args:
            word: What to look for. `"zug|züge"` finds both forms, and gives the first as the `lemma` of all uses.
                A `*` stands for any letters, as in `"toll*"`.
            sort: "left" or "right", to sort the uses by the words on that side.

        Example:
            >>> corpus.uses("zug|züge")[["year", "left", "target", "right"]]
        """
        if sort not in (None, *get_args(Side)):
            raise InputError(f"sort={sort!r} is not valid. It is 'left' or 'right'.")
        found = self._find(word)
        table = concordance_of(found.unmerged, found.targets, None, seed=0)
        return sorted_by_context(table, sort) if sort else table

    def forms(self, word: str) -> pd.DataFrame:
        """Return the written forms that count as a word, and after them the likely ones that do not.

        The columns are the `form`, its number of `uses`, whether it `is_taken`, and the `reason` why a form that is
        not taken may belong to the word.

        Example:
            >>> corpus.forms("zug").query("not is_taken")["form"].tolist()
            ['züge', 'zuge', 'zuges']
        """
        found = self._find(word)
        taken = [(form, uses, True, "") for form, uses in found.forms[["form", "uses"]].to_numpy()]
        left = [(form, uses, False, why) for form, uses, why in found.likely[["form", "uses", "reason"]].to_numpy()]
        return pd.DataFrame([*taken, *left], columns=["form", "uses", "is_taken", "reason"])

    def _find(self, word: str) -> FoundWords:
        typed = self._spelling.layout.spell(" ".join(nfc(word).split()))
        return find_targets([self._index], [typed], self._spelling, self._cache)


def _checked(**settings: object) -> LayoutSettings:
    """Return the settings for reading text, and refuse a value that one of them cannot have."""
    try:
        return TypeAdapter(LayoutSettings).validate_python(settings)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{fault['loc'][0]}={fault['input']!r} is not valid. {fault['msg']}.") from None
