"""Settings that are each valid, and cannot work together."""

from collections.abc import Sequence
from typing import Any

from senseshift.change.contextual import ENOUGH_TARGETS
from senseshift.change.controls import Control, NoControl, Planted
from senseshift.change.index import Index
from senseshift.change.pretrained_vectors import Vectors
from senseshift.change.scoring import Scorer
from senseshift.change.uses import Period, frequencies
from senseshift.errors import InputError


def refuse_mixed_parts(scorer: Scorer, threshold: Any, control: Control) -> None:
    model, needs = scorer.model, getattr(scorer.alignment, "needs", None)
    if scorer.measure and _flag(scorer.measure, "by_use") != model.by_use:
        fits = "apd or prt" if model.by_use else "cosine, euclidean or neighbourhood"
        raise InputError(f"This measure does not fit the model. Use measure={fits}.")
    if needs and not hasattr(model, needs):
        raise InputError("This alignment changes a training that the model does not have. Use alignment=procrustes.")
    if model.by_use and _flag(threshold, "needs_vocabulary"):
        raise InputError("This threshold needs the whole vocabulary, and the model scores only targets. Use median.")
    if model.by_use and _flag(threshold, "retrains"):
        raise InputError(
            "threshold=calibrated compares words with each other, and a contextual score also reflects how varied a "
            "word's uses are. Use another threshold, and control=shuffled to see its false alarms."
        )
    if isinstance(model, Vectors) and (not isinstance(control, NoControl) or _flag(threshold, "retrains")):
        raise InputError("Controls and threshold=calibrated train on shuffled text, which model=vectors cannot do.")


def data_misfit(scorer: Scorer, control: Control, periods: Sequence[Period], targets: Sequence[str]) -> str | None:
    """Returned and not raised, because a dry run still has the data's counts to show."""
    model, has_text = scorer.model, isinstance(periods[0], Index)
    counts = [frequencies(period) for period in (periods[0], periods[-1])]
    if isinstance(model, Vectors):
        return None if len(periods) == 2 else f"model=vectors compares two periods, and the dataset has {len(periods)}."
    if counts[0].empty:
        return "This dataset has no text, so it fits only model=vectors."
    if not has_text and not model.by_use:
        return "This dataset holds sampled uses and no running text to train on. Use model=contextual."
    if isinstance(control, Planted):
        return None if has_text else "control=planted needs running text, and this dataset holds only sampled uses."
    if model.by_use and not targets:
        return "This model scores only targets. Name some with dataset.targets."
    if model.by_use and len(targets) < ENOUGH_TARGETS:
        if scorer.adjust != "none":
            return f"adjust=frequency needs {ENOUGH_TARGETS} targets with this model. Leave it out."
        if getattr(model, "markers", None) and getattr(model, "standardise", False):
            return f"With markers, standardising needs {ENOUGH_TARGETS} targets. Set model.standardise=false."
    if targets and not model.scorable(periods, targets).isin(targets).any():
        return (
            f"None of the targets, such as {targets[0]}, has enough uses in both periods to be scored. "
            "dry_run=true lists their counts and near misses."
        )
    return None


def _flag(part: Any, name: str) -> bool:
    """A marker on a class, or on the function behind its bound settings."""
    return getattr(getattr(part, "func", part), name, False)
