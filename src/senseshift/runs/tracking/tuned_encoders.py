"""Using the encoder that an earlier run tuned, which users name as `model.encoder=run:NAME`."""

import dataclasses
import json
import shutil
from pathlib import Path
from typing import Any

from mlflow.entities import Run

from senseshift.cache import Cache
from senseshift.encoder.pretrained import RUN, Encoder, TunedEncoder
from senseshift.errors import InputError
from senseshift.runs.tracking.models import require_model, saved_model
from senseshift.runs.tracking.records import find_run
from senseshift.runs.tracking.store import Store
from senseshift.wsd.models.encoded import TUNED_WEIGHTS
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.saved import SavedModel, require_encoder

_BASE = "base.json"


def with_run_encoder(model: Any, cache: Cache, uri: str) -> Any:
    """Return a copy of a model whose encoder is `run:NAME`, with the weights that this run tuned in its place."""
    store = Store(uri, create=False)
    run = find_run(store, str(model.pretrained.name).removeprefix(RUN), WsdJob)
    require_model(store, run)

    def fetch(folder: Path) -> None:
        with saved_model(store, run) as saved:
            tuned = require_tuned(saved, run)
            shutil.copyfile(tuned.weights, folder / TUNED_WEIGHTS)
            (folder / _BASE).write_text(json.dumps([tuned.base, Encoder(tuned.base).digest()]))

    folder = cache.entry("tuned_encoders", run.info.run_id, fetch)
    base, digest = json.loads((folder / _BASE).read_text())
    require_encoder(base, digest)
    return dataclasses.replace(model, encoder=TunedEncoder(run.info.run_id, base, folder / TUNED_WEIGHTS))


def require_tuned(saved: SavedModel, run: Run) -> TunedEncoder:
    """Return the encoder that a run's saved model tuned, and refuse a run that tuned none."""
    if saved.tuned is None:
        raise InputError(
            f"The run {run.info.run_id[:8]} ({run.info.run_name}) tuned no encoder that other runs can use. "
            "Train one with model=gloss or experiment=sense_encoder."
        )
    return saved.tuned
