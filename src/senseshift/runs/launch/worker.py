"""The function that Hydra calls for each job, in whichever process the launcher chose."""

import gc
import os
from collections.abc import Mapping, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from senseshift.memory import keep_freed_memory
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.overrides import Override
from senseshift.runs.config.used import used_settings
from senseshift.runs.job import JobRunner, describe
from senseshift.runs.job_folder import JobFolder
from senseshift.runs.launch.hydra_files import job_records
from senseshift.runs.launch.resources import Sharing
from senseshift.runs.ledger import EndedJob, Ledger
from senseshift.runs.plan import Options, PlannedJob, planned_job
from senseshift.runs.tracking.store import tracking_uri
from senseshift.runs.tracking.tracker import Tracker
from senseshift.terminal import say
from senseshift.workers.cores import core_share
from senseshift.workspace import Workspace


class JobFailed(Exception):
    """Tells Hydra, its callbacks and its sweeper that a job did not succeed."""


@dataclass(frozen=True)
class Worker:
    """Runs the config that Hydra hands it. Launchers pickle this to disk, so it holds no tracking URI."""

    composer: Composer
    #: The command's jobs, by the key of their settings. A search plans none.
    planned: Mapping[str, PlannedJob]
    options: Options
    experiment_id: str
    sharing: Sharing
    #: The keys that take several values in the command.
    varied: Sequence[str]
    #: A search's overrides by how Hydra spells them, so that its jobs get commands as the user would type them.
    typed: Mapping[str, Override]
    ledger: Ledger
    #: The id of the sweep's parent run, or None for a lone job.
    parent_id: str | None
    working_folder: Path = field(default_factory=Path.cwd)
    launched_by: int = field(default_factory=os.getpid)

    def __call__(self, config: DictConfig) -> EndedJob:
        """Run one job, and write how it ended into the ledger. What this returns or raises is only for Hydra."""
        number = HydraConfig.get().job.num if self.parent_id else 0
        if os.getpid() != self.launched_by:  # it cannot be taken back, and that may be the user's own program
            keep_freed_memory()
        try:
            ended = self._run(config, number)
        except Exception as error:
            ended = replace(self.ledger.read(number), status="failed", error=describe(error))
        try:
            self.ledger.write(number, ended)
        except OSError as error:
            say(f"{ended.name}: {ended.status}. {ended.error} That could not be noted: {describe(error)}")
        if not ended.succeeded:
            gc.collect()  # a failed fit and its trainer refer to each other, and would fill the next job's GPU
            raise JobFailed(ended.error)
        return ended

    def _run(self, config: DictConfig, number: int) -> EndedJob:
        """Wait for a slot on this machine, and run the job that the config stands for."""
        folder = Path(HydraConfig.get().runtime.output_dir)
        with chdir(self.working_folder), self.sharing.take_slot(self.ledger.folder) as (slot, threads):
            job = self._job_of(config)
            if self.parent_id:
                place = f"Trial {number + 1}" if self.options.is_search else f"Job {number + 1} of {len(self.planned)}"
                say(f"{place}: {job.label}")
            # This note stands if the process dies. A full disk is for the job itself to report.
            with suppress(OSError):
                self.ledger.write(number, EndedJob.of(job, "interrupted", folder=str(folder)))
            runner = JobRunner(
                planned=job,
                tracker=Tracker(tracking_uri(config.tracking.uri), self.experiment_id, self.parent_id, job),
                workspace=Workspace(self.options.cache, 0, threads, slot, slots=self.sharing.slots()),
                folder=JobFolder(folder, job_records(config)),
                options=self.options,
                others=[other.settings for other in self.planned.values()],
            )
            with core_share(threads):
                return runner.run()

    def _job_of(self, config: DictConfig) -> PlannedJob:
        """Return the planned job that a config stands for, or a new one if it was not planned, as in a search."""
        hydra = HydraConfig.get()
        overrides = [values[0] for values in self.composer.read(hydra.overrides.task)]
        settings = used_settings(self.composer, config, hydra.runtime.choices, [one.key for one in overrides])
        if settings.key in self.planned:
            return self.planned[settings.key]
        as_typed = [self.typed.get(one.for_hydra, one) for one in overrides]
        job = planned_job(self.composer, settings, as_typed, self.varied)
        return replace(job, name=self.options.name) if self.options.name and not self.parent_id else job
