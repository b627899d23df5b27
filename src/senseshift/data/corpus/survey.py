"""What is found out about a corpus's files before they are indexed. It is cached, so that it is found out once."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache as remembered
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from pydantic import TypeAdapter

from senseshift.cache import Cache
from senseshift.data.corpus.dating import WITH_HEADINGS, headings_inside
from senseshift.data.corpus.languages import tool_versions
from senseshift.data.corpus.layout import Findings, LayoutSettings, choose_layout, file_samples, findings_in
from senseshift.data.corpus.parts import OPENING, in_runs, workers_for
from senseshift.data.corpus.sentences import FormatChoice, Layout
from senseshift.data.corpus.tagged import Heading
from senseshift.data.corpus.tei.includes import XML, each_text_once, has_includes
from senseshift.data.io.archives import unzipped
from senseshift.data.io.files import COMPRESSED, find_paths
from senseshift.data.io.text import text_sizes
from senseshift.data.years import Date
from senseshift.file_list import FileList, NamedFiles
from senseshift.fingerprint import fingerprint
from senseshift.workers.stream import in_processes

Finding = TypeVar("Finding")

#: The headings of a file of plain text.
_SAYS_NOTHING = [Heading(0, "")]
_XML_ENDINGS = tuple(kind + packing for kind in XML for packing in ("", *COMPRESSED))
#: At most about so many characters of a file are read to survey it.
_BEGINNING = 100_000


def surveyed(cache: Cache | None, inputs: object, kind: type[Finding], find: Callable[[], Finding]) -> Finding:
    """Return what `find` gives, a value of the type `kind`. With a cache, it is called once for the same `inputs`."""
    if cache is None:
        return find()
    adapter = TypeAdapter(kind)

    def build(folder: Path) -> None:
        (folder / "survey.json").write_text(json.dumps(adapter.dump_python(find())))

    folder = cache.entry("surveys", inputs, build)
    return adapter.validate_python(json.loads((folder / "survey.json").read_text()))


def corpus_files(path: Path, cache: Cache | None) -> tuple[NamedFiles, frozenset[Path]]:
    """Return the files of the texts at a path by their names, and those of them that take in others by XInclude.

    With a cache, none of them is opened again for as long as it stays unchanged.
    """
    if path.is_file():  # it may be an archive, which is looked up by its digest
        listed_files(path, cache)
    files = listed_files(unzipped(path, cache), cache)
    xml = files.where(name.lower().endswith(_XML_ENDINGS) for name in files).files

    def find() -> list[int]:
        found: list[bool] = []
        _look_at(xml, _each_has_includes, found.extend)
        return np.flatnonzero(found).tolist()

    positions = surveyed(cache, (corpus_files, xml), list[int], find) if xml else []
    including = frozenset(xml[position] for position in positions)
    return each_text_once(files, including), including


def _each_has_includes(files: Iterable[Path]) -> list[bool]:
    return list(map(has_includes, files))


def listed_files(path: Path, cache: Cache | None) -> NamedFiles:
    """Return the files that a path names. With a cache, only those that have changed are read for their digests."""
    folder, paths = find_paths(path)
    # The folder is spelt as it is in the path of a file, where "." is left out.
    before = str(folder / "file").removesuffix("file")
    listing = partial(cache.list_files, fingerprint(str(path.resolve()))) if cache else FileList.below
    return NamedFiles(list(paths), listing(before, list(paths.values())))


def layout_of_files(
    files: FileList, typed: LayoutSettings, encoding: str, cache: Cache | None
) -> tuple[Layout, list[str]]:
    """Choose how the files are to be read, and return that with notes for the user."""

    def choose() -> tuple[Layout, list[str]]:
        found = Findings()
        _look_at(files, partial(_findings_in_files, typed, encoding), found.merge)
        return choose_layout(found, typed, encoding)

    # The notes name files, so their folders count beside their names and their content.
    folders = [os.path.realpath(folder) for folder in dict.fromkeys(path.rpartition("/")[0] for path in files.paths())]
    inputs = layout_of_files, files, folders, typed, encoding
    layout, notes = surveyed(cache, inputs, tuple[Layout, list[str]], choose)
    return with_installed_tools(layout), notes


def _findings_in_files(typed: LayoutSettings, encoding: str, files: Iterable[Path]) -> Findings:
    return findings_in(file_samples(files, typed.format, encoding), typed)


def with_installed_tools(layout: Layout) -> Layout:
    """Return a layout with today's versions of its splitter or lemmatiser, which a cached one may predate."""
    return replace(layout, tool_versions=tool_versions(layout.language)) if layout.language else layout


def headings_in_files(
    files: NamedFiles, format: FormatChoice, encoding: str, cache: Cache | None
) -> dict[str, list[Heading]]:
    """Return what the documents in each file say of themselves, by the file's name."""

    if format not in WITH_HEADINGS:
        return dict.fromkeys(files, _SAYS_NOTHING)

    def find() -> dict[str, list[Heading]]:
        headings: list[list[Heading] | None] = []
        _look_at(files.files, partial(_headings_in_each, format, encoding), headings.extend)
        return {name: own for name, own in zip(files, headings, strict=True) if own is not None}

    found = surveyed(cache, (headings_in_files, files, format, encoding), dict[str, list[Heading]], find)
    return {name: found.get(name, _SAYS_NOTHING) for name in files}


def _headings_in_each(format: FormatChoice, encoding: str, files: Iterable[Path]) -> list[list[Heading] | None]:
    """Return the headings in each file, or None for one that says nothing of itself."""
    each = (list(headings_inside(file, format, encoding)) for file in files)
    return [None if own == _SAYS_NOTHING else own for own in each]


def dates_in_files(
    files: NamedFiles, format: FormatChoice, encoding: str, cache: Cache | None
) -> dict[str, Counter[Date | None]]:
    """Count the dates that the documents in each file give themselves, by the file's name. None stands for no date."""
    headings = headings_in_files(files, format, encoding, cache)
    # Files with the same dates share their count, since there may be a million.
    counted: Callable[[tuple[Date | None, ...]], Counter[Date | None]] = remembered(Counter)
    return {name: counted(tuple(one.date for one in own)) for name, own in headings.items()}


def _look_at(files: FileList, look: Callable[[Iterable[Path]], Finding], take: Callable[[Finding], object]) -> None:
    """Look at the beginnings of files in groups, side by side, and hand what each group shows to `take`, in order."""
    sizes = OPENING + np.minimum(text_sizes(files), _BEGINNING)
    groups = (files[run] for run in in_runs(sizes))
    in_processes(partial(_reading_ahead, look), groups, take, workers_for(int(sizes.sum())))


def _reading_ahead(look: Callable[[Iterable[Path]], Finding], files: FileList) -> Finding:
    return look(map(Path, files.read_ahead()))
