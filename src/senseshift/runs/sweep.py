"""Launching a plan's jobs, and accounting for every one of them however the launch ends."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import Timeout
from hydra.types import HydraContext
from omegaconf import OmegaConf

from senseshift.cache import Cache
from senseshift.errors import InputError
from senseshift.runs.interrupts import INTERRUPTS
from senseshift.runs.job import Outcome, describe
from senseshift.runs.launchers import Launcher, open_launcher
from senseshift.runs.overrides import quoted
from senseshift.runs.plan import Plan
from senseshift.runs.store import Store, TrackingError
from senseshift.runs.sweep_run import open_sweep
from senseshift.runs.tracking import Tracker
from senseshift.runs.worker import Worker
from senseshift.terminal import say

_UNDONE = ("not started", "interrupted")
# A cancelled job has 30 seconds by default before SLURM kills it.
_SLURM_KILL_SECONDS = 40


def run_sweep(
    plan: Plan, context: HydraContext, store: Store, worker: Worker
) -> tuple[list[Outcome], BaseException | None]:
    """Each job's outcome, and what cut the sweep short, if anything did."""
    config = plan.config
    folder = Path(config.hydra.sweep.dir).expanduser().resolve()
    config.hydra.sweep.dir = str(folder)
    folder.mkdir(parents=True, exist_ok=True)
    OmegaConf.save(config, folder / "multirun.yaml")
    with Cache(plan.options.cache_dir.resolve()).scratch(plan.key) as ledger:
        worker = replace(worker, parent_id=open_sweep(store, worker.experiment_id, plan, folder), ledger=ledger)
        returned: dict[int, Outcome] = {}
        stop = None
        try:
            with open_launcher(config, context, worker) as launcher:
                _launch(launcher, worker, folder, returned)
        except (*INTERRUPTS, Exception) as error:
            stop = error
        outcomes = [returned.get(number) or worker.recorded(number) for number in range(len(plan.jobs))]
    interrupted = isinstance(stop, INTERRUPTS)
    is_cancelled = interrupted and config.hydra.launcher._target_.endswith(".SlurmLauncher")
    _close_runs(store, worker, outcomes, interrupted, _SLURM_KILL_SECONDS if is_cancelled else 0)
    return outcomes, stop


def _launch(launcher: Launcher, worker: Worker, folder: Path, returned: dict[int, Outcome]) -> None:
    # Absolute, because a worker may start in another folder.
    place = f"hydra.sweep.dir={quoted(str(folder))}"

    def launch(first: int, last: int) -> None:
        returned.update(enumerate(launcher([[*job.overrides, place] for job in worker.jobs[first:last]], first), first))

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
                    cause = describe(own) if isinstance(own, OSError) else cause
                    returned[number] = replace(worker.recorded(number), status="failed", error=cause)


def _close_runs(store: Store, worker: Worker, outcomes: list[Outcome], interrupted: bool, patience: float) -> None:
    """A worker that was killed has left its run RUNNING. Those still alive after `patience` seconds keep theirs."""
    deadline = time.monotonic() + patience
    cache = Cache(worker.options.cache_dir.resolve())
    for job, outcome in zip(worker.jobs, outcomes, strict=True):
        if not outcome.succeeded and not outcome.run_id:
            wait = max(deadline - time.monotonic(), 0)
            with suppress(Timeout, OSError), cache.lock(job.settings.key).acquire(timeout=wait):
                tracker = Tracker(store.uri, worker.experiment_id, None, job)
                tracker.close_abandoned("FAILED" if outcome.status == "failed" else "KILLED")
                if tracker.lost:
                    break
    status = "KILLED" if interrupted else "FINISHED" if all(one.succeeded for one in outcomes) else "FAILED"
    with suppress(TrackingError), store.guarded():
        store.client.set_terminated(worker.parent_id, status)
