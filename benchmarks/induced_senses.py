"""How good induced senses are, and how often one seems to rise or fall by chance.

    python -m benchmarks.induced_senses gold dataset=wug dataset.path=dwug_en
    python -m benchmarks.induced_senses planted dataset=wug dataset.path=dwug_en
    python -m benchmarks.induced_senses shuffled dataset.periods=null dataset.targets=candidates.txt max_uses=40
    python -m benchmarks.induced_senses blind dataset.periods=null dataset.targets=candidates.txt max_uses=40

The arguments after the part are those of `senseshift induce`. Vectors are cached in the working folder.
"""

import itertools
import json
import random
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from senseshift.cache import Cache
from senseshift.corpus.index import Index
from senseshift.corpus.reference import Reference
from senseshift.data.types import Usage
from senseshift.induce.binary import binary_change
from senseshift.induce.clustering import Consensus, Points
from senseshift.induce.events import find_events
from senseshift.induce.periods import Periods
from senseshift.induce.pipeline import InduceJob
from senseshift.induce.word import InducedWord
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
_METRICS = ["ari", "bcubed_f1", "spearman", "shuffled_spearman", "accuracy", "f1", "senses_mean"]
#: A planted sense has these shares of the last period's uses.
_PLANTED_SHARES = (0.1, 0.2, 0.3)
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


def planted(overrides: Sequence[str]) -> None:
    """Add a few uses of a rarer gold sense to the last period of a word's main sense, and see whether they are found.

    The sentences are real, and only the dates of the planted ones are made up. A sense is found if a cluster matches
    it with an F1 of a half.
    """
    job = _job(overrides)
    periods, sampled, reference, points = _encoded(job)
    jobs = {"without splits": replace(job, clustering=Consensus(split=None)), "with splits": job}
    matches: dict[str, list[float]] = {name: [] for name in jobs}
    last = periods.names[-1]
    for lemma, uses in sampled.items():
        senses = np.array([use.senses[0] if use.senses else "" for use in uses])
        main, *rarer = (np.flatnonzero(senses == sense) for sense, _ in Counter(filter(None, senses)).most_common(3))
        late = sum(uses[row].period == last for row in main)
        for rows, share in itertools.product(rarer, _PLANTED_SHARES):
            count = round(late * share / (1 - share))
            if not 5 <= count <= len(rows) or len(main) - late < 20:
                continue
            added = np.random.default_rng(0).permutation(rows)[:count]
            mixed = [*(uses[row] for row in main), *(replace(uses[row], period=last) for row in added)]
            own = points[lemma].take(np.concatenate([main, added]))
            for name, way in jobs.items():
                matches[name].append(_match(way.induce(mixed, periods, own, reference, _WORKSPACE.seed), count))
    table = [[name, len(found), sum(f1 >= 0.5 for f1 in found), np.mean(found)] for name, found in matches.items()]
    print_table("Planted senses", ["", "planted", "found", "mean F1"], table)


def shuffled(overrides: Sequence[str]) -> None:
    """Deal the periods out among the documents at random, and count the words that seem to have changed.

    The sample and its vectors stay as they are. The splits and the tests are made anew under each shuffle.
    """
    job = _job(overrides)
    periods, sampled, reference, points = _encoded(job)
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
        changed = sum(label.changed for label in map(binary_change, words) if label)
        counts.append([len(words), split, len({event.lemma for event in find_events(words)}), changed])
    rows = [["true dates", *counts[0]], [f"sum of {_SHUFFLES} shuffles", *np.sum(counts[1:], axis=0)]]
    print_table("Words that seem to have changed", ["", "words", "with a split", "with an event", "changed"], rows)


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


def _encoded(job: InduceJob) -> tuple[Periods, dict[str, list[Usage]], Reference, dict[str, Points]]:
    """Return a job's periods, its sampled uses by word, its reference sample, and the uses' vectors by word."""
    found, periods, sampled = job.sample(_WORKSPACE)
    reference = Reference.of(found.unmerged)
    assert job.trainer
    points = job.model.points(sampled, reference, isinstance(found.unmerged[0], Index), job.trainer, _WORKSPACE)
    return periods, sampled, reference, dict(points)


def _match(word: InducedWord, count: int) -> float:
    """Return the F1 of the sense that best matches so many of a word's last uses."""
    hits = (np.sum(word.labels[-count:] == number) for number in range(len(word.senses)))
    return max((2 * hit / (len(sense.uses) + count) for hit, sense in zip(hits, word.senses, strict=True)), default=0)


def _document(use: Usage) -> str:
    """Return what is dated as a whole: a use's document, or the use itself if it has none."""
    return use.document or use.id


if __name__ == "__main__":
    {"gold": gold, "planted": planted, "shuffled": shuffled, "blind": blind}[sys.argv[1]](sys.argv[2:])
