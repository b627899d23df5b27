"""From settings to a task's job, and what makes two jobs the same."""

import functools
import inspect
import typing
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from senseshift.cache import Cache, library_versions
from senseshift.encoder.pretrained import RUN, Encoder
from senseshift.encoder.training import Callbacks
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint
from senseshift.runs.config.callbacks import GROUP as CALLBACKS
from senseshift.runs.config.callbacks import listed_callbacks
from senseshift.runs.config.instantiate import as_text, build, checked
from senseshift.runs.labeller import RunLabeller
from senseshift.runs.settings import Settings
from senseshift.runs.tasks import load_task
from senseshift.task import Dataset, Job
from senseshift.timeline.labels import Labeller


def build_job(settings: Settings, cache: Cache, uri: str) -> Job:
    """With its data read."""
    _require_given(settings, settings.params)
    kind = load_task(settings.task).job
    hints = typing.get_type_hints(kind)
    parts: dict[str, Any] = {}
    for key, value in settings.values.items():
        if key == CALLBACKS:
            parts[key] = _callbacks(settings)
        elif key in settings.groups():
            parts[key] = _built(settings, key, value)
        elif hints.get(key) is Labeller:
            parts[key] = RunLabeller(uri, None if value is None else as_text(value))
        elif key in hints:
            parts |= checked(kind, {key: value})
    parts["dataset"] = _read_once(parts["dataset"], settings, cache)
    for group in settings.groups():
        with suppress(TypeError):  # a function's type cannot be tested
            if not isinstance(parts[group], hints[group]):
                wanted = inspect.formatannotation(hints[group]).removesuffix(" | None")
                raise InputError(f"{group}={settings.choices[group]} must be a {wanted}. Derive its class from that.")
    if "model" in parts and isinstance(encoder := parts["model"].pretrained, Encoder) and encoder.name.startswith(RUN):
        from senseshift.runs.tuned_encoders import with_run_encoder

        parts["model"] = with_run_encoder(parts["model"], cache, uri)
    return kind(**parts)


def read_dataset(settings: Settings, cache: Cache, optional: Sequence[str]) -> Any:
    """Without the rest of its job. The `optional` keys are null unless they are given."""
    values = {key: None if key in optional and one == "???" else one for key, one in settings.values["dataset"].items()}
    _require_given(settings, {f"dataset.{key}": value for key, value in values.items()})
    return _read(_built(settings, "dataset", values), cache)


def named_inputs(jobs: Iterable[Settings]) -> list[Path]:
    """Return the files, folders and globs that jobs' settings name, even where the settings are faulty."""
    distinct = {repr(part): (settings, part) for settings in jobs for part in settings.parts().values()}
    paths: list[Path] = []
    for settings, part in distinct.values():
        for key, value in _arguments(part).items():
            # Only its annotation tells a folder from a word, as in `dataset.layer=lemma hydra.run.dir=lemma`.
            with suppress(Exception):  # building the job reports it
                if not isinstance(value, dict):
                    value = checked(settings.target(part), {key: value})[key]
            paths += _paths_in(value)
    return paths


def read_inputs(settings: Settings, dataset: Dataset) -> list[Path]:
    """Return a job's inputs once its data is read. Of a folder, only the files that the reader took then count."""
    named = [path for path in named_inputs([settings]) if not (dataset.files and path.is_dir())]
    return [*dataset.files, *named]


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, str):
        # A user's own class may take a file's name as plain text.
        with suppress(OSError, RuntimeError):
            if Path(value).expanduser().is_file():
                yield Path(value)
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item)


def _require_given(settings: Settings, values: Mapping[str, object]) -> None:
    if missing := [key for key, value in values.items() if value == "???"]:
        group = missing[0].partition(".")[0]
        raise InputError(f"{group}={settings.choices.get(group)} needs {' and '.join(missing)}. Add {missing[0]}=…")


def _built(settings: Settings, group: str, values: Mapping[str, Any]) -> Any:
    return build(settings.target(values), _arguments(values), group)


def _callbacks(settings: Settings) -> Callbacks:
    makers = {}
    for key, values in listed_callbacks(settings.values[CALLBACKS]).items():
        target = settings.target(values)
        makers[key] = functools.partial(target, **checked(target, _arguments(values), f"{key}."))
    return Callbacks(makers)


def _arguments(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name != "_target_"}


def check_settings(settings: Settings) -> None:
    """Refuse what `build_job` would, short of reading the data. A value that is yet to be given passes."""
    top = {key: value for key, value in settings.values.items() if key not in settings.groups()}
    kind = load_task(settings.task).job
    checked(kind, {key: value for key, value in top.items() if typing.get_type_hints(kind).get(key) is not Labeller})
    settings.seed  # noqa: B018  (reading it checks it)
    for key, values in settings.parts().items():
        given = {name: value for name, value in _arguments(values).items() if value != "???"}
        if key == "dataset" or key.startswith(CALLBACKS) or "???" in values.values():
            checked(settings.target(values), given, f"{key}.")
        else:
            _built(settings, key, values)


def _read_once(dataset: Any, settings: Settings, cache: Cache) -> Any:
    """Jobs that follow each other share what was read, until a file changes. A user's reader may list none."""
    if not settings.values["dataset"]["_target_"].startswith("senseshift."):
        return _read(dataset, cache)

    def read() -> tuple[Any, str]:
        found = _read(dataset, cache)
        return found, fingerprint(found.files)

    found, files = cache.kept("dataset", fingerprint(settings.values["dataset"]), read)
    return found if files == fingerprint(found.files) else cache.kept("dataset", None, read)[0]


def _read(dataset: Any, cache: Cache) -> Any:
    if not isinstance(dataset, functools.partial):
        return dataset
    return dataset(cache=cache) if "cache" in inspect.signature(dataset).parameters else dataset()


def job_identity(settings: Settings, job: Job) -> str:
    """The settings, the content of all that they name, and the code."""
    return fingerprint(settings.key, settings.source(), job, job.pretrained(), library_versions())
