"""The tags by which senseshift finds its runs again."""

from mlflow.entities import Run

from senseshift.fingerprint import fingerprint

#: The name of a job's task. Only the runs of jobs have this tag, and a sweep's parent run does not.
TASK = "senseshift.task"
#: The digest of a job's settings: see `Settings.key`.
SETTINGS = "senseshift.settings"
#: The digest of a job's settings, data and code, by which a finished run is reused: see `job_identity`.
IDENTITY = "senseshift.identity"
#: The digest of the dataset's content.
DATA = "senseshift.data"
#: The digest of how the data was split or altered: see `Result.folds`.
FOLDS = "senseshift.folds"
#: The digest of the code that ran.
SOURCE = "senseshift.source"
#: The reason why a run that was cut short on purpose is no result.
TRIAL = "senseshift.trial"
#: The Markdown at the top of a run's page in MLflow.
DESCRIPTION = "mlflow.note.content"
#: The error message of a failed run.
ERROR = "error"
#: The `model_digest` of a run's model when it was logged.
MODEL = "senseshift.model"

#: On a sweep's parent run, the digest of its jobs: see `Plan.key`.
SWEEP = "senseshift.sweep"
#: On a sweep's parent run, when its command was last started, in nanoseconds.
STARTED = "senseshift.started"
#: On a sweep's parent run, the folder of its jobs' results.
FOLDER = "senseshift.folder"
#: On a sweep's parent run, a prefix. Followed by a job's settings digest, it is the tag that holds that job's run id.
MEMBER = "senseshift.job."


def named_at(run: Run, name: str) -> int:
    """Return when a command last gave a run this name, in nanoseconds, or 0 if the run never had it.

    The run's start will not do, because a reused run is older than the command that named it.
    """
    if stamp := run.data.tags.get(name_tag(name)):
        return int(stamp)
    return run.info.start_time * 10**6 if run.info.run_name == name else 0


def name_tag(name: str) -> str:
    """Return the key of the tag that records when a command gave a run this name."""
    return f"senseshift.named.{fingerprint(name)[:12]}"
