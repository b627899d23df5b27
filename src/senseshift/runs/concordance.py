"""From what was typed to a concordance. It reads a dataset of `change`, and makes no run."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pydantic import PositiveInt

from senseshift.cache import Cache
from senseshift.change.checks import near_misses
from senseshift.corpus.concordance import concordance_of
from senseshift.corpus.reading import open_periods
from senseshift.errors import InputError, first_few
from senseshift.report.spreadsheet import require_spreadsheet, write_spreadsheet
from senseshift.runs.building import read_dataset, read_inputs
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.instantiate import checked
from senseshift.runs.inputs import Inputs
from senseshift.runs.output_files import require_replaceable, write_output
from senseshift.runs.plan import make_plan
from senseshift.terminal import say


@dataclass
class _Sampled:
    sample: PositiveInt | None


def make_concordance(
    overrides: Sequence[str], sample: object, output: str | Path | None, config_dir: str | Path | None
) -> pd.DataFrame:
    """Return the uses of the targets, or a sample of them, and write them to `output` if that is given."""
    for key in (one.partition("=")[0].lstrip("+~") for one in overrides):
        if key.partition(".")[0] not in ("dataset", "seed", "cache_dir"):
            raise InputError(f"A concordance has no setting {key}. It takes those of dataset, seed and cache_dir.")
    limit, file = checked(_Sampled, {"sample": sample})["sample"], Path(output).expanduser() if output else None
    if file:
        require_spreadsheet(file)
    plan = make_plan(Composer("change", config_dir), overrides, False)
    settings, cache = plan.jobs[0].settings, Cache(plan.options.cache_dir.resolve())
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
