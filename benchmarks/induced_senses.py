"""How good induced senses are, and how often one seems to rise or fall by chance.

    python -m benchmarks.induced_senses gold dataset=wug dataset.path=dwug_en
    python -m benchmarks.induced_senses shuffled dataset.periods=null dataset.targets=candidates.txt max_uses=40
    python -m benchmarks.induced_senses blind dataset.periods=null dataset.targets=candidates.txt max_uses=40

The arguments after the part are those of `senseshift induce`. Vectors are cached in the working folder.
"""

import json
import random
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from senseshift.cache import Cache
from senseshift.corpus.index import Index
from senseshift.corpus.reference import Reference
from senseshift.data.types import Usage
from senseshift.induce.events import find_events
from senseshift.induce.pipeline import InduceJob
from senseshift.report.render.page import excerpt
from senseshift.runs.building import build_job
from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan
from senseshift.terminal import print_table
from senseshift.workspace import Workspace

_WORKSPACE = Workspace(Cache(Path(".senseshift_cache")), seed=1)
_WAYS = {
    "without the periods": ["model.ignore_period=false", "clustering.split=null"],
    "without their style": ["clustering.split=null"],
    "and split by them (the default)": [],
}
_METRICS = ["words", "ari", "one_cluster_ari", "bcubed_f1", "spearman", "senses_mean", "words_with_event"]
_SHUFFLES = 10
_TOP = 20
_SENTENCES = 8


def gold(overrides: Sequence[str]) -> None:
    """Compare the senses with people's, with and without each step that uses the periods."""
    rows = []
    for name, settings in _WAYS.items():
        metrics = _job([*overrides, *settings]).execute(_WORKSPACE).metrics
        rows.append([name, *(metrics.get(metric) for metric in _METRICS)])
    print_table("Against the annotation", ["", *_METRICS], rows)


def shuffled(overrides: Sequence[str]) -> None:
    """Deal the periods out among the documents at random, and count the words that get a sense that rose or fell.

    The sample and its vectors stay as they are. The splits and the tests are made anew under each shuffle.
    """
    job = _job(overrides)
    found, periods, sampled = job.sample(_WORKSPACE)
    reference = Reference.of(found.unmerged)
    assert job.trainer
    points = dict(job.model.points(sampled, reference, isinstance(found.unmerged[0], Index), job.trainer, _WORKSPACE))
    true = {_document(use): use.period for uses in sampled.values() for use in uses}
    counts = []
    for seed in range(_SHUFFLES + 1):
        dealt = dict(zip(true, random.Random(seed).sample(list(true.values()), len(true)), strict=True))
        dates = dealt if seed else true
        words = []
        for lemma, uses in sampled.items():
            redated = [replace(use, period=dates[_document(use)]) for use in uses]
            words.append(job.induce(redated, periods, points[lemma], reference, _WORKSPACE.seed))
        split = sum(any(sense.split_p_value for sense in word.senses) for word in words)
        counts.append([len(words), split, len({event.lemma for event in find_events(words)})])
    rows = [["true dates", *counts[0]], [f"sum of {_SHUFFLES} shuffles", *np.sum(counts[1:], axis=0)]]
    print_table("Senses that rose or fell", ["", "words", "with a split", "with an event"], rows)


def blind(overrides: Sequence[str]) -> None:
    """Write sentences of the first 20 targets and of `induce`'s top 20 to blind.md, and the two lists to key.json.

    The words are shuffled and have no scores, so a reader can judge which changed in meaning. The sentences are drawn
    anew, from the first and the last third of the documents that have the word.
    """
    job = _job(overrides)
    ranked = job.execute(_WORKSPACE).scores["word"].tolist()
    found = job.sample(_WORKSPACE)[0]
    key = {"change": list(found.targets[:_TOP]), "induce": ranked[:_TOP], "candidates": len(ranked)}
    words = sorted({*found.targets[:_TOP], *ranked[:_TOP]})
    rng = random.Random(0)
    rng.shuffle(words)
    lines = []
    for word in words:
        uses = [use for text in found.unmerged for use in text.uses([word], 1000, seed=2, spread=True)]
        rng.shuffle(uses)
        one_a_document = sorted({use.document: use for use in uses}.values(), key=lambda use: use.year or 0)
        third = max(len(one_a_document) // 3, min(_SENTENCES, len(one_a_document) // 2))
        lines.append(f"\n## {word}")
        for side, own in {"Early": one_a_document[:third], "Late": one_a_document[-third:]}.items():
            lines.append(f"\n{side}:\n")
            for use in rng.sample(own, min(_SENTENCES, len(own))):
                quoted = excerpt(use)
                lines.append(f"- {use.year}: {quoted.before}**{quoted.target}**{quoted.after}")
    Path("blind.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
    Path("key.json").write_text(json.dumps(key, ensure_ascii=False, indent=1), encoding="utf-8")


def _job(overrides: Sequence[str]) -> InduceJob:
    """Build the job that `senseshift induce` would run with these arguments."""
    job = build_job(make_plan(Composer("induce"), overrides, False).jobs[0].settings, _WORKSPACE.cache, "")
    assert isinstance(job, InduceJob)
    return job


def _document(use: Usage) -> str:
    """Return what is dated as a whole: a use's document, or the use itself if it has none."""
    return use.document or use.id


if __name__ == "__main__":
    {"gold": gold, "shuffled": shuffled, "blind": blind}[sys.argv[1]](sys.argv[2:])
