"""Hydra composes each job of a sweep twice, for the plan and for the launcher, and mostly from the same files."""

import copy
from collections.abc import Callable
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import ConfigRepository, IConfigRepository
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.default_element import ResultDefault
from omegaconf import DictConfig


class Loader(ConfigLoaderImpl):
    """Parses each file once, and merges each choice of files once. It serves one command."""

    def __init__(self, path: ConfigSearchPath) -> None:
        super().__init__(path)
        self.repository = _Repository(path)
        self._merged = _Copies()

    def _compose_config_from_defaults_list(self, defaults: list[ResultDefault], repo: IConfigRepository) -> DictConfig:
        merge = super()._compose_config_from_defaults_list
        return self._merged.of(repo, defaults, lambda: merge(defaults, repo))


class _Repository(ConfigRepository):
    def __init__(self, path: ConfigSearchPath) -> None:
        super().__init__(path)
        self._files = _Copies()

    def load_config(self, config_path: str) -> Any:
        load = super().load_config
        return self._files.of(self, config_path, lambda: load(config_path))

    def __deepcopy__(self, memo: object) -> "_Repository":
        """Hydra copies it for each job, only to give the copy other sources."""
        return copy.copy(self)


class _Copies:
    """Hydra alters what it is given, so it gets copies."""

    def __init__(self) -> None:
        self._originals: dict[str, Any] = {}

    def of(self, repository: IConfigRepository, name: object, make: Callable[[], Any]) -> Any:
        key = repr([[source.full_path() for source in repository.get_sources()], name])
        if key not in self._originals:
            self._originals[key] = make()
        return copy.deepcopy(self._originals[key])
