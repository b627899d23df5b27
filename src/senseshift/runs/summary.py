"""What the terminal shows at the end of a command."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from senseshift.runs.job import Ending
from senseshift.runs.plan import Plan, PlannedJob
from senseshift.runs.standings import Standings
from senseshift.runs.tasks import load_task
from senseshift.runs.tracking.links import ui_address
from senseshift.runs.tracking.store import tracking_uri
from senseshift.task import SHOWN_ROWS, Checks
from senseshift.terminal import print_table, say


def print_checks(checks: Checks) -> None:
    for title, table in checks.tables.items():
        print_table(title, [str(name) for name in table.columns], table.head(SHOWN_ROWS).itertuples(index=False))
        if len(table) > SHOWN_ROWS:
            print(f"{len(table) - SHOWN_ROWS:,} more rows are not shown. A run writes them all to checks.txt.")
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
    if job.settings.trial:
        print(f"\n{job.settings.trial}")
    say(f"\nRun {ending.run_id}. Read {_shown(folder / 'report.html')}")


def print_sweep(plan: Plan, endings: Sequence[Ending]) -> None:
    standings = Standings(plan, endings)
    names = standings.metrics
    rows = [[number, one.label, one.shown_status, *map(one.metrics.get, names)] for number, one in enumerate(endings)]
    print_table(f"Jobs in {_shown(Path(plan.config.hydra.sweep.dir))}", ["#", "job", "status", *names], rows)
    for line in standings.failures():
        say(f"Error in {line}")
    if best := standings.best():
        say("\n".join(["", *best]))
    if not all(ending.succeeded for ending in endings):
        say("\nRepeat the command to continue: finished jobs are reused.")
    elif not plan.options.is_search:
        say("\n`senseshift report` makes the table for a paper.")


def print_links(plan: Plan, pages: Mapping[str, str]) -> None:
    uri = tracking_uri(plan.config.tracking.uri)
    if address := ui_address(uri):
        for title, page in pages.items():
            say(f"{title}{'' if uri.startswith('http') else ', while `senseshift ui` runs'}: {address}{page}")


def _shown(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
