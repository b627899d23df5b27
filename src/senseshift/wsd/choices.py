"""What the dev part chooses among a word's fits, and the curves that show why."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from senseshift.errors import InputError
from senseshift.workspace import Workspace
from senseshift.wsd.model import Outcome, Part

Fit = Mapping[str, Any]


def choose(by_rate: Mapping[float, Fit], part: Part, outcome: Outcome) -> None:
    finite = {rate: fit for rate, fit in by_rate.items() if fit["guesses"] is not None}
    if not finite:
        raise InputError(f"Training diverged on {part.word or 'all words'} at every rate. Lower model.learning_rates.")
    rate = max(finite, key=lambda rate: finite[rate]["dev_score"])
    outcome.add(part, finite[rate]["guesses"])
    dev_accuracy = finite[rate]["dev_score"][0] if finite[rate]["dev_score"][0] >= 0 else None
    choice = {"learning_rate": rate, "epoch": finite[rate]["epoch"], "dev_accuracy": dev_accuracy}
    outcome.rows["choices"].append({"lemma": part.word, "fold": part.fold, **choice})


def usual_choice(outcome: Outcome, word: str) -> tuple[float, int]:
    """The rate that the word's folds chose most, and their median epoch at it. An untested word follows all."""
    choices = pd.DataFrame(outcome.rows["choices"])
    if (choices["lemma"] == word).any():
        choices = choices[choices["lemma"] == word]
    rate = float(choices["learning_rate"].mode()[0])
    return rate, int(choices["epoch"][choices["learning_rate"] == rate].quantile(0.5, "higher"))


def curve_rows(part: Part, rate: float, fit: Fit) -> list[dict[str, Any]]:
    history, place = fit["history"], {"lemma": part.word, "fold": part.fold, "learning_rate": rate}
    epochs = enumerate(zip(*history.values(), strict=True), start=1)
    return [{**place, "epoch": epoch, **dict(zip(history, values, strict=True))} for epoch, values in epochs]


def report_curves(rows: Sequence[Mapping[str, Any]], suffix: str, workspace: Workspace) -> None:
    """Means over fits. The fits' own curves would be thousands, so they go in a table."""
    curves = pd.DataFrame(rows).drop(columns=["lemma", "fold"]).groupby(["learning_rate", "epoch"]).mean()
    rates = curves.index.unique("learning_rate")
    for rate, name in itertools.product(rates, curves):
        label = f"{name}/rate {rate:g}" if len(rates) > 1 else name
        workspace.on_curve(label + suffix, curves.loc[rate, name].tolist())
