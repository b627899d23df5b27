import gc
import itertools
import json
import re
import subprocess
import sys
import weakref
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from senseshift.encoder.device import Hardware
from senseshift.encoder.out_of_memory import is_out_of_memory
from senseshift.errors import InputError
from senseshift.runs.building import build_job, job_identity
from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan
from senseshift.training.module import ChoiceModule
from senseshift.training.optimisation import Optimisation
from senseshift.wsd.classifiers.classifier import SenseClassifier
from senseshift.wsd.fits import FitScheduler
from senseshift.wsd.model import Study
from tests import samples
from tests.runs.jobs import jobs, statuses


def on_simulated_device(scenario):
    script = Path(__file__).with_name("simulated_device.py")
    done = subprocess.run([sys.executable, script, scenario], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout)


def test_every_model_fits_refits_saves_and_tags_on_a_second_device_as_on_the_cpu():
    found = on_simulated_device("benchmark")
    paths = ["hybrid", "bert_frozen", "bert_simple", "bert_multitask", "bert_joint", "gloss", "contextual"]
    verdicts = {(row["encoder"], row["precision"], row["path"]): row["agrees"] for row in found["compared"]}
    assert verdicts == dict.fromkeys(itertools.product(["BERT", "XLM-R"], ["32-true", "bf16-mixed"], paths), True)
    assert min(row["operations"] for row in found["compared"]) > 50
    assert [row[0] for row in found["timed"]] == ["plain transformers", *paths[:-1]]
    # cuDNN's attention was off for all that the device did, and a calling program got its own setting back.
    assert found["cudnn_attention"] == {"during": [False], "after": True}


def test_the_benchmark_catches_a_fault_that_only_the_default_precision_has():
    verdicts = [(row["precision"], row["agrees"]) for row in on_simulated_device("faulty_kernel")]
    assert verdicts == [("32-true", True), ("bf16-mixed", False)] * 2


def test_short_of_memory_encoding_halves_its_batch_and_training_names_the_settings_that_help():
    found = on_simulated_device("short_of_memory")
    assert found["encoding"]["result"] == pytest.approx(0, abs=1e-4)  # the largest difference from the CPU
    batches = [int(size) for size in re.findall(r"batches of (\d+) tokens", found["encoding"]["said"])]
    assert len(batches) > 1
    assert all(later <= earlier / 2 for earlier, later in itertools.pairwise(batches))
    assert "model.max_length" in found["one sentence"]["error"]
    assert "smaller model.encoder" in found["loading"]["error"]
    assert re.match(r"Training ran out of memory.*model\.batch_size", found["training"]["error"])
    assert found["smaller batch"]["result"] == 20


def test_a_job_that_ran_out_of_memory_leaves_none_of_it_taken_for_the_next(senseshift, tiny_bert, monkeypatch):
    step, failed, still_held = SenseClassifier.training_step, [], []

    def training_step(module, batch):
        if module.optimisation.batch_size == 16:
            failed.append(weakref.ref(module))
            raise torch.OutOfMemoryError("CUDA out of memory.")
        still_held.append(failed[0]() is not None)
        return step(module, batch)

    monkeypatch.setattr(SenseClassifier, "training_step", training_step)
    tuning = ("model=bert_simple", f"model.encoder={tiny_bert}", "model.epochs=1", "dataset.words=[bank]")
    gc.disable()  # a collection by chance would hide the fault
    try:
        ended = senseshift("wsd", "-m", *samples.WSD, *tuning, "model.batch_size=16,8", "trainer.accelerator=cpu")
    finally:
        gc.enable()
    assert statuses(jobs()) == ["FAILED", "FINISHED"], ended.err
    assert "Halve model.batch_size" in ended.err
    assert set(still_held) == {False}


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (RuntimeError("MPS backend out of memory (MPS allocated: 8.10 GB)"), True),
        (RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"), True),
        (MemoryError(), True),
        (RuntimeError("CUDA error: device-side assert triggered"), False),
        (InputError("Encoding one sentence ran out of memory."), False),
    ],
)
def test_a_lack_of_memory_is_told_from_other_errors(error, expected):
    assert is_out_of_memory(error) is expected


def test_the_cpus_own_lack_of_memory_is_recognised():
    with pytest.raises(RuntimeError) as refused:
        torch.empty(1 << 60, dtype=torch.uint8)
    assert is_out_of_memory(refused.value)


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
def test_devices_count_as_in_lightning_and_jobs_share_them_out(
    devices, taken, four_gpus, workspace, project, tiny_bert
):
    hardware = built(workspace, f"model.encoder={tiny_bert}", f"trainer.devices={devices}")[1].trainer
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
    sizes = {"epochs": 1, "batch_size": 8, "learning_rate": 0.1, "weight_decay": 0}
    module = ChoiceModule(Optimisation(optimizer=optimizer, schedule="constant", **sizes))
    module.head = torch.nn.Linear(1, 1, device=kind)
    module.trainer = SimpleNamespace(gradient_clip_val=None)
    assert module.configure_optimizers().defaults["fused"] is fused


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
        others = FitScheduler(study, None, print, print, on_device=True).worker_slots(tasks=20)
        return [hardware.device(own).index for own in (slot, *others)]

    hardware = Hardware(devices=devices)
    assert gpus(0) == taken[0][:1]  # each card is another model
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: "Card")
    assert [gpus(slot) for slot in range(len(taken))] == taken
