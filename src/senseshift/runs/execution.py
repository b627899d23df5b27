"""Carrying out a plan."""

from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra.core.utils import run_job
from hydra.types import HydraContext, RunMode

from senseshift.runs.composer import Composer
from senseshift.runs.job import Outcome
from senseshift.runs.plan import Plan
from senseshift.runs.preflight import refuse_faulty_jobs
from senseshift.runs.resources import Sharing
from senseshift.runs.store import Store, tracking_uri
from senseshift.runs.sweep import run_sweep
from senseshift.runs.worker import Worker
from senseshift.terminal import say


def execute(composer: Composer, plan: Plan) -> tuple[list[Outcome], BaseException | None]:
    """Each job's outcome, and what cut a sweep short, if anything did."""
    config, name = plan.config, composer.config_name
    if plan.is_sweep:
        refuse_faulty_jobs(plan)
    store = Store(tracking_uri(config.tracking.uri))
    sharing = Sharing.under(config.hydra.launcher if plan.is_sweep else None, len(plan.jobs))
    worker = Worker(plan.jobs, plan.options, store.experiment_id(plan.options.experiment), sharing, Path.cwd())
    callbacks = Callbacks(config)
    context = HydraContext(composer.hydra.config_loader, callbacks)
    if not plan.is_sweep:
        config.hydra.mode = RunMode.RUN
        config.hydra.run.dir = str(Path(config.hydra.run.dir).expanduser())
        callbacks.on_run_start(config=config, config_name=name)
        returned = run_job(worker, config, "hydra.run.dir", None, context)
        callbacks.on_run_end(config=config, config_name=name, job_return=returned)
        return [returned.return_value], None
    if plan.merged:
        say(f"{len(plan.jobs)} distinct jobs: {plan.merged} more differ only in settings that they do not use.")
    config.hydra.mode = RunMode.MULTIRUN
    callbacks.on_multirun_start(config=config, config_name=name)
    ending = run_sweep(plan, context, store, worker)
    callbacks.on_multirun_end(config=config, config_name=name)
    return ending
