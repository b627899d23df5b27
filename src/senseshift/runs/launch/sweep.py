"""Launching a plan's jobs, and accounting for every one of them however the launch ends."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import Timeout
from hydra.core.utils import run_job
from hydra.types import HydraContext, RunMode
from joblib import cpu_count
from omegaconf import OmegaConf

from senseshift.errors import InputError
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.overrides import quoted
from senseshift.runs.interrupts import INTERRUPTS
from senseshift.runs.job import Ending, describe, ending_of
from senseshift.runs.launch.launchers import Launcher, open_launcher
from senseshift.runs.launch.resources import Sharing
from senseshift.runs.launch.search import search
from senseshift.runs.launch.worker import Worker
from senseshift.runs.plan import Plan
from senseshift.runs.preflight import refuse_faulty_jobs
from senseshift.runs.standings import Standings
from senseshift.runs.tracking import descriptions as markdown
from senseshift.runs.tracking.links import run_page
from senseshift.runs.tracking.store import Condition, Store, TrackingError, tracking_uri
from senseshift.runs.tracking.tags import DESCRIPTION, FOLDER, MEMBER, STARTED, SWEEP
from senseshift.runs.tracking.tracker import close_abandoned
from senseshift.terminal import say, signs_of_life

_UNDONE = ("not started", "interrupted")
# A cancelled job has 30 seconds by default before SLURM kills it.
_SLURM_KILL_SECONDS = 40


@dataclass(frozen=True)
class Launched:
    """How a command's jobs ended."""

    endings: list[Ending]
    #: What cut a sweep short, if anything did.
    stop: BaseException | None
    #: In MLflow's UI, by what they show.
    pages: dict[str, str]


def launch_plan(composer: Composer, plan: Plan) -> Launched:
    config, name = plan.config, composer.config_name
    context = composer.context(config)
    if plan.is_sweep:
        refuse_faulty_jobs(plan)
    store = Store(tracking_uri(config.tracking.uri))
    experiment_id = store.experiment_id(plan.options.experiment)
    planned = {} if plan.options.is_search else {job.settings.key: job for job in plan.jobs}
    at_most = len(planned) or config.hydra.sweeper.get("n_jobs") or cpu_count()
    sharing = Sharing.under(config.hydra.launcher if plan.is_sweep else None, at_most)
    typed = {one.for_hydra: one for values in plan.space for one in values}
    worker = Worker(composer, planned, plan.options, experiment_id, sharing, plan.varied, typed)
    callbacks = context.callbacks
    if not plan.is_sweep:
        config.hydra.mode = RunMode.RUN
        config.hydra.run.dir = str(Path(config.hydra.run.dir).expanduser())
        callbacks.on_run_start(config=config, config_name=name)
        returned = run_job(worker, config, "hydra.run.dir", None, context)
        callbacks.on_run_end(config=config, config_name=name, job_return=returned)
        ending = ending_of(returned)
        ending = ending if ending.key else ending.of(plan.jobs[0])
        return Launched([ending], None, {"The run": run_page(experiment_id, ending.run_id)} if ending.run_id else {})
    if plan.merged:
        say(f"{len(plan.jobs)} distinct jobs: {plan.merged} more differ only in settings that they do not use.")
    config.hydra.mode = RunMode.MULTIRUN
    callbacks.on_multirun_start(config=config, config_name=name)
    launched = _run_sweep(plan, context, store, worker)
    callbacks.on_multirun_end(config=config, config_name=name)
    return launched


def _run_sweep(plan: Plan, context: HydraContext, store: Store, worker: Worker) -> Launched:
    config = plan.config
    folder = Path(config.hydra.sweep.dir).expanduser().resolve()
    config.hydra.sweep.dir = str(folder)
    # Absolute, because a worker may start in another folder.
    place = f"hydra.sweep.dir={quoted(str(folder))}"
    folder.mkdir(parents=True, exist_ok=True)
    OmegaConf.save(config, folder / "multirun.yaml")
    with signs_of_life("The sweep"), plan.options.cache.scratch(plan.key) as ledger:
        parent_id = _open_parent(store, worker, plan, folder)
        worker = replace(worker, parent_id=parent_id, ledger=ledger)
        returned: dict[int, Ending] = {}
        stop = None
        try:
            if plan.options.is_search:
                search(plan, context, worker, place)
            else:
                with open_launcher(config, context, worker) as launcher:
                    _launch(launcher, worker, place, returned)
        except (*INTERRUPTS, Exception) as error:
            stop = error
        count = len(worker.planned) or worker.started()
        endings = [returned.get(number) or worker.recorded(number) for number in range(count)]
    if stop and not endings:  # the sweeper's own settings were wrong, which is no failed run
        with suppress(TrackingError), store.guarded():
            store.client.delete_run(parent_id)
        raise stop
    for number, job in enumerate(worker.planned.values()):
        if not endings[number].key:
            endings[number] = endings[number].of(job)
    interrupted = isinstance(stop, INTERRUPTS)
    is_cancelled = interrupted and config.hydra.launcher._target_.endswith(".SlurmLauncher")
    _close_runs(store, worker, endings, _SLURM_KILL_SECONDS if is_cancelled else 0)
    standings, experiment_id = Standings(plan, endings), worker.experiment_id
    table = standings.table_page(store, experiment_id, parent_id)
    cause = "" if stop is None else "The sweep was interrupted." if interrupted else describe(stop)
    is_whole = not stop and all(one.succeeded for one in endings)
    with suppress(TrackingError), store.guarded():
        store.client.set_terminated(parent_id, "KILLED" if interrupted else "FINISHED" if is_whole else "FAILED")
        store.client.set_tag(parent_id, DESCRIPTION, standings.description(experiment_id, table, cause))
    return Launched(endings, stop, {"The sweep": run_page(experiment_id, parent_id), "Its runs": table})


def _launch(launcher: Launcher, worker: Worker, place: str, returned: dict[int, Ending]) -> None:
    jobs = list(worker.planned.values())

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


def _close_runs(store: Store, worker: Worker, endings: list[Ending], patience: float) -> None:
    """A worker that was killed has left its run RUNNING. Those still alive after `patience` seconds keep theirs."""
    deadline = time.monotonic() + patience
    cache = worker.options.cache
    with suppress(TrackingError):
        for ending in (one for one in endings if one.key and not one.succeeded and not one.run_id):
            wait = max(deadline - time.monotonic(), 0)
            with suppress(Timeout, OSError), cache.lock(ending.key).acquire(timeout=wait):
                status = "FAILED" if ending.status == "failed" else "KILLED"
                close_abandoned(store, worker.experiment_id, ending.key, status, ending.error)


def _open_parent(store: Store, worker: Worker, plan: Plan, folder: Path) -> str:
    """A repeated sweep goes on under the parent that it had."""
    kind = "search" if plan.options.is_search else "sweep"
    name = plan.options.name or f"{kind} of {' × '.join(plan.varied) or plan.jobs[0].name}"
    earlier = store.search([worker.experiment_id], Condition("tags", SWEEP, "=", plan.key))
    tags = {
        STARTED: str(time.time_ns()),
        FOLDER: str(folder),
        DESCRIPTION: markdown.joined(markdown.code(plan.command)),
    }
    tags |= {MEMBER + key: "" for key in worker.planned}
    with store.guarded():
        run = earlier[0] if earlier else store.client.create_run(worker.experiment_id, None, {SWEEP: plan.key}, name)
        store.client.update_run(run.info.run_id, status="RUNNING")
        for key in (key for key in run.data.tags if key.startswith(MEMBER) and key not in tags):
            store.client.delete_tag(run.info.run_id, key)  # a search may choose other trials this time
        store.set_tags(run.info.run_id, tags)
    return run.info.run_id
