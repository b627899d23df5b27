"""Launching a plan's jobs, and accounting for every one of them however the launch ends."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import Timeout
from hydra.core.utils import run_job
from hydra.types import HydraContext, RunMode
from omegaconf import OmegaConf

from senseshift.cache import Cache
from senseshift.errors import InputError
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.overrides import quoted
from senseshift.runs.interrupts import INTERRUPTS
from senseshift.runs.job import Ending, describe, ending_of
from senseshift.runs.launch.launchers import Launcher, open_launcher
from senseshift.runs.launch.resources import Sharing
from senseshift.runs.launch.worker import Worker
from senseshift.runs.plan import Plan
from senseshift.runs.preflight import refuse_faulty_jobs
from senseshift.runs.tracking.store import Store, TrackingError, tracking_uri
from senseshift.runs.tracking.tags import FOLDER, MEMBER, STARTED, SWEEP
from senseshift.runs.tracking.tracker import Tracker
from senseshift.terminal import say

_UNDONE = ("not started", "interrupted")
# A cancelled job has 30 seconds by default before SLURM kills it.
_SLURM_KILL_SECONDS = 40


def execute(composer: Composer, plan: Plan) -> tuple[list[Ending], BaseException | None]:
    """Each job's ending, and what cut a sweep short, if anything did."""
    config, name = plan.config, composer.config_name
    if plan.is_sweep:
        refuse_faulty_jobs(plan)
    store = Store(tracking_uri(config.tracking.uri))
    sharing = Sharing.under(config.hydra.launcher if plan.is_sweep else None, len(plan.jobs))
    planned = {job.settings.key: job for job in plan.jobs}
    worker = Worker(composer, planned, plan.options, store.experiment_id(plan.options.experiment), sharing)
    context = composer.context(config)
    callbacks = context.callbacks
    if not plan.is_sweep:
        config.hydra.mode = RunMode.RUN
        config.hydra.run.dir = str(Path(config.hydra.run.dir).expanduser())
        callbacks.on_run_start(config=config, config_name=name)
        returned = run_job(worker, config, "hydra.run.dir", None, context)
        callbacks.on_run_end(config=config, config_name=name, job_return=returned)
        return [ending_of(returned)], None
    if plan.merged:
        say(f"{len(plan.jobs)} distinct jobs: {plan.merged} more differ only in settings that they do not use.")
    config.hydra.mode = RunMode.MULTIRUN
    callbacks.on_multirun_start(config=config, config_name=name)
    ended = _run_sweep(plan, context, store, worker)
    callbacks.on_multirun_end(config=config, config_name=name)
    return ended


def _run_sweep(
    plan: Plan, context: HydraContext, store: Store, worker: Worker
) -> tuple[list[Ending], BaseException | None]:
    """Each job's ending, and what cut the sweep short, if anything did."""
    config = plan.config
    folder = Path(config.hydra.sweep.dir).expanduser().resolve()
    config.hydra.sweep.dir = str(folder)
    folder.mkdir(parents=True, exist_ok=True)
    OmegaConf.save(config, folder / "multirun.yaml")
    with Cache(plan.options.cache_dir.resolve()).scratch(plan.key) as ledger:
        worker = replace(worker, parent_id=_open_parent(store, worker.experiment_id, plan, folder), ledger=ledger)
        returned: dict[int, Ending] = {}
        stop = None
        try:
            with open_launcher(config, context, worker) as launcher:
                _launch(launcher, worker, folder, returned)
        except (*INTERRUPTS, Exception) as error:
            stop = error
        endings = [returned.get(number) or worker.recorded(number) for number in range(len(plan.jobs))]
    interrupted = isinstance(stop, INTERRUPTS)
    is_cancelled = interrupted and config.hydra.launcher._target_.endswith(".SlurmLauncher")
    _close_runs(store, worker, endings, interrupted, _SLURM_KILL_SECONDS if is_cancelled else 0)
    return endings, stop


def _launch(launcher: Launcher, worker: Worker, folder: Path, returned: dict[int, Ending]) -> None:
    jobs = list(worker.planned.values())
    # Absolute, because a worker may start in another folder.
    place = f"hydra.sweep.dir={quoted(str(folder))}"

    def launch(first: int, last: int) -> None:
        returned.update(enumerate(launcher([[*job.overrides, place] for job in jobs[first:last]], first), first))

    count = len(jobs)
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


def _close_runs(store: Store, worker: Worker, endings: list[Ending], interrupted: bool, patience: float) -> None:
    """A worker that was killed has left its run RUNNING. Those still alive after `patience` seconds keep theirs."""
    deadline = time.monotonic() + patience
    cache = Cache(worker.options.cache_dir.resolve())
    for job, ending in zip(worker.planned.values(), endings, strict=True):
        if not ending.succeeded and not ending.run_id:
            wait = max(deadline - time.monotonic(), 0)
            with suppress(Timeout, OSError), cache.lock(job.settings.key).acquire(timeout=wait):
                tracker = Tracker(store.uri, worker.experiment_id, None, job)
                tracker.close_abandoned("FAILED" if ending.status == "failed" else "KILLED")
                if tracker.lost:
                    break
    status = "KILLED" if interrupted else "FINISHED" if all(one.succeeded for one in endings) else "FAILED"
    with suppress(TrackingError), store.guarded():
        store.client.set_terminated(worker.parent_id, status)


def _open_parent(store: Store, experiment_id: str, plan: Plan, folder: Path) -> str:
    """A repeated sweep goes on under the parent that it had."""
    from mlflow.entities import RunTag

    key, keys = plan.key, [job.settings.key for job in plan.jobs]
    name = plan.options.name or f"sweep of {' × '.join(plan.varied) or plan.jobs[0].name}"
    earlier = store.search([experiment_id], f"tags.`{SWEEP}` = '{key}'")
    with store.guarded():
        run = earlier[0] if earlier else store.client.create_run(experiment_id, tags={SWEEP: key}, run_name=name)
        store.client.update_run(run.info.run_id, status="RUNNING")
        tags = {STARTED: str(time.time_ns()), FOLDER: str(folder)} | {MEMBER + job: "" for job in keys}
        store.client.log_batch(run.info.run_id, tags=[RunTag(*tag) for tag in tags.items()])
    return run.info.run_id
