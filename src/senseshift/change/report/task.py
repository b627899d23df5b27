"""Tells the runner what the task `change` runs, and how its results are shown and compared."""

from collections.abc import Mapping

import pandas as pd

from senseshift.change.listing import ranked
from senseshift.change.pipeline import ChangeJob
from senseshift.change.report.page import with_readable_periods, write_change_report
from senseshift.change.report.verdict import caveats, gold_cautions, verdict
from senseshift.change.report.words import has_own_size
from senseshift.change.result import ChangeResult
from senseshift.change.turnover import BEYOND_CHANCE
from senseshift.errors import first_few
from senseshift.summary import Passage, Summary
from senseshift.task import Baseline, Metric, Outcomes, Task

#: The most words that the terminal lists.
_WORDS = 20
#: The terminal's heading for each column of counts.
_COUNTS = {
    "count_old": "old uses",
    "count_new": "new uses",
    "documents_old": "old docs",
    "documents_new": "new docs",
}


def _baselines(metrics: Mapping[str, float], outcomes: pd.DataFrame | None) -> dict[str, Baseline]:
    """Return, by name, the baseline that calls every word unchanged and, if most have changed, its opposite."""
    if "unchanged_accuracy" not in metrics:
        return {}
    changed = 1 - metrics["unchanged_accuracy"]

    def constant(label: int, accuracy: float, f1: float) -> Baseline:
        # A ranking that ties all words has the share of changed words as its average precision.
        found = {"accuracy": accuracy}
        if changed:
            found |= {"f1": f1, "average_precision": changed}
        if outcomes is None:
            return Baseline(found, None)
        right = {str(label): "1", str(1 - label): "0", "": ""}
        return Baseline(found, outcomes.assign(correct=outcomes.gold_binary.map(right)))

    unchanged = constant(0, metrics["unchanged_accuracy"], 0.0)
    if changed <= 0.5:
        return {"all unchanged (majority)": unchanged}
    return {"all unchanged": unchanged, "all changed (majority)": constant(1, changed, 2 * changed / (1 + changed))}


def _summarise(result: ChangeResult) -> Summary:
    """Return a result's verdict, and for the terminal also its leading words and those that appeared or vanished."""
    result = with_readable_periods(result)
    control = result.control
    opening = [control.caution, verdict(result)] if control.kind else [verdict(result)]
    measured = [control.summary(result.metrics, result.gold)] if control.kind else []
    doubts = caveats(result)
    passages = [Passage("\n".join([*opening, *doubts]))]
    if (words := _leading_words(result)).rows:
        passages.append(words)
    if result.turnover is not None:
        sure = result.turnover[result.turnover["q_value"] <= BEYOND_CHANCE]
        for event, title in (("appeared", "New"), ("vanished", "Vanished")):
            if found := sure["word"][sure["event"] == event].tolist():
                passages.append(Passage(f"{title} words: {first_few(found)}."))
    return Summary([*opening, *measured, *doubts, *gold_cautions(result.metrics)], passages)


def _leading_words(result: ChangeResult) -> Passage:
    """Return a table of the first targets or, if there are none, of the words that changed most."""
    scores = result.scores
    words = ranked(scores[scores["is_target"] == 1])
    title = "Targets"
    if words.empty:
        words = ranked(scores[~(scores[["count_old", "count_new"]].min(axis=1) < result.min_uses)])
        title = "Changed words first" if words["changed"].any() else "The largest differences, none of them a change"
        if scores["count_old"].notna().any():
            title += f", of those with {result.min_uses} uses in both periods"
    elif len(words) > _WORDS:
        title += f": the first {_WORDS} of {len(words)}"
    words = words.head(_WORDS)
    shown = words[["word", "size", "score"] if has_own_size(words) else ["word", "score"]].assign(
        changed=words["changed"].map({1: "yes", 0: "no"}).fillna("not scored")
    )
    if "reason" in words:
        shown["changed"] += words["reason"].fillna("").map(lambda reason: reason and f": {reason}")
    for name, heading in _COUNTS.items():
        if words[name].notna().any():
            shown[heading] = words[name].map("{:.0f}".format)
    return Passage.table(title, shown.columns, shown.itertuples(index=False))


TASK = Task(
    title="Change detection",
    job=ChangeJob,
    write=write_change_report,
    metrics={
        "accuracy": Metric("Accuracy"),
        "f1": Metric("F1"),
        "average_precision": Metric("AP"),
        "spearman": Metric("Spearman"),
        "pair_spearman": Metric(
            "Pair Spearman", note="Pair Spearman compares the cosine of two uses with people's judgment of the pair."
        ),
        "recall": Metric("Recall", note="Rows with a recall are on synthetic change."),
        "false_discovery_rate": Metric(
            "FDR", higher_is_better=False, note="FDR is the share of flagged words that were not planted."
        ),
        "false_alarm_rate": Metric(
            "False alarms",
            higher_is_better=False,
            note="False alarms are words that pass the real threshold in shuffled text.",
        ),
        "threshold": Metric("Threshold value", "table"),
        "coverage": Metric(
            "Coverage",
            "table",
            usual=1,
            note="An unscored target is wrong in accuracy and F1. AP and Spearman leave it out.",
        ),
        "unchanged_accuracy": Metric(place="job"),
        "majority_accuracy": Metric(place="job"),
    },
    text_columns=["word", "moved_in", "reason", "event"],
    outcomes=Outcomes(
        file="gold.tsv",
        item=["word"],
        unit="word",
        accuracy="accuracy",
        items_are="Words",
        unit_is="word",
        folds_are="controls",
        rankings={"average_precision": "gold_binary", "spearman": "gold_graded"},
    ),
    baselines=_baselines,
    summarise=_summarise,
    option_notes={
        "threshold=calibrated": "A calibrated threshold's value is the false discovery rate asked for, and no score.",
        "threshold=above_noise": "Under above_noise, the value is the least size of a change, if a test was possible.",
    },
)
