"""The part of a composed config that one job uses."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import Field

from senseshift.cache import Cache
from senseshift.errors import InputError, did_you_mean
from senseshift.fingerprint import fingerprint, path_digest, source_digest
from senseshift.runs.composer import Composer, built_in_keys
from senseshift.runs.targets import accepts, as_text, build, checked, locate
from senseshift.runs.tasks import TASKS

#: They say where and whether a job runs, and never change its result.
PLUMBING = ("dry_run", "force", "cache_dir", "tracking.uri", "tracking.experiment", "tracking.name")


@dataclass(frozen=True)
class Settings:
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

    def uses(self, key: str) -> bool:
        return any(name == key or name.startswith(f"{key}.") for name in self.params)

    def source(self) -> str:
        """A digest of senseshift's code, and of a user's own."""
        return fingerprint(_package_digest(), [source_digest(module) for module in self.own_modules()])

    def own_modules(self) -> list[str]:
        modules = {self._target(group).__module__ for group in self._groups()}
        return sorted(module for module in modules if not module.startswith("senseshift."))

    def job(self, cache: Cache, uri: str) -> Any:
        """The task's job, with its data read."""
        if missing := [key for key, value in self.params.items() if value == "???"]:
            group = missing[0].partition(".")[0]
            raise InputError(f"{group}={self.choices.get(group)} needs {' and '.join(missing)}. Add {missing[0]}=…")
        kind = locate(TASKS[self.task].job)
        parts = checked(
            kind, {key: value for key, value in self.values.items() if key not in (*self._groups(), "seed", "run")}
        )
        for group in self._groups():
            own = {key: value for key, value in self.values[group].items() if key != "_target_"}
            parts[group] = build(self._target(group), own, group)
        if isinstance(read := parts["dataset"], functools.partial):
            parts["dataset"] = read(cache=cache) if "cache" in inspect.signature(read).parameters else read()
        if "run" in self.values:
            parts["run"] = _labeller(self.values["run"], uri)
        return kind(**parts)

    def _groups(self) -> list[str]:
        return [group for group in self.choices if group in self.values]

    def _target(self, group: str) -> Callable[..., Any]:
        return locate(self.values[group]["_target_"], self.folders)


def _labeller(run: Any, uri: str) -> Any:
    if run is None:
        return None
    # By name, because the store's modules build on this one.
    return locate("senseshift.runs.labeller.RunLabeller")(uri, as_text(run))


@dataclass
class _Seeded:
    seed: Annotated[int, Field(ge=0, lt=2**32)]


def used_settings(composer: Composer, config: DictConfig, typed: Collection[str]) -> Settings:
    """Drop what the job does not use. Whether some other job uses a typed key is for the plan to judge."""
    try:
        whole = OmegaConf.to_container(
            OmegaConf.masked_copy(config, list(map(str, config.keys() - {"hydra"}))), resolve=True
        )
    except OmegaConfBaseException as error:
        raise InputError(f"Cannot resolve {error.full_key}: {str(error).splitlines()[0]}") from error
    assert isinstance(whole, dict)
    folders = (Path.cwd(), *filter(None, [composer.config_dir]))
    fields = dataclasses.fields(locate(TASKS[composer.task].job))  # type: ignore[arg-type]
    known = {"seed", *(field.name for field in fields), *(key.partition(".")[0] for key in PLUMBING)}
    _refuse_strays(set(map(str, whole)) - known, "", known, typed)
    _refuse_strays({f"tracking.{key}" for key in whole["tracking"]} - set(PLUMBING), "", PLUMBING, typed)

    def target(group: str) -> Callable[..., Any]:
        if not isinstance(whole.get(group), dict) or "_target_" not in whole[group]:
            raise InputError(f"The config's {group} has no _target_. Choose an option with {group}=NAME.")
        return locate(whole[group]["_target_"], folders)

    wanted = getattr(target("model"), "uses", ()) if "model" in known else ()
    values, choices = {"seed": whole.get("seed", "???")}, {}
    for name in (field.name for field in fields if field.default is not None or field.name in wanted):
        if name not in composer.groups:
            values[name] = whole.get(name, "???")
            continue
        own = target(name)
        values[name] = {key: value for key, value in whole[name].items() if key == "_target_" or accepts(own, key)}
        choices[name] = config.hydra.runtime.choices.get(name) or "own"
        # An experiment's settings for one model lapse under another.
        if dropped := whole[name].keys() - values[name].keys():
            _refuse_strays(
                dropped - built_in_keys(composer.task, name), f"{name}.", inspect.signature(own).parameters, typed
            )
    for name in ("experiment", *composer.overlays):
        if option := config.hydra.runtime.choices.get(name):
            choices[name] = option
    return Settings(composer.task, values, choices, folders)


def _refuse_strays(strays: Collection[str], prefix: str, known: Collection[str], typed: Collection[str]) -> None:
    for key in sorted(prefix + stray for stray in strays):
        if not any(one == key or one.startswith(f"{key}.") for one in typed):
            hint = did_you_mean(key, (prefix + name for name in known))
            raise InputError(f"A config file sets {key}, which nothing reads.{hint or ' Remove it.'}")


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", as_text(value)


@functools.cache
def _package_digest() -> str:
    files = sorted(Path(__file__).parents[1].rglob("*"))
    return fingerprint([path_digest(file) for file in files if file.suffix in (".py", ".html", ".css")])
