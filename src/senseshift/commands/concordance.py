"""`senseshift concordance`, which lists the uses of words. It reads a dataset of `change`, and makes no run."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from pydantic import PositiveInt

from senseshift.corpus.concordance import Side, concordance_of, sorted_by_context
from senseshift.corpus.selecting import open_periods
from senseshift.corpus.words.found import FoundWords, describe_forms, find_words
from senseshift.errors import InputError, first_few
from senseshift.output_files import Inputs, require_replaceable, write_output
from senseshift.report.spreadsheet import require_spreadsheet, write_spreadsheet
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.instantiate import checked
from senseshift.runs.config.overrides import read_value
from senseshift.runs.inputs import read_dataset, read_inputs
from senseshift.runs.interrupts import interruptible
from senseshift.runs.plan import make_plan
from senseshift.terminal import print_aligned, say


@dataclass
class _Settings:
    """The types against which a concordance's own settings are checked."""

    sample: PositiveInt | None
    sort: Side | None


class SearchedDataset(NamedTuple):
    """A dataset in which the targets have been found."""

    words: FoundWords
    #: The files that were read, which no output may replace.
    inputs: Inputs
    seed: int


def concordance(
    dataset: str | None = None,
    settings: dict[str, str] | None = None,
    sample: str | None = None,
    sort: str | None = None,
    seed: str | None = None,
    output: str | None = None,
    cache_dir: str | None = None,
    config_dir: str | None = None,
) -> None:
    """Print the uses of a dataset's targets in context, or write them to `output`. `settings` are the dataset's."""
    typed = {"dataset": dataset, "seed": seed, "cache_dir": cache_dir}
    typed |= {f"dataset.{key}": value for key, value in (settings or {}).items()}
    overrides = [f"{key}={value}" for key, value in typed.items() if value is not None]
    with interruptible():
        table = make_concordance(
            overrides, sample and read_value(sample), output, config_dir, sort and read_value(sort)
        )
    if not output:
        places = map(_place, table[["author", "title", "document", "year", "line", "period"]].to_dict("records"))
        print_aligned(list(zip(places, table["left"], table["target"], table["right"], strict=True)))


def make_concordance(
    overrides: Sequence[str],
    sample: object,
    output: str | Path | None,
    config_dir: str | Path | None,
    sort: object = None,
) -> pd.DataFrame:
    """Return the uses of the targets, or a sample of them, and write them to `output` if that is given.

    The table's `attrs["per_million"]` has each word's frequency in each period.
    """
    own = checked(_Settings, {"sample": sample, "sort": sort})
    file = Path(output).expanduser() if output else None
    if file:
        require_spreadsheet(file)
    words, inputs, seed = search_dataset(overrides, config_dir, file)
    table = concordance_of(words.unmerged, words.targets, own["sample"], seed)
    if own["sort"]:
        table = sorted_by_context(table, own["sort"])
    table.attrs["per_million"] = words.per_million
    if file:
        with tempfile.TemporaryFile() as content:
            write_spreadsheet(table, file.suffix, content)
            content.seek(0)
            write_output(content, file, inputs)
        say(f"Wrote {len(table):,} uses to {file}.")
    return table


def search_dataset(
    overrides: Sequence[str], config_dir: str | Path | None, output: Path | None = None
) -> SearchedDataset:
    """Read the dataset that the overrides name, find its targets, and tell the user which forms were found.

    An `output` that would replace one of the dataset's files is refused before the text is read.
    """
    for key in (one.partition("=")[0].lstrip("+~") for one in overrides):
        if key.partition(".")[0] not in ("dataset", "seed", "cache_dir"):
            raise InputError(f"A concordance has no setting {key}. It takes those of dataset, seed and cache_dir.")
    plan = make_plan(Composer("change", config_dir), overrides, False, only=["dataset"])
    settings = plan.jobs[0].settings
    cache = plan.options.cache
    dataset = read_dataset(settings, cache, optional=["periods"])
    if not dataset.targets:
        raise InputError("Name the words to look for, as in 'dataset.targets=[gare,tout de suite]'.")
    inputs = read_inputs(settings, dataset)
    if output:
        require_replaceable(output, inputs)
    periods = open_periods(dataset.periods, cache)
    words = find_words(dataset, periods, cache)
    for note in (*dataset.notes, *(note for period in periods for note in period.notes)):
        say(f"Note: {note}")
    for name, forms in words.forms.groupby("target", sort=False):
        say(f"{describe_forms(str(name), forms['form'], forms['uses'])}{_frequencies(words.per_million[str(name)])}")
    found = set(words.forms["target"])
    if absent := [name for name in words.targets if name not in found]:
        say(f"No use of {first_few(absent)}.")
    for note in words.notes:
        say(f"Note: {note}")
    return SearchedDataset(words, inputs, settings.seed)


def _frequencies(per_million: Mapping[str, float]) -> str:
    """Return a sentence with a word's frequency in each period, after a space. Ready uses have no frequency."""
    rates = [
        f"{rate:,.1f} in {period}" if rate >= 1 else f"{rate:.2g} in {period}" for period, rate in per_million.items()
    ]
    return f" Per million words: {'; '.join(rates)}." if rates else ""


def _place(row: Mapping[Any, Any]) -> str:
    """Name a use's source in the little room that an aligned line has for it."""
    source = row["document"] or row["period"]
    if row["author"] or row["title"]:
        surname = row["author"].partition(",")[0]
        source = " ".join(str(part) for part in (surname[:10].strip(), row["title"][:11].strip(), row["year"]) if part)
    return f"{source}:{row['line']}" if row["line"] else source
