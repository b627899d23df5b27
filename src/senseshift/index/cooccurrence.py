"""Counts of words in each other's company."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

from senseshift.corpus.index import Index
from senseshift.terminal import progress
from senseshift.workspace import Workspace

#: At least so many pairs of words are gathered before they are counted.
_CELLS_AT_ONCE = 1 << 22
#: Some text, as blocks of tokens, each with the bounds of its sentences.
Blocks = Iterable[tuple[np.ndarray, np.ndarray]]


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
        with progress(f"Counting contexts in {index.name}", len(index.tokens)) as advance:

            def blocks() -> Blocks:
                for _, tokens, bounds in index.blocks():
                    yield tokens, bounds
                    advance(len(tokens))

            counts = count_cooccurrences(blocks(), index.rows(words), len(words), window)
        sparse.save_npz(folder / "counts.npz", sparse.csr_array(counts + counts.T), compressed=False)

    folder = workspace.cache.entry("cooccurrences", (cooccurrences, index, words, window), build)
    return sparse.load_npz(folder / "counts.npz")


def count_cooccurrences(blocks: Blocks, rows: np.ndarray, size: int, window: int) -> sparse.csr_array:
    """Count how often each word (row) stands shortly before each word (column) in a sentence.

    Args:
        blocks: The text, as blocks of tokens with their sentences' bounds.
        rows: For each of the text's words, its row and column, or -1 if it is not counted.
        size: The number of rows and of columns.
        window: How many tokens apart two words may stand.
    """

    def pairs() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for tokens, bounds in blocks:
            row = rows.take(tokens)
            sentence = np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))
            for gap in range(1, window + 1):
                yield np.where(sentence[:-gap] == sentence[gap:], row[:-gap], -1), row[gap:]

    return count_pairs(pairs(), (size, size), np.int64)


def count_pairs(
    pairs: Iterable[tuple[np.ndarray, np.ndarray]], shape: tuple[int, int], dtype: type
) -> sparse.csr_array:
    """Count how often some arrays of rows and of columns name each cell of a matrix. Negative ones are skipped."""
    total = sparse.csr_array(shape, dtype=dtype)
    # A cell is one number, with its row in the high bits, since numbers are quick to sort.
    column_bits = shape[1].bit_length()
    cell_type: type = np.int32 if shape[0] << column_bits < 2**31 else np.int64
    waiting = []
    size = 0
    for rows, columns in pairs:
        cells = rows.astype(cell_type) << column_bits | columns
        waiting.append(cells[cells >= 0])
        size += len(waiting[-1])
        # Each addition copies the total, so additions must get rarer as it grows.
        if size > max(_CELLS_AT_ONCE, total.nnz // 2):
            total += _counted(waiting, column_bits, total)
            size = 0
    return total + _counted(waiting, column_bits, total) if size else total


def _counted(waiting: list[np.ndarray], column_bits: int, like: sparse.csr_array) -> sparse.csr_array:
    """Empty a list of arrays of cells, and return how often each cell was in it, in a matrix that is `like` another."""
    cells = np.concatenate(waiting)
    waiting.clear()
    cells.sort()
    starts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1]))
    counts = np.diff(starts, append=len(cells)).astype(like.dtype)
    cells = cells[starts]
    pointers = np.searchsorted(cells, np.arange(like.shape[0] + 1, dtype=cells.dtype) << column_bits)
    columns = cells & (1 << column_bits) - 1
    return sparse.csr_array((counts, columns.astype(np.int32), pointers.astype(np.int32)), like.shape)


def positive_pmi(counts: sparse.csr_array, context_exponent: float) -> sparse.csr_array:
    """Turn counts of words (rows) with contexts (columns) into positive pointwise mutual information.

    The contexts' totals are raised to `context_exponent`, which smooths them (Levy et al. 2015).
    """
    totals = counts.sum(axis=1)
    smoothed = counts.sum(axis=0) ** context_exponent
    # The steps work in place, since the matrix may fill much of the memory.
    ratios = counts.data / np.repeat(totals, np.diff(counts.indptr))
    ratios /= (smoothed / max(smoothed.sum(), 1))[counts.indices]
    pmi = np.log(np.maximum(ratios, 1, out=ratios), out=ratios).astype(np.float32)
    positive = sparse.csr_array((pmi, counts.indices.copy(), counts.indptr.copy()), counts.shape)
    positive.eliminate_zeros()
    return positive
