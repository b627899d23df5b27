"""Counts of words in each other's company."""

from pathlib import Path

import numpy as np
from scipy import sparse

from senseshift.corpus.index import Index
from senseshift.terminal import progress
from senseshift.threads import stop_if_cancelled
from senseshift.workspace import Workspace


def cooccurrences(index: Index, words: list[str], window: int, workspace: Workspace) -> sparse.csr_array:
    """Count how often each two words stand near each other in a sentence. The counts are cached.

    Args:
        index: The period to count in.
        words: The words to count, which give the order of both the rows and the columns.
        window: How many tokens apart two words may stand.
        workspace: The job's workspace, which has the cache.

    Returns:
        A symmetric sparse matrix.

    Example:
        >>> counts = cooccurrences(index, ["bank", "river", "money"], 5, workspace)
        >>> counts[0, 1]  # how often river stands near bank
    """

    def build(folder: Path) -> None:
        rows = index.rows(words)
        total = sparse.csr_array((len(words), len(words)), dtype=np.int64)
        with progress(f"Counting contexts in {index.name}", len(index.tokens)) as advance:
            for _, tokens, bounds in index.blocks():
                stop_if_cancelled()
                row = rows[tokens]
                sentence = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
                pairs = []
                for gap in range(1, window + 1):
                    near = (sentence[:-gap] == sentence[gap:]) & (row[:-gap] >= 0) & (row[gap:] >= 0)
                    pairs.append([row[:-gap][near], row[gap:][near]])
                left, right = np.hstack(pairs)
                total += sparse.csr_array((np.ones(len(left), dtype=np.int64), (left, right)), total.shape)
                advance(len(tokens))
        sparse.save_npz(folder / "counts.npz", sparse.csr_array(total + total.T), compressed=False)

    folder = workspace.cache.entry("cooccurrences", (cooccurrences, index, words, window), build)
    return sparse.load_npz(folder / "counts.npz")


def positive_pmi(counts: sparse.csr_array, context_exponent: float) -> sparse.csr_array:
    """Turn counts of words (rows) with contexts (columns) into positive pointwise mutual information.

    The contexts' totals are raised to `context_exponent`, which smooths them (Levy et al. 2015).
    """
    cells = counts.tocoo()
    smoothed = counts.sum(axis=0) ** context_exponent
    pmi = np.log(cells.data / counts.sum(axis=1)[cells.row] / (smoothed[cells.col] / smoothed.sum()))
    positive = pmi > 0
    return sparse.csr_array(
        (pmi[positive].astype(np.float32), (cells.row[positive], cells.col[positive])), counts.shape
    )
