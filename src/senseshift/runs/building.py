"""From settings to a task's job, and what makes two jobs the same."""

import functools
import inspect
import typing
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from senseshift.cache import Cache, library_versions
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint
from senseshift.runs.config.instantiate import as_text, build, checked
from senseshift.runs.labeller import RunLabeller
from senseshift.runs.settings import Settings
from senseshift.runs.tasks import load_task
from senseshift.task import Job
from senseshift.timeline.labels import Labeller


def build_job(settings: Settings, cache: Cache, uri: str) -> Job:
    """With its data read."""
    _require_given(settings, settings.params)
    kind = load_task(settings.task).job
    hints, parts = typing.get_type_hints(kind), {}
    for key, value in settings.values.items():
        if key in settings.groups():
            parts[key] = _built(settings, key, value)
        elif hints.get(key) is Labeller:
            parts[key] = RunLabeller(uri, None if value is None else as_text(value))
        elif key in hints:
            parts |= checked(kind, {key: value})
    parts["dataset"] = _read(parts["dataset"], cache)
    for group in settings.groups():
        with suppress(TypeError):  # a function's type cannot be tested
            if not isinstance(parts[group], hints[group]):
                wanted = inspect.formatannotation(hints[group]).removesuffix(" | None")
                raise InputError(f"{group}={settings.choices[group]} must be a {wanted}. Derive its class from that.")
    return kind(**parts)


def read_dataset(settings: Settings, cache: Cache, optional: Sequence[str]) -> Any:
    """Without the rest of its job. The `optional` keys are null unless they are given."""
    values = {key: None if key in optional and one == "???" else one for key, one in settings.values["dataset"].items()}
    _require_given(settings, {f"dataset.{key}": value for key, value in values.items()})
    return _read(_built(settings, "dataset", values), cache)


def _require_given(settings: Settings, values: Mapping[str, object]) -> None:
    if missing := [key for key, value in values.items() if value == "???"]:
        group = missing[0].partition(".")[0]
        raise InputError(f"{group}={settings.choices.get(group)} needs {' and '.join(missing)}. Add {missing[0]}=…")


def _built(settings: Settings, group: str, values: Mapping[str, Any]) -> Any:
    return build(settings.target(group), {name: values[name] for name in values if name != "_target_"}, group)


def _read(dataset: Any, cache: Cache) -> Any:
    if not isinstance(dataset, functools.partial):
        return dataset
    return dataset(cache=cache) if "cache" in inspect.signature(dataset).parameters else dataset()


def job_identity(settings: Settings, job: Job) -> str:
    """The settings, the content of all that they name, and the code."""
    return fingerprint(settings.key, settings.source(), job, job.pretrained(), library_versions())
