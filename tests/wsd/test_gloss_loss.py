import numpy as np
import pytest
import torch

from senseshift.data.inventory import Sense
from senseshift.data.types import Usage
from senseshift.wsd.models.gloss.loss import SenseLoss
from senseshift.wsd.models.gloss.scorer import Candidates, SenseScorer
from senseshift.wsd.models.gloss.senses import SenseTable

WIDTH = 8
WORDS = ("oak", "cod", "tin")


def loss_of(vectors, gloss_pull, glossed=True):
    """The loss of an untrained scorer for uses of words that have one sense each."""
    uses = [Usage(str(number), word, word, 0, 3, (word,)) for number, word in enumerate(WORDS * 2)][: len(vectors)]
    senses = SenseTable.of([Sense(word, word, gloss=word if glossed else "") for word in WORDS], uses, None)
    choices = Candidates(senses, np.eye(len(senses.glosses), 4, dtype=np.float32)).choices(uses, training=True)
    torch.manual_seed(0)
    return SenseLoss(gloss_pull, has_codes=False)(SenseScorer(WIDTH, 4, len(senses.learned)), vectors, choices)


@pytest.fixture
def vectors():
    return torch.randn(6, WIDTH, generator=torch.Generator().manual_seed(1), requires_grad=True)


def test_only_the_pull_to_its_gloss_teaches_a_word_of_one_sense(vectors):
    assert loss_of(vectors, 0) == 0
    assert loss_of(vectors, 1, glossed=False) == 0
    (before := loss_of(vectors, 1)).backward()
    assert loss_of(vectors - vectors.grad, 1) < before - 0.01


def test_uses_gain_nothing_by_drifting_together(vectors):
    torch.testing.assert_close(loss_of(vectors + torch.arange(WIDTH), 1), loss_of(vectors, 1))


def test_a_batch_of_one_use_has_nothing_to_pull(vectors):
    loss_of(vectors[:1], 1).backward()
    assert not vectors.grad.any()
