"""`senseshift concordance`, which lists the uses of words. It reads a dataset of `change`, and makes no run."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pydantic import PositiveInt

from senseshift.change.checks import near_misses
from senseshift.corpus.concordance import concordance_of
from senseshift.corpus.selecting import open_periods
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
class _Sampled:
    """The type against which the setting `sample` is checked."""

    sample: PositiveInt | None


def concordance(
    dataset: str | None = None,
    settings: dict[str, str] | None = None,
    sample: str | None = None,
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
        table = make_concordance(overrides, sample and read_value(sample), output, config_dir)
    if not output:
        documents = table["document"].where(table["document"] != "", table["period"])
        places = documents + (":" + table["line"].astype("string")).fillna("")
        print_aligned(list(zip(places, table["left"], table["target"], table["right"], strict=True)))


def make_concordance(
    overrides: Sequence[str], sample: object, output: str | Path | None, config_dir: str | Path | None
) -> pd.DataFrame:
    """Return the uses of the targets, or a sample of them, and write them to `output` if that is given."""
    for key in (one.partition("=")[0].lstrip("+~") for one in overrides):
        if key.partition(".")[0] not in ("dataset", "seed", "cache_dir"):
            raise InputError(f"A concordance has no setting {key}. It takes those of dataset, seed and cache_dir.")
    limit = checked(_Sampled, {"sample": sample})["sample"]
    file = Path(output).expanduser() if output else None
    if file:
        require_spreadsheet(file)
    plan = make_plan(Composer("change", config_dir), overrides, False)
    settings = plan.jobs[0].settings
    cache = plan.options.cache
    dataset = read_dataset(settings, cache, optional=["periods"])
    if not dataset.targets:
        raise InputError("Name the words to look for, as in 'dataset.targets=[gare,tout de suite]'.")
    inputs = Inputs(read_inputs(settings, dataset))
    if file:
        require_replaceable(file, inputs)
    periods = open_periods(dataset.periods, cache)
    table = concordance_of(periods, dataset.targets, limit, settings.seed)
    for note in (*dataset.notes, *(note for period in periods for note in period.notes)):
        say(f"Note: {note}")
    found = set(table["lemma"])
    if absent := [target for target in dataset.targets if target not in found]:
        near = near_misses(absent, pd.concat(period.frequencies for period in periods).groupby(level=0).sum())
        listed = [f"{word} (near misses: {near[word]})" if near[word] else word for word in absent]
        say(f"No use of {first_few(listed)}.")
    if file:
        with tempfile.TemporaryFile() as content:
            write_spreadsheet(table, file.suffix, content)
            content.seek(0)
            write_output(content, file, inputs)
        say(f"Wrote {len(table):,} uses to {file}.")
    return table
