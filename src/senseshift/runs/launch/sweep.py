"""Launching a plan's jobs, and accounting for every one of them however the launch ends."""

import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import Timeout
from hydra.core.utils import run_job
from hydra.types import HydraContext, RunMode
from joblib import cpu_count

from senseshift.errors import InputError
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.overrides import quoted
from senseshift.runs.interrupts import INTERRUPTS
from senseshift.runs.job import describe
from senseshift.runs.launch.launchers import Launcher, open_launcher
from senseshift.runs.launch.resources import Sharing
from senseshift.runs.launch.search import search
from senseshift.runs.launch.standings import Standings
from senseshift.runs.launch.worker import Worker
from senseshift.runs.ledger import EndedJob, Ledger
from senseshift.runs.plan import Plan
from senseshift.runs.preflight import refuse_faulty_jobs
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
class EndedCommand:
    """What came of launching a command's jobs."""

    #: How each job ended, in the order of their numbers.
    jobs: list[EndedJob]
    #: The exception that cut a sweep short, if any did.
    stop: BaseException | None
    #: Links into MLflow's UI, by what they show.
    pages: dict[str, str]
    #: For a sweep, the sentence that says which of its settings are best, if they can be compared.
    verdict: str = ""


def launch_plan(composer: Composer, plan: Plan) -> EndedCommand:
    """Run a plan's one job here, or check all the jobs of a sweep and then hand them to Hydra's launcher."""
    config = plan.config
    context = composer.context(config)
    if not plan.is_sweep:
        return _run_alone(composer, plan, context)
    refuse_faulty_jobs(plan)
    store = Store(tracking_uri(config.tracking.uri))
    experiment_id = store.experiment_id(plan.options.experiment)
    if plan.merged:
        say(f"{len(plan.jobs)} distinct jobs: {plan.merged} more differ only in settings that they do not use.")
    config.hydra.mode = RunMode.MULTIRUN
    context.callbacks.on_multirun_start(config=config, config_name=composer.config_name)
    ended = _run_sweep(composer, plan, context, store, experiment_id)
    context.callbacks.on_multirun_end(config=config, config_name=composer.config_name)
    return ended


def _run_alone(composer: Composer, plan: Plan, context: HydraContext) -> EndedCommand:
    """Run the one job of a command that is no sweep, in this process."""
    config = plan.config
    experiment_id = Store(tracking_uri(config.tracking.uri)).experiment_id(plan.options.experiment)
    config.hydra.mode = RunMode.RUN
    config.hydra.run.dir = str(Path(config.hydra.run.dir).expanduser())
    with tempfile.TemporaryDirectory() as ledger:
        worker = _make_worker(composer, plan, experiment_id, Ledger(Path(ledger)), parent_id=None)
        context.callbacks.on_run_start(config=config, config_name=composer.config_name)
        returned = run_job(worker, config, "hydra.run.dir", None, context)
        context.callbacks.on_run_end(config=config, config_name=composer.config_name, job_return=returned)
        [job] = _read_ledger(worker, was_stopped=False)
    return EndedCommand([job], None, {"The run": run_page(experiment_id, job.run_id)} if job.run_id else {})


def _run_sweep(composer: Composer, plan: Plan, context: HydraContext, store: Store, experiment_id: str) -> EndedCommand:
    """Run a sweep's or a search's jobs under one parent run."""
    config = plan.config
    folder = Path(config.hydra.sweep.dir).expanduser().resolve()
    config.hydra.sweep.dir = str(folder)
    # The path is absolute, because a worker may start in another folder.
    folder_override = f"hydra.sweep.dir={quoted(str(folder))}"
    folder.mkdir(parents=True, exist_ok=True)
    with signs_of_life("The sweep"), plan.options.cache.scratch(plan.key) as ledger:
        parent_id = _open_parent(store, experiment_id, plan, folder)
        worker = _make_worker(composer, plan, experiment_id, Ledger(ledger), parent_id)
        stop = None
        try:
            if plan.options.is_search:
                search(plan, context, worker, folder_override)
            else:
                with open_launcher(config, context, worker) as launcher:
                    _launch_jobs(launcher, worker, folder_override)
        except (*INTERRUPTS, Exception) as error:
            stop = error
        jobs = _read_ledger(worker, was_stopped=stop is not None)
    if stop and not jobs:  # the sweeper's own settings were wrong, which is no failed run
        with suppress(TrackingError), store.guarded():
            store.client.delete_run(parent_id)
        raise stop
    is_cancelled = isinstance(stop, INTERRUPTS) and config.hydra.launcher._target_.endswith(".SlurmLauncher")
    _close_dead_runs(store, worker, jobs, _SLURM_KILL_SECONDS if is_cancelled else 0)
    standings = Standings(plan, jobs)
    verdict = "" if stop else standings.verdict(store)
    table = _close_parent(store, experiment_id, parent_id, standings, verdict, stop)
    return EndedCommand(jobs, stop, {"The sweep": run_page(experiment_id, parent_id), "Its runs": table}, verdict)


def _make_worker(composer: Composer, plan: Plan, experiment_id: str, ledger: Ledger, parent_id: str | None) -> Worker:
    planned = {} if plan.options.is_search else {job.settings.key: job for job in plan.jobs}
    most_jobs = len(planned) or plan.config.hydra.sweeper.get("n_jobs") or cpu_count()
    sharing = Sharing.under(plan.config.hydra.launcher if plan.is_sweep else None, most_jobs)
    typed = {one.for_hydra: one for values in plan.space for one in values}
    return Worker(composer, planned, plan.options, experiment_id, sharing, plan.varied, typed, ledger, parent_id)


def _launch_jobs(launcher: Launcher, worker: Worker, folder_override: str) -> None:
    """Launch all planned jobs together. If a worker dies, launch the unfinished ones again one at a time."""
    ledger = worker.ledger
    overrides = [[*job.overrides, folder_override] for job in worker.planned.values()]
    try:
        launcher(overrides, 0)
    except Exception as error:
        if ledger.count() == 0:
            raise InputError(f"The launcher started no job. {describe(error)}") from error
        # A launcher gives up on all jobs when one worker dies, and cannot say whose fault it was.
        say("A worker died. The unfinished jobs now run one at a time.")
        for number, own in enumerate(overrides):
            if ledger.read(number).status in _UNDONE:
                try:
                    launcher([own], number)
                except Exception as death:
                    ledger.write(number, replace(ledger.read(number), status="failed", error=_cause_of(death)))


def _cause_of(death: Exception) -> str:
    """Return the message for a job whose launch raised although it ran alone."""
    if isinstance(death, OSError):
        return describe(death)
    return f"Its process died, perhaps for lack of memory or time ({type(death).__name__})."


def _read_ledger(worker: Worker, was_stopped: bool) -> list[EndedJob]:
    """Return how each job ended. Unless the command was stopped, a job that noted no end counts as failed."""
    planned = list(worker.planned.values())
    jobs = []
    for number in range(len(planned) or worker.ledger.count()):
        job = worker.ledger.read(number)
        if planned and not job.key:
            job = EndedJob.of(planned[number], job.status, error=job.error)
        if job.status in _UNDONE and not was_stopped:
            job = replace(job, status="failed", error="The job could not note how it ended. The disk may be full.")
        jobs.append(job)
    return jobs


def _close_dead_runs(store: Store, worker: Worker, jobs: list[EndedJob], patience: float) -> None:
    """End the runs that killed workers left RUNNING. A worker still alive after `patience` seconds keeps its run."""
    deadline = time.monotonic() + patience
    with suppress(TrackingError):
        for job in jobs:
            if not job.key or job.succeeded or job.run_id:
                continue
            wait = max(deadline - time.monotonic(), 0)
            with suppress(Timeout, OSError), worker.options.cache.lock(job.key).acquire(timeout=wait):
                status = "FAILED" if job.status == "failed" else "KILLED"
                close_abandoned(store, worker.experiment_id, job.key, status, job.error)


def _open_parent(store: Store, experiment_id: str, plan: Plan, folder: Path) -> str:
    """Start the sweep's parent run, and return its id. A repeated sweep goes on under the parent that it had."""
    kind = "search" if plan.options.is_search else "sweep"
    name = plan.options.name or f"{kind} of {' × '.join(plan.varied) or plan.jobs[0].name}"
    earlier = store.search([experiment_id], Condition("tags", SWEEP, "=", plan.key))
    tags = {
        STARTED: str(time.time_ns()),
        FOLDER: str(folder),
        DESCRIPTION: markdown.joined(markdown.code(plan.command)),
    }
    if not plan.options.is_search:
        tags |= {MEMBER + job.settings.key: "" for job in plan.jobs}
    with store.guarded():
        run = earlier[0] if earlier else store.client.create_run(experiment_id, None, {SWEEP: plan.key}, name)
        store.client.update_run(run.info.run_id, status="RUNNING")
        for key in (key for key in run.data.tags if key.startswith(MEMBER) and key not in tags):
            store.client.delete_tag(run.info.run_id, key)  # a search may choose other trials this time
        store.set_tags(run.info.run_id, tags)
    return run.info.run_id


def _close_parent(
    store: Store, experiment_id: str, parent_id: str, standings: Standings, verdict: str, stop: BaseException | None
) -> str:
    """Give the sweep's parent run its status and its page, and return the link to the table of its jobs' runs."""
    if isinstance(stop, INTERRUPTS):
        status = "KILLED"
        cause = "The sweep was interrupted."
    elif stop:
        status = "FAILED"
        cause = describe(stop)
    else:
        status = "FINISHED" if all(job.succeeded for job in standings.jobs) else "FAILED"
        cause = ""
    table = standings.table_page(store, experiment_id, parent_id)
    with suppress(TrackingError), store.guarded():
        store.client.set_terminated(parent_id, status)
        store.client.set_tag(parent_id, DESCRIPTION, standings.description(experiment_id, table, cause, verdict))
    return table
