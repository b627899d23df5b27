import numpy as np
import pytest
from scipy import sparse

from senseshift.index.cooccurrence import count_cooccurrences, count_pairs, positive_pmi


@pytest.mark.parametrize("shape", [(7, 8), (70_000, 65_536)], ids=["small", "too large for 32 bits"])
def test_pairs_are_counted_over_many_steps(shape, monkeypatch):
    monkeypatch.setattr("senseshift.index.cooccurrence._CELLS_AT_ONCE", 100)
    rng = np.random.default_rng(0)
    rows, columns = (rng.choice([-1, 0, 3, size - 1], 1000).astype(np.int32) for size in shape)
    counts = count_pairs(zip(np.split(rows, 20), np.split(columns, 20), strict=True), shape, np.int64)
    counted = (rows >= 0) & (columns >= 0)
    assert (counts != sparse.csr_array((np.ones(counted.sum()), (rows[counted], columns[counted])), shape)).nnz == 0


def test_no_pair_reaches_across_sentences():
    blocks = [(np.array([0, 1, 2, 0, 1]), np.array([0, 3, 5])), (np.array([1]), np.array([0, 1]))]
    counts = count_cooccurrences(blocks, np.array([0, -1, 1], np.int32), 2, window=2)
    assert counts.toarray().tolist() == [[0, 1], [0, 0]]


def test_only_positive_mutual_information_is_kept():
    pmi = positive_pmi(sparse.csr_array([[3, 1], [1, 3]]), 1)
    assert pmi.nnz == 2
    assert pmi.diagonal() == pytest.approx(np.log(1.5))
