"""Tells the runner what the task `induce` runs, and how its results are shown and compared."""

from collections.abc import Mapping

import pandas as pd

from senseshift.induce.pipeline import InduceJob
from senseshift.induce.report.page import UNCHECKED, verdict_of, write_induce_report
from senseshift.induce.result import InduceResult
from senseshift.summary import Passage, Summary
from senseshift.task import Baseline, Metric, Task

#: The most senses that the terminal lists.
_SENSES = 30


def _baselines(metrics: Mapping[str, float], outcomes: pd.DataFrame | None) -> dict[str, Baseline]:
    """Return the baseline that puts all uses of a word into one cluster, if the run had gold senses."""
    if "one_cluster_ari" not in metrics:
        return {}
    found = {name: metrics[f"one_cluster_{name}"] for name in ("ari", "bcubed_f1")}
    return {"one cluster": Baseline(found | {"senses_mean": 1}, None)}


def _summarise(result: InduceResult) -> Summary:
    """Return how many senses were found, and for the terminal a table of the first ones."""
    rows = [
        [word.lemma, sense.name, len(sense.uses), f"{sense.stability:.2f}"]
        for word in result.words
        for sense in word.senses
    ]
    title = f"Induced senses: the first {_SENSES} of {len(rows)}" if len(rows) > _SENSES else "Induced senses"
    senses = Passage.table(title, ["word", "sense", "uses", "stability"], rows[:_SENSES])
    return Summary([verdict_of(result), UNCHECKED], [senses])


TASK = Task(
    title="Sense induction",
    job=InduceJob,
    write=write_induce_report,
    metrics={
        "ari": Metric("ARI", note="ARI and BCubed are means over words. Unassigned uses count as one more cluster."),
        "bcubed_f1": Metric("BCubed F1"),
        "spearman": Metric("Spearman"),
        "senses_mean": Metric("Senses a word", "table", format=".1f"),
        "stability_mean": Metric("Stability", "table", format=".2f"),
        "unassigned_share": Metric("Unassigned", "table", higher_is_better=False),
        "coverage": Metric("Coverage", "table", usual=1, note="Coverage is the share of targets that got a sense."),
        "one_cluster_ari": Metric(place="sweep"),
        "one_cluster_bcubed_f1": Metric(place="sweep"),
    },
    text_columns=["id", "word", "lemma", "sense", "target", "text", "document", "period", "old", "new", "forms", "run"],
    baselines=_baselines,
    summarise=_summarise,
)
