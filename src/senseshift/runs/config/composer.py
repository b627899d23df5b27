"""Composing a task's config with Hydra.

This is the only file that uses Hydra's private modules, and the reason for the upper bound on hydra-core.
"""

import io
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import yaml
from hydra import version
from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.config_search_path import SearchPathQuery
from hydra.errors import HydraException, MissingConfigException
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from senseshift.errors import InputError, did_you_mean
from senseshift.runs.config.catalogue import SHARED_FOLDERS, catalogue, config_packages
from senseshift.runs.config.instantiate import locate
from senseshift.runs.config.overrides import Override, read_override
from senseshift.runs.tracking.password import hide_password, without_password


def read_flags(task: str, arguments: Sequence[str]) -> Namespace:
    """Parse a task's command line into Hydra's flags, such as `multirun` and `cfg`, and the list `overrides`."""
    # Hydra alone rejects `x=1 -m y=2`.
    flags, unknown = _flag_parser(task).parse_known_intermixed_args(arguments)
    if unknown or flags.config_path or flags.experimental_rerun or flags.shell_completion:
        flag = unknown[0] if unknown else "That flag"
        raise InputError(f"{flag} is not supported. Settings are key=value: see `senseshift {task} --help`.")
    return flags


def _flag_parser(task: str) -> ArgumentParser:
    parser = get_args_parser()
    parser.prog = f"senseshift {task}"
    return parser


class Composer:
    """Composes the configs of one task from its built-in files, a user's own files, and overrides.

    It stands in for `hydra.main`, which would let a built-in file silently beat a user's file of the same name.
    """

    def __init__(self, task: str, config_dir: str | Path | None = None, config_name: str | None = None) -> None:
        version.setbase("1.3")
        own, *shared = config_packages(task)
        path = create_config_search_path(f"pkg://{own}")
        for package in reversed(shared):
            path.append("senseshift", f"pkg://{package}", SearchPathQuery(provider="main"))
        self.config_dir = Path(config_dir).expanduser().resolve() if config_dir else None
        if self.config_dir:
            if not self.config_dir.is_dir():
                raise InputError(f"--config-dir {config_dir} is not a folder. Check the path.")
            path.prepend("command-line", f"file://{self.config_dir}", SearchPathQuery(provider="main"))
        self.task = task
        self.config_name = config_name or task
        self._hydra = Hydra(task, ConfigLoaderImpl(path))
        #: The names of the task's config groups, such as `model` and `dataset`.
        self.groups = [
            name
            for name in self._hydra.config_loader.list_groups("")
            if name not in ("hydra", "__pycache__", *SHARED_FOLDERS)
        ]
        #: A user's own groups, such as `+site=cluster`. Like experiments, they set the keys of others.
        self.overlays = [name for name in self.groups if name not in catalogue(task)]

    def __reduce__(self) -> tuple[object, ...]:
        return Composer, (self.task, self.config_dir, self.config_name)

    def context(self, config: DictConfig) -> HydraContext:
        """Return the context that Hydra's launchers and sweepers need, with the config's Hydra callbacks made."""
        for callback in (config.hydra.callbacks or {}).values():
            if isinstance(callback, DictConfig) and "_target_" in callback:
                locate(callback._target_, self.folders)
        try:
            return HydraContext(self._hydra.config_loader, Callbacks(config))
        except HydraException as error:
            raise InputError(f"Cannot make Hydra's callbacks: {error.__cause__ or error}") from error

    @property
    def folders(self) -> tuple[Path, ...]:
        """The folders in which a user's own modules may lie: the working folder, and `--config-dir`."""
        return Path.cwd(), *filter(None, [self.config_dir])

    def options(self, group: str) -> list[str]:
        """Return the names of a group's options, the user's own among them."""
        return self._hydra.config_loader.get_group_options(group)

    def read(self, arguments: Sequence[str]) -> list[list[Override]]:
        """Parse typed `key=value` arguments, and return one list for each key, with an override for each of its values.

        As in Hydra, the last mention of a key counts.
        """
        read = (read_override(one, self.groups, self.overlays, self.options) for one in arguments)
        return list({values[0].key: values for values in read}.values())

    def compose(self, overrides: Sequence[Override], mode: RunMode = RunMode.RUN) -> DictConfig:
        """Return the task's config with these overrides applied, or raise an `InputError` that says what is wrong."""
        try:
            return self._hydra.compose_config(self.config_name, [one.for_hydra for one in overrides], mode)
        except MissingConfigException as error:
            raise InputError(self._explain_missing(error)) from error
        except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
            cause = f"{error} {error.__cause__ or ''}".partition("To append")[0]
            raise InputError(f"Cannot compose the config: {' '.join(cause.split())[:400]}") from error

    def hidden_password(self, config: DictConfig) -> list[Override]:
        """Return an override that keeps a config file's password out of Hydra's records, if it has one."""
        uri = OmegaConf.to_container(config.tracking).get("uri")  # type: ignore[union-attr]
        return read_override(f"tracking.uri={uri}") if isinstance(uri, str) and hide_password(uri) != uri else []

    def describe(self, flags: Namespace) -> str:
        """Return the text that Hydra prints for the flag `--cfg`, `--info`, `--help` or `--hydra-help`."""
        overrides = [values[0] for values in self.read(flags.overrides)]
        overrides += self.hidden_password(self.compose(overrides))
        flags = Namespace(**vars(flags) | {"overrides": [one.for_hydra for one in overrides]})
        try:
            with redirect_stdout(io.StringIO()) as shown:
                if flags.cfg:
                    self._hydra.show_cfg(self.config_name, flags.overrides, flags.cfg, flags.package, flags.resolve)
                elif flags.info:
                    self._hydra.show_info(flags.info, self.config_name, flags.overrides)
                elif flags.help:
                    self._hydra.app_help(self.config_name, _flag_parser(self.task), flags)
                else:
                    self._hydra.hydra_help(self.config_name, _flag_parser(self.task), flags)
        except (HydraException, OmegaConfBaseException, ValueError) as error:
            raise InputError(f"Cannot show the config: {str(error).splitlines()[0]}") from error
        # Hydra takes every folder for a group.
        lines = [line for line in shown.getvalue().splitlines(True) if line.partition("/")[0] not in SHARED_FOLDERS]
        # --resolve would spell out a password from the user's own environment variable.
        return without_password("".join(lines))

    def _explain_missing(self, error: MissingConfigException) -> str:
        """Return the message for an option or a config file that does not exist."""
        group, _, option = (error.missing_cfg_file or "").rpartition("/")
        extra = re.match(r"ray|submitit|optuna", option) if group in ("hydra/launcher", "hydra/sweeper") else None
        if extra and not any(name.startswith(extra[0]) for name in error.options or ()):
            return f"{group}={option} needs the {extra[0]} extra. In the checkout, run pip install '.[{extra[0]}]'."
        if not error.options:
            return f"There is no config file {error.missing_cfg_file}.yaml. Check the name and --config-dir."
        hint = did_you_mean(option, error.options)
        return f"There is no {group}={option}.{hint}\nChoose from {', '.join(error.options)}."
