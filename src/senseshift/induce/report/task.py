"""Tells the runner what the task `induce` runs, and how its results are shown and compared."""

from collections.abc import Mapping

import pandas as pd

from senseshift.induce.pipeline import InduceJob
from senseshift.induce.report.page import write_induce_report
from senseshift.induce.report.verdict import UNCHECKED, finding_of, verdict_of
from senseshift.induce.result import InduceResult
from senseshift.summary import Passage, Summary
from senseshift.task import Baseline, Metric, Outcomes, Task

#: The most senses that the terminal lists.
_SENSES = 30
#: The most words of which the terminal says which sense rose or fell.
_FINDINGS = 10


def _baselines(metrics: Mapping[str, float], outcomes: pd.DataFrame | None) -> dict[str, Baseline]:
    """Return the baseline that puts all uses of a word into one cluster, if the run had gold senses."""
    if "one_cluster_ari" not in metrics:
        return {}
    found = {name: metrics[f"one_cluster_{name}"] for name in ("ari", "bcubed_f1")}
    own = None if outcomes is None else outcomes.assign(**{name: outcomes[f"one_cluster_{name}"] for name in found})
    return {"one cluster": Baseline(found | {"senses_mean": 1}, own)}


def _summarise(result: InduceResult) -> Summary:
    """Return how many senses were found, and for the terminal a table of the first ones and what they show."""
    rows = [
        [word.lemma, sense.name, len(sense.uses), f"{sense.stability:.2f}"]
        for word in result.words
        for sense in word.senses
    ]
    title = f"Induced senses: the first {_SENSES} of {len(rows)}" if len(rows) > _SENSES else "Induced senses"
    senses = Passage.table(title, ["word", "sense", "uses", "stability"], rows[:_SENSES])
    with_events = {event.lemma for event in result.events}
    findings = [f"{word.lemma}: {finding_of(word, result)}" for word in result.words if word.lemma in with_events]
    passages = [senses, Passage("\n".join([verdict_of(result), *findings[:_FINDINGS]]))]
    return Summary([verdict_of(result), UNCHECKED], passages)


TASK = Task(
    title="Sense induction",
    job=InduceJob,
    write=write_induce_report,
    metrics={
        "ari": Metric("ARI", note="ARI and BCubed are means over words. Unassigned uses count as one more cluster."),
        "bcubed_f1": Metric("BCubed F1"),
        "spearman": Metric("Spearman"),
        "shuffled_spearman": Metric(
            "Shuffled Spearman",
            "table",
            higher_is_better=None,
            note="The shuffled Spearman is what a run gets when each word's senses are dealt at random among its uses.",
        ),
        "accuracy": Metric("Accuracy", note="Accuracy and F1 are of whether a word gained or lost a sense."),
        "f1": Metric("F1"),
        "senses_mean": Metric("Senses a word", "table", format=".1f", higher_is_better=None),
        "stability_mean": Metric("Stability", "table", format=".2f"),
        "unassigned_share": Metric("Unassigned", "table", higher_is_better=False),
        "coverage": Metric("Coverage", "table", usual=1, note="Coverage is the share of targets that got a sense."),
        "average_precision": Metric("AP", "job"),
        "words_with_event": Metric(place="sweep", higher_is_better=None),
        "changed_share": Metric(place="sweep", higher_is_better=None),
        "unchanged_accuracy": Metric(place="job", higher_is_better=None),
        "majority_accuracy": Metric(place="job", higher_is_better=None),
        "one_cluster_ari": Metric(place="sweep"),
        "one_cluster_bcubed_f1": Metric(place="sweep"),
    },
    text_columns=[
        *("id", "word", "lemma", "sense", "target", "text", "document", "period", "old", "new", "forms", "run"),
        *("form", "group", "other_group", "author", "title", "work", "unit", "change"),
    ],
    outcomes=Outcomes(
        file="scores.tsv",
        item=["word"],
        unit="word",
        accuracy="",
        items_are="Words",
        unit_is="word",
        folds_are="samples",
        rankings={"spearman": "gold"},
        means=["ari", "bcubed_f1"],
    ),
    baselines=_baselines,
    summarise=_summarise,
)
