"""One task's Hydra application."""

import functools
import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from senseshift.errors import InputError, did_you_mean
from senseshift.runs.overrides import Override, read_override
from senseshift.runs.password import hide_password


class Composer:
    """Built by hand because `hydra.main` lets a built-in file silently beat a user's own of the same name."""

    def __init__(self, task: str, config_dir: str | None = None, config_name: str | None = None) -> None:
        version.setbase("1.3")
        path = create_config_search_path(f"pkg://senseshift.conf.{task}")
        path.append("senseshift", "pkg://senseshift.conf.common", SearchPathQuery(provider="main"))
        self.config_dir = Path(config_dir).expanduser().resolve() if config_dir else None
        if self.config_dir:
            if not self.config_dir.is_dir():
                raise InputError(f"--config-dir {config_dir} is not a folder. Check the path.")
            path.prepend("command-line", f"file://{self.config_dir}", SearchPathQuery(provider="main"))
        self.task, self.config_name = task, config_name or task
        self.hydra = Hydra(task, ConfigLoaderImpl(path))
        self.groups = [
            name for name in self.hydra.config_loader.list_groups("") if name not in ("hydra", "__pycache__")
        ]
        #: A user's own groups, such as `+site=cluster`. Like experiments, they set the keys of others.
        self.overlays = [name for name in self.groups if not _built_in_files(task, name)]

    def read(self, arguments: Sequence[str]) -> list[list[Override]]:
        """The values of each key. As in Hydra, the last mention of a key counts."""
        read = (read_override(one, self.groups, self.overlays) for one in arguments)
        return list({values[0].key: values for values in read}.values())

    def compose(self, overrides: Sequence[Override], mode: RunMode = RunMode.RUN) -> DictConfig:
        try:
            return self.hydra.compose_config(self.config_name, [one.for_hydra for one in overrides], mode)
        except MissingConfigException as error:
            raise InputError(self._missing(error)) from error
        except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
            cause = f"{error} {error.__cause__ or ''}".partition("To append")[0]
            raise InputError(f"Cannot compose the config: {' '.join(cause.split())[:400]}") from error

    def hidden_password(self, config: DictConfig) -> list[Override]:
        """An override that keeps a config file's password out of the copies that Hydra saves."""
        uri = OmegaConf.to_container(config.tracking).get("uri")  # type: ignore[union-attr]
        return read_override(f"tracking.uri={uri}") if isinstance(uri, str) and hide_password(uri) != uri else []

    def _missing(self, error: MissingConfigException) -> str:
        group, _, option = (error.missing_cfg_file or "").rpartition("/")
        extra = re.match(r"ray|submitit", option) if group == "hydra/launcher" else None
        if extra and not any(name.startswith(extra[0]) for name in error.options or ()):
            return f"{group}={option} needs the {extra[0]} extra. In the checkout, run pip install '.[{extra[0]}]'."
        if not error.options:
            return f"There is no config file {error.missing_cfg_file}.yaml. Check the name and --config-dir."
        hint = did_you_mean(option, error.options)
        return f"There is no {group}={option}.{hint}\nChoose from {', '.join(error.options)}."


@functools.cache
def built_in_keys(task: str, group: str) -> frozenset[str]:
    """The keys that any built-in option of a group has."""
    keys: set[str] = set()
    for file in _built_in_files(task, group):
        text = file.read_text(encoding="utf-8")
        keys |= set(yaml.safe_load(text).get(group, ()) if "@package _global_" in text else yaml.safe_load(text))
    return frozenset(keys)


def _built_in_files(task: str, group: str) -> list[Path]:
    roots = (Path(str(files(f"senseshift.conf.{name}"))) for name in (task, "common"))
    return [file for root in roots for file in root.glob(f"{group}/*.yaml")]
