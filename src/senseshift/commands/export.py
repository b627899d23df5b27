"""`senseshift export`, which writes the encoder that a run tuned as a Hugging Face folder."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from senseshift.encoder.pretrained import TUNED, Encoder
from senseshift.errors import InputError
from senseshift.runs.tracking.models import saved_model
from senseshift.runs.tracking.records import final_metrics, find_run
from senseshift.runs.tracking.store import Store, tracking_uri
from senseshift.runs.tracking.tuned_encoders import require_tuned
from senseshift.terminal import say
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.report.model_card import model_card


def export(
    run: str | None = None, output: str | None = None, encoder: str | None = None, uri: str | None = None
) -> None:
    """Write a run's tuned encoder, its tokenizer and a model card into the new folder `output`."""
    if not (run and output):
        raise InputError("Give run=NAME and output=FOLDER.")
    _export_encoder(run, Path(output).expanduser(), encoder, tracking_uri(uri))
    say(f"Wrote the encoder to {output}. Add a licence to its README.md before you publish it.")


def _export_encoder(name: str, target: Path, encoder: str | None, uri: str) -> None:
    """Write the encoder of the run with this name to a folder, which appears whole or not at all."""
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise InputError(f"{target} exists. Name a new folder.")
    store = Store(uri, create=False)
    run = find_run(store, name, WsdJob)
    target.parent.mkdir(parents=True, exist_ok=True)
    with saved_model(store, run, encoder) as saved, tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        tuned = Encoder(require_tuned(saved, run))
        folder = Path(scratch, "encoder")
        model = tuned.model()
        model.config.update({TUNED: True})
        model.save_pretrained(folder)
        tuned.tokenizer().save_pretrained(folder)
        trainings = [run.data.params, *_earlier_trainings(store, saved.encoder_run, encoder)]
        card = model_card(run.info.run_name, tuned.base, trainings, final_metrics(run))
        (folder / "README.md").write_text(card, encoding="utf-8")
        if target.exists():
            target.rmdir()
        folder.rename(target)


def _earlier_trainings(store: Store, run_id: str | None, encoder: str | None) -> Iterator[Mapping[str, str]]:
    """Yield the settings of the runs that an encoder came through, latest first. Their data deserves credit too."""
    while run_id:
        try:
            run = find_run(store, run_id)
            with saved_model(store, run, encoder) as saved:
                run_id = saved.encoder_run
        except InputError:
            yield {"dataset": f"the data of run {run_id}, which is no longer stored"}
            return
        yield run.data.params
