"""Saved WSD models in MLflow."""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from joblib import cpu_count

from senseshift.errors import InputError
from senseshift.runs.store import Store
from senseshift.wsd.saved import SavedModel

NAME = "model"
_DATA = Path("data", "wsd")


def write_mlflow_model(save: Callable[[Path], None], folder: Path) -> None:
    from mlflow import pyfunc
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, Schema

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


def log_model(client: Any, experiment_id: str, run_id: str, folder: Path) -> None:
    from mlflow.entities import LoggedModelOutput

    model_id = client.create_logged_model(experiment_id, NAME, run_id).model_id
    client.log_model_artifacts(model_id, str(folder))
    client.finalize_logged_model(model_id, "READY")
    client.log_outputs(run_id, [LoggedModelOutput(model_id, 0)])


@contextmanager
def saved_model(store: Store, run: Any, encoder: str | None = None) -> Iterator[SavedModel]:
    """A local store's model is read where it lies."""
    from mlflow.artifacts import download_artifacts
    from mlflow.utils.file_utils import local_file_uri_to_path

    name = f"The run {run.info.run_id[:8]} ({run.info.run_name})"
    if run.info.status != "FINISHED":
        raise InputError(f"{name} did not finish, so it has no model. Repeat its command with save_model=true.")
    with store.guarded():
        outputs = getattr(store.client.get_run(run.info.run_id).outputs, "model_outputs", None)
    if not outputs:
        raise InputError(
            f"{name} saved no model.\n"
            "Repeat its `senseshift wsd` command with save_model=true: its finished fits are reused from the cache."
        )
    with tempfile.TemporaryDirectory() as scratch:
        with store.guarded():
            location = store.client.get_logged_model(outputs[0].model_id).artifact_location
            is_local = location.startswith(("file:", "/"))
            folder = (
                local_file_uri_to_path(location)
                if is_local
                else download_artifacts(location, dst_path=scratch, tracking_uri=store.uri)
            )
        yield SavedModel(Path(folder) / _DATA, encoder, threads=cpu_count())
