"""A sweep's jobs in order of merit, for the terminal and for the sweep's page in MLflow."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from senseshift.report.comparison.rows import describes_task
from senseshift.runs.job import Ending
from senseshift.runs.plan import Plan
from senseshift.runs.tasks import load_task
from senseshift.runs.tracking import descriptions as markdown
from senseshift.runs.tracking.links import run_page, table_page
from senseshift.runs.tracking.store import Store
from senseshift.task import Metric, Task

# A view is one tag, which holds some 120 ids.
_MOST_IDS = 100


@dataclass(frozen=True)
class Standings:
    """What a sweep's jobs came to."""

    plan: Plan
    endings: Sequence[Ending]

    @property
    def task(self) -> Task:
        return load_task(self.plan.jobs[0].settings.task)

    @cached_property
    def objective(self) -> str | None:
        return next((one.objective for one in self.endings if one.objective), None)

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """The columns, of which the first ranks the jobs. Test figures beside an objective would tempt."""
        if self.objective:
            return {self.objective: Metric()}
        return self.task.shown(["plot", "table", "sweep"], [one.metrics for one in self.endings])

    @cached_property
    def ranked_by(self) -> str | None:
        return next((name for name, metric in self.metrics.items() if metric.place == "plot"), None)

    def ranked(self) -> list[Ending]:
        """Each job once: the best first, and those without a result last."""
        name, sign = self.ranked_by or "", 1 if self._ascending else -1
        distinct = {one.key: one for one in reversed(self.endings)}
        jobs = [distinct[key] for key in dict.fromkeys(one.key for one in self.endings)]
        return sorted(jobs, key=lambda one: (not self._counts(one), sign * one.metrics.get(name, 0)))

    def best(self) -> list[str]:
        """Sentences that name the best job. Jobs on other data are no rivals."""
        if not (name := self.ranked_by):
            return []
        rivals = defaultdict(list)
        keys = [] if self.objective else list(filter(describes_task, self.plan.varied))
        for one in filter(self._counts, self.ranked()):
            rivals[tuple(one.params.get(key) for key in keys)].append(one)
        lines = []
        for first, *others in (jobs for jobs in rivals.values() if len(jobs) > 1 or self.objective):
            ties = sum(one.metrics[name] == first.metrics[name] for one in others)
            tied = f", tied with {ties} more" if ties else ""
            lines.append(
                f"Best run: {first.label} ({str(first.run_id)[:8]}), with {name} {first.metrics[name]:.4g}{tied}."
            )
            if self.objective:
                lines.append(f"To see all its results: {first.command}")
        if lines and not self.objective:
            lines.append("That is a test figure: to choose settings by it would flatter the result.")
        return lines

    def failures(self) -> list[str]:
        return [f"#{number} ({one.label}): {one.error}" for number, one in enumerate(self.endings) if one.error]

    def table_page(self, store: Store, experiment_id: str, parent_id: str) -> str:
        """By id where they fit, because a reused run moves on to the next sweep that asks for it."""
        ids = [one.run_id for one in self.ranked() if one.run_id]
        condition = f"tags.`mlflow.parentRunId` = '{parent_id}'"
        if len(ids) < _MOST_IDS:
            condition = f"attributes.run_id IN ({', '.join(map(repr, [*ids, parent_id]))})"
        view = f"sweep-{parent_id[:8]}"
        return table_page(store, experiment_id, view, list(self.metrics), self.plan.varied, self._ascending, condition)

    def description(self, experiment_id: str, table_link: str, stop: str) -> str:
        rows = []
        for one in self.ranked():
            label = markdown.text(one.label)
            cells = [f"{one.metrics[name]:.4g}" if name in one.metrics else "" for name in self.metrics]
            link = f"[{label}]({run_page(experiment_id, one.run_id)})" if one.run_id else label
            rows.append([link, one.shown_status, *cells])
        failures = [f"- {markdown.text(line)[:300]}" for line in self.failures()]
        headline = f"**Failed: {len(failures)} of {len(self.endings)} jobs.**" if failures else ""
        return markdown.joined(
            f"{headline} [Compare these runs]({table_link})".strip(),  # MLflow folds away all but the first lines
            *map(markdown.text, [*self.best()[:8], stop]),
            markdown.code(self.plan.command[:1500]),
            "\n".join(failures[:5]),
            markdown.table(["job", "status", *self.metrics], rows),
        )

    @property
    def _ascending(self) -> bool:
        return self.ranked_by is not None and not self.metrics[self.ranked_by].higher_is_better

    def _counts(self, ending: Ending) -> bool:
        """A search may go by shortened fits, since all its trials are alike."""
        return ending.succeeded and self.ranked_by in ending.metrics and not (ending.trial and not self.objective)
