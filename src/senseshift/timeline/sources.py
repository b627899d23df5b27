"""Sentences on who gave a timeline's senses, and how far to trust them."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from senseshift.data.labels.origin import INDUCED, UNNAMED
from senseshift.errors import first_few
from senseshift.timeline.labels import TestedModel
from senseshift.timeline.word import Word

_OTHERS = {
    "": "the data's own labels",
    INDUCED: "clusters that were induced without labels",
    UNNAMED: "a model that the table does not name",
}
WITHOUT_DOCUMENTS = (
    "The data names no documents, so intervals and tests assume that every use is from another one. If several are "
    "from one book, the intervals are too narrow, and an event may be one author's habit."
)
_MOST_ADVICE = 5
_CAUTIONS = {
    INDUCED: "Induced senses are a clustering, which nobody has checked. Their errors are unknown and not corrected.",
    UNNAMED: "The table has probabilities and no column run, so its senses are taken for a model's guesses, whose "
    "errors are unknown and not corrected. Add run=NAME, or run predict again.",
}


def source_of(uses: pd.DataFrame, models: Mapping[str, TestedModel], parts: Mapping[str, str]) -> str:
    """Say who gave the senses, as the end of a sentence. `parts` may say which part of a run gave its senses."""
    counts, sources = Counter({"": uses["run"].isna().sum(), **uses["run"].value_counts().to_dict()}), []
    for run, count in (counts := +counts).most_common():
        source = _OTHERS.get(run) or _described(run, models[run], uses["lemma"][uses["run"] == run], parts.get(run))
        sources.append(f"{source}, for {count:,} uses" if len(counts) > 1 else source)
    return "; and from ".join(sources)


def cautions_of(uses: pd.DataFrame, words: Sequence[Word]) -> list[str]:
    """Return what a reader must bear in mind about these senses, in whole sentences."""
    cautions = [caution for origin, caution in _CAUTIONS.items() if (uses["run"] == origin).any()]
    if not any(word.has_documents for word in words):
        cautions.append(WITHOUT_DOCUMENTS)
    advice = [_advice(word) for word in words if word.is_withheld.any()]
    cautions += advice[:_MOST_ADVICE]
    if more := advice[_MOST_ADVICE:]:
        cautions.append(f"{len(more):,} more words have such senses. The column withheld of shares.tsv marks them.")
    if unseen := (uses["is_unseen"] & uses["label"].isna()).sum():
        cautions.append(
            f"{unseen:,} guesses are from works that the model was not tested on. It may err more there, so their "
            "intervals are wider. To narrow them, label a sample of these works, or train with "
            "protocol=unseen_documents."
        )
    return cautions


def _advice(word: Word) -> str:
    """Say which senses of a word the model cannot tell apart, and which of them most needs more labels."""
    assert word.guesses
    confused, examples = word.guesses.confused, word.guesses.examples
    withheld = sorted(np.flatnonzero(confused.any(axis=1)).tolist(), key=examples.__getitem__)
    # The sense with fewer examples comes first in each pair, and each pair is named once.
    pairs: list[tuple[int, int]] = []
    for sense in withheld:
        pairs += [(sense, other) for other in np.flatnonzero(confused[sense]).tolist() if (other, sense) not in pairs]
    blurred = first_few([f"{word.senses[sense]} from {word.senses[other]}" for sense, other in pairs], 4)
    needs = first_few([f"{word.senses[sense]} ({examples[sense]} tested)" for sense in withheld])
    return (
        f"In its tests on {word.lemma}, the model could not tell {blurred}. "
        f"These senses get no corrected share, and need more labels: {needs}."
    )


def _described(run: str, tested: TestedModel, lemmas: pd.Series, part: str | None) -> str:
    tests = tested.confusion[tested.confusion["lemma"].isin(list(lemmas.unique()))]
    total, right = tests["count"].sum(), tests["count"][tests["gold"] == tests["predicted"]].sum()
    name = f"the {part or 'model'} of run {run[:8]} ({tested.name}), in which {tested.model}"
    words = "these words" if lemmas.nunique() > 1 else "this word"
    if not total:
        return f"{name} was never tested on {words}"
    return f"{name} was right in {right / total:.1%} of {total:,} tests on {words}"
