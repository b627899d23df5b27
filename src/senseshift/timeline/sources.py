"""Sentences on who gave a timeline's senses, and how far to trust them."""

from collections import Counter
from collections.abc import Mapping, Sequence

import pandas as pd

from senseshift.data.labels.origin import INDUCED, UNNAMED
from senseshift.errors import first_few
from senseshift.timeline.counts import WordCounts
from senseshift.timeline.labels import TestedModel

_OTHERS = {
    "": "the data's own labels",
    INDUCED: "clusters that were induced without labels",
    UNNAMED: "a model that the table does not name",
}
_CAUTIONS = {
    INDUCED: "Induced senses are a clustering, which nobody has checked. Their errors are unknown and not corrected.",
    UNNAMED: "The table has probabilities and no column run, so its senses are taken for a model's guesses, whose "
    "errors are unknown and not corrected. Add run=NAME, or run predict again.",
}


def source_of(uses: pd.DataFrame, models: Mapping[str, TestedModel], parts: Mapping[str, str]) -> str:
    """`parts` may say which part of a run gave its senses."""
    counts, sources = Counter({"": uses["run"].isna().sum(), **uses["run"].value_counts().to_dict()}), []
    for run, count in (counts := +counts).most_common():
        source = _OTHERS.get(run) or _described(run, models[run], uses["lemma"][uses["run"] == run], parts.get(run))
        sources.append(f"{source}, for {count:,} uses" if len(counts) > 1 else source)
    return "; and from ".join(sources)


def cautions_of(uses: pd.DataFrame, words: Sequence[WordCounts], models: Mapping[str, TestedModel]) -> list[str]:
    cautions = [caution for origin, caution in _CAUTIONS.items() if (uses["run"] == origin).any()]
    hidden = {
        f"{sense} of {word.lemma}": None
        for word in words
        for one in word.guessed
        for sense, is_recognised in zip(word.senses, one.correction.recognised, strict=True)
        if not is_recognised
    }
    if hidden:
        cautions.append(
            f"The model's tests do not show that it recognises {first_few(list(hidden), 10)}. Such a sense cannot be "
            "traced: its guesses give it no lower bound and no event. Annotate more of it."
        )
    elsewhere = sum(
        ((uses["run"] == run) & uses["label"].isna() & ~uses["document"].isin(tested.confusion["document"])).sum()
        for run, tested in models.items()
        if not tested.was_tested_on_new_documents
    )
    if elsewhere:
        cautions.append(
            f"{elsewhere:,} guesses are not known to be from the works that the model was trained and tested on. It "
            "errs more on other works, where the correction is too small and the intervals too narrow. Annotate a "
            "sample of these works, or train with protocol=unseen_documents."
        )
    return cautions


def _described(run: str, tested: TestedModel, lemmas: pd.Series, part: str | None) -> str:
    tests = tested.confusion[tested.confusion["lemma"].isin(list(lemmas.unique()))]
    total, right = tests["count"].sum(), tests["count"][tests["gold"] == tests["predicted"]].sum()
    name = f"the {part or 'model'} of run {run[:8]} ({tested.name}), in which {tested.model}"
    words = "these words" if lemmas.nunique() > 1 else "this word"
    if not total:
        return f"{name} was never tested on {words}"
    return f"{name} was right in {right / total:.1%} of {total:,} tests on {words}"
