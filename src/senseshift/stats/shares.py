"""The table of a word's shares, with a row for each period and sense."""

from collections.abc import Sequence

import numpy as np

from senseshift.stats.document_counts import DocumentCounts


def share_columns(
    lemma: str, periods: Sequence[str], senses: Sequence[str], documents: DocumentCounts, has_documents: bool
) -> dict[str, np.ndarray]:
    """Return the names and the counts with which every `shares.tsv` starts, by column.

    The rows are in the order in which an array of periods × senses is flattened. Without `has_documents`, each use
    was counted as a document of its own, and the columns of documents are 0.
    """
    counts = documents.by_period(documents.counts)
    period, sense = np.indices(counts.shape).reshape(2, -1)
    return {
        "lemma": np.full(len(period), lemma, object),
        "period": np.array(periods, object)[period],
        "sense": np.array(senses, object)[sense],
        "count": counts.ravel(),
        "uses": counts.sum(axis=1)[period],
        "documents": documents.documents()[period] * has_documents,
        "sense_documents": documents.by_period(documents.counts > 0).ravel() * has_documents,
    }
