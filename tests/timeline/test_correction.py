import numpy as np
import pandas as pd
import pytest

from senseshift import api
from tests import samples
from tests.timeline import simulation
from tests.timeline.simulation import STRONG, WEAK, accuracy, counted

PERIODS = "periods=[1800-1849,1850-1899,1900-1949,1950-1999]"


def guesses_and_tests(confusion, guesses, labelled=()):
    """Return the tables of a word whose senses are a, b and c. `confusion` may have a first axis for documents."""
    confusion = np.array(confusion, ndmin=3)
    tests = [
        ("w", f"d{document}" if len(confusion) > 1 else "", "abc"[gold], "abc"[predicted])
        for (document, gold, predicted), count in np.ndenumerate(confusion)
        for _ in range(count)
    ]
    uses = [
        ("w", period, "abc"[sense], "abc"[sense] if counts is labelled else None)
        for counts in (guesses, labelled)
        for period, row in enumerate(counts)
        for sense, count in enumerate(row)
        for _ in range(count)
    ]
    return (
        pd.DataFrame(uses, columns=["lemma", "period", "sense", "label"]),
        pd.DataFrame(tests, columns=["lemma", "document", "gold", "predicted"]),
    )


def word(*counts):
    return counted(*guesses_and_tests(*counts))[0]


def events(*counts):
    return simulation.events(*guesses_and_tests(*counts))[["sense", "event", "period"]].values.tolist()


def test_with_many_tests_two_senses_get_rogan_and_gladens_estimate():
    found = word([[9000, 1000], [2000, 8000]], [[5500, 4500], [9500, 500]])
    assert found.shares[:, 1] == pytest.approx([(0.45 - 0.1) / (0.8 - 0.1), 0], abs=0.003)
    low, high = found.intervals
    assert low[1, 1] == 0 < high[1, 1]


def test_labels_are_added_as_they_are():
    found = word([[900, 100], [200, 800]], [[900, 100]], [[800, 200]])
    assert found.shares[0] == pytest.approx([0.9, 0.1], abs=0.01)
    assert found.intervals[0][0, 1] > 0.05


def test_a_rare_sense_that_the_model_misses_cannot_take_over():
    counts = [[90, 10, 0], [10, 90, 0], [1, 0, 0]], [[180, 20, 0], [100, 100, 0]]
    found = word(*counts)
    assert found.is_withheld.tolist() == [[False, False, True]] * 2
    assert found.shares[:, 2].max() < 0.03
    assert (found.intervals[1][:, 2] > 0.03).all()
    assert ["b", "gained", 1] in events(*counts)


def test_senses_that_the_model_cannot_tell_apart_get_no_share_and_no_event():
    counts = [[9, 9, 0], [8, 49, 0], [0, 0, 25]], [[20, 180, 100], [120, 80, 100]]
    assert word(*counts).is_withheld.tolist() == [[True, True, False]] * 2
    assert events(*counts) == []


@pytest.mark.parametrize("confusion", [[[25, 25], [25, 25]], [[60, 0], [40, 0]], [[0, 0], [0, 0]]])
def test_a_model_that_knows_nothing_tells_nothing(confusion):
    found = word(confusion, [[100, 0], [50, 50]])
    low, high = found.intervals
    assert found.is_withheld.all()
    assert (high - low).min() > 0.6
    assert events(confusion, [[100, 0], [50, 50]]) == []


def test_a_model_that_leans_on_the_work_does_not_make_a_rare_sense_absent():
    # In each kind of work it gets the rare sense right half the time, and so its guesses are about the true shares.
    tests = [[[72, 8], [10, 10]], [[10, 10], [8, 72]]] * 4
    guesses = [[820, 180], [180, 820]]
    assert events(np.sum(tests, axis=0), guesses) == [["a", "lost", 1], ["b", "gained", 1]]
    assert word(tests, guesses).shares[:, 1] == pytest.approx([0.2, 0.8], abs=0.03)
    assert events(tests, guesses) == [["a", "fell", 1], ["b", "rose", 1]]


def test_a_sense_that_is_only_uncertain_was_not_absent():
    counts = [[24, 6], [6, 24]], [[140, 60], [40, 160]]
    assert word(*counts).intervals[0][0, 1] == 0
    assert ["b", "gained", 1] not in events(*counts)


def test_a_sense_does_not_rise_because_one_that_is_taken_for_it_does():
    found = events([[100, 0, 0], [0, 75, 25], [0, 0, 100]], [[900, 75, 25], [200, 600, 200]])
    assert found == [["a", "fell", 1], ["b", "rose", 1]]


def test_labels_in_one_period_and_guesses_in_the_next_make_no_gain():
    assert events([[85, 15], [15, 85]], [[0, 0], [850, 150]], [[300, 0], [0, 0]]) == []


@pytest.mark.parametrize(("recall", "senses"), [(0.7, 2), (0.85, 3), (0.95, 2)])
def test_an_absent_sense_has_no_event_and_intervals_cover(recall, senses):
    rng, uses, tests, truth = np.random.default_rng(0), [], [], []
    for number in range(20):
        rates = simulation.error_rates(rng, [recall] * senses)
        truth.append(np.column_stack([rng.dirichlet([2] * (senses - 1), 4), np.zeros(4)]))
        right = np.concatenate([rng.choice(senses, 60, p=shares) for shares in truth[-1]])
        table = {"period": np.arange(4).repeat(60), "sense": simulation.guessed(rng, right, rates)}
        uses.append(pd.DataFrame(table).assign(lemma=f"w{number:02}"))
        tests.append(simulation.model_tests(rng, f"w{number:02}", [1 / senses] * senses, rates, 120))
    uses, tests = pd.concat(uses), pd.concat(tests)
    assert str(senses - 1) not in set(simulation.events(uses, tests)["sense"])
    assert accuracy(counted(uses, tests), truth).coverage >= 0.9


@pytest.mark.parametrize(("model", "most"), [((3, 300, (0.7, 0.9), 1000), 0.7), ((5, 120, (0.15, 0.9), 400), 1)])
def test_the_correction_does_no_harm(model, most):
    uses, tests, truth = simulation.guessed_words(np.random.default_rng(0), 20, *model)
    found = accuracy(counted(uses, tests), truth)
    assert found.error <= most * found.raw_error
    assert found.harmed == 0
    assert found.coverage >= 0.9
    assert found.width <= 1.5


@pytest.mark.parametrize("concentration", [WEAK, STRONG])
def test_intervals_hold_on_authors_on_whom_the_model_errs_more(concentration):
    uses, tests, truth = simulation.guesses_of_authors(np.random.default_rng(0), 50, concentration, is_unseen=True)
    found = accuracy(counted(uses, tests), truth)
    assert found.coverage >= 0.9
    assert found.width <= 1.5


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
    assert found.table("events")[["sense", "event", "period"]].values.tolist() == [
        ["money", "gained", "1900-1949"],
        ["river", "fell", "1900-1949"],
    ]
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


def test_guesses_are_never_gained_after_a_person_saw_the_sense_and_say_who_checked_them(project):
    run = api.run("wsd", uses(["river", "money"] * 80, 0), "model=ngram", "save_model=true")
    dated = uses(["money"] + ["river"] * 159 + ["river", "money"] * 80, 1, np.repeat([1810, 1860, 1910, 1960], 80))
    # With every use labelled, the model is shown alone.
    found = api.run("timeline", dated, f"run={run.id}", PERIODS)
    assert found.table("events").query("sense == 'money'")["event"].tolist() == ["rose"]

    undated = dated.assign(period=np.where(dated["year"] < 1900, "early", "late"), year=None)
    found = api.run("timeline", undated, f"run={run.id}")
    assert found.table("events").query("sense == 'money'")["event"].tolist() == ["rose"]

    partly = dated.assign(sense=dated["sense"].where(dated.index == 201))
    attested = api.run("timeline", partly, f"run={run.id}", PERIODS).table("attestations").query("sense == 'money'")
    assert attested["attestation"].tolist() == ["first", "first checked", "last checked", "last"]
    assert attested["checked"].tolist() == [0, 1, 1, 0]
    assert attested["text"].iloc[1] == dated["text"][201]


def test_works_that_the_model_never_saw_get_wider_intervals(project):
    training = uses(["river", "money"] * 80, 0).assign(document=[f"book{n // 8}" for n in range(160)])
    run = api.run("wsd", training, "model=ngram", "save_model=true")
    corpus = uses((["river"] * 9 + ["money"]) * 60, 1, np.repeat([1810, 1960], 300)).drop(columns="sense")
    widths = {}
    for kind in ("book", "letter"):
        tagged = api.predict(run, corpus.assign(document=[f"{kind}{n // 30}" for n in range(600)]))
        shares = api.run("timeline", tagged, PERIODS).table("shares").dropna()
        widths[kind] = (shares["high"] - shares["low"]).mean()
    assert widths["letter"] > widths["book"]


def test_a_row_without_its_target_does_not_shift_the_senses_of_the_others(project):
    run = api.run("wsd", uses(["river", "money"] * 40, 0), "model=ngram", "save_model=true")
    texts = ["no target"] + ["water fish bank boat reed"] * 12 + ["loan coin bank debt cash"] * 12
    dated = pd.DataFrame({"lemma": "bank", "text": texts, "year": [1800] * 13 + [1950] * 12})
    shares = api.run("timeline", dated, f"run={run.id}", PERIODS).table("shares").query("count > 0")
    assert shares[["period", "sense", "count"]].values.tolist() == [
        ["1800-1849", "river", 12],
        ["1950-1999", "money", 12],
    ]


@pytest.mark.parametrize(("origin", "checked"), [("", 1), ("induced", 0)])
def test_a_runs_own_examples_count_as_their_labels_even_outside_the_periods(origin, checked, project):
    training = uses(["river", "money"] * 40, 0, 1750)
    run = api.run("wsd", training.assign(run=origin), "model=ngram", "save_model=true")
    later = uses(["river"] * 80 + ["river", "money"] * 40, 1, np.repeat([1810, 1960], 80))
    corpus = pd.concat([training, later]).drop(columns="sense")
    for table, *more in ((api.predict(run, corpus),), (corpus, f"run={run.id}")):
        found = api.run("timeline", table, PERIODS, *more)
        assert found.table("events").query("sense == 'money'")["event"].tolist() == ["rose"]
        first = found.table("attestations").query("attestation == 'first'")
        assert first[["year", "checked"]].values.tolist() == [[1750, checked]] * 2
    shares = api.run("timeline", corpus, f"run={run.id}", "periods=[1750,1800-1999]").table("shares")
    assert shares[["count", "share"]].values.tolist()[:2] == [[40, 0.5]] * 2
