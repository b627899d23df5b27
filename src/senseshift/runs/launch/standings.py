"""A sweep's jobs in order of merit, for the terminal and for the sweep's page in MLflow."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from senseshift.errors import InputError
from senseshift.report.comparison.rows import compare
from senseshift.report.comparison.settings import describes_task
from senseshift.report.comparison.verdict import verdict
from senseshift.runs.ledger import EndedJob
from senseshift.runs.plan import Plan
from senseshift.runs.tasks import load_task
from senseshift.runs.tracking import descriptions as markdown
from senseshift.runs.tracking.links import run_page, table_page
from senseshift.runs.tracking.records import read_record, runs_by_id, without_result
from senseshift.runs.tracking.store import Store
from senseshift.task import Metric, Task

# A view is one tag, which holds some 120 ids.
_MOST_IDS = 100
#: So many metrics fit beside a job's label in a run's description.
_MOST_COLUMNS = 5
#: Of a description's characters, enough for the table's head and its first rows.
_LEAST_TABLE = 1000


@dataclass(frozen=True)
class Standings:
    """The ended jobs of a sweep, ranked by their headline metric."""

    plan: Plan
    jobs: Sequence[EndedJob]

    @property
    def task(self) -> Task:
        """The record of the sweep's task."""
        return load_task(self.plan.jobs[0].settings.task)

    @cached_property
    def objective(self) -> str | None:
        """The name of the metric that a search or the user asked to go by, if any."""
        return next((job.objective for job in self.jobs if job.objective), None)

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """The metrics to show as columns, by name. The first of them ranks the jobs.

        A search shows only its objective, since test figures beside it would tempt the user to choose by them.
        """
        if self.objective:
            return {self.objective: Metric()}
        shown = self.task.shown(["plot", "table", "sweep"], [job.metrics for job in self.jobs])
        first = self._objective_of([job for job in self.jobs if job.succeeded])
        return {first: shown[first]} | shown if first in shown else shown

    @cached_property
    def ranked_by(self) -> str | None:
        """The name of the metric that ranks the jobs, or None if they have no headline metric."""
        return next((name for name, metric in self.metrics.items() if metric.place == "plot"), None)

    def ranked(self) -> list[EndedJob]:
        """Return each distinct job once, the best first and those without a result last."""
        name = self.ranked_by or ""
        sign = 1 if self._ascending else -1
        distinct = {job.key: job for job in reversed(self.jobs)}
        jobs = [distinct[key] for key in dict.fromkeys(job.key for job in self.jobs)]
        return sorted(jobs, key=lambda job: (not self._is_ranked(job), sign * job.metrics.get(name, 0)))

    def verdict(self, store: Store) -> str:
        """Return the sentence with which a report of these jobs opens, or "" if they have nothing to be ranked by."""
        ids = list(dict.fromkeys(job.run_id for job in self.jobs if job.run_id and self._is_ranked(job)))
        if not ids:
            return ""
        try:
            records = [read_record(store, run) for run in runs_by_id(store, ids) if not without_result(run)]
            return verdict(compare(records, [self.objective] if self.objective else []))
        except InputError:
            # Only trials are left, or the store cannot be read. Neither is a reason to fail a finished sweep.
            return ""

    def best(self) -> list[str]:
        """Return sentences that name the best job. Jobs on other data are no rivals."""
        if not self.ranked_by:
            return []
        rivals = defaultdict(list)
        keys = [] if self.objective else list(filter(describes_task, self.plan.varied))
        for job in filter(self._is_ranked, self.ranked()):
            rivals[tuple(job.params.get(key) for key in keys)].append(job)
        contests = [jobs for jobs in rivals.values() if len(jobs) > 1 or self.objective]
        lines = []
        for jobs in contests:
            objective = self._objective_of(jobs)
            name = objective or self.ranked_by
            first = max(jobs, key=lambda job: job.metrics[name]) if objective else jobs[0]
            ties = sum(job.metrics[name] == first.metrics[name] for job in jobs) - 1
            tied = f", tied with {ties} more" if ties else ""
            lines.append(
                f"Best run: {first.label} ({str(first.run_id)[:8]}), with {name} {first.metrics[name]:.4g}{tied}."
            )
            if self.objective:
                lines.append(f"To see all its results: {first.command}")
        if not all(map(self._objective_of, contests)):
            lines.append("That is a test figure: to choose settings by it would flatter the result.")
        return lines

    def failures(self) -> list[str]:
        """Return a line for each job that failed, with its number, its label and its error."""
        return [f"#{number} ({job.label}): {job.error}" for number, job in enumerate(self.jobs) if job.error]

    def table_page(self, store: Store, experiment_id: str, parent_id: str) -> str:
        """Link to the table of the jobs' runs, without their parent, which has nothing to compare.

        They are found by id where those fit, because a reused run moves on to the next sweep that asks for it.
        """
        ids = [job.run_id for job in self.ranked() if job.run_id]
        condition = f"tags.`mlflow.parentRunId` = '{parent_id}'"
        if 0 < len(ids) <= _MOST_IDS:
            condition = f"attributes.run_id IN ({', '.join(map(repr, ids))})"
        view = f"sweep-{parent_id[:8]}"
        # A job holds and logs `trainer.max_epochs` as its model's `epochs`.
        settings = ["model.epochs" if key == "trainer.max_epochs" else key for key in self.plan.varied]
        return table_page(store, experiment_id, view, list(self.metrics), settings, self._ascending, condition)

    def description(self, experiment_id: str, table_link: str, stop: str, opening: str = "") -> str:
        """Write the Markdown of the sweep's page. MLflow folds away all but four lines, so the notes come last."""
        failures = [f"- {markdown.text(line)[:300]}" for line in self.failures()]
        headline = f"**Failed: {len(failures)} of {len(self.jobs)} jobs.**" if failures else ""
        lead = " ".join(filter(None, [markdown.text(opening), headline, markdown.text(stop)]))
        notes = [*map(markdown.text, self.best()[:8]), "\n".join(failures[:5]), markdown.code(self.plan.command[:1500])]
        # A long table gives way to the notes, since its link leads to all of it.
        room = markdown.LONGEST - len(markdown.joined(lead, *notes)) - len("\n\n")
        table = markdown.joined(self._table(experiment_id, table_link), room=max(room, _LEAST_TABLE))
        return markdown.joined(lead, table, *notes)

    def _table(self, experiment_id: str, table_link: str) -> str:
        """Make the table of jobs, best first. It is kept narrow, so that a row takes one line."""
        columns = list(self.metrics.items())[:_MOST_COLUMNS]
        has_status = any(job.is_cut_short or not job.succeeded for job in self.jobs)
        header = [f"[Compare these runs]({table_link})", *(["Status"] if has_status else [])]
        header += [markdown.text(metric.heading or name) for name, metric in columns]
        rows = []
        for job in self.ranked():
            label = markdown.text(job.label)
            link = f"[{label}]({run_page(experiment_id, job.run_id)})" if job.run_id else label
            figures = [
                f"{metric.scale * job.metrics[name]:.4g}" if name in job.metrics else "" for name, metric in columns
            ]
            rows.append([link, *([job.shown_status] if has_status else []), *figures])
        return markdown.table(header, rows)

    def _objective_of(self, jobs: Sequence[EndedJob]) -> str | None:
        """Return the objective that was asked for, or else one that all of these jobs have by their nature."""
        own = {self.task.job.objective_among(job.metrics) for job in jobs}
        return self.objective or (own.pop() if len(own) == 1 else None)

    @property
    def _ascending(self) -> bool:
        return self.ranked_by is not None and not self.metrics[self.ranked_by].higher_is_better

    def _is_ranked(self, job: EndedJob) -> bool:
        """Tell whether a job has a figure to be ranked by. A search may go by shortened fits, since all are alike."""
        return job.succeeded and self.ranked_by in job.metrics and not (job.is_cut_short and not self.objective)
