"""Running a task's jobs from the command line, and printing what they found."""

import os
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

from senseshift.memory import keep_freed_memory
from senseshift.runs.building import check_settings
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.settings import MISSING
from senseshift.runs.launch.standings import Standings
from senseshift.runs.launch.sweep import launch_plan
from senseshift.runs.ledger import EndedJob
from senseshift.runs.plan import Plan, PlannedJob, make_plan
from senseshift.runs.preflight import check_jobs
from senseshift.runs.tasks import load_task
from senseshift.runs.tracking.links import ui_address
from senseshift.runs.tracking.store import tracking_uri
from senseshift.task import SHOWN_ROWS, Checks
from senseshift.terminal import print_table, say


def run_jobs(composer: Composer, flags: Namespace) -> int:
    """Run the jobs of a command line, or with `dry_run` check them, print what they found, and return the exit code."""
    keep_freed_memory()
    plan = make_plan(composer, flags.overrides, flags.multirun)
    if plan.options.dry_run:
        return _dry_run(plan)
    launched = launch_plan(composer, plan)
    first = launched.jobs[0]
    if plan.is_sweep:
        _print_sweep(plan, launched.jobs, launched.verdict)
    elif first.succeeded:
        _print_job(plan.jobs[0], first)
    _print_links(plan, launched.pages)
    if not plan.is_sweep and not first.succeeded:
        say(f"Error: {first.error}")
    if launched.stop:
        raise launched.stop
    return 0 if all(job.succeeded for job in launched.jobs) else 1


def check_config(composer: Composer, flags: Namespace) -> None:
    """Refuse settings that no run would accept, so that `--cfg` does not show them as if they were valid."""
    jobs = make_plan(composer, flags.overrides, flags.multirun).jobs
    for job in jobs:
        check_settings(job.settings)
    if missing := [key for key, value in jobs[0].settings.params.items() if value == MISSING]:
        say(f"A run also needs {' and '.join(missing)}.")


def _dry_run(plan: Plan) -> int:
    """Print what each job's checks found, and return the exit code."""
    code = 0
    for job, checks in check_jobs(plan):
        if checks.tables:
            print(f"\nDry run of {job.name}. Nothing was trained.")
            _print_checks(checks)
        if checks.fault:
            place = f" in {job.label}" if plan.is_sweep else ""
            say(f"Error{place}: {checks.fault}")
            code = 1
    return code


def _print_checks(checks: Checks) -> None:
    for title, table in checks.tables.items():
        print_table(title, [str(name) for name in table.columns], table.head(SHOWN_ROWS).itertuples(index=False))
        if len(table) > SHOWN_ROWS:
            print(f"{len(table) - SHOWN_ROWS:,} more rows are not shown. A run writes them all to checks.txt.")
    for note in checks.notes:
        print(f"Note: {note}")


def _print_job(job: PlannedJob, ended: EndedJob) -> None:
    """Print a lone job's summary and its metrics."""
    task = load_task(job.settings.task)
    folder = Path(ended.folder)
    metrics = ended.metrics
    ended.summary.show()
    rows = []
    for name in task.shown(["plot", "table", "sweep", "job"], [metrics]):
        low = metrics.get(f"{name}_low")
        high = metrics.get(f"{name}_high")
        rows.append([name, metrics[name], "" if low is None else f"{low:.3f} to {high:.3f}"])
    header = ["metric", "value", "95% interval"][: 3 if any(row[2] for row in rows) else 2]
    print_table(job.name, header, [row[: len(header)] for row in rows])
    if job.settings.trial:
        print(f"\n{job.settings.trial}")
    if next_step := task.next_step(job.settings.params, job.command, Path(_short_path(folder))):
        print(f"\n{next_step}")
    say(f"\nRun {ended.run_id}. Read {_short_path(folder / 'report.html')}")


def _print_sweep(plan: Plan, jobs: Sequence[EndedJob], verdict: str) -> None:
    """Print a table of a sweep's jobs, their errors, and which was best."""
    standings = Standings(plan, jobs)
    names = standings.metrics
    rows = [[number, one.label, one.shown_status, *map(one.metrics.get, names)] for number, one in enumerate(jobs)]
    print_table(f"Jobs in {_short_path(Path(plan.config.hydra.sweep.dir))}", ["#", "job", "status", *names], rows)
    for line in standings.failures():
        say(f"Error in {line}")
    if verdict:
        say(f"\n{verdict}")
    if best := standings.best():
        say("\n".join(["", *best]))
    if not all(ended.succeeded for ended in jobs):
        say("\nRepeat the command to continue: finished jobs are reused.")
    elif not plan.options.is_search:
        say("\n`senseshift report` makes the table for a paper.")


def _print_links(plan: Plan, pages: Mapping[str, str]) -> None:
    uri = tracking_uri(plan.config.tracking.uri)
    if address := ui_address(uri):
        condition = "" if uri.startswith("http") else ", while `senseshift ui` runs"
        for title, page in pages.items():
            say(f"{title}{condition}: {address}{page}")


def _short_path(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
