import gc
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

# Nothing may be downloaded, and a developer's own store must not be written to.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.pop("MLFLOW_TRACKING_URI", None)

from senseshift.cache import Cache
from senseshift.workspace import Workspace
from tests import samples, shortcuts

gc.set_threshold(50_000)  # as the command does
shortcuts.read_once()
_WHOLE = ("figures", "slow", "notebook")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # The longest start first, or one worker would end them alone.
    items.sort(key=lambda item: item.path.stem not in ("test_devices", "test_docs", "test_predict"))
    # One worker takes all forks, so that their imports are done once.
    for item in items:
        if "forked" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("forks"))


@pytest.fixture(autouse=True)
def _draw_only_where_it_is_the_point(request, monkeypatch):
    if "report" not in request.path.parts[-3:] and not any(mark.name in _WHOLE for mark in request.node.iter_markers()):
        shortcuts.skip_drawing(monkeypatch)


@dataclass
class Ended:
    code: int
    out: str
    err: str


@pytest.fixture
def workspace(tmp_path):
    return Workspace(Cache(tmp_path / "cache"), seed=1)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of a real three-layer BERT with random weights."""
    return str(samples.write_bert(tmp_path_factory.mktemp("bert")))


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """Made once, since MLflow's migrations take seconds."""
    from senseshift.runs.tracking.store import Store

    file = tmp_path_factory.mktemp("store") / "mlflow.db"
    Store(f"sqlite:///{file}")
    return file


@pytest.fixture
def project(tmp_path, monkeypatch, empty_store):
    """The working folder, with an empty store and the files of `samples.write_project`."""
    folder = tmp_path / "project"
    folder.mkdir()
    shutil.copy(empty_store, folder)
    samples.write_project(folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def senseshift(project, capsys):
    """Runs the command in this process."""
    from senseshift.cli import main

    def run(*arguments):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return Ended(code, *capsys.readouterr())

    return run


@pytest.fixture
def shell(project):
    """Runs the installed command in a new process."""

    def run(*arguments, **options):
        command = [str(Path(sys.executable).with_name("senseshift")), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=280, check=False, **options)
        return Ended(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture
def stored_runs(project):
    """Lists the store's MLflow runs, newest first."""
    from senseshift.runs.tracking.store import Store

    return lambda: Store(f"sqlite:///{project / 'mlflow.db'}").search(None)
