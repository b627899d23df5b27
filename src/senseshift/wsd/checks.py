"""What a careful colleague would look at before training."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from senseshift.data.checks import Checks
from senseshift.data.selection import some
from senseshift.wsd.evaluation import describe_words
from senseshift.wsd.model import Study
from senseshift.wsd.splits import sentence_of


def look_at(
    study: Study, dropped: Mapping[str, int], rates: Mapping[str, float], fits: int, notes: Sequence[str]
) -> Checks:
    usages, words = study.usages, describe_words(study.usages)
    labels = defaultdict(list)
    for usage in usages:
        labels[usage.lemma, usage.text, usage.start].append(frozenset(usage.senses))
    summary = {
        "examples": len(usages),
        "words": len(words),
        "senses": words["senses"].sum(),
        "documents": len({usage.document for usage in usages} - {None}),
        "distinct sentences": len({sentence_of(usage) for usage in usages}),
        "duplicates of another example": len(usages) - len(labels),
        "uses labelled twice, differently": sum(len(set(senses)) > 1 for senses in labels.values()),
        "splits": len(study.splits),
        "fits ahead": fits,
    }
    tables = {"Data": pd.DataFrame(summary.items(), columns=["count of", "number"]), "Words": words}
    if dropped:
        tables["Dropped"] = pd.DataFrame(dropped.items(), columns=["reason", "examples"])
    if rates:
        tables["Tokens"] = pd.DataFrame([rates])
    found = list(notes)
    for column, remark in (("senses", "one sense, so every model is right"), ("documents", "one document")):
        if single := words["lemma"][words[column] == 1].tolist():
            found.append(f"Words with {remark}: {some(single, 10)}.")
    tested = sum(len(split.test) for split in study.splits)
    if untrained := tested - sum(len(part.test) for part in study.parts()):
        found.append(f"{untrained} test examples have no training example of their word, and count as wrong.")
    if rates.get("subword_rate", 0) > 0.9:
        found.append("subword_rate says little here: this tokenizer starts a word only after a space.")
    return Checks(tables, tuple(found))
