import numpy as np
import pandas as pd
import pytest

from senseshift import api
from senseshift.timeline.correction import Correction
from senseshift.timeline.counts import Guesses, WordCounts
from senseshift.timeline.events import events_of
from tests import samples
from tests.timeline.simulation import guessed_word

PERIODS = "periods=[1800-1849,1850-1899,1900-1949,1950-1999]"


def word(confusion, guesses, labelled=None):
    guesses = np.array(guesses)
    labelled = 0 * guesses if labelled is None else np.array(labelled)
    names = [str(n) for n in range(len(guesses))], list("abc")[: guesses.shape[1]]
    model = Guesses(Correction(np.array(confusion, ndmin=3)), guesses, np.zeros(len(guesses)))
    return WordCounts("w", *names, guesses + labelled, labelled, [model])


def events(counts):
    return events_of([counts], 10)[["sense", "event", "period"]].values.tolist()


def test_two_senses_get_rogan_and_gladens_estimate():
    share, low, high = word([[90, 10], [20, 80]], [[55, 45], [95, 5]]).shares()
    assert share[:, 1] == pytest.approx([(0.45 - 0.1) / (0.8 - 0.1), 0])
    assert low[1, 1] == 0 < high[1, 1]


def test_labels_are_added_as_they_are():
    share, low, _ = word([[90, 10], [20, 80]], [[90, 10]], [[80, 20]]).shares()
    assert share[0] == pytest.approx([0.9, 0.1])
    assert low[0, 1] > 0.05


def test_a_rare_sense_that_the_model_misses_cannot_take_over():
    counts = word([[90, 10, 0], [10, 90, 0], [1, 0, 0]], [[100, 0, 0], [50, 50, 0]])
    share, low, high = counts.shares()
    assert share == pytest.approx(np.array([[1, 0, 0], [0.5, 0.5, 0]]))
    assert low[0, 0] > 0.85
    assert (high[:, 2] > 0.03).all()
    assert events(counts) == [["b", "gained", "1"]]


@pytest.mark.parametrize("confusion", [[[25, 25], [25, 25]], [[60, 0], [40, 0]], [[0, 0], [0, 0]]])
def test_a_model_that_knows_nothing_tells_nothing(confusion):
    counts = word(confusion, [[100, 0], [50, 50]])
    _, low, high = counts.shares()
    assert (low == 0).all()
    assert (high == 1).all()
    assert events(counts) == []


def test_a_model_that_leans_on_the_work_does_not_make_a_rare_sense_absent():
    # In each kind of work it gets the rare sense right half the time, and so its guesses are about the true shares.
    tests = [[[72, 8], [10, 10]], [[10, 10], [8, 72]]] * 4
    guesses = [[82, 18], [18, 82]]
    assert events(word(np.sum(tests, axis=0), guesses)) == [["a", "lost", "1"], ["b", "gained", "1"]]
    assert word(tests, guesses).shares()[0][:, 1] == pytest.approx([0.2, 0.8], abs=0.03)
    assert events(word(tests, guesses)) == []


def test_a_sense_that_is_only_uncertain_was_not_absent():
    counts = word([[21, 9], [9, 21]], [[60, 40], [25, 75]])
    assert counts.shares()[1][0, 1] == 0
    assert ["b", "gained", "1"] not in events(counts)


@pytest.mark.parametrize(("accuracy", "senses"), [(0.7, 2), (0.85, 3), (0.95, 2)])
def test_an_absent_sense_is_seldom_gained_and_intervals_cover(accuracy, senses):
    rng, gained, covered = np.random.default_rng(0), [], []
    for _ in range(60):
        shares = np.column_stack([rng.dirichlet([2] * (senses - 1), 4), np.zeros(4)])
        counts = guessed_word(rng, shares, accuracy)
        _, low, high = counts.shares()
        covered.append((low <= shares + 1e-9) & (shares <= high + 1e-9))
        gained.append(any(event[:2] == [str(senses - 1), "gained"] for event in events(counts)))
    assert np.mean(gained) <= 0.05
    assert np.mean(covered) >= 0.9


def uses(senses, seed, years=None):
    """A fifth of the contexts give nothing away, so a model is about 90% right."""
    rng = np.random.default_rng(seed)
    topics = ["farm" if rng.random() < 0.2 else sense for sense in senses]
    texts = [" ".join(np.insert(rng.choice(samples.TOPICS[topic], 6), 3, "bank")) for topic in topics]
    return pd.DataFrame({"lemma": "bank", "sense": senses, "text": texts, "year": years})


def test_a_models_errors_move_no_gain_and_invent_no_sense(project):
    training = uses(["river", "money"] * 80, 0, [1810, 1960] * 80)
    run = api.run("wsd", training, "model=ngram", "save_model=true")
    years = np.repeat([1810, 1860, 1910, 1960], 80)
    dated = uses(["river"] * 160 + ["river", "money"] * 80, 1, years)
    found = api.run("timeline", dated, f"run={run.id}", PERIODS)
    assert found.table("events")[["sense", "event", "period"]].values.tolist() == [["money", "gained", "1900-1949"]]
    assert found.metrics["distance_to_annotated"] < found.metrics["raw_distance_to_annotated"]

    never = api.predict(run, uses(["river"] * 320, 2, years).drop(columns="sense"))
    found = api.run("timeline", never, PERIODS)
    money = found.table("shares").query("sense == 'money'")
    assert money["raw_share"].mean() > 0.05
    assert money["share"].mean() < money["raw_share"].mean() / 2
    assert money["low"].tolist() == [0] * 4
    assert found.table("events").empty

    # With most rows annotated, the model fills in the rest and overrules nobody.
    partly = dated.assign(sense=dated["sense"].mask(dated.index >= 300))
    money = api.run("timeline", partly, f"run={run.id}", PERIODS).table("shares").query("sense == 'money'")
    assert money["count"].tolist()[:3] == [0, 0, 40]

    # The saved model has seen these answers, so there are no errors to undo.
    seen = training[:120].drop(columns="sense").assign(year=[1810] * 60 + [1960] * 60)
    shares = api.run("timeline", api.predict(run, seen)).table("shares").dropna()
    assert shares["share"].tolist() == [0.5] * 4
    assert shares["low"].tolist() == pytest.approx([0.377] * 4, abs=1e-3)
