"""Checking a cluster's jobs on a login node, which has no GPU."""

import pytest
import torch

from senseshift.encoder import device
from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan
from senseshift.runs.preflight import check_jobs
from tests.samples import CHANGE, WSD

# By its class, since the quick tests do without the launcher's package.
SLURM = "hydra_plugins.hydra_submitit_launcher.submitit_launcher.SlurmLauncher"
BASIC = "hydra._internal.core_plugins.basic_launcher.BasicLauncher"


@pytest.fixture
def faults(project, tiny_bert, monkeypatch):
    monkeypatch.setattr(device, "_WIDE_ENOUGH", 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)

    def check(launcher, task, *overrides):
        plan = make_plan(Composer(task), [*overrides, f"model.encoder={tiny_bert}", "trainer.accelerator=gpu"], True)
        plan.config.hydra.launcher._target_ = launcher
        checked = list(check_jobs(plan))
        assert all(job.settings.values["trainer"]["precision"] != "32-true" for job, _ in checked)
        return [checks.fault for _, checks in checked]

    return check


@pytest.mark.parametrize(
    "command",
    [
        ("wsd", *WSD, "model=hybrid,bert_frozen,bert_simple,gloss", "save_model=true"),
        ("wsd", *WSD, "model=bert_simple", "trainer.precision=16-mixed", "trainer.devices=[3]"),
        ("change", *CHANGE, "model=contextual"),
        ("induce", *CHANGE, "dataset.targets=[bank]"),
    ],
)
def test_a_cluster_job_may_ask_for_a_gpu_that_this_machine_lacks(command, faults):
    assert set(faults(SLURM, *command)) == {None}


def test_a_job_that_runs_here_may_not(faults):
    assert "finds no such device" in faults(BASIC, "wsd", *WSD, "model=bert_simple")[0]


def test_a_cluster_job_is_still_refused_for_what_no_gpu_could_do(faults):
    assert "int8" in faults(SLURM, "wsd", *WSD, "model=bert_simple", "trainer.precision=int8")[0]
    assert "has 3" in faults(SLURM, "wsd", *WSD, "model=bert_simple", "model.trainable_layers=9")[0]
