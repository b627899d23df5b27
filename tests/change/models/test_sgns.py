import runpy
from dataclasses import replace

import numpy as np
import pytest
from gensim.models import Word2Vec
from scipy.special import expit

from senseshift.cache import Cache
from senseshift.change.models.sgns import fast_kernel
from senseshift.change.models.sgns.fast_engine import FastEngine
from senseshift.change.models.sgns.model import Sgns
from senseshift.change.models.sgns.objective import Objective
from senseshift.corpus.reading import MAX_SENTENCE
from senseshift.corpus.selecting import index_periods
from senseshift.data.corpus.documents import FileCorpus
from senseshift.data.corpus.sentences import Layout
from senseshift.workspace import Workspace
from tests import samples

SMALL = Sgns(dim=20, window=5, epochs=8, sample=0)


def indexed(lines, workspace, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(lines))
    return index_periods([FileCorpus("text", {"text": tmp_path / "text.txt"}, Layout("tokenised"))], workspace.cache)[0]


def nearest(space, word):
    unit = space.vectors / np.linalg.norm(space.vectors, axis=1, keepdims=True)
    return space.words[np.argsort(-unit @ unit[space.words.index(word)])[1]]


@pytest.mark.parametrize(("engine", "workers"), [("gensim", 1), ("fast", 1), ("fast", 2)])
def test_learns_the_topics_and_logs_a_falling_loss(engine, workers, workspace, tmp_path):
    curves = {}
    index = indexed(samples.sentences(0), workspace, tmp_path)
    space = replace(SMALL, engine=engine, workers=workers).embed(index, replace(workspace, on_curve=curves.__setitem__))
    for topic, words in samples.TOPICS.items():
        assert nearest(space, words[0]) in [*words, *(w for w, own in samples.TARGETS.items() if own[0] == topic)]
    assert len(curves["loss/text"]) == 8
    assert curves["loss/text"][-1] < curves["loss/text"][0] < 6 * np.log(2)


@pytest.mark.parametrize("engine", ["gensim", "fast"])
def test_the_seed_fixes_the_vectors(engine, workspace, tmp_path):
    index, model = indexed(samples.sentences(0), workspace, tmp_path), replace(SMALL, engine=engine, epochs=1)
    # Each training has a cache of its own, so that none is merely read back.
    workspaces = [Workspace(Cache(tmp_path / f"cache{number}"), seed) for number, seed in enumerate((1, 1, 2))]
    first, again, other = (model.embed(index, own).vectors for own in workspaces)
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_the_end_of_a_very_long_sentence_is_trained(workspace, tmp_path):
    line = " ".join(["a b c d"] * (MAX_SENTENCE // 4) + list(samples.sentences(0)))
    space = replace(SMALL, epochs=1).embed(indexed([line], workspace, tmp_path), workspace)
    assert np.abs(space.contexts[space.words.index("cow")]).max() > 0.01


@pytest.mark.parametrize(("dim", "negative"), [(8, 5), (13, 2), (300, 5)])
def test_the_kernel_makes_the_updates_of_the_formula(dim, negative):
    """Only word 2 can be a negative, and with a window of 1 each word of the sentence meets the other."""
    objective = Objective(["a", "b", "c"], np.array([0, 0, 1]), 1, negative, 1.0, 0)
    engine = FastEngine(objective, dim, 1, seed=1)
    vectors, contexts = np.random.default_rng(0).normal(0, 1 / dim**0.25, (2, 3, dim))
    held = engine.lay_out(vectors), engine.lay_out(contexts)
    engine.train(np.array([0, 1], np.int32), np.array([0, 2]), *held, (0.1, 0.1))
    for centre, other in ((0, 1), (1, 0)):
        word = vectors[other].copy()
        steps = 0.1 * (1 - expit(word @ contexts[centre])), -0.1 * negative * expit(word @ contexts[2])
        vectors[other] += steps[0] * contexts[centre] + steps[1] * contexts[2]
        contexts[centre] += steps[0] * word
        contexts[2] += steps[1] * word
    assert held[0] == pytest.approx(vectors, abs=2e-4)
    assert held[1] == pytest.approx(contexts, abs=2e-4)


@pytest.mark.parametrize("negative", [1, 5, 6, 14])
def test_each_pair_meets_as_many_negatives_as_asked(negative):
    engine = FastEngine(Objective(["a", "b", "c"], np.array([0, 0, 1]), 1, negative, 1.0, 0), 8, 1, seed=1)
    vectors, contexts = engine.lay_out(np.ones((3, 8))), engine.lay_out(np.zeros((3, 8)))
    engine.train(np.array([0, 1], np.int32), np.array([0, 2]), vectors, contexts, (1e-5, 1e-5))
    assert contexts[2, 0] / contexts[0, 0] == pytest.approx(-2 * negative, rel=0.01)


def test_the_alias_table_keeps_each_probability():
    probabilities = np.random.default_rng(0).dirichlet(np.full(500, 0.3))
    shares, aliases = fast_kernel.alias_table(probabilities)
    kept = np.minimum(shares, 1)
    assert (kept + np.bincount(aliases, 1 - kept, 500)) / 500 == pytest.approx(probabilities)


def test_subsampling_is_gensims():
    objective = Objective(list("abcd"), np.array([5000, 300, 20, 5]), 5, 5, 0.75, 0.001)
    model = Word2Vec(vector_size=8, sample=objective.sample, min_count=1)
    model.build_vocab_from_freq(dict(zip(objective.words, objective.counts.tolist(), strict=True)))
    theirs = [model.wv.get_vecattr(word, "sample_int") / 2**32 for word in "abcd"]
    assert objective.keep_probabilities() == pytest.approx(theirs, abs=1e-6)


def test_the_kernel_compiles_where_no_folder_is_writable(monkeypatch):
    from numba.core.caching import CacheImpl

    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    loaded_anew = runpy.run_path(fast_kernel.__file__)
    shares, _ = loaded_anew["alias_table"](np.array([0.25, 0.75]))
    assert shares.tolist() == [0.5, 1]
