import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import cdist, cosine
from scipy.stats import ortho_group

from senseshift.change import measures, nearest
from senseshift.change.alignment import Procrustes
from senseshift.change.space import Space


def normalised(vectors, centre):
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit - unit.mean(axis=0) if centre else unit


@pytest.mark.parametrize("centre", [True, False])
def test_agrees_with_scipy_on_vocabularies_that_differ(centre):
    rng = np.random.default_rng(0)
    old = Space([f"w{n}" for n in range(80)], rng.normal(1, 1, (80, 12)))
    new = Space([f"w{n}" for n in rng.permutation(np.arange(30, 130))], rng.normal(-1, 2, (100, 12)))
    shared = [f"w{n}" for n in range(30, 80)]
    a = normalised(old.vectors, centre)[30:]
    b = normalised(new.vectors, centre)[[new.words.index(word) for word in shared]]
    expected = [cosine(*pair) for pair in zip(a, b @ orthogonal_procrustes(b, a)[0], strict=True)]
    aligned = Procrustes(centre=centre).align(old, new)
    assert measures.cosine(*(space.select(shared) for space in aligned)) == pytest.approx(expected)


def test_anchors_are_the_frequent_words():
    rng = np.random.default_rng(0)
    words, vectors = [f"w{n}" for n in range(100)], rng.normal(size=(100, 8))
    moved = np.vstack([vectors[:20], rng.normal(size=(80, 8))]) @ ortho_group.rvs(8, random_state=0)

    def drift(anchors):
        old, new = Procrustes(centre=False, anchors=anchors).align(Space(words, vectors), Space(words, moved))
        return measures.cosine(old.vectors, new.vectors)[:20].max()

    assert drift(20) < 1e-9 < 0.05 < drift(None)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("tile", "k"), [(100, 4), (7, 4), (7, 11), (7, 100)])
def test_neighbourhood_compares_similarities_to_the_neighbours_of_both_periods(tile, k, form, monkeypatch):
    monkeypatch.setattr(nearest, "_TILE", tile)
    old, new = np.random.default_rng(0).normal(size=(2, 40, 6))
    expected = []
    for similar in zip(*(1 - cdist(vectors, vectors, "cosine") for vectors in (old, new)), strict=True):
        near = sorted({word for row in similar for word in np.argsort(-row)[1 : k + 1]})
        expected.append(cosine(similar[0][near], similar[1][near]))
    assert measures.Neighbourhood(k=k)(form(old), form(new)) == pytest.approx(expected, abs=1e-5)


def test_euclidean_apd_and_prt():
    assert measures.euclidean(np.array([[0, 0]]), np.array([[3, 4]])) == pytest.approx([5])
    uses = [np.array([[1.0, 0], [0, 1]])]
    assert measures.Apd()(uses, uses) == pytest.approx([0.5])
    assert measures.Prt()(uses, uses) == pytest.approx([0])
    assert measures.Prt()(uses, [np.array([[1.0, 0]])]) == pytest.approx([1 - 0.5**0.5])
