"""`senseshift report`."""

import re
import tempfile
from pathlib import Path
from typing import Annotated

from senseshift.commands import Uri
from senseshift.errors import InputError
from senseshift.runs.tracking.store import Store, tracking_uri


def report(
    sweep: Annotated[str | None, "a sweep's name, id or folder"] = None,
    experiment: Annotated[str | None, "an MLflow experiment, or a preset such as diacr_ita"] = None,
    runs: Annotated[str | None, "ids or names, as in [ID,ID]"] = None,
    metrics: Annotated[str | None, "the table's columns, as in [accuracy_micro,f1_macro]"] = None,
    output: Annotated[str | None, "the folder to write; by default one under reports/"] = None,
    uri: Uri = None,
) -> None:
    """turn the latest sweep, or the runs named, into a table for a paper"""
    from senseshift.report.comparison.files import print_comparison, write_comparison
    from senseshift.report.comparison.rows import compare
    from senseshift.runs.config.overrides import read_list
    from senseshift.runs.output_files import OutputFolder
    from senseshift.runs.tracking.records import (
        find_run,
        find_sweep,
        in_experiment,
        members,
        read_record,
        runs_by_id,
        without_result,
    )
    from senseshift.runs.tracking.tags import SETTINGS
    from senseshift.terminal import say

    if sum(choice is not None for choice in (sweep, experiment, runs)) > 1:
        raise InputError("Give only one of sweep, experiment and runs.")
    store = Store(tracking_uri(uri), create=False)
    parent, absent = None, 0
    if runs is not None:
        chosen, name = [find_run(store, one) for one in read_list(runs)], "runs"
    elif experiment is not None:
        chosen, name = in_experiment(store, experiment), experiment
    else:
        parent = find_sweep(store, sweep)
        ids, name = members(parent), f"{parent.info.run_name} {parent.info.run_id[:6]}"
        chosen = runs_by_id(store, ids)
        absent = len(ids) - len(chosen)
    results = [run for run in chosen if not without_result(run)]
    # A failed job that was run again is not missing.
    jobs = {run.data.tags.get(SETTINGS): run for run in [*reversed(chosen), *results]}
    missing = [f"{run.info.run_name}: {reason}" for run in jobs.values() if (reason := without_result(run))]
    missing += ["A job never started, or its run was deleted."] * absent
    comparison = compare([read_record(store, run) for run in results], read_list(metrics or ""), missing)
    folder = Path(output).expanduser() if output else Path("reports", re.sub(r"\W+", "-", name).strip("-"))
    # Written aside, so that other files in the output folder are not uploaded.
    with tempfile.TemporaryDirectory() as staging:
        write_comparison(comparison, Path(staging))
        OutputFolder(folder).copy_folder(Path(staging))
        print_comparison(comparison)
        if parent and store.is_writable:
            store.upload(parent, Path(staging))
    say(f"\nWrote {folder}/table.md, .tex, .csv and .html, with the tests and the ablation plot.")
