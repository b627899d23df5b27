"""From a composed config to the settings that one job uses."""

import dataclasses
import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from senseshift.errors import InputError, did_you_mean
from senseshift.runs.config.catalogue import built_in_keys
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.instantiate import accepts, as_text, locate
from senseshift.runs.config.settings import CALLBACKS, MISSING, PLUMBING, Settings, listed_callbacks
from senseshift.runs.tasks import load_task
from senseshift.training.settings import REFUSED, is_hardware_key, lightning_arguments


def used_settings(
    composer: Composer, config: DictConfig, chosen: Mapping[str, str], typed: Collection[str]
) -> Settings:
    """Return the part of a composed config that its job uses, and refuse a key in a config file that nothing reads.

    `chosen` has the option of each group, and `typed` the keys that the user typed. A typed key that this job does not
    use is only dropped, since whether another job uses it is for the plan to judge.
    """
    try:
        whole = OmegaConf.to_container(
            OmegaConf.masked_copy(config, list(map(str, config.keys() - {"hydra"}))), resolve=True
        )
    except OmegaConfBaseException as error:
        raise InputError(f"Cannot resolve {error.full_key}: {str(error).splitlines()[0]}") from error
    assert isinstance(whole, dict)
    folders = composer.folders
    fields = dataclasses.fields(load_task(composer.task).job)  # type: ignore[arg-type]
    known = {"seed", *(field.name for field in fields), *(key.partition(".")[0] for key in PLUMBING)}
    _refuse_strays(set(map(str, whole)) - known, "", known, typed)
    _refuse_strays({f"tracking.{key}" for key in whole["tracking"]} - set(PLUMBING), "", PLUMBING, typed)

    def target(group: str) -> Callable[..., Any]:
        """Import the class or function that a group's `_target_` names."""
        if not isinstance(whole.get(group), dict) or "_target_" not in whole[group]:
            raise InputError(f"The config's {group} has no _target_. Choose an option with {group}=NAME.")
        return locate(whole[group]["_target_"], folders)

    def accepted(key: str, settings: Mapping[str, Any], own: Callable[..., Any]) -> dict[str, Any]:
        """Return those of a group's settings that its target `own` takes as arguments."""
        kept = {name: value for name, value in settings.items() if name == "_target_" or accepts(own, name)}
        # An experiment's settings for one model lapse under another.
        dropped = settings.keys() - kept.keys()
        strays = dropped - built_in_keys(composer.task, key)
        if not (key in typed and any(chosen.get(name) for name in ("experiment", *composer.overlays))):
            strays |= {name for name in dropped if singular_or_plural(name) in kept}
        _refuse_strays(strays, f"{key}.", inspect.signature(own).parameters, typed)
        return kept

    def callbacks() -> dict[str, Any]:
        """Return the accepted settings of the group `callbacks`."""
        kept = {}
        for key, settings in listed_callbacks(whole.get(CALLBACKS) or {}).items():
            if isinstance(settings, dict) and "_target_" in settings:
                kept[key] = accepted(key, settings, locate(settings["_target_"], folders))
            elif settings is not None and key.removeprefix(f"{CALLBACKS}.") not in built_in_keys(
                composer.task, CALLBACKS
            ):
                _refuse_strays([key], "", (), typed)
        return kept.get(CALLBACKS) or {key.partition(".")[2]: settings for key, settings in kept.items()}

    model = target("model") if "model" in known else None
    wanted = getattr(model, "uses", ())
    values = {"seed": whole.get("seed", MISSING)}
    choices = {}
    for name in (field.name for field in fields if field.default is not None or field.name in wanted):
        if name not in composer.groups:
            values[name] = whole.get(name, MISSING)
            continue
        values[name] = callbacks() if name == CALLBACKS else accepted(name, whole.get(name, {}), target(name))
        choices[name] = as_text(chosen.get(name) or "own")
    if "trainer" in values:
        _drop_unused_trainer_keys(values, typed)
        _move_max_epochs(values, model, typed)
    for name in ("experiment", *composer.overlays):
        if option := chosen.get(name):
            choices[name] = option
    return Settings(composer.task, values, choices, folders)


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
