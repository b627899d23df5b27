"""What a user's own code, Hydra and a calling program may rely on."""

import csv
import logging
import os
import sys
from pathlib import Path

import pytest
import pytorch_lightning  # noqa: F401 (importing it sets its own logger)
import torch

from senseshift import api
from tests import samples
from tests.runs.jobs import FREQUENCY, MFS, OWN, TRAPPED, arm, jobs, metrics_in


def test_a_users_control_is_applied_and_named(project):
    real, control = (api.run(*FREQUENCY, *more, config_dir=OWN[1]) for more in ([], ["control=backwards"]))
    counts = [run.table("scores").set_index("word") for run in (real, control)]
    assert counts[1]["count_old"].to_dict() == counts[0]["count_new"].to_dict() != counts[0]["count_old"].to_dict()
    assert control.metrics["judged"] == len(counts[1])
    assert "Control: reversed time" in (control.folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("name", "message"), [("Idle", "alters nothing"), ("Stranger", "must be a senseshift")])
def test_a_control_that_cannot_be_applied_is_refused(senseshift, name, message):
    assert message in senseshift(*FREQUENCY, *OWN, f"control._target_=traps.{name}").err
    assert jobs() == []


def test_a_users_field_called_encoder_is_only_text_and_its_model_is_saved(project):
    run = api.run(*MFS, "model=labelled", "save_model=true", config_dir=OWN[1])
    assert run.params["model.encoder"] == "one hot"
    assert api.predict(run, "a bank")["sense"][0] in samples.TARGETS["bank"]


@pytest.mark.parametrize("sweep", [[], ["-m"]])
def test_hydras_callbacks_see_a_failed_job_as_failed(senseshift, sweep):
    arm(1, "raise")
    codes = [senseshift(*TRAPPED, *sweep, "+hydra.callbacks.watch._target_=traps.Statuses").code for _ in range(2)]
    assert codes == [1, 0]
    assert Path("statuses.txt").read_text().split() == ["FAILED", "COMPLETED"]


@pytest.mark.parametrize(("sweep", "scope"), [([], "run"), (["-m"], "multirun")])
def test_hydras_callbacks_are_found_in_the_users_folder_and_get_every_hook(senseshift, sweep, scope):
    callback = ("+hydra.callbacks.log._target_=traps.Events", "+hydra.callbacks.log.file=events.txt")
    assert senseshift(*MFS, *OWN, *sweep, "seed=7", *callback).code == 0
    ended = f"job_end {jobs()[0].data.metrics['accuracy_micro']}"
    assert Path("events.txt").read_text().splitlines() == [f"{scope}_start", "job_start 7", ended, f"{scope}_end"]


def test_a_job_runs_the_config_that_hydra_hands_it(senseshift):
    senseshift(*TRAPPED, "threshold.k=${oc.env:K,1}", "+hydra.job.env_set.K=7", "hydra.run.dir=out", "tracking.name=k")
    assert metrics_in("out")["threshold"] == 0.007
    assert jobs()[0].info.run_name == "k"


@pytest.mark.figures
def test_the_api_leaves_its_host_as_it_was(project, tiny_bert, monkeypatch):
    def state():
        levels = {name: logging.getLogger(name).level for name in loggers}
        torchs = torch.get_num_threads(), torch.get_rng_state().tolist()
        return dict(os.environ), list(sys.path), levels, torchs, csv.field_size_limit()

    loggers = ("mlflow", "alembic", "urllib3", "transformers", "pytorch_lightning", "fontTools.subset")
    for name in loggers:
        monkeypatch.setattr(logging.getLogger(name), "level", logging.WARNING)
    for name in [name for name in os.environ if name.startswith("MLFLOW_HTTP")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder != OWN[1]])
    monkeypatch.setattr("senseshift.runs.launch.worker.keep_freed_memory", pytest.fail)
    before = state()
    settings = (
        "model=tuned",
        f"model.encoder={tiny_bert}",
        "dataset.words=[bank]",
        "model.epochs=1",
        "save_model=true",
    )
    api.predict(api.run(*MFS, *settings, config_dir=OWN[1]), "a bank")
    assert state() == before
