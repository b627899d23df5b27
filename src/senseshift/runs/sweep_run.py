"""The MLflow run that is the parent of a sweep's jobs."""

import time
from pathlib import Path

from senseshift.runs.plan import Plan
from senseshift.runs.store import Store
from senseshift.runs.tracking import MEMBER

SWEEP, STARTED, FOLDER = "senseshift.sweep", "senseshift.started", "senseshift.folder"


def open_sweep(store: Store, experiment_id: str, plan: Plan, folder: Path) -> str:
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
