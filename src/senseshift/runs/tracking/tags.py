"""The tags by which senseshift finds its runs again."""

import functools
from typing import Any

from senseshift.fingerprint import fingerprint

TASK, SETTINGS, IDENTITY = "senseshift.task", "senseshift.settings", "senseshift.identity"
DATA, FOLDS, SOURCE = "senseshift.data", "senseshift.folds", "senseshift.source"
#: On a run that was cut short on purpose, with the reason.
TRIAL = "senseshift.trial"
DESCRIPTION, ERROR = "mlflow.note.content", "error"
#: `model_digest` as it was when the model was logged.
MODEL = "senseshift.model"
#: On a sweep's parent. `MEMBER` and a job's settings key name the job's run.
SWEEP, STARTED, FOLDER, MEMBER = "senseshift.sweep", "senseshift.started", "senseshift.folder", "senseshift.job."


def named_at(run: Any, name: str) -> int:
    """When a command last gave a run this name, in nanoseconds, or 0. A reused run is older than its command."""
    if stamp := run.data.tags.get(name_tag(name)):
        return int(stamp)
    return run.info.start_time * 10**6 if run.info.run_name == name else 0


@functools.cache
def name_tag(name: str) -> str:
    return f"senseshift.named.{fingerprint(name)[:12]}"
