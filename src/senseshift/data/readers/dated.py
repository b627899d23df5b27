"""Dated texts, in a folder or a table, and the periods that are selected from them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from senseshift.cache import Cache
from senseshift.data.corpus.catalogue import catalogue_of_files, catalogue_of_table
from senseshift.data.corpus.choice import Choice, Group, parse_choice, with_settings
from senseshift.data.corpus.dating import FileYears, date_files, notes_on_dates
from senseshift.data.corpus.documents import FileCorpus
from senseshift.data.corpus.layout import LayoutSettings
from senseshift.data.corpus.metadata import Metadata, describe_files, typed_headers
from senseshift.data.corpus.selection import EVERY_YEAR, Selection
from senseshift.data.corpus.sentences import FormatChoice, Layer, Layout
from senseshift.data.corpus.survey import (
    dates_in_files,
    layout_of_files,
    listed_files,
    surveyed,
    with_installed_tools,
)
from senseshift.data.corpus.table import COLUMNS, TableCorpus, TableSurvey, is_table, survey_table
from senseshift.data.groups import Conditions, Where, describe_conditions
from senseshift.data.labels.gold import Targets, read_targets_and_gold
from senseshift.data.periods import YearSpan, assign_periods
from senseshift.data.types import ChangeDataset
from senseshift.data.years import Date
from senseshift.errors import InputError
from senseshift.file_list import NamedFiles


class DatedTexts(NamedTuple):
    """The periods that are selected from a corpus, with what a dataset needs to know of them."""

    periods: tuple[Selection, ...]
    layout: Layout
    #: The files that hold the periods' text.
    files: Sequence[Path]
    notes: list[str]


def read_dated(
    path: Path,
    periods: list[str] | None = None,
    targets: Targets = None,
    gold_binary: Path | None = None,
    gold_graded: Path | None = None,
    format: FormatChoice = "auto",
    layer: Layer | None = None,
    lowercase: bool | None = None,
    language: str | None = None,
    wrapped: bool | None = None,
    lemma_column: PositiveInt | None = None,
    columns: dict[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    metadata: Path | None = None,
    cache: Cache | None = None,
    where: Where = None,
    by: str | None = None,
    unit: str | None = "auto",
    spelling: Path | None = None,
) -> ChangeDataset:
    """Read texts from files or from a table, and select the periods or groups. With neither, one holds all texts."""
    typed = LayoutSettings(format, layer, lowercase, language, wrapped, lemma_column)
    spans, choice = parse_choice(periods, where, by, unit)
    texts = dated_texts(path, spans, typed, columns, sheet, encoding, metadata, cache, choice)
    asked = read_targets_and_gold(targets, gold_binary, gold_graded, encoding, texts.layout.spell)
    dataset = asked.dataset(path.resolve().name, texts.periods, texts.files, *texts.notes)
    return with_settings(dataset, spelling, choice)


def dated_texts(
    path: Path,
    periods: Sequence[YearSpan],
    typed: LayoutSettings | Layout,
    columns: Mapping[str, str | None] | None,
    sheet: str | None,
    encoding: str,
    metadata: Path | None,
    cache: Cache | None,
    choice: Choice | None = None,
    only: Collection[str] | None = None,
) -> DatedTexts:
    """Select periods or groups from a table of texts, or from files that a table of `metadata` may describe.

    `columns` and `sheet` belong to whichever table there is. `typed` may be a ready layout. With `only`, the path
    holds files, and just those of these names are read.
    """
    choice = choice or Choice()
    headers = typed_headers(columns)
    if metadata is None and only is None and _is_table(path, bool(headers), encoding, cache):
        # Groups need no dates.
        wanted = replace(COLUMNS, required=["text"]) if choice.by else COLUMNS
        table = TableCorpus(path, wanted.renamed(headers), sheet, encoding)
        return _select_from_table(table, periods, choice, typed, cache)
    notes: list[str] = []
    listed = describe_files(path, metadata, columns, sheet, encoding, cache, notes)
    if only is not None:
        listed = replace(listed, files=listed.files.where(map(set(only).__contains__, listed.files)))
    return select_from_files(path, listed, periods, choice, typed, encoding, cache, notes, metadata)


def _is_table(path: Path, has_columns: bool, encoding: str, cache: Cache | None) -> bool:
    """Tell whether a path is a table of texts, without opening a file that the cache knows."""
    if not path.is_file():
        return False
    listed_files(path, cache)  # so that its digest is known
    return surveyed(cache, (is_table, path, has_columns, encoding), bool, lambda: is_table(path, has_columns, encoding))


def _select_from_table(
    table: TableCorpus, periods: Sequence[YearSpan], choice: Choice, typed: LayoutSettings | Layout, cache: Cache | None
) -> DatedTexts:
    """Select periods or groups from the rows of a table of texts."""
    if typed.format in ("vertical", "conllu", "tei"):
        raise InputError(f"A table's cells cannot be dataset.format={typed.format}. Use a folder of dated files.")
    if typed.format == "auto":
        typed = replace(typed, format="raw")

    def survey_of(within: Sequence[YearSpan]) -> TableSurvey:
        inputs = survey_table, table, typed, within
        return surveyed(cache, inputs, TableSurvey, lambda: survey_table(table, typed, within))

    try:
        survey = survey_of(())
    except InputError:
        if not periods:
            raise
        # Texts in no period must not stand in the way of the others.
        survey = survey_of(periods)
    notes = list(survey.notes)
    if not choice.by:
        notes += survey.notes_on_undated(table.path, needs_years=bool(periods))
    corpus = replace(table, layout=with_installed_tools(survey.layout), days=survey.days)
    years = survey.years
    groups: dict[str | None, Group] = {None: Group([], {})}
    if choice.needs_metadata:
        groups = choice.apply(catalogue_of_table(corpus, cache), notes)
        years = Counter(one.year for group in groups.values() for one in group.documents if one.year is not None)
    notes += _check_years(_source(table.path, choice), years, periods, "rows")
    spans: Sequence[YearSpan | None] = [*periods] if periods else [None]
    selections = tuple(
        Selection(corpus, corpus, period, label=label, cells=group.cells, unit=choice.unit)
        for label, group in groups.items()
        for period in spans
    )
    return DatedTexts(selections, corpus.layout, [table.path], notes)


def select_from_files(
    path: Path,
    metadata: Metadata,
    periods: Sequence[YearSpan],
    choice: Choice,
    typed: LayoutSettings | Layout,
    encoding: str,
    cache: Cache | None,
    metadata_notes: Sequence[str] = (),
    table: Path | None = None,
) -> DatedTexts:
    """Select periods or groups from the files at a path. `table` is the file that their `metadata` came from."""
    files = metadata.files
    years = date_files(files, metadata.years, trust_short=bool(periods))
    common = _common_layout(files, typed, encoding, cache)
    # Raw text has no headings, so to know the format may spare a look into every file.
    format = common[0].format if common else typed.format
    own_dates = dates_in_files(metadata.undated, format, encoding, cache)
    notes = [*metadata_notes, *notes_on_dates(own_dates, years)]

    # Each selection's group, its period and the cells that its documents must have, with the files that hold them.
    chosen: list[tuple[str | None, YearSpan | None, Conditions, NamedFiles]] = []
    if choice.needs_metadata:
        catalogue = catalogue_of_files(files, years, metadata.cells, format, encoding, cache)
        for label, group in choice.apply(catalogue, notes).items():
            dates: dict[str, Counter[Date | None]] = defaultdict(Counter)
            for document in group.documents:
                dates[document.file][document.date] += 1
            own_files = files.where(name in dates for name in files)
            by_period = files_by_period(_source(path, choice), own_files, years, dates, periods, notes)
            chosen += [(label, period, group.cells, part) for period, part in by_period.items()]
    else:
        by_period = files_by_period(str(path), files, years, own_dates, periods, notes)
        chosen += [(None, period, {}, part) for period, part in by_period.items()]

    needed = NamedFiles.union([part for *_, part in chosen])
    if not common:
        # The files that do not fit may be none that are needed.
        files = files.where(name in needed for name in files)
    layout, layout_notes = common or _layout(files, typed, encoding, cache)
    corpus = FileCorpus(path.resolve().name, files, layout, including=metadata.including)
    selections = []
    others: list[Path] = []
    for label, period, cells, own_files in chosen:
        part = FileCorpus(label or str(period or EVERY_YEAR), own_files, layout, including=metadata.including)
        others += part.included
        selections.append(
            Selection(corpus, part, period, years, metadata.cells, label=label, cells=cells, unit=choice.unit)
        )
    if table:
        others.append(table)
    return DatedTexts(tuple(selections), layout, needed.files + dict.fromkeys(others), [*layout_notes, *notes])


def _layout(
    files: NamedFiles, typed: LayoutSettings | Layout, encoding: str, cache: Cache | None
) -> tuple[Layout, list[str]]:
    """Return how some files are to be read, and notes on it."""
    return (typed, []) if isinstance(typed, Layout) else layout_of_files(files.files, typed, encoding, cache)


def _common_layout(
    files: NamedFiles, typed: LayoutSettings | Layout, encoding: str, cache: Cache | None
) -> tuple[Layout, list[str]] | None:
    """Return the `_layout` of some files, or None if there is none that fits them all."""
    try:
        return _layout(files, typed, encoding, cache)
    except InputError:
        return None


def _source(path: Path, choice: Choice) -> str:
    """Name the selected texts for a message."""
    return f"{path} with {describe_conditions(choice.where)}" if choice.where else str(path)


def files_by_period(
    source: str,
    files: NamedFiles,
    years: Mapping[str, FileYears],
    own_dates: Mapping[str, Counter[Date | None]],
    periods: Sequence[YearSpan],
    notes: list[str],
) -> dict[YearSpan | None, NamedFiles]:
    """Return the files that hold documents of each period. Without periods, all files stand under None.

    `own_dates` counts the dates that a file's documents give themselves. A file that cannot be dated is refused, and
    so is a period without documents. Documents that are left out are counted in `notes`.
    """
    if not periods:
        return {None: files}
    undated_file = Counter[Date | None]([None])
    dates = {name: own_dates.get(name, undated_file) or Counter({None: 0}) for name in files}
    period_of = _periods_by_year(
        {year for name in files for own in dates[name] for year in years[name].of(own)}, periods
    )
    is_in = {period: np.zeros(len(files), bool) for period in periods}
    dated: Counter[int] = Counter()
    # Documents without a single year, by their dates as they are written.
    undated: Counter[str] = Counter()
    for position, name in enumerate(files):
        undated_here: dict[str, int] = defaultdict(int)
        for own, count in dates[name].items():
            candidates = years[name].of(own)
            homes = {period_of[year] for year in candidates}
            if len(homes) > 1 and candidates == years[name].named:
                either = " or ".join(map(str, candidates))
                raise InputError(
                    f"{files[name]} may be from {either}, which are not in one period. Keep one year in its path."
                )
            if len(homes) != 1:
                undated_here[own.written if own and own.is_of_text else ""] += count
            elif count:
                dated[min(candidates)] += count
                if home := homes.pop():
                    is_in[home][position] = True
        if undated_here and sum(undated_here.values()) == dates[name].total():
            raise InputError(
                f"{files[name]} {_why_undated(max(undated_here), dates[name])}, date it in a table with "
                "dataset.metadata and dataset.columns.date, or leave the file out by a glob or by moving it."
            )
        if undated_here:
            undated.update(undated_here)

    documents = dated.total() + undated.total()
    notes += _check_years(source, dated, periods, "files" if documents == len(files) else "documents")
    if undated:
        example = f", such as that dated {max(undated)[:40]!r}" if max(undated) else ""
        notes.append(f"{undated.total()} of {documents} documents have no single year and are left out{example}.")
    return {period: files.where(own) for period, own in is_in.items()}


def _periods_by_year(years: Iterable[int], periods: Sequence[YearSpan]) -> dict[int, YearSpan | None]:
    table = pd.DataFrame({"year": list(years)})
    codes = assign_periods(table, periods).column.codes
    return {year: periods[code] if code >= 0 else None for year, code in zip(table["year"], codes, strict=True)}


def _why_undated(unclear: str, dates: Iterable[Date | None]) -> str:
    """Say why a file has no year, and how to give it one. `unclear` is a date in it that cannot be read, if any."""
    if unclear:
        return f"has the date {unclear[:40]!r}, which gives no single year. Mend that"
    if edition := next((date for date in dates if date and not date.is_of_text), None):
        return (
            f"gives only the date of a modern edition ({edition.written[:40]} in {edition.source}), which is no date "
            "of the text. Put the text's year in its name"
        )
    return "has no year in its name. Add one"


def _check_years(source: str, texts: Mapping[int, int], periods: Sequence[YearSpan], unit: str) -> list[str]:
    """Refuse a period without texts, and return a note on the texts in no period. `texts` counts them by year."""
    if not periods:
        return []
    period_of = _periods_by_year(texts, periods)
    for period in periods:
        if period not in period_of.values():
            extent = f"whose years run from {min(texts)} to {max(texts)}" if texts else "which has none at all"
            raise InputError(f"The period {period} has no text in {source}, {extent}. Change dataset.periods.")
    outside = sum(count for year, count in texts.items() if period_of[year] is None)
    return [f"{outside} of {sum(texts.values())} {unit} are in no period and are left out."] if outside else []
