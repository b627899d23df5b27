"""How often a saved model is right on raw text, and how well its probabilities say so.

python benchmarks/raw_text.py RUN ALL.data.xml tags that file's sentences with `predict`, which is told nothing of their
words. It scores the uses that lie on a labelled word, outside SemEval-2007. The saved calibration has seen the run's
test sets, so it is also fitted again without the set that is scored.
"""

import sys
from pathlib import Path

import pandas as pd

from senseshift import api
from senseshift.data.readers.all_words.reader import read_all_words
from senseshift.terminal import print_table
from senseshift.wsd.calibration import Calibration, calibration_error

DEV = "semeval2007"


def overlaps(tagged: pd.DataFrame, gold: pd.DataFrame) -> pd.DataFrame:
    """Pair each tagged use with the labelled words that share any of its letters."""
    pairs = tagged.dropna(subset="sense").merge(gold, on="text", suffixes=("", "_gold"))
    pairs["is_right"] = [sense in senses for sense, senses in zip(pairs["sense"], pairs["senses"], strict=True)]
    return pairs[(pairs["start"] < pairs["end_gold"]) & (pairs["start_gold"] < pairs["end"])]


def recalibrated(uses: pd.DataFrame) -> dict[str, pd.Series]:
    """Return the uses' probabilities by what they were calibrated on."""
    # One Platt scaling after another is again one. Only the value of a certain guess, the highest, must be put back.
    own = uses["probability"].mask(uses["probability"] == uses["probability"].max(), 1)

    def fitted_on(rows: pd.Series) -> pd.Series:
        return pd.Series(Calibration.fit(own[rows], uses["is_right"][rows])(own), uses.index)

    others = pd.concat(fitted_on(uses["subset"] != name)[rows.index] for name, rows in uses.groupby("subset"))
    return {"as saved": uses["probability"], "the other sets": others, DEV: fitted_on(uses["subset"] == DEV)}


def report(tagged: pd.DataFrame, gold: pd.DataFrame) -> None:
    """Print the accuracy, in which a labelled word that was not found is wrong, and the calibration errors."""
    pairs = overlaps(tagged, gold)
    uses = pairs.groupby("id").agg({"probability": "first", "subset": "first", "is_right": "any"})
    correct = uses.loc[uses["subset"] != DEV, "is_right"]
    scored = gold.loc[gold["subset"] != DEV, "id"]
    accuracy = scored.isin(pairs.loc[pairs["is_right"], "id_gold"]).mean()
    rows = [
        (name, own[correct.index].mean(), correct.mean(), calibration_error(own[correct.index], correct))
        for name, own in recalibrated(uses).items()
    ]
    title = f"{accuracy:.1%} of {len(scored):,} labelled words are right; {len(correct):,} uses lie on them"
    print_table(title, ["calibrated on", "mean probability", "share right", "calibration error"], rows)


if __name__ == "__main__":
    run, file = sys.argv[1:]
    labelled = pd.DataFrame(map(vars, read_all_words(Path(file)).usages))
    labelled = labelled[["id", "text", "start", "end", "senses", "subset"]]
    report(api.predict(run, labelled["text"].unique().tolist()), labelled)
