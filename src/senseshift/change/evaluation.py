"""A change job's metrics."""

from collections.abc import Sequence

import pandas as pd

from senseshift.change.controls import Control, Planted, Shuffled
from senseshift.data.types import Gold
from senseshift.stats.change_metrics import change_intervals, change_metrics, rank_correlation


def evaluate(table: pd.DataFrame, targets: Sequence[str], gold: Gold, control: Control, seed: int) -> dict[str, float]:
    scores, changed = table["score"].to_dict(), table["changed"].to_dict()
    metrics = {
        "coverage": sum(word in scores for word in targets) / len(targets) if targets else 1.0,
        **change_metrics(scores, changed, gold),
        **change_intervals(scores, changed, gold, seed),
        "scored_words": len(table),
        "changed_share": table["changed"].mean(),
        "score_mean": table["score"].mean(),
        "score_std": table["score"].std(ddof=0),
    }
    frequency = (table["count_old"] + table["count_new"]).dropna()
    if (correlation := rank_correlation(table["score"][frequency.index], frequency)) is not None:
        metrics["frequency_spearman"] = correlation
    if isinstance(control, Shuffled):
        metrics["false_alarm_rate"] = metrics["changed_share"]
    if isinstance(control, Planted):
        # Over the whole vocabulary, since here every word that was not planted is known to be unchanged.
        planted = [word for word, label in gold.binary.items() if label]
        found, flagged = sum(changed.get(word, False) for word in planted), table["changed"].sum()
        metrics["recall"] = found / len(planted)
        metrics["false_discovery_rate"] = (flagged - found) / max(flagged, 1)
    return {name: float(value) for name, value in metrics.items()}
