"""From settings to a task's job, and what makes two jobs the same."""

import functools
import inspect
import typing
from contextlib import suppress

from senseshift.cache import Cache, library_versions
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint
from senseshift.runs.config.instantiate import as_text, build, checked
from senseshift.runs.prediction import RunLabeller
from senseshift.runs.settings import Settings
from senseshift.runs.tasks import load_task
from senseshift.task import Job
from senseshift.timeline.pipeline import Labeller


def build_job(settings: Settings, cache: Cache, uri: str) -> Job:
    """With its data read."""
    if missing := [key for key, value in settings.params.items() if value == "???"]:
        group = missing[0].partition(".")[0]
        raise InputError(f"{group}={settings.choices.get(group)} needs {' and '.join(missing)}. Add {missing[0]}=…")
    kind = load_task(settings.task).job
    hints, parts = typing.get_type_hints(kind), {}
    for key, value in settings.values.items():
        if key in settings.groups():
            parts[key] = build(settings.target(key), {name: value[name] for name in value if name != "_target_"}, key)
        elif hints.get(key) == Labeller | None:
            parts[key] = None if value is None else RunLabeller(uri, as_text(value))
        elif key in hints:
            parts |= checked(kind, {key: value})
    if isinstance(read := parts["dataset"], functools.partial):
        parts["dataset"] = read(cache=cache) if "cache" in inspect.signature(read).parameters else read()
    for group in settings.groups():
        with suppress(TypeError):  # a function's type cannot be tested
            if not isinstance(parts[group], hints[group]):
                wanted = inspect.formatannotation(hints[group]).removesuffix(" | None")
                raise InputError(f"{group}={settings.choices[group]} must be a {wanted}. Derive its class from that.")
    return kind(**parts)


def job_identity(settings: Settings, job: Job) -> str:
    """The settings, the content of all that they name, and the code."""
    return fingerprint(settings.key, settings.source(), job, job.pretrained(), library_versions())
