"""The function that Hydra calls for each job, in whichever process the launcher chose."""

import gc
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import chdir, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from senseshift.memory import keep_freed_memory
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.overrides import Override
from senseshift.runs.config.settings import Settings
from senseshift.runs.config.used import used_settings
from senseshift.runs.job import Ending, JobFailed, carry_out
from senseshift.runs.job_folder import JobFolder
from senseshift.runs.launch.hydra_files import job_records
from senseshift.runs.launch.resources import Sharing
from senseshift.runs.plan import Options, PlannedJob, planned_job
from senseshift.runs.tracking.store import tracking_uri
from senseshift.runs.tracking.tracker import Tracker
from senseshift.terminal import say
from senseshift.workspace import Workspace


@dataclass(frozen=True)
class Worker:
    """Runs the config that Hydra hands it. Launchers pickle this to disk, so it holds no tracking URI."""

    composer: Composer
    #: By the key of their settings. They give the jobs their names.
    planned: Mapping[str, PlannedJob]
    options: Options
    experiment_id: str
    sharing: Sharing
    varied: Sequence[str]
    #: By how Hydra spells them. They give a search's trials commands as the user would type them.
    typed: Mapping[str, Override]
    working_folder: Path = field(default_factory=Path.cwd)
    launched_by: int = field(default_factory=os.getpid)
    parent_id: str | None = None
    #: Where a sweep's jobs leave their endings, which a launcher would lose along with one dead worker.
    ledger: Path | None = None

    def __call__(self, config: DictConfig) -> Ending:
        hydra = HydraConfig.get()
        number, folder = hydra.job.num if self.ledger else 0, Path(hydra.runtime.output_dir)
        if os.getpid() != self.launched_by:  # it cannot be taken back, and that may be the user's own program
            keep_freed_memory()
        with chdir(self.working_folder), self.sharing.take_slot(self.ledger or folder) as (slot, threads):
            overrides = [values[0] for values in self.composer.read(hydra.overrides.task)]
            settings = used_settings(self.composer, config, hydra.runtime.choices, [one.key for one in overrides])
            job = self.planned.get(settings.key) or self._unplanned(settings, overrides)
            if self.ledger:
                place = f"Trial {number + 1}" if self.options.is_search else f"Job {number + 1} of {len(self.planned)}"
                say(f"{place}: {job.label}")
            self.record(number, Ending("interrupted", str(folder)).of(job))
            tracker = Tracker(tracking_uri(config.tracking.uri), self.experiment_id, self.parent_id, job)
            workspace = Workspace(self.options.cache, 0, threads, slot, slots=self.sharing.slots())
            others = [other.settings for other in self.planned.values()]
            results = JobFolder(folder, job_records(config))
            ending = carry_out(job, tracker, workspace, results, self.options, others).of(job)
        self.record(number, ending)
        if not ending.succeeded:
            gc.collect()  # a failed fit and its trainer refer to each other, and would fill the next job's GPU
            raise JobFailed(ending)
        return ending

    def _unplanned(self, settings: Settings, overrides: list[Override]) -> PlannedJob:
        overrides = [self.typed.get(one.for_hydra, one) for one in overrides]
        job = planned_job(self.composer, settings, overrides, self.varied)
        return replace(job, name=self.options.name) if self.options.name and not self.parent_id else job

    def record(self, number: int, ending: Ending) -> None:
        if self.ledger:
            with suppress(OSError):  # on a full disk, the launcher still returns the ending
                (self.ledger / f"{number}.json").write_text(json.dumps(asdict(ending)))

    def started(self) -> int:
        """How many numbers the jobs have taken."""
        assert self.ledger
        return max((int(file.stem) + 1 for file in self.ledger.glob("*.json")), default=0)

    def recorded(self, number: int) -> Ending:
        assert self.ledger
        try:
            return Ending(**json.loads((self.ledger / f"{number}.json").read_text()))
        except (OSError, ValueError):
            return Ending("not started")
