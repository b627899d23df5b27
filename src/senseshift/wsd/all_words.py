"""F1 as all-words sets report it: overall, and for the kinds of example that models differ on."""

from collections.abc import Iterator

import pandas as pd

from senseshift.wsd.model import Study
from senseshift.wsd.splits import sentence_of

#: For each column of the F1 table, the predictions' column of answers and the one that says whether they are right.
_ANSWERS = {
    "f1": ("predicted", "correct"),
    "first_sense_f1": ("first_sense", "first_sense_correct"),
    "mfs_f1": ("mfs", "mfs_correct"),
}


def f1_scores(predictions: pd.DataFrame, study: Study) -> tuple[pd.DataFrame, dict[str, float]]:
    """Return a table of F1, overall and for each kind of example, and the same figures as metrics.

    Where every example is answered, F1 is the accuracy.
    """
    rows = []
    metrics: dict[str, float] = {}
    for name, title, is_member in _groups(predictions, study):
        group = predictions[is_member]
        if group.empty:
            continue
        scores = {
            stem: 2 * group[right].sum() / (len(group) + (group[answer] != "").sum())
            for stem, (answer, right) in _ANSWERS.items()
            if answer in group
        }
        rows.append({"examples": title, "tests": len(group), **scores})
        if name:
            metrics[f"f1_{name}"] = scores["f1"]
        else:
            metrics |= scores
    return pd.DataFrame(rows), {name: float(value) for name, value in metrics.items()}


def _groups(predictions: pd.DataFrame, study: Study) -> Iterator[tuple[str, str, pd.Series]]:
    """Yield each kind of example's name among the metrics, its title, and a mask of its predictions.

    The first kind is all examples, and its name is empty.
    """
    by_id = {usage.id: usage for usage in study.usages}
    # These lists have an entry for each fold.
    trained = [study.at(split.train) for split in study.splits]
    words = [{key for use in uses for key in ((use.lemma, use.pos), (use.lemma, None))} for uses in trained]
    has_pos = any(use.pos for uses in trained for use in uses)
    senses = [{(use.lemma, use.senses[0]) for use in uses} for uses in trained]
    in_dev = [set(map(sentence_of, study.at(split.dev))) for split in study.splits]
    tests = pd.DataFrame(
        {
            "subset": use.subset,
            "pos": use.pos,
            "is_dev": sentence_of(use) in in_dev[fold],
            "new_word": (use.lemma, use.pos if has_pos else None) not in words[fold],
            "new_sense": senses[fold].isdisjoint((use.lemma, sense) for sense in use.senses),
        }
        for use, fold in zip(map(by_id.__getitem__, predictions["id"]), predictions["fold"], strict=True)
    )
    yield "", "All", pd.Series(True, predictions.index)
    if tests["is_dev"].any():
        yield "without_dev", "All but the dev sentences", ~tests["is_dev"]
    for column, title in (("subset", "Test set"), ("pos", "Part of speech")):
        for value in sorted(tests[column].dropna().unique()):
            yield f"{column}/{value}", f"{title}: {value}", tests[column] == value
    yield "unseen_words", "Words that training lacks", tests["new_word"]
    yield "unseen_senses", "Senses that training lacks", tests["new_sense"]
    yield "rarer_senses", "Senses other than the most frequent", predictions["mfs_correct"] == 0
