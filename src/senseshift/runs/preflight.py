"""Checking all of a command's jobs before any of them trains."""

from collections.abc import Iterator
from dataclasses import replace

from senseshift.errors import InputError
from senseshift.runs.building import build_job, job_identity
from senseshift.runs.config.settings import Settings
from senseshift.runs.job import describe, objective_of
from senseshift.runs.plan import Plan, PlannedJob
from senseshift.runs.tracking.store import Store, sqlite_file, tracking_uri
from senseshift.runs.tracking.tracker import finished_run
from senseshift.task import Checks
from senseshift.terminal import signs_of_life
from senseshift.workspace import Workspace


def check_jobs(plan: Plan, skip_finished: bool = False) -> Iterator[tuple[PlannedJob, Checks]]:
    """Yield each job with its checks, in which any error stands as the fault. Nothing but the cache is written.

    With `skip_finished`, a job whose finished run would be reused is left out.
    """
    cache = plan.options.cache
    uri = tracking_uri(plan.config.tracking.uri)
    file = sqlite_file(uri)
    store = None if file and not file.exists() else Store(uri)
    experiment = store.find_experiment(plan.options.experiment) if store else None
    # A cluster's GPUs are not this machine's, and a job's identity asks for its device.
    runs_here = not (plan.is_sweep and plan.config.hydra.launcher._target_.endswith((".SlurmLauncher", ".RayLauncher")))
    for job in plan.jobs:
        try:
            with signs_of_life(f"Checking {job.name}"):
                settings = job.settings if runs_here else _without_auto_precision(job.settings)
                built = build_job(settings, cache, uri, plan.options.last_dataset)
                identity = job_identity(job.settings, built) if runs_here else None
                objective_of(built, Workspace(cache, job.settings.seed), plan.options)
                if skip_finished and store and experiment and identity and finished_run(store, experiment, identity):
                    continue
                checks = built.check(Workspace(cache, job.settings.seed))
        except Exception as error:
            checks = Checks({}, (), describe(error))
        yield job, checks


def _without_auto_precision(settings: Settings) -> Settings:
    """Return settings that can be checked without the job's device, which `auto` would ask what it computes in.

    No check depends on the precision, and the job itself settles it on the machine that it gets.
    """
    trainer = settings.values.get("trainer")
    if trainer is None or trainer.get("precision", "auto") != "auto":
        return settings
    return replace(settings, values={**settings.values, "trainer": {**trainer, "precision": "32-true"}})


def refuse_faulty_jobs(plan: Plan) -> None:
    """Raise one error that names each distinct fault among the plan's jobs, if there is any."""
    faults = [(job, checks.fault) for job, checks in check_jobs(plan, not plan.options.force) if checks.fault]
    by_fault = {fault: job.label for job, fault in reversed(faults)}
    if faults:
        lines = [f"{label}: {fault}" for fault, label in reversed(by_fault.items())]
        count = "The search's trials" if plan.options.is_search else f"{len(faults)} of {len(plan.jobs)} jobs"
        raise InputError("\n".join([f"{count} cannot run, so none was started.", *lines]))
