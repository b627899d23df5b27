"""A finished fit, what the dev part chooses among a word's fits, and the curves that show why."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from senseshift.errors import InputError
from senseshift.workspace import Workspace
from senseshift.wsd.model import Guess, Outcome, Part

_MOST_WORDS_WITH_CURVES = 4


@dataclass
class Fit:
    """One training of one part at one rate."""

    #: Each curve's value at every epoch.
    history: dict[str, list[float]] = field(default_factory=dict)
    #: The best one: on the dev part, or else the last. 0 if none had a finite loss.
    epoch: int = 0
    #: That epoch's dev accuracy, and minus its dev loss, which breaks ties.
    dev_score: tuple[float, float] | None = None
    #: For the test examples. None if it diverged.
    guesses: Sequence[Guess | None] | None = None

    def add_epoch(self, losses: Mapping[str, float], dev: tuple[float, float] | None) -> bool:
        """`dev` is the accuracy and the loss. Returns whether this is the best epoch so far."""
        for name, value in {**losses, **({"dev_accuracy": dev[0], "dev_loss": dev[1]} if dev else {})}.items():
            self.history.setdefault(name, []).append(value)
        if dev:
            if not math.isfinite(dev[1]) or (self.dev_score and (dev[0], -dev[1]) <= self.dev_score):
                return False
            self.dev_score = dev[0], -dev[1]
        self.epoch = len(self.history["train_loss"])
        return True


def choose(by_rate: Mapping[float, Fit], part: Part, outcome: Outcome) -> None:
    finite = {rate: fit for rate, fit in by_rate.items() if fit.guesses is not None}
    if not finite:
        raise InputError(f"Training diverged on {part.word or 'all words'} at every rate. Lower model.learning_rates.")
    rate, best = max(finite.items(), key=lambda pair: tuple(pair[1].dev_score or ()))
    outcome.add(part, best.guesses or ())
    choice = {"learning_rate": rate, "epoch": best.epoch, "dev_accuracy": best.dev_score and best.dev_score[0]}
    outcome.rows["choices"].append({"lemma": part.word, "fold": part.fold, **choice})


def usual_choices(outcome: Outcome, words: Sequence[str]) -> dict[str, tuple[float, int]]:
    """The rate that each word's folds chose most, and their median epoch at it. An untested word follows all."""
    choices = pd.DataFrame(outcome.rows["choices"])
    return dict.fromkeys(words, _usual(choices)) | {word: _usual(own) for word, own in choices.groupby("lemma")}


def _usual(choices: pd.DataFrame) -> tuple[float, int]:
    rate = float(choices["learning_rate"].mode()[0])
    return rate, int(choices["epoch"][choices["learning_rate"] == rate].quantile(0.5, "higher"))


def curve_rows(part: Part, rate: float, fit: Fit) -> list[dict[str, Any]]:
    """A callback's figure that began late is blank before."""
    place, epochs = {"lemma": part.word, "fold": part.fold, "learning_rate": rate}, len(fit.history["train_loss"])
    history = {name: [math.nan] * (epochs - len(values)) + values for name, values in fit.history.items()}
    return [
        {**place, "epoch": epoch + 1, **{name: values[epoch] for name, values in history.items()}}
        for epoch in range(epochs)
    ]


def report_curves(rows: Sequence[Mapping[str, Any]], workspace: Workspace) -> None:
    """Means over all fits and, for a few words, over each word's. The fits' own curves go in a table."""
    table = pd.DataFrame(rows)
    _report_means(table, "", workspace)
    if table["lemma"].nunique() <= _MOST_WORDS_WITH_CURVES:
        for word, own in table[table["lemma"] != ""].groupby("lemma"):
            _report_means(own, f"/{word}", workspace)


def _report_means(table: pd.DataFrame, suffix: str, workspace: Workspace) -> None:
    for rate, own in table.groupby("learning_rate"):
        for name in table.columns.drop(["lemma", "fold", "learning_rate", "epoch"]):
            # A fit that stopped early keeps its last value, or the mean would jump to that of the others.
            means = own.pivot(index="epoch", columns=["lemma", "fold"], values=name).ffill().mean(axis=1)
            label = f"{name}/rate {rate:g}" if table["learning_rate"].nunique() > 1 else name
            workspace.on_curve(label + suffix, means.tolist())
