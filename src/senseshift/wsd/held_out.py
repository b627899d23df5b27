"""A model's guesses on the held-out examples, with probabilities that were calibrated on other ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from senseshift.wsd.calibration import Calibration
from senseshift.wsd.model import Outcome, Study, WsdModel
from senseshift.wsd.splits import Split


@dataclass(frozen=True)
class HeldOutResults:
    """A model's guesses on the held-out examples, and the calibrations of their probabilities."""

    outcome: Outcome
    #: For each split, a calibration that saw none of its test examples. Empty if the model gives no probabilities.
    calibrations: list[Calibration]
    #: The calibration from all held-out guesses, which a saved model uses.
    calibration: Calibration | None
    #: None if there is no dev part, or the model trains on it.
    dev_accuracy: float | None


def predict_held_out(model: WsdModel, study: Study, units: np.ndarray) -> HeldOutResults:
    """Have a model guess each split's test examples, and calibrate its probabilities on other examples.

    `units` gives each use the number of what is held out whole with it: its sentence or its document.
    """
    splits = study.splits
    has_dev = _guesses_dev(model, study)
    widened = [replace(split, test=np.union1d(split.test, split.dev)) for split in splits]
    outcome = model.predict(replace(study, splits=widened) if has_dev else study)
    tests = _scored(outcome, study, [split.test for split in splits])
    dev = _scored(outcome, study, [split.dev for split in splits])
    dev_accuracy = float(dev["correct"].mean()) if has_dev else None
    if tests["probability"].isna().all():
        return HeldOutResults(outcome, [], None, dev_accuracy)
    if len(splits) == 1 and has_dev:
        return HeldOutResults(outcome, [_calibration(dev)], _calibration(pd.concat([tests, dev])), dev_accuracy)
    pool = tests
    if inner := calibration_splits(model, study):
        more = model.predict(replace(study, splits=inner, workspace=study.workspace.quiet()))
        pool = pd.concat([tests, _scored(more, study, [split.test for split in inner])])
    others = (pool[~np.isin(units[pool["row"]], units[split.test])] for split in splits)
    return HeldOutResults(outcome, list(map(_calibration, others)), _calibration(pool), dev_accuracy)


def calibration_splits(model: WsdModel, study: Study) -> list[Split]:
    """Return one further split whose tests serve only for calibration, or none if it is not needed.

    A lone split without dev guesses has nothing to calibrate on, so some of its training examples are tested too.
    """
    if len(study.splits) > 1 or _guesses_dev(model, study):
        return []
    inner = [model.calibration_split(study)]
    return inner if next(replace(study, splits=inner).parts(), None) else []


def _guesses_dev(model: WsdModel, study: Study) -> bool:
    """Tell whether there are dev examples that the model does not train on, and so can fairly guess."""
    return not model.learns_from_dev() and any(len(split.dev) for split in study.splits)


def _scored(outcome: Outcome, study: Study, rows_by_fold: Sequence[np.ndarray]) -> pd.DataFrame:
    """Return a table of these rows, with the probability of each one's guess and whether it is correct."""
    scores = []
    for fold, rows in enumerate(rows_by_fold):
        for row in rows.tolist():
            guess = outcome.guesses.get((fold, row))
            is_right = bool(guess and guess.sense in study.usages[row].senses)
            scores.append((row, guess and guess.probability, is_right))
    return pd.DataFrame(scores, columns=["row", "probability", "correct"]).astype({"row": int, "probability": float})


def _calibration(scores: pd.DataFrame) -> Calibration:
    """Fit a calibration on those rows of a table from `_scored` that have a probability."""
    given = scores.dropna()
    return Calibration.fit(given["probability"], given["correct"])
