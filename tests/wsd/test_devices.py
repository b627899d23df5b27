import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from senseshift.encoder.device import Hardware
from senseshift.errors import InputError
from senseshift.runs.building import build_job, job_identity
from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan
from senseshift.wsd.fits import Fits
from senseshift.wsd.model import Study
from senseshift.wsd.training.optimisation import Optimisation
from tests import samples


def test_every_model_fits_refits_saves_and_tags_on_a_second_device_as_on_the_cpu():
    script = Path(__file__).with_name("simulated_device.py")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    found = json.loads(done.stdout)
    paths = ["hybrid", "bert_frozen", "bert_simple", "bert_multitask", "bert_joint", "gloss", "contextual"]
    # Without dropout and with SGD, only the order of sums differs. The regression stops within its own tolerance.
    assert found["differences"] == dict.fromkeys(paths, pytest.approx(0, abs=1e-3))
    assert min(found["operations"].values()) > 50
    assert [row[0] for row in found["timed"]] == ["plain transformers", *paths[:-1]]


@pytest.fixture
def four_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (8, 0))
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: f"Card {device.index}")


def built(workspace, *overrides):
    settings = make_plan(Composer("wsd"), [*samples.WSD, *overrides], False).jobs[0].settings
    return settings, build_job(settings, workspace.cache, "")


@pytest.mark.parametrize(
    ("devices", "taken"),
    [
        ("auto", [0, 1, 2, 3]),
        (-1, [0, 1, 2, 3]),
        (1, [0] * 4),
        (2, [0, 1, 0, 1]),
        ("[2]", [2] * 4),
        ("[3,1]", [3, 1] * 2),
    ],
)
def test_devices_count_as_in_lightning_and_jobs_share_them_out(devices, taken, four_gpus, workspace, project):
    hardware = built(workspace, f"trainer.devices={devices}")[1].trainer
    assert [hardware.device(slot).index for slot in range(4)] == taken
    assert hardware.name(1) == f"Card {taken[1]}"


@pytest.mark.parametrize("devices", [0, -2, 5, [], [4], [-1]], ids=str)
def test_gpus_that_are_not_there_are_refused(devices, four_gpus):
    with pytest.raises(InputError, match=r"trainer\.devices"):
        Hardware(devices=devices).kind()


def test_a_job_on_a_gpu_is_not_the_job_on_a_cpu(workspace, project, tiny_bert, monkeypatch):
    def identity(kind, *overrides):
        monkeypatch.setattr(Hardware, "device", lambda self, slot: torch.device(kind))
        return job_identity(*built(workspace, *overrides))

    assert identity("cpu", f"model.encoder={tiny_bert}") != identity("cuda", f"model.encoder={tiny_bert}")
    assert identity("cpu", "model=ngram") == identity("cuda", "model=ngram")


@pytest.mark.parametrize("optimizer", ["adamw", "sgd"])
@pytest.mark.parametrize(("kind", "fused"), [("cpu", True), ("meta", False)])
def test_only_a_cpu_or_cuda_gets_a_fused_optimiser(optimizer, kind, fused):
    settings = Optimisation(optimizer, "constant", 1, 8, False, 0.1, 0)
    heads, trainer = [torch.zeros(1, device=kind, requires_grad=True)], SimpleNamespace(gradient_clip_val=None)
    assert settings.configure([], heads, trainer).defaults["fused"] is fused


@pytest.mark.parametrize(
    ("devices", "taken"),
    [
        ("auto", [[0, 1, 2, 3]]),
        ([3, 1], [[3, 1]]),
        (1, [[0]]),
        ("auto", [[0, 2], [1, 3]]),
        ("auto", [[0, 3], [1], [2]]),
        (2, [[0], [1], [0]]),
    ],
)
def test_a_jobs_fits_take_the_gpus_that_no_job_beside_it_has(devices, taken, four_gpus, workspace, monkeypatch):
    def gpus(slot):
        study = Study([], [], replace(workspace, slot=slot, slots=len(taken), threads=8), hardware)
        fits = Fits(study, None, print, print, on_device=True)
        others = [fits._in_slot(other).study.workspace for other in fits._other_slots(True)]
        return [hardware.device(own.slot).index for own in (study.workspace, *others)]

    hardware = Hardware(devices=devices)
    assert gpus(0) == taken[0][:1]  # each card is another model
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: "Card")
    assert [gpus(slot) for slot in range(len(taken))] == taken
