"""Sentences on who gave a timeline's senses, and how far to trust them."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from senseshift.data.labels.origin import INDUCED, UNNAMED
from senseshift.errors import first_few
from senseshift.report.render.tables import counted
from senseshift.timeline.labels import TestedModel
from senseshift.timeline.word import Word

_OTHERS = {
    "": "the data's own labels",
    INDUCED: "clusters that were induced without labels",
    UNNAMED: "a model that the table does not name",
}
_MOST_ADVICE = 5
_CAUTIONS = {
    INDUCED: "Induced senses are a clustering, which nobody has checked. Their errors are unknown and not corrected.",
    UNNAMED: "The table has probabilities and no column run, so its senses are taken for a model's guesses, whose "
    "errors are unknown and not corrected. Add run=NAME, or run predict again.",
}


def source_of(uses: pd.DataFrame, models: Mapping[str, TestedModel], parts: Mapping[str, str]) -> str:
    """Say who gave the senses, as the end of a sentence. `parts` may say which part of a run gave its senses."""
    sources = {_OTHERS[""]: uses["run"].isna().sum()}
    for run, own in uses[["lemma", "label"]].groupby(uses["run"], observed=True):
        if run in _OTHERS:
            sources[_OTHERS[run]] = len(own)
            continue
        sources[f"the labels that run {run[:8]} was trained on"] = own["label"].notna().sum()
        sources[_described(run, models[run], own["lemma"], parts.get(run))] = own["label"].isna().sum()
    counts = (+Counter(sources)).most_common()
    return "; and from ".join(f"{name}, for {counted(size, 'use')}" if counts[1:] else name for name, size in counts)


def cautions_of(uses: pd.DataFrame, words: Sequence[Word]) -> list[str]:
    """Return what a reader must bear in mind about these senses, in whole sentences."""
    cautions = [caution for origin, caution in _CAUTIONS.items() if (uses["run"] == origin).any()]
    if lacking := [word.lemma for word in words if not word.has_documents]:
        which = "" if len(lacking) == len(words) else f" for {first_few(lacking)}"
        cautions.append(
            f"The data names no documents{which}, so intervals and tests assume that every use is from another one. "
            "If several are from one book, the intervals are too narrow, and a finding may be one author's habit."
        )
    advice = [_advice(word) for word in words if word.is_withheld.any()]
    cautions += advice[:_MOST_ADVICE]
    if more := advice[_MOST_ADVICE:]:
        cautions.append(f"{len(more):,} more words have such senses. The column withheld of shares.tsv marks them.")
    if unseen := (uses["is_unseen"] & uses["label"].isna()).sum():
        cautions.append(
            f"The model guessed {counted(unseen, 'use')} in works that it never saw. It may err more there, so their "
            "intervals are wider. To narrow them, label a sample of these works, or train with "
            "protocol=unseen_documents."
        )
    return cautions


def _advice(word: Word) -> str:
    """Say which senses of a word the model cannot tell apart, and which of them most needs more labels."""
    assert word.guesses
    confused = word.guesses.confused
    examples = word.guesses.examples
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
    total = tests["count"].sum()
    right = tests["count"][tests["gold"] == tests["predicted"]].sum()
    name = f"the {part or 'model'} of run {run[:8]} ({tested.name}), in which {tested.model}"
    words = "these words" if lemmas.nunique() > 1 else "this word"
    if not total:
        return f"{name} was never tested on {words}"
    return f"{name} was right in {right / total:.1%} of {total:,} tests on {words}"
