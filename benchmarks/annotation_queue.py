"""Simulates `senseshift annotate`, with gold labels standing in for a person.

    python benchmarks/annotation_queue.py DATA VECTORS [--development]

DATA is the folder that has greek.tsv and wordnet/semcor.tsv.gz. Each word's vectors from the default encoder are kept
in the folder VECTORS. The SemCor words are the ten most frequent ones, of at most 320 uses, that have a rare sense.
The queue's settings were chosen on the three words of --development. The person is shown no induced clusters.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from senseshift.annotate.classifier import Similarities
from senseshift.annotate.estimates import shares_so_far
from senseshift.annotate.labels import Answer, Label
from senseshift.annotate.pool import Pool
from senseshift.annotate.queue import ENOUGH_USES, Queue, Request
from senseshift.cache import Cache
from senseshift.data.periods import assign_periods
from senseshift.data.types import Usage
from senseshift.encoder.device import Hardware
from senseshift.encoder.uses import UseVectors
from senseshift.induce.model import UseModel
from senseshift.workspace import Workspace
from senseshift.wsd.classifiers.ngrams import NgramCounts
from senseshift.wsd.classifiers.regression import Regression, WordExamples
from senseshift.wsd.models.linear import Hybrid

SEEDS = range(1, 6)
LABELS = 100
DEVELOPMENT = ["get.v", "thing.n", "mean.v"]


def rare_senses(senses: pd.Series) -> list[str]:
    """The senses that have 2% to 10% of a word's uses, and at least the ten that are sought."""
    counts = senses.value_counts()
    return sorted(counts.index[(counts / len(senses)).between(0.02, 0.1) & (counts >= ENOUGH_USES)])


def read_words(data: Path, development: bool) -> dict[str, pd.DataFrame]:
    semcor = pd.read_csv(data / "wordnet/semcor.tsv.gz", sep="\t", keep_default_na=False).assign(year=None, period="")
    tables = dict(list(semcor.groupby(semcor["lemma"] + "." + semcor["pos"])))
    if development:
        return {word: tables[word] for word in DEVELOPMENT}
    ranked = sorted((word for word in tables if len(tables[word]) <= 320), key=lambda word: -len(tables[word]))
    chosen = islice((word for word in ranked if rare_senses(tables[word]["sense"])), 10)
    greek = pd.read_csv(data / "greek.tsv", sep="\t", keep_default_na=False)
    greek["period"] = assign_periods(greek).column
    return dict(list(greek.groupby("lemma"))) | {word: tables[word] for word in chosen}


def vectors_of(word: str, uses: list[Usage], folder: Path) -> UseVectors:
    file = folder / f"{word}.npz"
    if not file.exists():
        workspace = Workspace(Cache(folder / "cache"), 0)
        [(_, vectors)] = UseModel().use_encoder(from_corpus=False).encode({word: uses}, Hardware(), workspace)
        np.savez(file, **vectors._asdict())
    return UseVectors(**np.load(file))


@dataclass
class Simulation:
    """One word under one seed."""

    pool: Pool
    vectors: UseVectors
    #: The keys of the uses that are never shown, since the model is tested on them.
    held_out: frozenset[str]

    @classmethod
    def of(cls, uses: list[Usage], vectors: UseVectors, seed: int, held_out_share: float = 0) -> "Simulation":
        rng = np.random.default_rng(seed)
        ids = {use.id for use in uses if rng.random() < held_out_share}
        pool = Pool.of(sorted(uses, key=lambda use: use.year or 0), seed, labelled=ids, picked=ids)
        rows = [int(use.id) for use in pool.uses]
        held_out = frozenset(key for key, use in zip(pool.keys, pool.uses, strict=True) if use.id in ids)
        return cls(pool, UseVectors(*(layers[:, rows] for layers in vectors)), held_out)

    @cached_property
    def gold(self) -> list[str]:
        return [use.senses[0] for use in self.pool.uses]

    @cached_property
    def similarities(self) -> Similarities:
        return Similarities.of_ngrams(self.pool.uses).with_vectors(self.vectors)

    def labelling(self, sought: str | None) -> Iterator[Label]:
        """Follow the mixed queue. From the first use of the sense `sought` up to its tenth, ask for more of that."""
        labels: list[Label] = []
        while True:
            found = sum(label.answer.sense == sought for label in labels)
            request = Request("likely", sought) if sought and 0 < found < ENOUGH_USES else Request()
            offer = Queue(self.pool, labels, "", self.similarities, {}).next(replace(request, skipped=self.held_out))
            if not offer:
                return
            labels.append(Label(offer.position, "", Answer(self.gold[offer.position])))
            yield labels[-1]

    def in_random_order(self) -> list[int]:
        return [position for position, key in enumerate(self.pool.keys) if key not in self.held_out]

    def labels_to_reach(self, sense: str, positions: Iterator[int]) -> int:
        hits = (count for count, position in enumerate(positions, 1) if self.gold[position] == sense)
        return next(islice(hits, ENOUGH_USES - 1, None))

    @cached_property
    def examples(self) -> WordExamples:
        return WordExamples(self.pool.uses, NgramCounts.of(self.pool.uses), self.vectors.target.mean(axis=0))

    def macro_f1(self, positions: list[int]) -> float:
        """Train the regression of `model=hybrid` on these uses, and test it on the held-out ones."""
        model = Hybrid()
        fitted = Regression.fit(self.examples, np.array(positions), model.c, model.encoder_share, model.document_share)
        test = np.array(sorted(self.pool.positions[key] for key in self.held_out))
        gold = [self.gold[position] for position in test]
        guessed = [guess.sense for guess in fitted.guess(self.examples, test)]
        return f1_score(gold, guessed, labels=sorted(set(gold)), average="macro", zero_division=0)

    def covered(self, labels: list[Label]) -> Iterator[tuple[bool, bool]]:
        """For each period and sense: whether the interval holds the share among all uses, and whether one from all
        labels, taken as if they were random, would."""
        truth = pd.crosstab([use.period for use in self.pool.uses], np.array(self.gold), normalize="index")
        as_if_random = replace(self.pool, orders={period: [] for period in self.pool.orders})
        for label in labels:
            as_if_random.orders[self.pool.uses[label.position].period].append(label.position)
        tables = [shares_so_far(pool, labels).set_index(["period", "sense"]) for pool in (self.pool, as_if_random)]
        for cell in tables[0].dropna(subset="share").index:
            yield tuple(
                one.low[cell] <= truth.loc[cell] + 1e-9 and truth.loc[cell] - 1e-9 <= one.high[cell] for one in tables
            )


def measure(word: str, table: pd.DataFrame, folder: Path) -> dict[str, list[tuple]]:
    uses = [
        Usage(str(number), word, row.text, row.start, row.end, (row.sense,), row.document, row.year, period=row.period)
        for number, row in enumerate(table.itertuples())
    ]
    vectors = vectors_of(word, uses, folder)
    rare = rare_senses(table["sense"])
    is_dated = table["period"].nunique() > 1
    found: dict[str, list[tuple]] = {"reach": [], "f1": [], "coverage": []}
    for seed in SEEDS:
        whole = Simulation.of(uses, vectors, seed)
        for sense in rare:
            by_queue = whole.labels_to_reach(sense, (label.position for label in whole.labelling(sense)))
            found["reach"].append((word, by_queue, whole.labels_to_reach(sense, iter(whole.in_random_order()))))
        # The person who searches wants the rarest sense that has ten uses.
        counts = table["sense"].value_counts()
        rarest = counts[counts >= ENOUGH_USES].index[-1]
        for sought in (None, rarest) if is_dated else ():
            found["coverage"] += whole.covered(list(islice(whole.labelling(sought), LABELS)))

        split = Simulation.of(uses, vectors, seed, held_out_share=0.3)
        queues = [[label.position for label in islice(split.labelling(sought), LABELS)] for sought in (None, rarest)]
        found["f1"].append((word, *map(split.macro_f1, [*queues, split.in_random_order()[:LABELS]])))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("--development", action="store_true")
    arguments = parser.parse_args()
    arguments.vectors.mkdir(exist_ok=True)
    words = read_words(arguments.data, arguments.development)
    found = [measure(word, table, arguments.vectors) for word, table in words.items()]

    def table_of(name: str, *columns: str) -> pd.DataFrame:
        return pd.DataFrame([row for one in found for row in one[name]], columns=list(columns))

    reach = table_of("reach", "word", "queue", "random")
    reach["ratio"] = reach["queue"] / reach["random"]
    print(f"Labels to reach ten uses of a rare sense, medians of {len(reach)} searches")
    print(reach.groupby("word").median().round(2), reach.median(numeric_only=True).round(3), sep="\n")
    f1 = table_of("f1", "word", "mixed", "searching", "random")
    print(f"\nMacro-F1 after {LABELS} labels, means")
    print(f1.groupby("word").mean().round(3), f1.mean(numeric_only=True).round(3), sep="\n")
    coverage = table_of("coverage", "random uses", "all labels")
    print(f"\nCoverage of {len(coverage)} intervals after {LABELS} labels\n{coverage.mean().round(3)}")


if __name__ == "__main__":
    main()
