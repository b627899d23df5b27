"""From a composed config to the settings that one job uses."""

import dataclasses
import inspect
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from senseshift.errors import InputError, did_you_mean
from senseshift.runs.config.catalogue import built_in_keys
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.instantiate import accepts, locate
from senseshift.runs.settings import PLUMBING, Settings
from senseshift.runs.tasks import load_task


def used_settings(
    composer: Composer, config: DictConfig, chosen: Mapping[str, str], typed: Collection[str]
) -> Settings:
    """Drop what the job does not use. Whether some other job uses a typed key is for the plan to judge."""
    try:
        whole = OmegaConf.to_container(
            OmegaConf.masked_copy(config, list(map(str, config.keys() - {"hydra"}))), resolve=True
        )
    except OmegaConfBaseException as error:
        raise InputError(f"Cannot resolve {error.full_key}: {str(error).splitlines()[0]}") from error
    assert isinstance(whole, dict)
    folders = (Path.cwd(), *filter(None, [composer.config_dir]))
    fields = dataclasses.fields(load_task(composer.task).job)  # type: ignore[arg-type]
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
        choices[name] = chosen.get(name) or "own"
        # An experiment's settings for one model lapse under another.
        if dropped := whole[name].keys() - values[name].keys():
            _refuse_strays(
                dropped - built_in_keys(composer.task, name), f"{name}.", inspect.signature(own).parameters, typed
            )
    for name in ("experiment", *composer.overlays):
        if option := chosen.get(name):
            choices[name] = option
    return Settings(composer.task, values, choices, folders)


def _refuse_strays(strays: Collection[str], prefix: str, known: Collection[str], typed: Collection[str]) -> None:
    for key in sorted(prefix + stray for stray in strays):
        if not any(one == key or one.startswith(f"{key}.") for one in typed):
            hint = did_you_mean(key, (prefix + name for name in known))
            raise InputError(f"A config file sets {key}, which nothing reads.{hint or ' Remove it.'}")
