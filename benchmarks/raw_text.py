"""How often a saved model is right on raw text, and how well its probabilities say so.

python benchmarks/raw_text.py RUN ALL.data.xml [SUBSET ...] tags the file's sentences with `predict`, which is told
nothing of their words. It leaves out the named test sets, such as semeval2007 if that was the model's dev set.
"""

import sys
from pathlib import Path

import pandas as pd

from senseshift import api
from senseshift.data.readers.all_words.reader import read_all_words
from senseshift.terminal import print_table
from senseshift.wsd.calibration import calibration_error


def figures(tagged: pd.DataFrame, gold: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Score the tagged uses that lie on a labelled word, and apart from that those that mark exactly such a word."""
    pairs = tagged.dropna(subset="sense").merge(gold, on="text", suffixes=("", "_gold"))
    pairs = pairs[(pairs["start"] < pairs["end_gold"]) & (pairs["start_gold"] < pairs["end"])]
    pairs["is_right"] = [sense in senses for sense, senses in zip(pairs["sense"], pairs["senses"], strict=True)]
    is_exact = (pairs["start"] == pairs["start_gold"]) & (pairs["end"] == pairs["end_gold"])
    found = {}
    for name, own in (("overlapping", pairs), ("exact", pairs[is_exact])):
        uses = own.groupby("id").agg({"probability": "first", "is_right": "any"})
        found[name] = {
            "tagged": len(uses),
            # A labelled word that was not found counts as wrong.
            "accuracy of all": own.loc[own["is_right"], "id_gold"].nunique() / len(gold),
            "accuracy of tagged": uses["is_right"].mean(),
            "mean probability": uses["probability"].mean(),
            "calibration error": calibration_error(uses["probability"], uses["is_right"]),
        }
    return found


if __name__ == "__main__":
    run, file, *left_out = sys.argv[1:]
    usages = [use for use in read_all_words(Path(file)).usages if use.subset not in left_out]
    gold = pd.DataFrame(map(vars, usages))[["id", "text", "start", "end", "senses"]]
    scores = pd.DataFrame(figures(api.predict(run, gold["text"].unique().tolist()), gold)).T.reset_index(names="span")
    print_table(f"{len(gold):,} labelled words", list(scores), scores.itertuples(index=False))
