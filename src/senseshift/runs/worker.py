"""The function that Hydra calls for each job, in whichever process the launcher chose."""

import json
from contextlib import chdir, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from senseshift.cache import Cache
from senseshift.runs.job import Outcome, run_job
from senseshift.runs.plan import Job, Options
from senseshift.runs.resources import Sharing, keep_freed_memory
from senseshift.runs.store import tracking_uri
from senseshift.runs.tracking import Tracker
from senseshift.terminal import say
from senseshift.workspace import Workspace


@dataclass(frozen=True)
class Worker:
    """Launchers pickle this to disk, so it holds no tracking URI."""

    jobs: list[Job]
    options: Options
    experiment_id: str
    sharing: Sharing
    working_folder: Path
    parent_id: str | None = None
    #: Where a sweep's jobs leave their outcomes, which a launcher would lose along with one dead worker.
    ledger: Path | None = None

    def __call__(self, config: DictConfig) -> Outcome:
        hydra = HydraConfig.get()
        number = hydra.job.num if self.ledger else 0
        job, folder = self.jobs[number], Path(hydra.runtime.output_dir)
        keep_freed_memory()
        with chdir(self.working_folder), self.sharing.take_slot(self.ledger or folder) as (slot, threads):
            if self.ledger:
                say(f"Job {number + 1} of {len(self.jobs)}: {job.label}")
            self.record(number, Outcome("interrupted", str(folder)))
            tracker = Tracker(tracking_uri(config.tracking.uri), self.experiment_id, self.parent_id, job)
            workspace = Workspace(Cache(self.options.cache_dir.resolve()), 0, threads, slot)
            outcome = run_job(job, tracker, workspace, folder, self.options)
        self.record(number, outcome)
        return outcome

    def record(self, number: int, outcome: Outcome) -> None:
        if self.ledger:
            with suppress(OSError):  # on a full disk, the launcher still returns the outcome
                (self.ledger / f"{number}.json").write_text(json.dumps(asdict(outcome)))

    def recorded(self, number: int) -> Outcome:
        assert self.ledger
        try:
            return Outcome(**json.loads((self.ledger / f"{number}.json").read_text()))
        except (OSError, ValueError):
            return Outcome("not started")
