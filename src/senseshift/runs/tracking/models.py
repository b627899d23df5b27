"""Logging a saved WSD model to MLflow, and loading it back."""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from mlflow import pyfunc
from mlflow.artifacts import download_artifacts, list_artifacts
from mlflow.entities import LoggedModelOutput, Run
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema
from pydantic import TypeAdapter

from senseshift.encoder.device import Hardware
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint
from senseshift.runs.tracking.relocation import local_path
from senseshift.runs.tracking.store import Store, require_finished
from senseshift.runs.tracking.tags import MODEL
from senseshift.workers.cores import usable_cores
from senseshift.wsd.saved import SavedModel

#: The name under which a run logs its model.
NAME = "model"
_DATA = Path("data", "wsd")


def write_mlflow_model(save: Callable[[Path], None], folder: Path) -> None:
    """Write a folder in MLflow's `pyfunc` format. `save` writes the model's own files into the folder it is given."""
    optional = {"lemma": "string", "start": "long", "end": "long", "document": "string"}
    inputs = [ColSpec("string", "text"), *(ColSpec(kind, name, required=False) for name, kind in optional.items())]
    outputs = [ColSpec("string", "lemma"), ColSpec("string", "sense"), ColSpec("double", "probability")]
    # MLflow copies the data that it is given, so it gets an empty folder, which is filled afterwards.
    with tempfile.TemporaryDirectory() as empty, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*input example")  # it would be a sentence of the user's corpus
        (Path(empty) / _DATA.name).mkdir()
        pyfunc.save_model(
            str(folder),
            loader_module="senseshift.runs.pyfunc",
            data_path=str(Path(empty) / _DATA.name),
            signature=ModelSignature(Schema(inputs), Schema(outputs)),
            # Not senseshift itself: it is not on PyPI, where that name could be anyone's.
            pip_requirements=[f"{name}=={version(name).partition('+')[0]}" for name in ("torch", "transformers")],
        )
    save(folder / _DATA)


def log_model(store: Store, experiment_id: str, run_id: str, folder: Path) -> None:
    """Upload a folder from `write_mlflow_model` as a run's logged model, and tag the run with the model's digest."""
    client = store.client
    model_id = client.create_logged_model(experiment_id, NAME, run_id).model_id
    client.log_model_artifacts(model_id, str(folder))
    client.finalize_logged_model(model_id, "READY")
    client.log_outputs(run_id, [LoggedModelOutput(model_id, 0)])
    client.set_tag(run_id, MODEL, model_digest(store, run_id))


def model_digest(store: Store, run_id: str) -> str | None:
    """Return a digest of the names and sizes of the files of a run's model, or None if the model is not there."""
    location = store.model_location(run_id)
    folders = [location, f"{location}/{_DATA.as_posix()}"] if location else []
    files = [file for folder in folders for file in list_artifacts(folder, tracking_uri=store.uri)]
    return fingerprint(sorted((file.path, file.file_size) for file in files)) if files else None


def has_model(run: Run) -> bool:
    """Tell whether a run was asked to save its model."""
    # The param is stored as it was typed, which may be "yes" or 1.
    return TypeAdapter(bool).validate_python(run.data.params.get("save_model", False))


def require_model(store: Store, run: Run) -> str:
    """Return the URI of a run's model. Refuse a run that saved none, did not finish, or has lost part of it."""
    name = f"The run {run.info.run_id[:8]} ({run.info.run_name})"
    if not has_model(run):
        raise InputError(
            f"{name} saved no model.\n"
            "Repeat its `senseshift wsd` command with save_model=true: its finished fits are reused from the cache."
        )
    require_finished(run)
    with store.guarded():
        digest = model_digest(store, run.info.run_id)
        if digest is None or digest != run.data.tags.get(MODEL, digest):
            raise InputError(f"{name} has lost its model, or part of it. Repeat its command to save it again.")
        return str(store.model_location(run.info.run_id))


@contextmanager
def saved_model(
    store: Store, run: Run, encoder: str | None = None, hardware: Hardware | None = None
) -> Iterator[SavedModel]:
    """Load a run's saved model, and yield it. A server's is downloaded to a folder that lasts as long as the block.

    `encoder` says where the model's local encoder lies now, if it has moved.
    """
    location = require_model(store, run)
    with tempfile.TemporaryDirectory() as scratch:
        if not (folder := local_path(location)):
            with store.guarded():
                folder = download_artifacts(location, dst_path=scratch, tracking_uri=store.uri)
        yield SavedModel(Path(folder) / _DATA, encoder, hardware, usable_cores())
