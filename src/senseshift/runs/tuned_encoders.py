"""The encoders that runs trained: as `model.encoder=run:NAME`, and as folders to publish."""

import dataclasses
import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from senseshift.cache import Cache
from senseshift.encoder.pretrained import RUN, TUNED, Encoder, TunedName
from senseshift.errors import InputError
from senseshift.runs.tracking.models import require_model, saved_model
from senseshift.runs.tracking.records import final_metrics, find_run
from senseshift.runs.tracking.store import Store
from senseshift.wsd.models.encoded import TUNED_WEIGHTS
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.report.model_card import model_card
from senseshift.wsd.saved import SavedModel, require_encoder

_BASE = "base.json"


def with_run_encoder(model: Any, cache: Cache, uri: str) -> Any:
    """A model whose encoder is `run:NAME`, with that run's id and weights in its place."""
    store = Store(uri, create=False)
    run = find_run(store, model.pretrained.name.removeprefix(RUN), WsdJob)
    require_model(store, run)

    def fetch(folder: Path) -> None:
        with saved_model(store, run) as saved:
            tuned = _tuned(saved, run)
            shutil.copyfile(tuned.weights, folder / TUNED_WEIGHTS)
            (folder / _BASE).write_text(json.dumps([tuned.base, Encoder(tuned.base).digest()]))

    folder = cache.entry("tuned_encoders", run.info.run_id, fetch)
    base, digest = json.loads((folder / _BASE).read_text())
    require_encoder(base, digest)
    return dataclasses.replace(model, encoder=TunedName.of(run.info.run_id, base, folder / TUNED_WEIGHTS))


def export_encoder(name: str, target: Path, encoder: str | None, uri: str) -> None:
    """The folder appears whole or not at all."""
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise InputError(f"{target} exists. Name a new folder.")
    store = Store(uri, create=False)
    run = find_run(store, name, WsdJob)
    target.parent.mkdir(parents=True, exist_ok=True)
    with saved_model(store, run, encoder) as saved, tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        tuned, folder = Encoder(_tuned(saved, run)), Path(scratch, "encoder")
        model = tuned.model()
        model.config.update({TUNED: True})
        model.save_pretrained(folder)
        tuned.tokenizer().save_pretrained(folder)
        trainings = [run.data.params, *_earlier(store, saved.encoder_run, encoder)]
        card = model_card(run.info.run_name, tuned.base, trainings, final_metrics(run))
        (folder / "README.md").write_text(card, encoding="utf-8")
        if target.exists():
            target.rmdir()
        folder.rename(target)


def _earlier(store: Store, run_id: str | None, encoder: str | None) -> Iterator[Mapping[str, str]]:
    """The settings of the runs that an encoder came through, latest first. Their data deserves credit too."""
    while run_id:
        try:
            run = find_run(store, run_id)
            with saved_model(store, run, encoder) as saved:
                run_id = saved.encoder_run
        except InputError:
            yield {"dataset": f"the data of run {run_id}, which is no longer stored"}
            return
        yield run.data.params


def _tuned(saved: SavedModel, run: Any) -> TunedName:
    if saved.tuned is None:
        raise InputError(
            f"The run {run.info.run_id[:8]} ({run.info.run_name}) tuned no encoder that other runs can use. "
            "Train one with model=gloss or experiment=sense_encoder."
        )
    return saved.tuned
