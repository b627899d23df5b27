"""A model's guesses on the held-out examples, with probabilities that were calibrated on other ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from senseshift.wsd.calibration import Calibration
from senseshift.wsd.model import Outcome, Study, WsdModel
from senseshift.wsd.splits import Split, inner_splits

# Enough to fit a map of two numbers.
_INNER_TESTS = 200


@dataclass(frozen=True)
class Tested:
    """What a model made of a study."""

    outcome: Outcome
    #: For each split, a map that saw none of its test examples. Empty if the model gives no probabilities.
    calibrations: list[Calibration]
    #: From all held-out guesses, for a saved model.
    calibration: Calibration | None
    dev_accuracy: float | None


def run_tests(model: WsdModel, study: Study, units: np.ndarray) -> Tested:
    """`units` numbers each usage by what is held out whole."""
    splits, has_dev = study.splits, _guesses_dev(model, study)
    widened = [replace(split, test=np.union1d(split.test, split.dev)) for split in splits]
    outcome = model.predict(replace(study, splits=widened) if has_dev else study)
    tests = _scored(outcome, study, [split.test for split in splits])
    dev = _scored(outcome, study, [split.dev for split in splits])
    dev_accuracy = float(dev["correct"].mean()) if has_dev else None
    if tests["probability"].isna().all():
        return Tested(outcome, [], None, dev_accuracy)
    if len(splits) == 1 and has_dev:
        return Tested(outcome, [_fitted(dev)], _fitted(pd.concat([tests, dev])), dev_accuracy)
    pool = tests
    if inner := calibration_splits(model, study):
        more = model.predict(replace(study, splits=inner, workspace=study.workspace.quiet()))
        pool = pd.concat([tests, _scored(more, study, [split.test for split in inner])])
    others = (pool[~np.isin(units[pool["row"]], units[split.test])] for split in splits)
    return Tested(outcome, list(map(_fitted, others)), _fitted(pool), dev_accuracy)


def calibration_splits(model: WsdModel, study: Study) -> list[Split]:
    """A lone split without dev guesses has nothing to calibrate on, so parts of its training data are tested too."""
    if len(study.splits) > 1 or _guesses_dev(model, study):
        return []
    inner = inner_splits(study.splits[0], study.usages, study.workspace.seed, _INNER_TESTS)
    return inner if next(replace(study, splits=inner).parts(), None) else []


def _guesses_dev(model: WsdModel, study: Study) -> bool:
    return not model.learns_from_dev() and any(len(split.dev) for split in study.splits)


def _scored(outcome: Outcome, study: Study, rows_by_fold: Sequence[np.ndarray]) -> pd.DataFrame:
    scores = []
    for fold, rows in enumerate(rows_by_fold):
        for row in rows.tolist():
            guess = outcome.guesses.get((fold, row))
            scores.append((row, guess and guess.probability, bool(guess and guess.sense in study.usages[row].senses)))
    return pd.DataFrame(scores, columns=["row", "probability", "correct"]).astype({"row": int, "probability": float})


def _fitted(scores: pd.DataFrame) -> Calibration:
    given = scores.dropna()
    return Calibration.fit(given["probability"], given["correct"])
