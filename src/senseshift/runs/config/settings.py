"""The part of a composed config that one job uses."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

import senseshift
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint, path_digest, source_digest
from senseshift.runs.config.instantiate import as_text, build, checked, locate, takes_list
from senseshift.runs.tasks import load_task
from senseshift.training.settings import cut_short_by

#: The settings that say where and whether a job runs. They never change its result.
PLUMBING = ("dry_run", "force", "cache_dir", "tracking.uri", "tracking.experiment", "tracking.name", "objective")
#: The value of a setting that the user has yet to give.
MISSING = "???"
#: The config group of Lightning's callbacks. It holds one `_target_`, or several under names of their own.
CALLBACKS = "callbacks"
_BUILT_IN = ("senseshift.", "pytorch_lightning.")


@dataclass(frozen=True)
class Settings:
    """All that decides one job's result, apart from the content of its files and its code."""

    task: str
    #: The top-level settings and each group that the job uses, as plain values with all references resolved.
    values: Mapping[str, Any]
    #: The option chosen in each of those groups, and the experiment.
    choices: Mapping[str, str]
    #: The folders in which a user's own modules may lie.
    folders: tuple[Path, ...]

    @functools.cached_property
    def params(self) -> dict[str, str]:
        """The chosen options and all values as text, by dotted key, as a user would type them."""
        return {**self.choices, **dict(_flattened(self.values))}

    @property
    def key(self) -> str:
        """A digest of the task and the values, which is equal for two jobs that would do the same.

        The options' names do not count: `sgns_500` is the same job as `sgns` at 500 dimensions.
        """
        return fingerprint(self.task, self.values)

    @property
    def seed(self) -> int:
        """The job's random seed. Reading it raises `InputError` if it is not valid."""
        return checked(_Seeded, {"seed": self.values["seed"]})["seed"]

    @property
    def trial(self) -> str:
        """A sentence saying that the trainer's settings cut the job short, or an empty string if they do not."""
        keys = cut_short_by(self.values.get("trainer", {}))
        return f"This is a trial, and its figures are no result: {' and '.join(keys)} cut it short." if keys else ""

    def tracked_params(self) -> dict[str, str]:
        """Return the params to log in MLflow. A built-in `_target_` is left out, since its option's name says it."""
        return {
            key: value
            for key, value in self.params.items()
            if not (key.endswith("._target_") and value.startswith(_BUILT_IN))
        }

    def uses(self, key: str) -> bool:
        """Tell whether the job uses a setting, or any setting below it."""
        if key == "trainer.max_epochs" and CALLBACKS in self.values:
            key = "model.epochs"  # the name under which the job holds it
        return any(name == key or name.startswith(f"{key}.") for name in self.params)

    def source_digest(self) -> str:
        """Return a digest of senseshift's code, and of the user's own code that the job runs."""
        return fingerprint(_package_digest(), [source_digest(module) for module in self.own_modules()])

    def own_modules(self) -> list[str]:
        """Return the names of the user's own modules that the job's `_target_` entries point into."""
        modules = {self.target(part).__module__ for part in self.parts().values()}
        return sorted(module for module in modules if not module.startswith(_BUILT_IN))

    def parts(self) -> dict[str, Mapping[str, Any]]:
        """Return the values of each group and each callback, which all have a `_target_`, by key."""
        groups = {group: self.values[group] for group in self.groups() if group != CALLBACKS}
        return groups | listed_callbacks(self.values.get(CALLBACKS, {}))

    def groups(self) -> list[str]:
        """Return the names of the config groups that the job uses, such as `model` and `dataset`."""
        return [group for group in self.choices if group in self.values]

    def target(self, part: Mapping[str, Any]) -> Callable[..., Any]:
        """Import the class or function that a part's `_target_` names."""
        return locate(part["_target_"], self.folders)

    def build(self, group: str, values: Mapping[str, Any]) -> Any:
        """Make a group's object from its values: an instance of a class, or a function with its arguments bound."""
        return build(self.target(values), arguments_of(values), group)

    def takes_list(self, key: str) -> bool:
        """Tell whether the setting with this dotted key can have a list as its one value."""
        part, _, name = key.rpartition(".")
        if not part:
            return takes_list(load_task(self.task).job, name)
        return part in self.parts() and takes_list(self.target(self.parts()[part]), name)

    def require_given(self, values: Mapping[str, object]) -> None:
        """Refuse the job if any of these values, which are keyed as they are typed, has yet to be given."""
        if missing := [key for key, value in values.items() if value == MISSING]:
            group = missing[0].partition(".")[0]
            raise InputError(f"{group}={self.choices.get(group)} needs {' and '.join(missing)}. Add {missing[0]}=…")


def arguments_of(part: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values of a part of the config without its `_target_`."""
    return {name: value for name, value in part.items() if name != "_target_"}


def listed_callbacks(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings of each callback in the group `callbacks`, by its full key."""
    if "_target_" in values:
        return {CALLBACKS: values}
    return {f"{CALLBACKS}.{name}": settings for name, settings in values.items()}


def refuse_unknown_source(module: str) -> None:
    """Refuse a user's module that has no source file, or whose file was edited after it was imported.

    Results are keyed by a module's file as first read, which in a notebook need not be the code that runs.
    """
    if getattr(sys.modules.get(module), "__file__", None) is None:
        raise InputError(f"A _target_ in {module} has no source file to key its results by. Move it to a .py file.")
    if source_digest(module) != inspect.unwrap(source_digest)(module):
        raise InputError(f"The code of {module} was edited after Python loaded it. Restart Python.")


@dataclass
class _Seeded:
    seed: Annotated[int, Field(ge=0, lt=2**32)]


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield each nested value's dotted key and its text."""
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", as_text(value)


@functools.cache
def _package_digest() -> str:
    """Return a digest of senseshift's own code and page templates."""
    files = sorted(Path(senseshift.__file__).parent.rglob("*"))
    return fingerprint([path_digest(file) for file in files if file.suffix in (".py", ".html", ".css", ".js")])
