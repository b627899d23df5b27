"""How each job ended, and the one way by which the command learns of it.

A launcher that loses one worker loses the return values of all. So each job writes how it ended into a ledger, which
is a folder, and the command reads nothing else.
"""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from senseshift.runs.plan import PlannedJob
from senseshift.summary import Summary

#: `untracked` is a job that has its results, but could not log them all to MLflow.
Status = Literal["finished", "reused", "untracked", "failed", "interrupted", "not started"]


@dataclass(frozen=True)
class EndedJob:
    """A job that is over, with its status and what it found. Hydra's callbacks get it as `job_return.return_value`."""

    status: Status
    #: The folder of the job's results.
    folder: str = ""
    run_id: str | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    summary: Summary = field(default_factory=Summary)
    #: Why the job did not succeed.
    error: str = ""
    #: The name of the metric that a sweeper goes by, if one was asked for.
    objective: str | None = None

    # The rest repeats the `PlannedJob`, since a search makes its jobs known only by running them.
    key: str = ""
    name: str = ""
    label: str = ""
    command: str = ""
    params: dict[str, str] = field(default_factory=dict)
    #: Whether the trainer's settings cut the job short, so that its figures are no result.
    is_cut_short: bool = False

    @classmethod
    def of(cls, job: PlannedJob, status: Status, **findings: Any) -> "EndedJob":
        """Return a planned job as ended with this status. `findings` are the other fields, such as `metrics`."""
        return cls(
            status,
            key=job.settings.key,
            name=job.name,
            label=job.label,
            command=job.command,
            params=job.settings.params,
            is_cut_short=bool(job.settings.trial),
            **findings,
        )

    def __float__(self) -> float:
        """Return the value of the objective, which is what a sweeper reads."""
        return self.metrics.get(self.objective or "", math.nan)

    @property
    def succeeded(self) -> bool:
        """Whether the job has a finished run, be it new or reused."""
        return self.status in ("finished", "reused")

    @property
    def shown_status(self) -> str:
        """The status as tables show it, with the word "trial" after it if the job was cut short."""
        return f"{self.status} trial" if self.is_cut_short and self.succeeded else self.status


@dataclass(frozen=True)
class Ledger:
    """A folder in which the processes of one command note how each job ended, under the job's number."""

    folder: Path

    def write(self, number: int, job: EndedJob) -> None:
        """Note how a job ended, in place of any earlier note."""
        (self.folder / f"{number}.json").write_text(json.dumps(asdict(job)))

    def read(self, number: int) -> EndedJob:
        """Return how a job ended. One without a whole note counts as not started."""
        try:
            fields = json.loads((self.folder / f"{number}.json").read_text())
        except (OSError, ValueError):
            return EndedJob("not started")
        return EndedJob(**fields | {"summary": Summary.from_dict(fields["summary"])})

    def count(self) -> int:
        """Return how many job numbers have been taken, which for a search is not known beforehand."""
        return max((int(file.stem) + 1 for file in self.folder.glob("*.json")), default=0)
