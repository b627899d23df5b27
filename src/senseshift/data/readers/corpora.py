"""A user's own old and new text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import PositiveInt

from senseshift.cache import Cache
from senseshift.data.corpus.catalogue import catalogue_of_files
from senseshift.data.corpus.choice import Choice, parse_choice, with_settings
from senseshift.data.corpus.dating import FileYears, notes_on_dates
from senseshift.data.corpus.documents import FileCorpus
from senseshift.data.corpus.layout import LayoutSettings
from senseshift.data.corpus.metadata import Metadata, describe_files
from senseshift.data.corpus.selection import Selection
from senseshift.data.corpus.sentences import FormatChoice, Layer, Layout
from senseshift.data.corpus.survey import dates_in_files, layout_of_files, surveyed
from senseshift.data.groups import Where, describe_conditions
from senseshift.data.io.text import read_blocks
from senseshift.data.io.xml import declared_encoding
from senseshift.data.labels.gold import Targets, read_targets_and_gold
from senseshift.data.types import ChangeDataset
from senseshift.errors import InputError
from senseshift.file_list import FileList, NamedFiles, joined


def read_corpora(
    old: Path,
    new: Path,
    targets: Targets = None,
    gold_binary: Path | None = None,
    gold_graded: Path | None = None,
    format: FormatChoice = "auto",
    layer: Layer | None = None,
    lowercase: bool | None = None,
    language: str | None = None,
    wrapped: bool | None = None,
    lemma_column: PositiveInt | None = None,
    encoding: str = "utf-8",
    cache: Cache | None = None,
    metadata: Path | None = None,
    columns: dict[str, str | None] | None = None,
    sheet: str | None = None,
    where: Where = None,
    by: str | None = None,
    periods: list[str] | None = None,
    unit: str | None = "auto",
    spelling: Path | None = None,
) -> ChangeDataset:
    """Read two corpora, each a file, a folder, a zip or a glob, as the old and the new period.

    With `by`, their documents are pooled, and the groups stand in place of the two.
    """
    if periods and not by:
        raise InputError("dataset.periods names the groups of dataset.by here. To cut by years, use dataset=dated.")
    _, choice = parse_choice(periods, where, by, unit)
    notes: list[str] = []
    sides = {}
    for name, path in (("old", old), ("new", new)):
        sides[name] = describe_files(path, metadata, columns, sheet, encoding, cache, notes)
    old_files = sides["old"].files
    new_files = sides["new"].files
    files = old_files.files + new_files.files
    typed = LayoutSettings(format, layer, lowercase, language, wrapped, lemma_column)
    layout, layout_notes = layout_of_files(files, typed, encoding, cache)
    for path, period in ((old, old_files), (new, new_files)):
        if not surveyed(cache, (_has_text, period, encoding), bool, partial(_has_text, period.files, encoding)):
            raise InputError(f"{path} holds no text, so its period is empty. Check the path.")
    if both := _in_both(old_files.files, new_files.files):
        notes.append(f"Both periods hold {min(both).name} ({len(both)} such files in all), which hides change.")
    if layout.format == "tei":
        inside = dates_in_files(NamedFiles.union([side.undated for side in sides.values()]), "tei", encoding, cache)
        notes += notes_on_dates(inside, dict.fromkeys(inside, FileYears()))
        for name, side in sides.items():
            files += FileCorpus(name, side.files, layout, including=side.including).included
    selections = _select({"old and new": _pooled(sides)} if by else sides, choice, layout, cache, notes)
    asked = read_targets_and_gold(targets, gold_binary, gold_graded, encoding, layout.spell)
    read = joined(files, [metadata]) if metadata else files
    dataset = asked.dataset(f"{old.name} and {new.name}", tuple(selections), read, *layout_notes, *dict.fromkeys(notes))
    return with_settings(dataset, spelling, choice)


def _in_both(old: FileList, new: FileList) -> set[Path]:
    """Return the files that are in both lists, by whatever links."""
    # It takes long to resolve a path, and only files with the same content can be the same.
    shared = set(old.digests()) & set(new.digests())
    in_old, in_new = (files[np.array([one in shared for one in files.digests()], bool)] for files in (old, new))
    return set(map(Path.resolve, in_old)) & set(map(Path.resolve, in_new))


def _has_text(files: Iterable[Path], encoding: str) -> bool:
    return any(block.strip() for file in files for block in read_blocks(file, declared_encoding(file, encoding)))


def _pooled(sides: Mapping[str, Metadata]) -> Metadata:
    """Return the files of both corpora as one. Each name starts with its side, since both may have the same names."""
    old, new = (listed.files.files for listed in sides.values())
    files = NamedFiles([f"{side}: {name}" for side, listed in sides.items() for name in listed.files], old + new)
    pooled = Metadata(files, {}, {}, frozenset(file for listed in sides.values() for file in listed.including or ()))
    for side, listed in sides.items():
        pooled.years.update({f"{side}: {name}": year for name, year in listed.years.items()})
        pooled.cells.update({f"{side}: {name}": cells for name, cells in listed.cells.items()})
    return pooled


def _select(
    sides: Mapping[str, Metadata], choice: Choice, layout: Layout, cache: Cache | None, notes: list[str]
) -> Sequence[Selection]:
    """Return the chosen documents of each corpus, or of each group within it."""
    whole = []
    catalogues = []
    for name, side in sides.items():
        corpus = FileCorpus(name, side.files, layout, including=side.including)
        years = {file: FileYears(year) for file, year in side.years.items()}
        whole.append(Selection(corpus, corpus, None, years, side.cells, label=name, unit=choice.unit))
        if choice.needs_metadata:
            catalogues.append(catalogue_of_files(side.files, years, side.cells, layout.format, layout.encoding, cache))
    if not choice.needs_metadata:
        return whole
    selections = []
    for label, group in choice.apply([one for catalogue in catalogues for one in catalogue], notes).items():
        for corpus_of_side, catalogue in zip(whole, catalogues, strict=True):
            selection = replace(corpus_of_side, label=label or corpus_of_side.label, cells=group.cells)
            if not any(selection.select(catalogue)):
                raise InputError(
                    f"No {selection.name} text has {describe_conditions(choice.where)}. Loosen dataset.where."
                )
            selections.append(selection)
    return selections
