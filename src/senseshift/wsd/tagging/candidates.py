"""Picks out, by an index's vocabulary, the few sentences in which a search for written forms can find any."""

from collections.abc import Iterable

import numpy as np
import regex

from senseshift.corpus.index import Index
from senseshift.data.corpus.sentences import Layout
from senseshift.data.corpus.tokenise import UNSPACED
from senseshift.wsd.tagging.finder import folded

#: A run of letters, or a single one in a script without spaces.
_RUN = regex.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")


def candidate_sentences(index: Index, layout: Layout, forms: Iterable[str]) -> list[int]:
    """Return the numbers of the sentences in which one of the forms may stand, in order.

    Those are the sentences with a token that holds the first run of letters of some form.
    """
    first_runs = [_RUN.search(folded(form)) for form in forms]
    # CoNLL-U's tokens need not be spelt as the text is: du is de and le.
    if layout.format == "conllu" or not all(first_runs):
        return list(range(index.sentence_count))
    wanted = {run[0] for run in first_runs if run}
    if layout.format != "raw" or layout.language:
        # A tagger may have cut through a run, as between can and not.
        wanted = {run[:end] for run in wanted for end in range(1, len(run) + 1)}
    is_candidate = np.array([not wanted.isdisjoint(_RUN.findall(folded(word))) for word in index.words], bool)
    places = np.concatenate([offset + np.flatnonzero(is_candidate[tokens]) for offset, tokens, _ in index.blocks()])
    return np.unique(np.searchsorted(index.bounds, places, side="right") - 1).tolist()
