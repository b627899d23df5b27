"""Planning a command: from what was typed to its jobs, which are composed before the first one starts."""

import inspect
import itertools
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from senseshift import host
from senseshift.cache import Cache
from senseshift.errors import InputError, did_you_mean
from senseshift.fingerprint import fingerprint
from senseshift.runs.config.catalogue import catalogue
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.instantiate import checked
from senseshift.runs.config.names import label_of, name_of
from senseshift.runs.config.overrides import Override
from senseshift.runs.config.search_space import aim_sweeper, corners, is_search, refuse_bad_search
from senseshift.runs.config.settings import PLUMBING, Settings, refuse_unknown_source
from senseshift.runs.config.used import refuse_unsupported, singular_or_plural, used_settings
from senseshift.runs.inputs import LastDataset
from senseshift.runs.tasks import load_task
from senseshift.training.settings import lightning_arguments

#: The names of some settings, by what other projects call them.
_SYNONYMS = {"lr": "learning_rate", "max_epochs": "epochs", "num_epochs": "epochs", "bs": "batch_size"}


@dataclass(frozen=True)
class PlannedJob:
    """A job's settings, and what it is called."""

    settings: Settings
    #: The settings that the command varies, at this job's values, as in `model.dim=100 seed=2`.
    label: str
    #: The name of the job's run, which begins with the model.
    name: str
    #: The overrides from which a launcher composes the job's config, in Hydra's own spelling.
    overrides: tuple[str, ...]
    #: The shell command that repeats this job alone.
    command: str


@dataclass(frozen=True)
class Options:
    """Where and whether a command's jobs run."""

    dry_run: bool
    force: bool
    cache_dir: Path
    #: The name of the MLflow experiment.
    experiment: str
    #: The name that the user gave to the run, or to the sweep.
    name: str | None
    #: The metric that the user asked to go by.
    objective: str | None
    #: Whether a sweeper such as Optuna's chooses the jobs.
    is_search: bool = False
    last_dataset: LastDataset = field(default_factory=LastDataset)

    @property
    def cache(self) -> Cache:
        """The cache in `cache_dir`."""
        return Cache(self.cache_dir.resolve())


@dataclass(frozen=True)
class Plan:
    """The jobs of one command."""

    #: The distinct jobs. Those of a search are never run, and only stand for its trials in the checks.
    jobs: list[PlannedJob]
    #: The keys that take several values.
    varied: list[str]
    #: How many combinations were left out for being the same job as another.
    merged: int
    is_sweep: bool
    options: Options
    #: The first job's whole config, which holds Hydra's own settings.
    config: DictConfig
    #: The command as it was typed, but for any password.
    command: str
    #: The values of each key among which a search chooses. It is empty for any other command.
    space: Sequence[Sequence[Override]]

    @property
    def key(self) -> str:
        """A digest of the plan's jobs and its name, which is the same when the command is repeated."""
        sweeper = [OmegaConf.to_container(self.config.hydra.sweeper)] if self.options.is_search else []
        return fingerprint(sorted(job.settings.key for job in self.jobs), self.options.name, *sweeper)


def make_plan(composer: Composer, arguments: Sequence[str], multirun: bool, only: Sequence[str] = ()) -> Plan:
    """Turn typed `key=value` arguments into the distinct jobs that they mean. `multirun` is the flag `-m`.

    It reads no data, but refuses a setting that does not exist or that no job uses. A tool that runs no job names the
    `only` groups that it needs, which spares it the seconds that the task takes to import.
    """
    typed = composer.read(arguments)
    first = composer.compose([values[0] for values in typed])
    if hidden := composer.hidden_password(first):
        typed.append(hidden)
    multirun = multirun or first.hydra.mode == RunMode.MULTIRUN
    searching = multirun and is_search(first)
    _refuse_bad_sweeps(typed, multirun, searching)
    if searching:
        typed += _grid(composer, first, [values[0] for values in typed])
        refuse_bad_search(typed)
        combinations = [(list(corner), composer.compose(corner, RunMode.MULTIRUN)) for corner in corners(typed)]
    else:
        combinations = list(_combinations(composer, typed, multirun, first))

    values_by_key = defaultdict(set)
    for overrides, _ in combinations:
        for override in overrides:
            values_by_key[override.key].add(override)
    varied = [key for key, values in values_by_key.items() if len(values) > 1]

    jobs: dict[str, PlannedJob] = {}
    all_settings = []
    for overrides, config in combinations:
        _make_current(config)
        settings = used_settings(composer, config, config.hydra.runtime.choices, values_by_key.keys(), only)
        all_settings.append(settings)
        jobs.setdefault(settings.key, planned_job(composer, settings, overrides, varied))
    _refuse_unused(composer, [values[0] for values in typed], all_settings)
    for module in {module for job in jobs.values() for module in job.settings.own_modules()}:
        refuse_unknown_source(module)

    config = combinations[0][1]
    options = _read_options(config, searching)
    if searching:
        aim_sweeper(config, all_settings[0].seed)
    if options.name and not multirun:
        jobs = {key: replace(job, name=options.name) for key, job in jobs.items()}
    shown = [composer.read([one])[0][0].typed if "tracking.uri=" in one else one for one in arguments]
    return Plan(
        jobs=list(jobs.values()),
        varied=varied,
        merged=0 if searching else len(combinations) - len(jobs),
        is_sweep=multirun,
        options=options,
        config=config,
        command=shlex.join([*_command(composer), *(["-m"] if multirun else []), *shown]),
        space=typed if searching else [],
    )


def _read_options(config: DictConfig, searching: bool) -> Options:
    tracking = {key: config.tracking.get(key) for key in ("experiment", "name")}
    plumbing = {key: config.get(key) for key in PLUMBING if "." not in key}
    return Options(**checked(Options, plumbing | tracking), is_search=searching)


def _make_current(config: DictConfig) -> None:
    """Tell Hydra that this config is the current one, so that references such as `${hydra:job.name}` resolve."""
    host.change(_set_hydra_config, None, HydraConfig.instance().cfg)
    HydraConfig.instance().set_config(config)
    OmegaConf.set_readonly(config.hydra, None)  # which that call set


def _set_hydra_config(config: Any) -> None:
    HydraConfig.instance().cfg = config


def _refuse_bad_sweeps(typed: list[list[Override]], multirun: bool, searching: bool) -> None:
    """Refuse several values, an interval or a launcher where the command cannot make use of them."""
    for key in (values[0].key for values in typed if len(values) > 1):
        if _is_plumbing(key):
            raise InputError(f"{key} cannot be swept. Give it one value.")
        if not multirun:
            raise InputError(f"{key} has several values. Add -m to sweep over them, or write a list as [a,b].")
    for one, *_ in typed:
        if not multirun and one.key in ("hydra/launcher", "hydra/sweeper"):
            raise InputError(f"{one.typed} serves only sweeps, so one job would run here. Add -m.")
        if not searching and "interval(" in one.span:
            raise InputError(f"Only a search can draw from {one.span}. Add hydra/sweeper=optuna, or list the values.")


def _combinations(
    composer: Composer, typed: list[list[Override]], multirun: bool, first: DictConfig
) -> Iterator[tuple[list[Override], DictConfig]]:
    """Yield the overrides and the config of each combination of values. `first` is the first one's config.

    In a sweep, each combination also runs through the grid of its own experiment, for the keys that were not typed.
    """
    mode = RunMode.MULTIRUN if multirun else RunMode.RUN
    for overrides in itertools.product(*typed):
        is_first = [one.for_hydra for one in overrides] == OmegaConf.to_container(first.hydra.overrides.task)
        config = first if is_first else composer.compose(overrides, mode)
        grid = _grid(composer, config, overrides) if multirun else []
        _refuse_bad_sweeps(grid, multirun, False)
        for more in itertools.product(*grid):
            yield [*overrides, *more], composer.compose([*overrides, *more], mode) if more else config


def _grid(composer: Composer, config: DictConfig, typed: Sequence[Override]) -> list[list[Override]]:
    """Return the values of each key that the config's `hydra.sweeper.params` sweeps and that was not typed."""
    params = config.hydra.sweeper.get("params") or {}
    grid = composer.read([f"{key}={value}" for key, value in params.items()])
    return [values for values in grid if values[0].key not in {one.key for one in typed}]


def planned_job(composer: Composer, settings: Settings, overrides: list[Override], varied: Sequence[str]) -> PlannedJob:
    """Give a job's settings their label, their run's name, and the command that repeats them."""
    used = [one for one in overrides if settings.uses(one.key) or one.typed.startswith("~")]
    name = name_of(settings, used, varied)
    # Without Hydra's own, which a launcher adds itself: a second `+hydra.…` would fail.
    kept = [one for one in overrides if (one in used or one.key in PLUMBING) and not one.key.startswith("hydra")]
    typed = [one.typed for one in kept if not one.key.startswith(("force", "tracking.name"))]
    command = shlex.join([*_command(composer), *typed])
    return PlannedJob(
        settings, label_of(settings, used, varied) or name, name, tuple(one.for_hydra for one in kept), command
    )


def _command(composer: Composer) -> list[str]:
    """Return the words of the command line that come before the settings."""
    command = ["senseshift", composer.task]
    if composer.config_dir:
        command += ["--config-dir", str(composer.config_dir)]
    if composer.config_name != composer.task:
        command += ["--config-name", composer.config_name]
    return command


def _refuse_unused(composer: Composer, typed: list[Override], jobs: list[Settings]) -> None:
    """Refuse a typed setting that no job uses, since an ablation that changes nothing must not look like a result."""
    for key in (one.key for one in typed if not one.typed.startswith("~") and one.typed != "experiment=null"):
        if _is_plumbing(key) or any(job.uses(key) for job in jobs):
            continue
        group = key.partition(".")[0]
        arguments = {f"trainer.{name}" for name in lightning_arguments()} if group == "trainer" else set()
        built_in = arguments.union(
            *(keys for options in catalogue(composer.task).values() for keys in options.values())
        )
        is_in_group = group in composer.groups and any(f"{name}.".startswith(f"{key}.") for name in (group, *built_in))
        if is_in_group or key in inspect.signature(load_task(composer.task).job).parameters:
            owner = group if group != "trainer" and any(group in job.choices for job in jobs) else "model"
            options = ",".join(dict.fromkeys(job.choices[owner] for job in jobs if owner in job.choices))
            twin = singular_or_plural(key)
            advice = f"Did you mean {twin}?" if any(job.uses(twin) for job in jobs) else "Leave it out."
            raise InputError(f"{owner}={options} does not use {key}, so it would change nothing. {advice}")
        refuse_unsupported(key)
        known = {*PLUMBING, *composer.groups, *(param for job in jobs for param in job.params)}
        hint = _hint(key, sorted(known | arguments))
        raise InputError(f"There is no setting {key}.{hint or f' `senseshift {composer.task} --help` lists them.'}")


def _hint(key: str, known: Sequence[str]) -> str:
    """Return a sentence that suggests the same name in another group, or else a similar name in the same group."""
    place, _, name = key.rpartition(".")
    name = _SYNONYMS.get(name, name)
    places = {other: other.rpartition(".")[0] for other in known}
    if same := [other for other in known if other.rpartition(".")[2] in (name, singular_or_plural(name))]:
        return f" Did you mean {min(same, key=lambda other: places[other] != place)}?"
    beside = {other.rpartition(".")[2]: other for other in known if places[other] == place}
    if close := get_close_matches(name, beside, n=1):
        return f" Did you mean {beside[close[0]]}?"
    return "" if beside else did_you_mean(key, (other for other in known if places[other]))


def _is_plumbing(key: str) -> bool:
    return key in PLUMBING or key.startswith(("hydra.", "hydra/"))
