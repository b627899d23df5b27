"""Launching a plan's jobs, and accounting for every one of them however the launch ends."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import Timeout
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf

from senseshift.cache import Cache
from senseshift.errors import InputError
from senseshift.runs.interrupts import INTERRUPTS
from senseshift.runs.job import Outcome, describe
from senseshift.runs.overrides import quoted
from senseshift.runs.plan import Plan
from senseshift.runs.reaper import reaped_workers
from senseshift.runs.store import Store, TrackingError
from senseshift.runs.sweep_run import open_sweep
from senseshift.runs.tracking import Tracker
from senseshift.runs.worker import Worker
from senseshift.terminal import say

_UNDONE = ("not started", "interrupted")
_SUBMITIT_DEFAULT_MINUTES, _A_YEAR_IN_MINUTES = 60, 525_600


def run_sweep(
    plan: Plan, context: HydraContext, store: Store, worker: Worker
) -> tuple[list[Outcome], BaseException | None]:
    """Each job's outcome, and what cut the sweep short, if anything did."""
    config = plan.config
    folder = Path(config.hydra.sweep.dir).expanduser().resolve()
    config.hydra.sweep.dir = str(folder)
    folder.mkdir(parents=True, exist_ok=True)
    OmegaConf.save(config, folder / "multirun.yaml")
    with tempfile.TemporaryDirectory(prefix=".ledger-", dir=folder, ignore_cleanup_errors=True) as ledger:
        worker = replace(worker, parent_id=open_sweep(store, worker.experiment_id, plan, folder), ledger=Path(ledger))
        returned: dict[int, Outcome] = {}
        stop = None
        try:
            with _launcher(config, context, worker, folder) as launcher:
                _launch(launcher, worker, folder, returned)
        except (*INTERRUPTS, Exception) as error:
            stop = error
        outcomes = [returned.get(number) or worker.recorded(number) for number in range(len(plan.jobs))]
    _close_runs(store, worker, outcomes, isinstance(stop, INTERRUPTS))
    return outcomes, stop


def _launch(launcher: Any, worker: Worker, folder: Path, returned: dict[int, Outcome]) -> None:
    # Absolute, because a worker may start in another folder.
    place = f"hydra.sweep.dir={quoted(str(folder))}"

    def launch(first: int, last: int) -> None:
        results = launcher.launch([[*job.overrides, place] for job in worker.jobs[first:last]], initial_job_idx=first)
        returned.update({number: result.return_value for number, result in enumerate(results, first)})

    count = len(worker.jobs)
    try:
        launch(0, count)
    except Exception as error:
        if all(worker.recorded(number).status == "not started" for number in range(count)):
            raise InputError(f"The launcher started no job. {describe(error)}") from error
        # A launcher gives up on all jobs when one worker dies, and cannot say whose fault it was.
        say("A worker died. The unfinished jobs now run one at a time.")
        for number in range(count):
            if number not in returned and worker.recorded(number).status in _UNDONE:
                try:
                    launch(number, number + 1)
                except Exception as own:
                    cause = f"Its process died, perhaps for lack of memory or time ({type(own).__name__})."
                    returned[number] = replace(worker.recorded(number), status="failed", error=cause)


@contextmanager
def _launcher(config: DictConfig, context: HydraContext, worker: Worker, folder: Path) -> Iterator[Any]:
    settings = config.hydra.launcher
    kind = settings._target_.rpartition(".")[2]
    if kind == "LocalLauncher" and settings.timeout_min == _SUBMITIT_DEFAULT_MINUTES:
        settings.timeout_min = _A_YEAR_IN_MINUTES  # there is no queue to be fair to
    if kind == "RayLauncher" and "include_dashboard" not in settings.ray.init:
        OmegaConf.update(settings, "ray.init.include_dashboard", False, force_add=True)
    earlier = set(folder.glob(".submitit/*"))
    try:
        with nullcontext() if kind == "BasicLauncher" else reaped_workers():
            yield Plugins.instance().instantiate_launcher(hydra_context=context, task_function=worker, config=config)
    except INTERRUPTS:
        submitted = {path.name.partition("_")[0] for path in set(folder.glob(".submitit/*")) - earlier}
        if kind == "SlurmLauncher" and shutil.which("scancel") and (ids := sorted(filter(str.isdecimal, submitted))):
            subprocess.run(["scancel", *ids], check=False)
        raise


def _close_runs(store: Store, worker: Worker, outcomes: list[Outcome], interrupted: bool) -> None:
    """A worker that was killed has left its run RUNNING."""
    cache = Cache(worker.options.cache_dir.resolve())
    for job, outcome in zip(worker.jobs, outcomes, strict=True):
        if not outcome.succeeded and not outcome.run_id:
            with suppress(Timeout, OSError), cache.lock(f"job-{job.settings.key}").acquire(timeout=0):
                tracker = Tracker(store.uri, worker.experiment_id, None, job)
                tracker.close_abandoned("FAILED" if outcome.status == "failed" else "KILLED")
                if tracker.lost:
                    break
    status = "KILLED" if interrupted else "FINISHED" if all(one.succeeded for one in outcomes) else "FAILED"
    with suppress(TrackingError), store.guarded():
        store.client.set_terminated(worker.parent_id, status)
