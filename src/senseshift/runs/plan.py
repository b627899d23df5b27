"""A command's jobs, composed and checked before the first one starts."""

import itertools
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from senseshift import host
from senseshift.errors import InputError, did_you_mean
from senseshift.fingerprint import fingerprint
from senseshift.runs.config.catalogue import built_in_keys
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.instantiate import checked, refuse_unknown_source
from senseshift.runs.config.overrides import Override
from senseshift.runs.config.used import used_settings
from senseshift.runs.settings import PLUMBING, Settings


@dataclass(frozen=True)
class PlannedJob:
    """A job's settings, and what it is called."""

    settings: Settings
    #: What the command varies, at this job's values.
    label: str
    #: The label, then the other typed settings.
    name: str
    overrides: tuple[str, ...]
    #: The shell command that repeats this job alone.
    command: str


@dataclass(frozen=True)
class Options:
    """Where and whether a command's jobs run."""

    dry_run: bool
    force: bool
    cache_dir: Path
    experiment: str
    name: str | None


@dataclass(frozen=True)
class Plan:
    """The jobs of one command."""

    jobs: list[PlannedJob]
    #: The keys that take several values.
    varied: list[str]
    #: How many combinations were left out for being the same job as another.
    merged: int
    is_sweep: bool
    options: Options
    #: The first job's, which holds Hydra's own settings.
    config: DictConfig

    @property
    def key(self) -> str:
        """The same for a repeated command."""
        return fingerprint(sorted(job.settings.key for job in self.jobs), self.options.name)


def make_plan(composer: Composer, arguments: Sequence[str], multirun: bool) -> Plan:
    typed = composer.read(arguments)
    first = composer.compose([values[0] for values in typed])
    if hidden := composer.hidden_password(first):
        typed.append(hidden)
    multirun = multirun or first.hydra.mode == RunMode.MULTIRUN
    _refuse_bad_sweeps(typed, multirun, first)
    combinations = list(_combinations(composer, typed, multirun, first))
    keys = list(dict.fromkeys(one.key for overrides, _ in combinations for one in overrides))
    varied = [
        key for key in keys if len({one for overrides, _ in combinations for one in overrides if one.key == key}) > 1
    ]
    jobs: dict[str, PlannedJob] = {}
    every = []
    for overrides, config in combinations:
        host.change(_set_hydra_config, None, HydraConfig.instance().cfg)
        HydraConfig.instance().set_config(config)
        OmegaConf.set_readonly(config.hydra, None)  # which that call set
        every.append(settings := used_settings(composer, config, config.hydra.runtime.choices, keys))
        jobs.setdefault(settings.key, planned_job(composer, settings, overrides, varied))
    _refuse_unused(composer, [values[0] for values in typed], every)
    for module in {module for job in jobs.values() for module in job.settings.own_modules()}:
        refuse_unknown_source(module)
    config = combinations[0][1]
    tracking = {key: config.tracking.get(key) for key in ("experiment", "name")}
    options = Options(**checked(Options, {key: config.get(key) for key in PLUMBING[:3]} | tracking))
    if options.name and not multirun:
        jobs = {key: replace(job, name=options.name) for key, job in jobs.items()}
    return Plan(list(jobs.values()), varied, len(combinations) - len(jobs), multirun, options, config)


def _set_hydra_config(config: Any) -> None:
    HydraConfig.instance().cfg = config


def _refuse_bad_sweeps(typed: list[list[Override]], multirun: bool, config: DictConfig) -> None:
    for key in (values[0].key for values in typed if len(values) > 1):
        if _is_plumbing(key):
            raise InputError(f"{key} cannot be swept. Give it one value.")
        if not multirun:
            raise InputError(f"{key} has several values. Add -m to sweep over them, or write a list as [a,b].")
    if not multirun and (launcher := next((one for one, *_ in typed if one.key == "hydra/launcher"), None)):
        raise InputError(f"{launcher.typed} launches only sweeps, so the job would run here. Add -m.")
    if multirun and not config.hydra.sweeper._target_.endswith(".BasicSweeper"):
        raise InputError("Only Hydra's basic sweeper is supported: the others would choose settings on test data.")


def _combinations(
    composer: Composer, typed: list[list[Override]], multirun: bool, first: DictConfig
) -> Iterator[tuple[list[Override], DictConfig]]:
    """Each with the grid of its own experiment, for the keys that were not typed."""
    mode = RunMode.MULTIRUN if multirun else RunMode.RUN
    for overrides in itertools.product(*typed):
        is_first = [one.for_hydra for one in overrides] == OmegaConf.to_container(first.hydra.overrides.task)
        config = first if is_first else composer.compose(overrides, mode)
        params = (config.hydra.sweeper.get("params") if multirun else None) or {}
        grid = composer.read([f"{key}={value}" for key, value in params.items()])
        for more in itertools.product(
            *(values for values in grid if values[0].key not in {one.key for one in overrides})
        ):
            yield [*overrides, *more], composer.compose([*overrides, *more], mode) if more else config


def planned_job(composer: Composer, settings: Settings, overrides: list[Override], varied: list[str]) -> PlannedJob:
    used = [one for one in overrides if settings.uses(one.key) or one.typed.startswith("~")]
    shown = {one.key: _shortened(one, settings) for one in used}
    label = " ".join(shown[key] for key in varied if key in shown)
    rest = [text for key, text in shown.items() if key not in varied]
    defaults = [
        f"{key}={settings.choices[key]}" for key in ("model", "dataset") if key in settings.choices.keys() - shown
    ]
    name = " ".join([label, *rest, *([] if "experiment" in shown else defaults)]).strip()[:200]
    # Without Hydra's own, which a launcher adds itself: a second `+hydra.…` would fail.
    kept = [one for one in overrides if (one in used or one.key in PLUMBING) and not one.key.startswith("hydra")]
    command = ["senseshift", composer.task]
    if composer.config_dir:
        command += ["--config-dir", str(composer.config_dir)]
    if composer.config_name != composer.task:
        command += ["--config-name", composer.config_name]
    command += [one.typed for one in kept if not one.key.startswith(("force", "tracking.name"))]
    return PlannedJob(settings, label or name, name, tuple(one.for_hydra for one in kept), shlex.join(command))


def _shortened(override: Override, settings: Settings) -> str:
    """A long path by its last parts."""
    value = settings.params.get(override.key, override.typed.partition("=")[2])
    parts = PurePath(value).parts
    return f"{override.key}={'…/' + '/'.join(parts[-2:]) if len(parts) > 3 else value}"


def _refuse_unused(composer: Composer, typed: list[Override], jobs: list[Settings]) -> None:
    """An ablation that changes nothing must not look like a result."""
    for key in (one.key for one in typed if not one.typed.startswith("~") and one.typed != "experiment=null"):
        if _is_plumbing(key) or any(job.uses(key) for job in jobs):
            continue
        group, _, name = key.partition(".")
        if group in composer.groups and (not name or name in built_in_keys(composer.task, group)):
            owner = group if any(group in job.choices for job in jobs) else "model"
            options = ",".join(dict.fromkeys(job.choices[owner] for job in jobs if owner in job.choices))
            raise InputError(f"{owner}={options} does not use {key}, so it would change nothing. Leave it out.")
        known = {*PLUMBING, *composer.groups, *(param for job in jobs for param in job.params)}
        hint = did_you_mean(key, sorted(known)) or did_you_mean(f"model.{key}", sorted(known & {f"model.{key}"}))
        raise InputError(f"There is no setting {key}.{hint or f' `senseshift {composer.task} --help` lists them.'}")


def _is_plumbing(key: str) -> bool:
    return key in PLUMBING or key.startswith(("hydra.", "hydra/"))
