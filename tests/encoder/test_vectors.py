import numpy as np
import pytest
import torch

from senseshift.encoder import frozen
from senseshift.encoder.checks import check_encoder
from senseshift.encoder.device import Hardware
from senseshift.encoder.inputs import Input
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.tunable import TunableEncoder
from senseshift.encoder.vectors import Encoding, load_frozen
from senseshift.errors import InputError

INPUTS = [Input((2, 20, 21, 22, 23, 24, 25, 3), 2, 5), Input((2, 30, 3), 1, 2), Input((2, 40, 20, 41, 3), 3, 4)]


@pytest.fixture(scope="module", params=["bert", "xlm-roberta", "distilbert", "electra", "deberta-v2"])
def encoder(request, tiny_bert, tmp_path_factory):
    return Encoder(tiny_bert) if request.param == "bert" else tiny(request.param, tmp_path_factory.mktemp("encoder"))


def tiny(kind, folder):
    from transformers import AutoConfig, AutoModel

    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "vocab_size": 50}
    sizes |= {"hidden_dim" if kind == "distilbert" else "intermediate_size": 64}
    sizes |= {"embedding_size": 16} if kind in ("electra", "albert") else {}
    sizes |= {"relative_attention": True, "position_biased_input": False} if kind == "deberta-v2" else {}
    torch.manual_seed(0)
    AutoModel.from_config(AutoConfig.for_model(kind, initializer_range=0.15, **sizes)).save_pretrained(folder)
    return Encoder(str(folder))


def one_by_one(model, layer=-1):
    outputs = (model(input_ids=torch.tensor([use.ids]), output_hidden_states=True) for use in INPUTS)
    return torch.stack(
        [out.hidden_states[layer][0, use.first : use.last].mean(0) for out, use in zip(outputs, INPUTS, strict=True)]
    )


def test_a_vector_is_the_mean_of_the_targets_subwords(encoder, workspace):
    with torch.no_grad():
        expected = (one_by_one(encoder.model(), 1) + one_by_one(encoder.model())).numpy() / 2
    assert Encoding(encoder, INPUTS, Hardware()).target_vectors([1, -1], workspace) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("tokens_per_batch", [1, 20, 1024])
def test_each_use_gets_its_own_rows_whatever_the_batches(encoder, tokens_per_batch, workspace):
    rng, plain = np.random.default_rng(0), encoder.model()
    sentences = [tuple(rng.integers(5, 50, length).tolist()) for length in (4, 9, 4, 6, 9, 3, 4)]
    inputs = [Input(ids, first, last) for first, last in ((1, 2), (0, 3), (1, 2), (2, 3)) for ids in sentences]
    model = load_frozen(encoder, Hardware(), workspace)
    model.tokens_per_batch = tokens_per_batch
    encoding = Encoding(encoder, inputs, Hardware(), lambda: model)
    vectors, read = encoding.layer_vectors([2, 0], workspace), encoding.token_states(2, workspace)
    for row, use in enumerate(inputs):
        with torch.no_grad():
            hidden = torch.cat(
                plain(input_ids=torch.tensor([use.ids]), output_hidden_states=True).hidden_states
            ).numpy()
        assert vectors[:, row] == pytest.approx(hidden[[2, 0], use.first : use.last].mean(axis=1), abs=1e-4)
        assert read(row) == pytest.approx(hidden[2], abs=1e-4)


@pytest.fixture
def layers_run(monkeypatch):
    calls, call = [], frozen._PackedLayer.__call__
    monkeypatch.setattr(frozen._PackedLayer, "__call__", lambda *given: calls.append(1) or call(*given))
    return calls


def test_encoding_stops_at_the_highest_layer_and_a_sweep_encodes_twice(tiny_bert, workspace, layers_run):
    encoder, totals = Encoder(tiny_bert), []
    for layer in (1, 0, 2, 3, -1):
        found = Encoding(encoder, INPUTS, Hardware()).target_vectors([layer], workspace)
        assert found == pytest.approx(one_by_one(encoder.model(), layer).detach().numpy(), abs=1e-5)
        totals.append(len(layers_run))
    assert totals == [1, 1, 4, 4, 4]


def test_a_large_job_stores_only_the_layers_that_it_asks_for(tiny_bert, workspace, monkeypatch):
    monkeypatch.setattr("senseshift.encoder.vectors._SPARE_BYTES", 0)
    encoder = Encoder(tiny_bert)
    for layer in (-1, 1):
        found = Encoding(encoder, INPUTS, Hardware()).target_vectors([layer], workspace)
        assert found == pytest.approx(one_by_one(encoder.model(), layer).detach().numpy(), abs=1e-5)
    assert sorted(file.name for file in workspace.cache.root.glob("vectors/*/?")) == ["1", "3"]


def test_token_states_run_no_layer_above_unless_its_vectors_are_wanted(tiny_bert, workspace, layers_run):
    encoding = Encoding(Encoder(tiny_bert), INPUTS, Hardware())
    encoding.token_states(1, workspace)
    assert (len(layers_run), list(workspace.cache.root.glob("vectors/*"))) == (1, [])
    encoding.token_states(2, workspace, [-1])
    found = encoding.target_vectors([-1], workspace)
    assert len(layers_run) == 1 + 3
    assert found == pytest.approx(one_by_one(encoding.encoder.model()).detach().numpy(), abs=1e-5)


@pytest.mark.parametrize("top_layers", [None, 1, 2, 3])
def test_the_shortcuts_give_the_plain_models_vectors_and_gradients(encoder, top_layers, workspace):
    plain = encoder.model()
    read = top_layers and Encoding(encoder, INPUTS, Hardware()).token_states(-top_layers - 1, workspace)
    states = read and list(map(read, range(len(INPUTS))))
    tunable = TunableEncoder(encoder.model(), top_layers).fresh_copy(INPUTS)
    expected, found = one_by_one(plain), tunable(**tunable.collate(INPUTS, states))
    assert torch.allclose(found, expected, atol=1e-4)
    direction = torch.randn(expected.shape, generator=torch.Generator().manual_seed(0))
    for vectors in (expected, found):
        (vectors * direction).sum().backward()
    theirs = np.array([weight.grad.norm() for weight in plain.parameters() if weight.grad is not None])
    ours = [weight.grad.norm().item() for weight in tunable.parameters() if weight.grad is not None]
    assert len(ours) >= 15 * (top_layers or 3)
    assert all(np.isclose(theirs, norm, rtol=1e-3, atol=1e-4).any() for norm in ours)


def test_albert_trains_whole_and_is_refused_in_parts(tmp_path, workspace):
    albert = tiny("albert", tmp_path / "albert")
    check_encoder(albert, workspace.cache, None)
    with pytest.raises(InputError, match="trainable_layers=all"):
        check_encoder(albert, workspace.cache, 2)


def test_a_decoder_is_refused_for_new_work_but_still_loads(tmp_path, workspace):
    decoder = tiny("gpt2", tmp_path / "gpt2")
    with pytest.raises(InputError, match="sees nothing after the target"):
        check_encoder(decoder, workspace.cache)
    assert Encoding(decoder, INPUTS, Hardware()).target_vectors([-1], workspace).shape == (3, 32)


def test_no_kernel_is_fetched_for_training(tiny_bert):
    assert not Encoder(tiny_bert).model().train().use_kernels


def test_an_encoder_that_lacks_weights_is_refused(tiny_bert, tmp_path):
    model = Encoder(tiny_bert).model()
    model.config.num_hidden_layers = 4
    model.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="lacks weights"):
        Encoder(str(tmp_path)).model()


@pytest.mark.skipif(torch.cuda.is_available() or torch.backends.mps.is_available(), reason="there is a GPU")
def test_asking_for_an_absent_gpu_is_an_error():
    assert Hardware().device(0).type == "cpu"
    with pytest.raises(InputError, match="no such device"):
        Hardware("gpu").kind()
