"""A table of any size is clustered in bounded memory, or refused before it is encoded."""

import tracemalloc
from collections import Counter

import numpy as np
import pytest

from senseshift.data.types import Usage, UsageSample
from senseshift.induce import capacity, clustering, sampling, senses

TABLE = ("induce", "dataset=table", "dataset.path=uses.tsv")


def drawn(years, max_uses="auto"):
    """The sampled uses by year, given a table's uses by year."""
    dates = Counter(years).elements()
    uses = (Usage(str(row), "bank", "a bank", 2, 6, (), f"book{row % 80}", year) for row, year in enumerate(dates))
    sample = sampling.draw_sample([UsageSample("", tuple(uses))], ["bank", "absent"], max_uses, seed=1)
    return Counter(use.year for use in sampling.uses_by_word(sample, ["bank"])["bank"])


def test_the_default_takes_five_thousand_uses_over_all_periods():
    assert drawn({1820: 15_000, 1850: 14_800, 1899: 200}) == {1820: 2400, 1850: 2400, 1899: 200}
    assert drawn({None: 6000}) == {None: 5000}


def test_a_word_within_the_limit_is_taken_whole_however_uneven_its_periods():
    assert drawn({1820: 4990, 1899: 10}) == {1820: 4990, 1899: 10}
    assert drawn({1820: 12_000, 1899: 12_000}, max_uses=24_000).total() == 24_000


def test_the_checks_say_that_a_table_is_sampled(senseshift, tiny_bert, monkeypatch):
    command = (*TABLE, f"model.encoder={tiny_bert}", "dry_run=true")
    assert "Only a sample" not in senseshift(*command).out
    monkeypatch.setattr(sampling, "_OF_A_TABLE", 40)
    assert "40 of the 45 uses of bank" in " ".join(senseshift(*command).out.split())


@pytest.mark.parametrize("dry_run", ["true", "false"])
def test_a_sample_that_cannot_fit_is_refused_with_a_size_that_can(senseshift, tiny_bert, monkeypatch, dry_run):
    monkeypatch.setattr(capacity, "free_bytes", lambda: 50_000)
    command = (*TABLE, f"model.encoder={tiny_bert}", f"dry_run={dry_run}")
    ended = senseshift(*command, "max_uses=1000")
    assert (ended.code, "Encoding" in ended.err) == (1, False)
    assert "45 uses of bank needs about 81.0 kB of memory, and 50.0 kB are free. Set max_uses=25" in ended.err
    assert senseshift(*command, "max_uses=25").code == 0


@pytest.mark.parametrize(
    "method",
    [
        clustering.Consensus(),
        clustering.AverageLinkage(quantile=0.5),
        clustering.Ward(max_senses=3),
        clustering.KMeans(max_senses=3),
        clustering.AffinityPropagation(damping=0.5),
    ],
    ids=lambda method: type(method).__name__,
)
def test_the_estimate_of_memory_covers_what_clustering_takes(method, monkeypatch):
    def cluster(count):
        vectors = np.random.default_rng(0).normal(size=(count, 8)).astype(np.float32)
        vectors[:, 0] += 5 * (np.arange(count) % 2)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        senses.find_senses(clustering.Points(vectors, np.arange(count) % 9, np.ones(3)), method, 0.02, seed=1)

    monkeypatch.setattr(senses, "_DRAWS", 2)
    cluster(20)  # so that imports are not counted
    tracemalloc.start()
    try:
        cluster(600)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 0.4 < peak / capacity.bytes_needed(600, method) <= 1
