import json

import numpy as np
import pytest
import torch

from senseshift import api
from senseshift.encoder import device
from senseshift.encoder.device import Hardware
from senseshift.encoder.inputs import Input
from senseshift.encoder.linear_layers import Int8Linear, frozen_linear
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.vectors import Encoding
from senseshift.errors import InputError
from senseshift.runs.building import build_job, job_identity
from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan
from tests import samples
from tests.encoder.test_vectors import tiny
from tests.runs.jobs import jobs

x86 = pytest.mark.skipif(not device.IS_X86, reason="int8 needs x86-64")
REDUCED = ["bf16-mixed", pytest.param("int8", marks=x86)]
RNG = np.random.default_rng(0)
INPUTS = [Input(tuple(RNG.integers(5, 50, length).tolist()), 1, 3) for length in RNG.integers(4, 12, 30)]


@pytest.fixture
def cpu_with(monkeypatch):
    """Takes the test encoders for wide ones, and says whether the CPU has bfloat16."""
    monkeypatch.setattr(device, "_WIDE_ENOUGH", 1)
    return lambda bfloat16: monkeypatch.setattr(device, "_cpu_has_bfloat16", lambda: bfloat16)


@pytest.mark.parametrize(
    ("width", "has_it", "expected"), [(768, True, "bf16-mixed"), (128, True, "32-true"), (768, False, "32-true")]
)
def test_auto_is_bfloat16_only_where_it_is_faster(width, has_it, expected, tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text(json.dumps({"hidden_size": width}))
    monkeypatch.setattr(device, "_cpu_has_bfloat16", lambda: has_it)
    assert Hardware("cpu").suited_to(Encoder(str(tmp_path))).precision == expected
    assert Hardware("cpu", precision=32).suited_to(Encoder(str(tmp_path))).precision_name == "32-true"


@pytest.mark.parametrize(("capability", "expected"), [((7, 5), "32-true"), ((9, 0), "bf16-mixed")])
def test_a_gpu_gets_bfloat16_from_ampere_on_and_never_int8(capability, expected, cpu_with, tiny_bert, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    assert Hardware().suited_to(Encoder(tiny_bert)).precision == expected
    assert Hardware().nearest_to("int8").precision == "32-true"
    with pytest.raises(InputError, match="int8"):
        Hardware(precision="int8").kind()


def test_a_job_is_another_on_a_cpu_where_auto_means_something_else(cpu_with, tiny_bert, project, workspace):
    settings = make_plan(Composer("wsd"), [*samples.WSD, f"model.encoder={tiny_bert}"], False).jobs[0].settings
    identities = set()
    for has_it in (True, False):
        cpu_with(has_it)
        identities.add(job_identity(settings, build_job(settings, workspace.cache, "")))
    assert len(identities) == 2


@pytest.mark.parametrize("preset", ["chj_wlsp_2019", "chj_wlsp_2019_cv", "chj_wlsp_2022"])
def test_the_papers_presets_keep_float32(preset, project):
    job = make_plan(Composer("wsd"), [f"experiment={preset}", "dataset.path=x"], False).jobs[0]
    assert job.settings.values["trainer"]["precision"] == "32-true"


@pytest.mark.parametrize("precision", REDUCED)
def test_fewer_bits_give_nearly_the_same_vectors_and_states_and_share_no_entry(precision, tiny_bert, workspace):
    exact, reduced = (Encoding(Encoder(tiny_bert), INPUTS, Hardware("cpu", precision=one)) for one in (32, precision))
    expected, found = (one.target_vectors([-1], workspace) for one in (exact, reduced))
    assert 0 < np.linalg.norm(found - expected) < 0.1 * np.linalg.norm(expected - expected.mean(axis=0))
    expected, found = (one.token_states(2, workspace)(7) for one in (exact, reduced))
    assert found.dtype == np.float32
    assert np.linalg.norm(found - expected) < 0.05 * np.linalg.norm(expected)
    small, large = sorted(file.stat().st_size for file in workspace.cache.root.glob("states/*/states"))
    assert large == 2 * small


@x86
def test_int8_survives_channels_that_dwarf_the_others():
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(256, 64).requires_grad_(False), torch.randn(40, 256)
    rows[:, [3, 99]] += 500
    rows[1] = 0
    product = Int8Linear(torch.float32, layer)
    product(rows[20:])
    assert (product(rows) - layer(rows)).std() < 0.03
    assert torch.allclose(product(rows[:2]), product(rows)[:2], atol=1e-3)


@x86
def test_int8_is_refused_for_an_encoder_that_would_ignore_it(tmp_path, workspace):
    encoding = Encoding(tiny("distilbert", tmp_path / "encoder"), INPUTS, Hardware("cpu", precision="int8"))
    with pytest.raises(InputError, match="for BERT and RoBERTa"):
        encoding.target_vectors([-1], workspace)


@pytest.mark.parametrize(
    ("setting", "made", "without_bfloat16"),
    [("auto", "bf16-mixed", "32-true"), (32, "32-true", "32-true"), pytest.param("int8", "int8", "int8", marks=x86)],
)
def test_a_saved_model_keeps_its_precision_where_the_device_has_it(
    setting, made, without_bfloat16, cpu_with, tiny_bert, project, monkeypatch
):
    cpu_with(True)
    settings = {"model.encoder": tiny_bert, "trainer.accelerator": "cpu", "trainer.precision": setting}
    run = api.run("wsd", *samples.WSD, "model=hybrid", "save_model=true", settings)
    assert jobs()[0].data.tags["precision"] == made
    used, claim = [], Hardware.claim
    monkeypatch.setattr(
        Hardware, "claim", lambda self, workspace: used.append(self.precision) or claim(self, workspace)
    )
    for has_it in (True, False):
        cpu_with(has_it)
        assert len(api.predict(run, "a bank", accelerator="cpu")) == 1
    assert used == [made, without_bfloat16]


@x86
@pytest.mark.parametrize("width", [64, 67, 768])
@pytest.mark.parametrize("signs", [(1, 1), (-1, -1), (1, -1), (1, 0)])
def test_int8_does_not_saturate_on_the_largest_weights_and_inputs(width, signs):
    layer = torch.nn.Linear(width, 48).requires_grad_(False)
    layer.weight[:] = torch.tensor(signs).repeat(width)[:width]
    rows = torch.ones(8, width)
    assert torch.allclose(Int8Linear(torch.float32, layer)(rows), layer(rows), rtol=0.01, atol=0.2)


@pytest.mark.parametrize("precision", [32, pytest.param("int8", marks=x86)])
def test_a_torch_without_the_private_operators_gives_the_public_linear(precision, monkeypatch):
    monkeypatch.setattr(torch.ops, "mkldnn", object())
    monkeypatch.setattr(torch.ops, "onednn", object())
    layer = torch.nn.Linear(32, 8).requires_grad_(False)
    rows = torch.randn(5, 32)
    assert torch.allclose(frozen_linear(Hardware("cpu", precision=precision), layer)(rows), layer(rows), atol=1e-6)


@pytest.mark.parametrize("limit", ["AVX2", "avx2_vnni", "AVX512_CORE"])
def test_a_cpu_that_is_held_to_older_instructions_has_no_bfloat16(limit, monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", limit)
    assert not device._cpu_has_bfloat16.__wrapped__()
