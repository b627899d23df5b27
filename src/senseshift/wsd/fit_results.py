"""The results of Lightning's fits: the choice among a word's learning rates, and the curves that show why."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from senseshift.errors import InputError
from senseshift.training.history import History
from senseshift.workspace import Workspace
from senseshift.wsd.model import Guess, Outcome, Part

#: With more words than this, a run shows only the curves that average over all words.
_MOST_WORDS_WITH_CURVES = 4


@dataclass
class FitResult(History):
    """The curves and the test guesses from training on one part at one learning rate."""

    #: A guess for each test example, or None in place of the list if training diverged.
    guesses: Sequence[Guess | None] | None = None


def add_best_fit(by_rate: Mapping[float, FitResult], part: Part, outcome: Outcome) -> None:
    """Add the guesses of the learning rate that did best on the dev part to an outcome, and record that choice."""
    finite = {rate: fit for rate, fit in by_rate.items() if fit.guesses is not None}
    if not finite:
        raise InputError(f"Training diverged on {part.word or 'all words'} at every rate. Lower model.learning_rates.")
    rate = max(finite, key=lambda rate: tuple(finite[rate].best_dev_score or ()))
    best = finite[rate]
    outcome.add(part, best.guesses or ())
    accuracy = best.best_dev_score[0] if best.best_dev_score else None
    choice = {"learning_rate": rate, "epoch": best.best_epoch, "dev_accuracy": accuracy}
    outcome.rows["choices"].append({"lemma": part.word, "fold": part.fold, **choice})


def usual_choices(outcome: Outcome, words: Sequence[str]) -> dict[str, tuple[float, int]]:
    """Return for each word the learning rate that its folds chose most often, and their median epoch at that rate.

    A word that was never tested gets the choice of all words together.
    """
    choices = pd.DataFrame(outcome.rows["choices"])
    return dict.fromkeys(words, _usual(choices)) | {word: _usual(own) for word, own in choices.groupby("lemma")}


def _usual(choices: pd.DataFrame) -> tuple[float, int]:
    """Return the commonest learning rate among some choices, and the median epoch at it."""
    rate = float(choices["learning_rate"].mode()[0])
    return rate, int(choices["epoch"][choices["learning_rate"] == rate].quantile(0.5, "higher"))


def curve_rows(part: Part, rate: float, history: History) -> list[dict[str, Any]]:
    """Return a row of the table `curves` for each epoch of a fit. A figure that began late is blank before."""
    place = {"lemma": part.word, "fold": part.fold, "learning_rate": rate}
    epochs = len(history.curves["train_loss"])
    padded = {name: [math.nan] * (epochs - len(values)) + values for name, values in history.curves.items()}
    return [
        {**place, "epoch": epoch + 1, **{name: values[epoch] for name, values in padded.items()}}
        for epoch in range(epochs)
    ]


def report_curves(rows: Sequence[Mapping[str, Any]], workspace: Workspace) -> None:
    """Send the run its learning curves: the means over all fits and, if there are few words, over each word's."""
    table = pd.DataFrame(rows)
    _report_means(table, "", workspace)
    if table["lemma"].nunique() <= _MOST_WORDS_WITH_CURVES:
        for word, own in table[table["lemma"] != ""].groupby("lemma"):
            _report_means(own, f"/{word}", workspace)


def _report_means(table: pd.DataFrame, suffix: str, workspace: Workspace) -> None:
    """Send the run one mean curve for each figure and learning rate, with `suffix` after its name."""
    for rate, own in table.groupby("learning_rate"):
        for name in table.columns.drop(["lemma", "fold", "learning_rate", "epoch"]):
            # A fit that stopped early keeps its last value, or the mean would jump to that of the others.
            means = own.pivot(index="epoch", columns=["lemma", "fold"], values=name).ffill().mean(axis=1)
            label = f"{name}/rate {rate:g}" if table["learning_rate"].nunique() > 1 else name
            workspace.on_curve(label + suffix, means.tolist())
