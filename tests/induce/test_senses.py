"""On synthetic vectors, whose senses are known."""

from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from senseshift.data.types import Usage
from senseshift.induce.clustering import (
    UNASSIGNED,
    AffinityPropagation,
    AverageLinkage,
    Consensus,
    KMeans,
    Points,
    Ward,
)
from senseshift.induce.model import without_forms
from senseshift.induce.naming import name_senses
from senseshift.induce.senses import assign_rest, find_senses, sources_of
from senseshift.stats.sense_metrics import cluster_metrics

METHODS = [Consensus(), AverageLinkage(), Ward(max_senses=3), KMeans(max_senses=3), AffinityPropagation()]
CENTRES = np.random.default_rng(0).normal(size=(4, 200))


def uses_of(senses, noise=0.8):
    """Two uses of one sense are about 0.25 apart, and of two senses 0.6."""
    return CENTRES[-1] + CENTRES[senses] + noise * np.random.default_rng(1).normal(size=(len(senses), 200))


def found(vectors, clustering=METHODS[0], sources=None):
    sources = np.arange(len(vectors)) if sources is None else np.array(sources)
    return find_senses(Points(normalize(vectors), sources, np.linspace(0.2, 0.6, 9)), clustering, 0.05, seed=1)


@pytest.mark.parametrize("clustering", METHODS, ids=lambda one: type(one).__name__)
def test_far_senses_are_found_and_numbered_from_the_largest(clustering):
    senses = [2] * 9 + [1] * 10 + [0] * 11
    result = found(uses_of(senses), clustering)
    assert result.labels.tolist() == senses
    assert result.stability == pytest.approx([1, 1, 1], abs=0.1)


@pytest.mark.parametrize(("size", "noise"), [(8, 0.8), (200, 0.8), (200, 1.6)])
def test_one_sense_is_one_cluster_however_varied_or_rare(size, noise):
    assert set(found(uses_of([0] * size, noise)).labels) == {0}


def test_a_forced_split_of_one_sense_is_not_stable():
    assert found(uses_of([0] * 60), Ward(max_senses=2)).stability.max() < 0.75


def test_a_tiny_cluster_is_unassigned():
    assert found(uses_of([0] * 57 + [1] * 2), AverageLinkage()).labels[-3:].tolist() == [0, UNASSIGNED, UNASSIGNED]


@pytest.mark.parametrize("clustering", METHODS[:2], ids=lambda one: type(one).__name__)
def test_one_book_makes_no_sense(clustering):
    vectors = uses_of([0] * 40 + [1] * 15)
    assert found(vectors, clustering).labels.max() == 1
    assert found(vectors, clustering, [*range(1, 41), *[0] * 15]).labels.max() == 0


def test_a_few_large_files_do_not_count_as_books():
    uses = [Usage(str(n), "a", f"a {n // 2}", 0, 1, document=f"file{n // 3}") for n in range(15)]
    assert sources_of(uses).tolist() == [n // 3 for n in range(15)]
    assert sources_of(uses[:6]).tolist() == [0, 0, 1, 1, 2, 2]


def test_uses_that_were_not_clustered_join_the_sense_that_they_are_like():
    gold = [0] * 60 + [1] * 20 + [1, 0] * 20
    points = Points(normalize(uses_of(gold)), np.arange(len(gold)), np.array([0.5]))
    clusters = find_senses(points.take(np.arange(80)), METHODS[0], 0.02, seed=1)
    clusters.labels[[0, 70]] = UNASSIGNED
    assert assign_rest(clusters, points).labels.tolist() == gold


def test_an_inflection_makes_no_sense():
    senses, plural = np.arange(80) % 2, np.arange(80) >= 40
    vectors = normalize(uses_of(senses) + 1.5 * np.outer(plural, CENTRES[2]))
    uses = [Usage("", "bank", "banks", 0, 4 + int(one)) for one in plural]
    assert found(vectors).labels.max() > 1
    assert adjusted_rand_score(senses, found(without_forms(vectors, uses)).labels) == 1


@pytest.mark.parametrize("clustering", METHODS, ids=lambda one: type(one).__name__)
@pytest.mark.filterwarnings("ignore:All samples have mutually equal")
def test_identical_vectors_are_one_sense(clustering):
    assert set(found(np.ones((6, 4)), clustering).labels) == {0}


def test_a_name_has_the_words_of_many_documents_that_set_a_sense_apart():
    texts = [*(f"the bank the river {'Hamlet' if n < 6 else ''}" for n in range(10)), *["the bank the loan"] * 10]
    uses, sources = [Usage("", "bank", text, 4, 8) for text in texts], np.array([*[0] * 6, *range(1, 15)])
    usual = Counter(the=500, other=500)
    assert name_senses(uses, np.repeat([0, 1], 10), sources, usual) == ["1. river", "2. loan"]
    assert name_senses(uses, np.zeros(20, int), sources, usual) == ["1. loan, river"]


def test_bcubed_and_ari_by_hand():
    # Precision is (2 × 2/3 + 1/3 + 1) / 4, and recall (2 + 2 × 1/2) / 4.
    metrics = cluster_metrics(["a", "a", "b", "b"], [0, 0, 0, -1])
    assert metrics == pytest.approx({"ari": 0, "bcubed_f1": 2 * (2 / 3) * 0.75 / (2 / 3 + 0.75)})
    assert cluster_metrics(["a", "a"], [0, 0]) == {"ari": 1, "bcubed_f1": 1}
