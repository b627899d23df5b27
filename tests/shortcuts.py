"""Work that hundreds of tests would repeat, and that is not what they are about."""

import functools
import io
import pickle

from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from mlflow.store.db import utils as database
from omegaconf import OmegaConf

_load = OmegaConf.load


def skip_drawing(monkeypatch):
    """Figures are still put together, but their files stay empty."""
    monkeypatch.setattr(ConstrainedLayoutEngine, "execute", lambda self, figure: None)
    monkeypatch.setattr(Figure, "savefig", lambda self, file, **options: file.touch())


def read_once():
    """Hydra parses some twenty files for each command, and MLflow loads all its migrations for each new store."""
    parsed = functools.cache(lambda text: pickle.dumps(_load(io.StringIO(text))))
    OmegaConf.load = lambda file: pickle.loads(parsed(file.read())) if hasattr(file, "read") else _load(file)
    database._get_latest_schema_revision = functools.cache(database._get_latest_schema_revision)
