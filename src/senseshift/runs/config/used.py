"""From a composed config to the settings that one job uses."""

import dataclasses
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from senseshift.errors import InputError, did_you_mean
from senseshift.runs.config.catalogue import built_in_keys
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.instantiate import accepts, as_text, locate
from senseshift.runs.config.settings import CALLBACKS, MISSING, PLUMBING, Settings
from senseshift.runs.tasks import load_task
from senseshift.training.settings import REFUSED, is_hardware_key, lightning_arguments


def used_settings(
    composer: Composer, config: DictConfig, chosen: Mapping[str, str], typed: Collection[str], only: Sequence[str] = ()
) -> Settings:
    """Return the part of a composed config that its job uses, and refuse a key in a config file that nothing reads.

    `chosen` has the option of each group, and `typed` the keys that the user typed. A typed key that this job does not
    use is only dropped, since whether another job uses it is for the plan to judge. `only` is as for `make_plan`.
    """
    whole = _resolved(config)
    used, model = (only, None) if only else _used_by_job(composer, whole, typed)
    presets = {name: chosen[name] for name in ("experiment", *composer.overlays) if chosen.get(name)}
    values = {"seed": whole.get("seed", MISSING)}
    choices = {}
    for name in used:
        if name not in composer.groups:
            values[name] = whole.get(name, MISSING)
            continue
        if name == CALLBACKS:
            values[name] = _accepted_callbacks(composer, whole.get(CALLBACKS) or {}, typed)
        else:
            replaces_preset = bool(presets) and name in typed
            values[name] = _accepted(composer, name, whole.get(name), typed, replaces_preset)
        choices[name] = as_text(chosen.get(name) or "own")
    if "trainer" in values:
        _drop_unused_trainer_keys(values, typed)
        _move_max_epochs(values, model, typed)
    return Settings(composer.task, values, choices | presets, composer.folders)


def _used_by_job(composer: Composer, whole: Mapping[str, Any], typed: Collection[str]) -> tuple[list[str], Any]:
    """Import the task, and return the top-level keys that its job uses, with its model's class. Refuse strays."""
    fields = dataclasses.fields(load_task(composer.task).job)  # type: ignore[arg-type]
    known = {"seed", *(field.name for field in fields), *(key.partition(".")[0] for key in PLUMBING)}
    _refuse_strays(set(map(str, whole)) - known, "", known, typed)
    _refuse_strays({f"tracking.{key}" for key in whole["tracking"]} - set(PLUMBING), "", PLUMBING, typed)
    model = _target(composer, "model", whole.get("model")) if "model" in known else None
    # A field whose default is None is a group that only some models use.
    used = [field.name for field in fields if field.default is not None or field.name in getattr(model, "uses", ())]
    return used, model


def _resolved(config: DictConfig) -> dict[Any, Any]:
    """Return a config as plain values, with its references resolved and without Hydra's own settings."""
    own = OmegaConf.masked_copy(config, list(map(str, config.keys() - {"hydra"})))
    try:
        whole = OmegaConf.to_container(own, resolve=True)
    except OmegaConfBaseException as error:
        raise InputError(f"Cannot resolve {error.full_key}: {str(error).splitlines()[0]}") from error
    assert isinstance(whole, dict)
    return whole


def _target(composer: Composer, group: str, settings: Any) -> Callable[..., Any]:
    """Import the class or function that a group's `_target_` names."""
    if not isinstance(settings, dict) or "_target_" not in settings:
        raise InputError(f"The config's {group} has no _target_. Choose an option with {group}=NAME.")
    return locate(settings["_target_"], composer.folders)


def _accepted(
    composer: Composer, group: str, settings: Any, typed: Collection[str], replaces_preset: bool = False
) -> dict[str, Any]:
    """Return those of a group's settings that its target takes as arguments.

    A setting that another built-in option has is dropped, as an experiment's settings for one model are under another.
    `replaces_preset` says that the user typed the group's option on top of an experiment.
    """
    target = _target(composer, group, settings)
    kept = {name: value for name, value in settings.items() if name == "_target_" or accepts(target, name)}
    dropped = settings.keys() - kept.keys()
    strays = dropped - built_in_keys(composer.task, group)
    if not replaces_preset:
        # `learning_rate` beside `learning_rates` is then a slip, and was not meant for another model.
        strays |= {name for name in dropped if singular_or_plural(name) in kept}
    _refuse_strays(strays, f"{group}.", inspect.signature(target).parameters, typed)
    return kept


def _accepted_callbacks(composer: Composer, callbacks: Mapping[str, Any], typed: Collection[str]) -> dict[str, Any]:
    """Return the group `callbacks` with only the settings that each callback takes, and without those set to null."""
    if "_target_" in callbacks:
        return _accepted(composer, CALLBACKS, callbacks, typed)
    kept = {}
    for name, settings in callbacks.items():
        if isinstance(settings, dict) and "_target_" in settings:
            kept[name] = _accepted(composer, f"{CALLBACKS}.{name}", settings, typed)
        elif settings is not None and name not in built_in_keys(composer.task, CALLBACKS):
            _refuse_strays([name], f"{CALLBACKS}.", (), typed)
    return kept


def singular_or_plural(key: str) -> str:
    """Return a key with its final s added or removed, as some models have `learning_rate` and some `learning_rates`."""
    return key.removesuffix("s") if key.endswith("s") else f"{key}s"


def _drop_unused_trainer_keys(values: dict[str, Any], typed: Collection[str]) -> None:
    """Leave Lightning's arguments in a job's `trainer` only if Lightning trains its model, which takes callbacks."""
    trainer = values["trainer"]
    for key in [key for key in trainer if key != "_target_" and not is_hardware_key(key)]:
        if key not in lightning_arguments():
            _refuse_strays([key], "trainer.", lightning_arguments(), typed)
        if key not in lightning_arguments() or CALLBACKS not in values:
            del trainer[key]


def _move_max_epochs(values: dict[str, Any], model: Any, typed: Collection[str]) -> None:
    """Make `trainer.max_epochs` the model's `epochs`, so that both spellings give one job. Refuse two numbers."""
    if "max_epochs" not in values["trainer"]:
        return
    epochs = values["trainer"].pop("max_epochs")
    if "epochs" not in values["model"]:
        return
    own = values["model"]["epochs"]
    # What is typed beats a config file, as it does for any other setting.
    is_default = own == inspect.signature(model).parameters["epochs"].default
    gives_way = "model.epochs" not in typed and (is_default or "trainer.max_epochs" in typed)
    if own != epochs and not gives_way:
        raise InputError(f"trainer.max_epochs={epochs} and model.epochs={own} are one setting. Give only one of them.")
    values["model"]["epochs"] = epochs


def refuse_unsupported(key: str) -> None:
    """Refuse a key of Lightning's trainer that cannot work here, and say why."""
    group, _, name = key.partition(".")
    if group == "trainer" and (reason := REFUSED.get(name.partition(".")[0])):
        raise InputError(f"{key} is not supported. {reason}")


def _refuse_strays(strays: Collection[str], prefix: str, known: Collection[str], typed: Collection[str]) -> None:
    """Refuse the first of these unread keys that came from a config file and was not typed."""
    for key in sorted(prefix + stray for stray in strays):
        if not any(one == key or one.startswith(f"{key}.") for one in typed):
            refuse_unsupported(key)
            hint = did_you_mean(key, (prefix + name for name in known))
            raise InputError(f"A config file sets {key}, which nothing reads.{hint or ' Remove it.'}")
