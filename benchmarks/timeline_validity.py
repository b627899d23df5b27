"""How often timelines are right, where the truth is known: python -m benchmarks.timeline_validity [PART ...]

The parts `semcor`, `greek` and `greek_groups` need the folder of real data in the variable DATA.
All others are synthetic.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift import api
from senseshift.terminal import print_table
from senseshift.timeline.differences import differences_of
from tests.timeline import simulation
from tests.timeline.simulation import STRONG, WEAK, accuracy, counted, events, leaning_uses

_LEANINGS = {"weak": WEAK, "strong": STRONG}
#: Senses, labels, the lowest and the highest recall, and uses a period.
_MODELS = [
    (2, 200, (0.85, 0.95), 300),
    (3, 100, (0.6, 0.95), 100),
    (3, 300, (0.7, 0.9), 1000),
    (5, 120, (0.15, 0.9), 50),
    (5, 120, (0.15, 0.9), 400),
    (6, 60, (0.3, 0.9), 50),
]
Rows = Iterator[dict[str, object]]


def no_change() -> Rows:
    """Count the words that get an event though no share changes, in ten tables of 200 words."""
    tables = (leaning_uses(np.random.default_rng(seed), [[0.8, 0.2]] * 4, 10, STRONG, 200) for seed in range(10))
    yield {"words with an event": np.mean([events(uses)["lemma"].nunique() / 200 for uses in tables])}


def semcor() -> Rows:
    """Count SemCor's frequent nouns that get an event when its documents get random years, ten times."""
    uses = pd.read_csv(Path(os.environ["DATA"], "wordnet/semcor.tsv.gz"), sep="\t", keep_default_na=False)
    uses = uses.query("pos == 'n'").groupby("lemma").filter(lambda own: len(own) >= 80 and own["sense"].nunique() > 1)
    documents, names = pd.factorize(uses["document"])
    for width in (50, 20):
        flagged = []
        for seed in range(10):
            years = np.random.default_rng(seed).integers(1800, 1900, len(names))[documents]
            flagged.append(events(uses.assign(year=years, period=years // width))["lemma"].nunique())
        yield {"periods": 100 // width, "words": uses["lemma"].nunique(), "with an event": flagged}


def groups() -> Rows:
    """Count the words with a difference among three groups of 15 documents, one of which has another share."""
    rng = np.random.default_rng(0)
    for name, concentration in _LEANINGS.items():
        for share in (0.2, 0.6):
            shares = [[0.8, 0.2], [0.8, 0.2], [1 - share, share]]
            found = differences_of(counted(leaning_uses(rng, shares, 15, concentration, 200)), 10).table
            yield {"leaning": name, "shares": f"0.2, 0.2, {share}", "with a difference": found["lemma"].nunique() / 200}


def greek_groups() -> Rows:
    """Count the differences by genre in Greek, as it is and with the genres dealt at random 100 times."""
    uses = pd.read_csv(Path(os.environ["DATA"], "greek.tsv"), sep="\t")
    uses["work"] = uses["document"] + ", " + uses["work"]
    for dealt, unit in (("document", "document"), ("work", "document"), ("work", "work")):
        genres = uses.groupby(dealt)["genre"].first()

        def count(genre: pd.Series, unit: str = unit) -> int:
            return len(differences_of(counted(uses.assign(period=genre, document=uses[unit])), 10).table)

        deals = (genres.sample(frac=1, random_state=seed).set_axis(genres.index) for seed in range(100))
        with_any = np.mean([count(uses[dealt].map(deal)) > 0 for deal in deals])
        yield {"dealt by": dealt, "unit": unit, "real": count(uses["genre"]), "deals with a difference": with_any}


def coverage() -> Rows:
    """Judge the intervals of labels, in 300 words of two periods."""
    rng = np.random.default_rng(0)
    for name, concentration in _LEANINGS.items():
        for documents in (5, 10, 20, 40):
            for share in (0.1, 0.2, 0.5):
                shares = [[1 - share, share]] * 2
                words = counted(leaning_uses(rng, shares, documents, concentration, 300))
                found = accuracy(words, [shares] * 300)
                setting = {"leaning": name, "documents": documents, "share": share}
                yield setting | {"coverage": found.coverage, "width": found.width}


def power() -> Rows:
    """Find a sense that goes from 0 to 40% in each of 200 words, with 20 documents a period."""
    rng = np.random.default_rng(0)
    for name, concentration in _LEANINGS.items():
        for before, after in ((1, 1), (2, 2), (1, 3)):
            shares = [[1, 0]] * before + [[0.6, 0.4]] * after
            found = events(leaning_uses(rng, shares, 20, concentration, 200)).query("sense == '1'")
            year = 1800 + 50 * before
            yield {
                "leaning": name,
                "periods": f"{before} + {after}",
                "found": found["lemma"].nunique() / 200,
                "as gained": (found["event"] == "gained").sum() / 200,
                "year covered": ((found["year_low"] <= year) & (year <= found["year_high"])).mean(),
            }


def correction() -> Rows:
    """Judge the shares from a model's guesses, in 200 words for each kind of model."""
    rng = np.random.default_rng(0)
    for model in _MODELS:
        for shares, steadiness in (("shifting", 2), ("steady", 6)):
            uses, tests, truth = simulation.guessed_words(rng, 200, *model, steadiness)
            yield {"model": f"{model}, {shares} shares"} | vars(accuracy(counted(uses, tests), truth))
    for name, concentration in _LEANINGS.items():
        for authors in ("seen", "unseen"):
            uses, tests, truth = simulation.guesses_of_authors(rng, 200, concentration, authors == "unseen")
            yield {"model": f"{authors} authors, {name} leaning"} | vars(accuracy(counted(uses, tests), truth))


def greek() -> Rows:
    """Train `ngram` on 100 labels of each Greek word, and compare the timeline of the other uses with their labels."""
    uses = pd.read_csv(Path(os.environ["DATA"], "greek.tsv"), sep="\t")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for authors in ("seen", "unseen"):
            points = pd.concat(_greek_points(uses, authors == "unseen", seed).assign(seed=seed) for seed in range(8))
            points["error"] = (points["share"].fillna(points["raw_share"]) - points["truth"]).abs() / 2
            points["raw_error"] = (points["raw_share"] - points["truth"]).abs() / 2
            for lemma, own in [*points.groupby("lemma"), ("all", points)]:
                periods = own.groupby(["seed", "lemma", "period"])[["error", "raw_error"]].sum()
                harmed = (periods["error"] > periods["raw_error"] + 0.2).mean()
                covered = own["truth"].between(own["low"] - 1e-9, own["high"] + 1e-9).mean()
                shown = {"harmed": harmed, "coverage": covered, "withheld": own["withheld"].mean()}
                yield {"authors": authors, "word": lemma, **periods.mean(), **shown}


def _greek_points(uses: pd.DataFrame, is_unseen: bool, seed: int) -> pd.DataFrame:
    """Return the rows of `shares.tsv` for one draw of labels, with each sense's annotated share as `truth`."""
    shuffled = uses.sample(frac=1, random_state=seed)
    if is_unseen:
        authors = shuffled["document"].drop_duplicates().sample(frac=1, random_state=seed).reset_index(drop=True)
        shuffled = shuffled.sort_values("document", key=lambda names: names.map(pd.Series(authors.index, authors)))
    labelled = shuffled.groupby("lemma").head(100)
    rest = uses.drop(labelled.index)
    if is_unseen:
        rest = rest[~rest.set_index(["lemma", "document"]).index.isin(labelled.set_index(["lemma", "document"]).index)]
    run = api.run("wsd", labelled, "model=ngram", "save_model=true")
    guesses = api.predict(run, rest.drop(columns="sense"))
    found, right = (api.run("timeline", table, "figures=0").table("shares") for table in (guesses, rest))
    truth = right[["lemma", "period", "sense", "share"]].rename(columns={"share": "truth"})
    return found.query("too_few == 0").merge(truth, how="left").fillna({"truth": 0})


def main() -> None:
    """Print a table for each part that is named, or for all."""
    parts = {
        part.__name__: part for part in (no_change, coverage, power, correction, groups, semcor, greek, greek_groups)
    }
    for name in sys.argv[1:] or parts:
        rows = pd.DataFrame(parts[name]())
        print_table(str(parts[name].__doc__), list(rows), rows.values.tolist())


if __name__ == "__main__":
    main()
