import numpy as np
import pytest

from senseshift.change.controls import Material, Planted
from senseshift.corpus.selecting import index_periods
from senseshift.corpus.shuffling import shuffled
from senseshift.data.types import Gold
from tests.change.books import word
from tests.jobs import job, result

CORPUS = ("dataset=corpora", "dataset.old=old", "dataset.new=new", "dataset.format=tokenised")


@pytest.fixture(autouse=True)
def corpus(project):
    """Synthetic: 20 documents a period, on 30 topics of 12 words. The first words of 10 topics move to the next."""
    rng = np.random.default_rng(0)
    weights = np.linspace(1, 4, 30) / 75
    for name in ("old", "new"):
        (project / name).mkdir()
        for document in range(20):
            lines = []
            for topic in rng.choice(30, 150, p=weights):
                words = [word(topic, n) for n in range(12)]
                if name == "new" and topic < 10:
                    words[0] = word((topic + 1) % 10, 0)
                lines.append(" ".join(rng.choice(words, 10)))
            (project / name / f"{name}{document}.txt").write_text("\n".join(lines))


@pytest.fixture
def periods(workspace):
    return index_periods(job("change", workspace, *CORPUS).dataset.periods, workspace.cache)


def texts(index):
    bounds = index.bounds[index.document_bounds]
    spans = zip(index.documents["name"], bounds, bounds[1:], strict=False)
    return {name: [index.words[token] for token in index.tokens[start:end]] for name, start, end in spans}


def test_a_shuffle_deals_whole_documents_and_keeps_the_sizes(periods, workspace):
    dealt = shuffled(periods, 1, workspace)
    assert texts(dealt[0]) | texts(dealt[1]) == texts(periods[0]) | texts(periods[1])
    assert [len(index.tokens) for index in dealt] == [len(index.tokens) for index in periods]
    assert {name[:3] for name in dealt[0].documents["name"]} == {"old", "new"}
    assert set(dealt[0].documents["name"]) != set(shuffled(periods, 2, workspace)[0].documents["name"])


def test_planting_keeps_every_count_and_moves_the_stated_share(periods, workspace):
    planted, _, gold = Planted(words=20, rates=[0.2, 0.6], min_uses=20).prepare(
        Material(periods, (), Gold()), workspace
    )
    plain = shuffled(periods, 0, workspace)[1]
    assert planted[1].frequencies.equals(plain.frequencies)
    assert (sum(gold.binary.values()), len(gold.binary)) == (20, 40)
    for name, share in gold.graded.items():
        at = planted[1].tokens == plain.words.index(name)
        assert np.mean(planted[1].tokens[at] != plain.tokens[at]) == pytest.approx(share)


def test_planted_change_defeats_frequency_and_not_contexts(workspace):
    def precision(model):
        return result("change", workspace, *CORPUS, "control=planted", "control.min_uses=20", model).metrics[
            "average_precision"
        ]

    assert precision("model=frequency") == pytest.approx(0.5, abs=0.1)
    assert precision("model=collocation") > 0.85


@pytest.mark.parametrize("adjust", ["none", "frequency"])
def test_a_shuffle_is_judged_by_the_real_runs_threshold(adjust, workspace):
    settings = (*CORPUS, "model=collocation", f"adjust={adjust}", "threshold=mean_std", "threshold.k=2")
    real, control = (result("change", workspace, *settings, f"control={name}").metrics for name in ("none", "shuffled"))
    assert control["threshold"] == real["threshold"]
    assert control["false_alarm_rate"] < real["changed_share"] / 2


def test_calibrated_flags_real_change_and_almost_nothing_in_a_fresh_shuffle(workspace):
    settings = (*CORPUS, "model=collocation", "threshold=calibrated")
    scores = result("change", workspace, *settings).scores.set_index("word")
    assert (scores["q_value"][[word(topic, 0) for topic in range(10)]] < 0.05).all()
    assert (scores["changed"] == (scores["q_value"] <= 0.05)).all()
    assert result("change", workspace, *settings, "control=shuffled").metrics["false_alarm_rate"] < 0.01
