"""Work that hundreds of tests would repeat, and that is not what they are about."""

import functools
import io
import pickle
from pathlib import Path

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from mlflow.store.db import utils as database
from omegaconf import OmegaConf

_load = OmegaConf.load
_compose = ConfigLoaderImpl.load_configuration
_composed = {}


def skip_drawing(monkeypatch):
    """Figures are still put together, but their files stay empty."""
    monkeypatch.setattr(ConstrainedLayoutEngine, "execute", lambda self, figure: None)
    monkeypatch.setattr(Figure, "savefig", lambda self, file, **options: file.touch())


def _compose_once(loader, config_name, overrides, run_mode, *arguments, **options):
    """Many tests give the same command, and Hydra's answer is then the same, unless a user's own files take part."""
    paths = tuple(source.path for source in loader.get_search_path().get_path())
    if any(path.startswith("file:") for path in paths) or any(
        one.lstrip("+").startswith("hydra.s") for one in overrides
    ):
        return _compose(loader, config_name, overrides, run_mode, *arguments, **options)
    key = paths, config_name, tuple(overrides), run_mode, repr((arguments, options))
    if key not in _composed:
        _composed[key] = pickle.dumps(_compose(loader, config_name, overrides, run_mode, *arguments, **options))
    config = pickle.loads(_composed[key])
    config.hydra.runtime.cwd = str(Path.cwd())
    return config


def read_once():
    """Hydra parses some twenty files for each command, and MLflow loads all its migrations for each new store."""
    parsed = functools.cache(lambda text: pickle.dumps(_load(io.StringIO(text))))
    OmegaConf.load = lambda file: pickle.loads(parsed(file.read())) if hasattr(file, "read") else _load(file)
    ConfigLoaderImpl.load_configuration = _compose_once
    database._get_latest_schema_revision = functools.cache(database._get_latest_schema_revision)
