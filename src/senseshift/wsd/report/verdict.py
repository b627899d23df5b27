"""Says in words whether a model beat the stronger of its baselines."""

from collections.abc import Mapping
from dataclasses import dataclass

from senseshift.report.render.tables import p_value, percent
from senseshift.wsd.evaluation import stronger_baseline

TOLD_DOCUMENT = (
    "The model was told each example's document, and may be right by knowing the work alone. Its accuracy does not "
    "hold for new works: protocol=unseen_documents measures that."
)
_BASELINES = {
    "mfs": "the most frequent sense",
    "mfs_document": "the most frequent sense in each work",
    "first_sense": "the dictionary's first sense",
}


@dataclass(frozen=True)
class Verdict:
    """How a model compares with the stronger of its baselines."""

    sentence: str
    is_better: bool


def verdict_of(metrics: Mapping[str, float]) -> Verdict:
    """Return what the paired test in a run's metrics says about the model and its stronger baseline."""
    stem = stronger_baseline(metrics)
    own = metrics["accuracy_micro"]
    theirs = metrics[f"{stem}_micro"]
    p = metrics.get("p_below_baseline", metrics["p_vs_baseline"])
    has_several = sum(f"{name}_micro" in metrics for name in _BASELINES) > 1
    baseline = f"the stronger baseline, {_BASELINES[stem]}" if has_several else _BASELINES[stem]
    is_significant = p < 0.05
    direction = "better" if own > theirs else "worse"
    finding = f"finds the model {direction} than" if is_significant else "cannot tell the model from"
    figures = f"{percent(own)} against {percent(theirs)}, p {'= ' if p >= 0.001 else ''}{p_value(p)}"
    return Verdict(f"A paired test at the 5% level {finding} {baseline} ({figures}).", is_significant and own > theirs)
