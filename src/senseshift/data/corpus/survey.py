"""What is found out about a corpus's files before they are indexed. It is cached, so that it is found out once."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from senseshift.cache import Cache
from senseshift.data.corpus.dating import dates_inside
from senseshift.data.corpus.languages import tool_versions
from senseshift.data.corpus.layout import LayoutSettings, choose_layout, file_samples
from senseshift.data.corpus.sentences import FormatChoice, Layout
from senseshift.data.years import Date

Finding = TypeVar("Finding")


def surveyed(cache: Cache | None, inputs: object, kind: type[Finding], find: Callable[[], Finding]) -> Finding:
    """Return what `find` gives, a value of the type `kind`. With a cache, it is called once for the same `inputs`."""
    if cache is None:
        return find()
    adapter = TypeAdapter(kind)

    def build(folder: Path) -> None:
        (folder / "survey.json").write_text(json.dumps(adapter.dump_python(find())))

    folder = cache.entry("surveys", inputs, build)
    return adapter.validate_python(json.loads((folder / "survey.json").read_text()))


def layout_of_files(
    files: Sequence[Path], typed: LayoutSettings, encoding: str, cache: Cache | None
) -> tuple[Layout, list[str]]:
    """Choose how the files are to be read, and return that with notes for the user."""
    # The notes name files, so their paths count beside their content.
    layout, notes = surveyed(
        cache,
        (layout_of_files, files, [str(file.resolve()) for file in files], typed, encoding),
        tuple[Layout, list[str]],
        lambda: choose_layout(file_samples(files, typed.format, encoding), typed, encoding),
    )
    return with_installed_tools(layout), notes


def with_installed_tools(layout: Layout) -> Layout:
    """Return a layout with today's versions of its splitter or lemmatiser, which a cached one may predate."""
    return replace(layout, tool_versions=tool_versions(layout.language)) if layout.language else layout


def dates_in_files(
    files: Mapping[str, Path], format: FormatChoice, encoding: str, cache: Cache | None
) -> dict[str, Counter[Date | None]]:
    """Count the dates that the documents in each file give themselves, by the file's name."""
    counts = surveyed(
        cache,
        (dates_in_files, files, format, encoding),
        dict[str, list[tuple[Date | None, int]]],
        lambda: {name: list(dates_inside(file, format, encoding).items()) for name, file in files.items()},
    )
    return {name: Counter(dict(dates)) for name, dates in counts.items()}
