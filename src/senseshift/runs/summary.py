"""What the terminal shows at the end of a command."""

import os
from collections.abc import Sequence
from pathlib import Path

from senseshift.data.checks import Checks
from senseshift.report.tsv import read_tsv
from senseshift.runs.job import Outcome
from senseshift.runs.plan import Job, Plan
from senseshift.runs.tasks import TASKS
from senseshift.terminal import print_table, say

_WORDS = 20
_ALSO = ("unchanged_accuracy", "majority_accuracy", "recall", "false_discovery_rate")


def print_checks(checks: Checks) -> None:
    for title, table in checks.tables.items():
        print_table(title, [str(name) for name in table.columns], table.itertuples(index=False))
    for note in checks.notes:
        print(f"Note: {note}")


def print_job(job: Job, outcome: Outcome) -> None:
    folder, metrics = Path(outcome.folder), outcome.metrics
    if job.settings.task == "change":
        _print_words(folder, int(job.settings.params["min_uses"]))
    if job.settings.task == "timeline":
        scores = read_tsv(folder / "scores.tsv").head(_WORDS)
        moves = ([row.word, float(row.score or "nan"), row.old, row.new] for row in scores.itertuples())
        print_table("Jensen-Shannon distance, first period to last", ["word", "score", "from", "to"], moves)
    rows = []
    for name in (name for name in (*TASKS[job.settings.task].headline, *_ALSO) if name in metrics):
        low, high = metrics.get(f"{name}_low"), metrics.get(f"{name}_high")
        rows.append([name, metrics[name], "" if low is None else f"{low:.3f} to {high:.3f}"])
    header = ["metric", "value", "95% interval"][: 3 if any(row[2] for row in rows) else 2]
    print_table(job.name, header, [row[: len(header)] for row in rows])
    say(f"\nRun {outcome.run_id}. Read {_shown(folder / 'report.html')}, or compare runs with `senseshift ui`.")


def print_sweep(plan: Plan, outcomes: Sequence[Outcome]) -> None:
    names = [
        name for name in TASKS[plan.jobs[0].settings.task].headline if any(name in one.metrics for one in outcomes)
    ]
    rows = [
        [number, job.label, outcome.status, *map(outcome.metrics.get, names)]
        for number, (job, outcome) in enumerate(zip(plan.jobs, outcomes, strict=True))
    ]
    print_table(f"Jobs in {_shown(Path(plan.config.hydra.sweep.dir))}", ["#", "job", "status", *names], rows)
    for number, (job, outcome) in enumerate(zip(plan.jobs, outcomes, strict=True)):
        if outcome.error:
            say(f"Error in #{number} ({job.label}): {outcome.error}")
    if all(outcome.succeeded for outcome in outcomes):
        say("\n`senseshift report` makes the table for a paper, and `senseshift ui` shows the runs.")
    else:
        say("\nRepeat the command to continue: finished jobs are reused.")


def _print_words(folder: Path, min_uses: int) -> None:
    scores = read_tsv(folder / "scores.tsv")
    words, title = scores[scores["is_target"] == "1"], "Targets"
    if words.empty:
        counts = scores[["count_old", "count_new"]].replace("", str(min_uses)).astype(int)
        words, title = scores[counts.min(axis=1) >= min_uses], "Words that changed most"
        if (scores["count_old"] != "").any():
            title += f", of those with {min_uses} uses in both periods"
    elif len(words) > _WORDS:
        title += f": the highest {_WORDS} of {len(words)}"
    rows = [
        [
            row.word,
            float(row.score or "nan"),
            {"1": "yes", "0": "no"}.get(row.changed, "not scored"),
            row.count_old,
            row.count_new,
        ]
        for row in words.head(_WORDS).itertuples()
    ]
    print_table(title, ["word", "score", "changed", "old uses", "new uses"], rows)


def _shown(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
