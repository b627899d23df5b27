"""Building a task's job from its settings, and telling when two jobs are the same."""

import functools
import inspect
import typing
from contextlib import suppress
from typing import Any

from senseshift.cache import Cache, library_versions
from senseshift.encoder.pretrained import RUN, Encoder
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint
from senseshift.runs.config.instantiate import as_text, checked
from senseshift.runs.config.settings import CALLBACKS, MISSING, Settings, arguments_of, listed_callbacks
from senseshift.runs.inputs import LastDataset, read_dataset
from senseshift.runs.tasks import load_task
from senseshift.runs.tracking.labelling_runs import read_labelling_runs
from senseshift.runs.tracking.tuned_encoders import with_run_encoder
from senseshift.task import Job
from senseshift.timeline.labels import LabellingRuns
from senseshift.training.settings import Callbacks


def build_job(settings: Settings, cache: Cache, uri: str, last: LastDataset | None = None) -> Job:
    """Make the task's job object from its settings, and read its dataset.

    `uri` is the MLflow store, in which any earlier runs that the settings name are looked up. `last` lets a
    command's jobs share one reading of their dataset.
    """
    settings.require_given(settings.params)
    job_class = load_task(settings.task).job
    hints = typing.get_type_hints(job_class)
    parts: dict[str, Any] = {}
    for key, value in settings.values.items():
        if key == "dataset":
            continue  # it is read last, so that a mistake in another setting is found at once
        if key == CALLBACKS:
            parts[key] = _build_callbacks(settings)
        elif key in settings.groups():
            parts[key] = settings.build(key, value)
        elif key in hints and hints[key] is not LabellingRuns:
            parts |= checked(job_class, {key: value})
    parts["dataset"] = last.read(settings, cache) if last else read_dataset(settings, cache)
    for key, value in settings.values.items():
        if hints.get(key) is LabellingRuns:
            parts[key] = read_labelling_runs(uri, None if value is None else as_text(value), parts["dataset"])
    for group in settings.groups():
        with suppress(TypeError):  # a function's type cannot be tested
            if not isinstance(parts[group], hints[group]):
                wanted = inspect.formatannotation(hints[group]).removesuffix(" | None")
                raise InputError(f"{group}={settings.choices[group]} must be a {wanted}. Derive its class from that.")
    if (
        "model" in parts
        and isinstance(encoder := parts["model"].pretrained, Encoder)
        and str(encoder.name).startswith(RUN)
    ):
        parts["model"] = with_run_encoder(parts["model"], cache, uri)
    return job_class(**parts)


def check_settings(settings: Settings) -> None:
    """Refuse the settings that `build_job` would refuse, without reading any data. A missing value passes."""
    job_class = load_task(settings.task).job
    hints = typing.get_type_hints(job_class)
    for key, value in settings.values.items():
        if key not in settings.groups() and hints.get(key) is not LabellingRuns:
            checked(job_class, {key: value})
    settings.seed  # noqa: B018  (reading it checks it)
    for key, values in settings.parts().items():
        if key == "dataset" or key.startswith(CALLBACKS) or MISSING in values.values():
            given = {name: value for name, value in arguments_of(values).items() if value != MISSING}
            checked(settings.target(values), given, f"{key}.")
        else:
            settings.build(key, values)


def job_identity(settings: Settings, job: Job) -> str:
    """Return a digest of all that decides a job's result: its settings, the files that they name, and the code.

    A finished run with the same identity is reused.
    """
    return fingerprint(settings.key, settings.source_digest(), job, job.pretrained(), library_versions())


def _build_callbacks(settings: Settings) -> Callbacks:
    """Return a maker for each of Lightning's callbacks, since every fit needs new instances."""
    makers = {}
    for key, values in listed_callbacks(settings.values[CALLBACKS]).items():
        target = settings.target(values)
        makers[key] = functools.partial(target, **checked(target, arguments_of(values), f"{key}."))
    return Callbacks(makers)
