"""The part of a composed config that one job uses."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

import senseshift
from senseshift.encoder.training import cut_short_by
from senseshift.fingerprint import fingerprint, path_digest, source_digest
from senseshift.runs.config.callbacks import GROUP as CALLBACKS
from senseshift.runs.config.callbacks import listed_callbacks
from senseshift.runs.config.instantiate import as_text, checked, locate

#: They say where and whether a job runs, and never change its result.
PLUMBING = ("dry_run", "force", "cache_dir", "tracking.uri", "tracking.experiment", "tracking.name", "objective")
_BUILT_IN = ("senseshift.", "pytorch_lightning.")


@dataclass(frozen=True)
class Settings:
    """All that decides one job's result, apart from its files and its code."""

    task: str
    #: Resolved and plain: each group that the job uses, and the top-level settings.
    values: Mapping[str, Any]
    #: The option chosen in each of those groups, and the experiment.
    choices: Mapping[str, str]
    #: Where a user's own modules may lie.
    folders: tuple[Path, ...]

    @functools.cached_property
    def params(self) -> dict[str, str]:
        return {**self.choices, **dict(_flat(self.values))}

    @property
    def key(self) -> str:
        """Without the options' names: `sgns_500` is the same job as `sgns` at 500 dimensions."""
        return fingerprint(self.task, self.values)

    @property
    def seed(self) -> int:
        return checked(_Seeded, {"seed": self.values["seed"]})["seed"]

    @property
    def trial(self) -> str:
        """Why the job's figures are no result, if they are none."""
        keys = cut_short_by(self.values.get("trainer", {}))
        return f"This is a trial, and its figures are no result: {' and '.join(keys)} cut it short." if keys else ""

    def tracked_params(self) -> dict[str, str]:
        """An option's name already says which built-in class it is."""
        return {
            key: value
            for key, value in self.params.items()
            if not (key.endswith("._target_") and value.startswith(_BUILT_IN))
        }

    def uses(self, key: str) -> bool:
        return any(name == key or name.startswith(f"{key}.") for name in self.params)

    def source(self) -> str:
        """A digest of senseshift's code, and of a user's own."""
        return fingerprint(_package_digest(), [source_digest(module) for module in self.own_modules()])

    def own_modules(self) -> list[str]:
        modules = {self.target(part).__module__ for part in self.parts().values()}
        return sorted(module for module in modules if not module.startswith(_BUILT_IN))

    def parts(self) -> dict[str, Mapping[str, Any]]:
        """The settings of each thing that has a `_target_`, by its key."""
        groups = {group: self.values[group] for group in self.groups() if group != CALLBACKS}
        return groups | listed_callbacks(self.values.get(CALLBACKS, {}))

    def groups(self) -> list[str]:
        return [group for group in self.choices if group in self.values]

    def target(self, part: Mapping[str, Any]) -> Callable[..., Any]:
        return locate(part["_target_"], self.folders)


@dataclass
class _Seeded:
    seed: Annotated[int, Field(ge=0, lt=2**32)]


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", as_text(value)


@functools.cache
def _package_digest() -> str:
    files = sorted(Path(senseshift.__file__).parent.rglob("*"))
    return fingerprint([path_digest(file) for file in files if file.suffix in (".py", ".html", ".css")])
