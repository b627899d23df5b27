"""`senseshift report`, which turns a sweep, or the runs named, into a table for a paper."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from mlflow.entities import Run

from senseshift.errors import InputError
from senseshift.output_files import OutputFolder
from senseshift.report.comparison.files import print_comparison, write_comparison
from senseshift.report.comparison.grid import Grid, lay_out
from senseshift.report.comparison.rows import Comparison, compare
from senseshift.runs.config.overrides import read_list
from senseshift.runs.tracking.records import (
    find_run,
    find_sweep,
    in_experiment,
    members,
    read_record,
    runs_by_id,
    without_result,
)
from senseshift.runs.tracking.store import Store, tracking_uri
from senseshift.runs.tracking.tags import SETTINGS
from senseshift.terminal import say


def report(
    sweep: str | None = None,
    experiment: str | None = None,
    runs: str | None = None,
    metrics: str = "",
    rows: str = "",
    columns: str = "",
    output: str | None = None,
    uri: str | None = None,
) -> None:
    """Compare the runs of a sweep, an experiment or a list, print the table, and write it with its tests and plot."""
    named = None if runs is None else read_list(runs)
    layout = read_list(metrics), read_list(rows), read_list(columns)
    table, folder = make_report(sweep, experiment, named, *layout, output, uri)
    print_comparison(table)
    say(f"\nWrote {folder}/table.md, .tex, .csv and .html, with the tests and the ablation plot.")


def make_report(
    sweep: str | None,
    experiment: str | None,
    runs: Sequence[str] | None,
    metrics: Sequence[str],
    rows: Sequence[str],
    columns: Sequence[str],
    output: str | Path | None,
    uri: str | None,
) -> tuple[Comparison | Grid, Path]:
    """Compare the runs of a sweep, an experiment or a list, write the files, and return the table and their folder.

    With none of the three it takes the latest sweep. A sweep's parent run also gets a copy of the files.
    """
    if sum(choice is not None for choice in (sweep, experiment, runs)) > 1:
        raise InputError("Give only one of sweep, experiment and runs.")
    store = Store(tracking_uri(uri), create=False)
    parent = None
    if runs is not None:
        chosen = [find_run(store, one) for one in runs]
        name = "runs"
    elif experiment is not None:
        chosen = in_experiment(store, experiment)
        name = experiment
    else:
        parent = find_sweep(store, sweep)
        chosen = runs_by_id(store, members(parent))
        name = f"{parent.info.run_name} {parent.info.run_id[:6]}"
    records = [read_record(store, run) for run in chosen if not without_result(run)]
    comparison = compare(records, metrics, _missing_jobs(chosen, parent))
    table = lay_out(comparison, rows, columns) if rows or columns else comparison
    folder = Path(output).expanduser() if output else Path("reports", re.sub(r"\W+", "-", name).strip("-"))
    # Written aside, so that other files in the output folder are not uploaded.
    with tempfile.TemporaryDirectory() as staging:
        write_comparison(table, Path(staging))
        OutputFolder(folder).copy_folder(Path(staging))
        if parent and store.is_writable:
            store.upload(parent, Path(staging))
    return table, folder


def _missing_jobs(runs: list[Run], sweep: Run | None) -> list[str]:
    """Return a sentence for each job that has no result among these runs. One that failed and ran again has one."""
    with_result = [run for run in runs if not without_result(run)]
    by_job = {run.data.tags.get(SETTINGS): run for run in [*reversed(runs), *with_result]}
    missing = [f"{run.info.run_name}: {reason}" for run in by_job.values() if (reason := without_result(run))]
    if sweep:
        missing += ["A job never started, or its run was deleted."] * (len(members(sweep)) - len(runs))
    return missing
