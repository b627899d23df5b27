import numpy as np
import pytest
import torch

from senseshift.data.types import Usage
from senseshift.encoder.device import CPU
from senseshift.encoder.inputs import Tokenising
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.uses import Scale, UseEncoder, as_text


def test_a_use_has_the_vectors_of_its_target_and_of_its_whole_context(tiny_bert, workspace):
    encoder, texts = Encoder(tiny_bert), ["bank water fish", "bank loan", "bank water fish"]
    uses = [Usage(str(number), "bank", text, 0, 4) for number, text in enumerate(texts)]
    [(_, found)] = UseEncoder(Tokenising(encoder, 44, True), "auto", False).encode({"bank": uses}, CPU, workspace)
    for row, text in enumerate(texts):
        with torch.no_grad():
            last = encoder.model()(**encoder.tokenizer()(text, return_tensors="pt")).last_hidden_state[0].numpy()
        assert found.target[0, row] == pytest.approx(last[1], abs=1e-5)
        assert found.context[0, row] == pytest.approx(last[1:-1].mean(axis=0), abs=1e-5)


def test_uses_of_one_sentence_share_its_ids_and_keep_their_order(tiny_bert, workspace):
    spans = [("bank water", 5, 10), ("fish bank", 5, 9), ("bank water", 0, 4)]
    uses = [Usage(str(number), "bank", *span) for number, span in enumerate(spans)]
    first, other, last = Tokenising(Encoder(tiny_bert), 44, True).apply(uses, workspace.cache).inputs
    assert first.ids is last.ids != other.ids
    assert [(use.first, use.last) for use in (first, other, last)] == [(2, 3), (2, 3), (1, 2)]


def test_a_layer_with_large_values_counts_as_much_as_another():
    layers = np.array([[[0.0], [2.0]], [[300.0], [100.0]]])
    assert Scale.of(layers)(layers).tolist() == [[0], [0]]


def test_a_tagged_target_is_read_as_its_word():
    usage = as_text(Usage("1", "plane_nn", "a dico#2 plane_nn 人 の", 9, 17))
    assert (usage.lemma, usage.text, usage.text[usage.start : usage.end]) == ("plane_nn", "a dico plane人の", "plane")
