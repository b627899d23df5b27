"""What the terminal shows at the end of a command."""

import os
from collections.abc import Sequence
from pathlib import Path

from senseshift.runs.job import Ending
from senseshift.runs.plan import Plan, PlannedJob
from senseshift.runs.tasks import load_task
from senseshift.task import Checks
from senseshift.terminal import print_table, say


def print_checks(checks: Checks) -> None:
    for title, table in checks.tables.items():
        print_table(title, [str(name) for name in table.columns], table.itertuples(index=False))
    for note in checks.notes:
        print(f"Note: {note}")


def print_job(job: PlannedJob, ending: Ending) -> None:
    task, folder, metrics = load_task(job.settings.task), Path(ending.folder), ending.metrics
    task.show(folder, job.settings.params)
    rows = []
    for name in task.shown(["plot", "table", "sweep", "job"], [metrics]):
        low, high = metrics.get(f"{name}_low"), metrics.get(f"{name}_high")
        rows.append([name, metrics[name], "" if low is None else f"{low:.3f} to {high:.3f}"])
    header = ["metric", "value", "95% interval"][: 3 if any(row[2] for row in rows) else 2]
    print_table(job.name, header, [row[: len(header)] for row in rows])
    say(f"\nRun {ending.run_id}. Read {_shown(folder / 'report.html')}, or compare runs with `senseshift ui`.")


def print_sweep(plan: Plan, endings: Sequence[Ending]) -> None:
    names = load_task(plan.jobs[0].settings.task).shown(["plot", "table", "sweep"], [one.metrics for one in endings])
    rows = [
        [number, job.label, ending.status, *map(ending.metrics.get, names)]
        for number, (job, ending) in enumerate(zip(plan.jobs, endings, strict=True))
    ]
    print_table(f"Jobs in {_shown(Path(plan.config.hydra.sweep.dir))}", ["#", "job", "status", *names], rows)
    for number, (job, ending) in enumerate(zip(plan.jobs, endings, strict=True)):
        if ending.error:
            say(f"Error in #{number} ({job.label}): {ending.error}")
    if all(ending.succeeded for ending in endings):
        say("\n`senseshift report` makes the table for a paper, and `senseshift ui` shows the runs.")
    else:
        say("\nRepeat the command to continue: finished jobs are reused.")


def _shown(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
