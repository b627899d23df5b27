import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from senseshift import api
from senseshift.change.pairs.judging import PAIRS_AT_ONCE, uses_within
from senseshift.commands.cache import cache
from senseshift.errors import InputError
from tests import samples
from tests.change.pairs import scorers
from tests.jobs import job

pytestmark = pytest.mark.usefixtures("project")
CORPUS = samples.CHANGE[:3]


@pytest.fixture(autouse=True)
def _nothing_asked():
    scorers.ASKED.clear()


def judged(model, workspace, *settings, max_pairs=500):
    """Run a job on the sample corpus with a pair scorer, and return its result."""
    built = job("change", workspace, *(settings or samples.CHANGE), "model=frequency")
    built = replace(built, model=model, max_pairs=max_pairs)
    assert built.check(workspace).fault is None
    return built.execute(workspace)


@pytest.mark.parametrize(("max_pairs", "uses"), [(1, 1), (5, 1), (6, 2), (1890, 30), (1891, 31), (2000, 31)])
def test_the_sample_is_the_largest_that_the_pairs_allow(max_pairs, uses):
    assert uses_within(max_pairs) == uses


def test_a_plug_in_needs_only_its_target_and_gets_scores_verdicts_evidence_and_pairs(project):
    (project / "mine/model").mkdir(parents=True)
    (project / "mine/model/topic.yaml").write_text("_target_: tests.change.pairs.scorers.SameTopic\n")
    run = api.run("change", *samples.CHANGE, "model=topic", "max_pairs=500", config_dir="mine")
    scores = run.table("scores").set_index("word")
    assert scores["score"].to_dict() == {word: float(old != new) for word, (old, new) in samples.TARGETS.items()}
    assert run.metrics["accuracy"] == 1
    assert set(scores["verdict"]) == {"changed", "no clear evidence"}
    assert run.params["max_pairs"] == "500"
    pairs = run.table("pairs")
    assert pairs.groupby("word").size().tolist() == [16 * 31] * 6
    across = pairs[pairs["first_period"] != pairs["second_period"]]
    assert (1 - across.groupby("word")["similarity"].mean()).to_dict() == scores["score"].to_dict()


def test_a_changed_word_has_evidence_and_a_picture_that_parts_the_periods(workspace):
    found = judged(scorers.SameTopic(), workspace)
    bank = next(one for one in found.evidence if one.word == "bank")
    assert all(side.examples for side in bank.sides)
    assert len({(point.period, point.x > 0) for point in bank.picture}) == 2


def test_the_verdict_does_not_depend_on_the_scorers_scale(workspace):
    plain, scaled = (judged(scorers.Scaled(*ends), workspace).scores.set_index("word") for ends in [(0, 1), (-40, 7)])
    assert scaled["score"]["bank"] == 41
    columns = ["changed", "size", "p_value"]
    pd.testing.assert_frame_equal(plain[columns], scaled[columns], atol=1e-4)


def test_a_widened_run_scores_only_new_pairs(workspace):
    judged(scorers.SameTopic(), workspace, *CORPUS, "dataset.targets=[bank]", max_pairs=200)
    assert len(scorers.ASKED) == 190
    judged(scorers.SameTopic(), workspace, *CORPUS, "dataset.targets=[otter,bank]", max_pairs=500)
    assert len(scorers.ASKED) == len(set(scorers.ASKED)) == 2 * 496


def test_other_settings_and_a_cleared_cache_score_anew(workspace):
    bank = (*CORPUS, "dataset.targets=[bank]")
    for high in (1, 1, 2):
        judged(scorers.Scaled(0, high), workspace, *bank, max_pairs=200)
    assert len(scorers.ASKED) == 2 * 190
    cache("pairs", str(workspace.cache.root))
    judged(scorers.Scaled(0, 1), workspace, *bank, max_pairs=200)
    assert len(scorers.ASKED) == 3 * 190


def test_pairs_whose_words_count_otherwise_are_scored_anew(workspace, project):
    bank = (*CORPUS, "dataset.targets=[bank]")
    (project / "spelling.tsv").write_text("variant\tstandard\nwater\tfish\n")
    assert judged(scorers.BesideWater(), workspace, *bank, max_pairs=200).pairs["similarity"].any()
    respelt = judged(scorers.BesideWater(), workspace, *bank, "dataset.spelling=spelling.tsv", max_pairs=200)
    assert not respelt.pairs["similarity"].any()


def test_a_stopped_run_goes_on_where_it_was(workspace, monkeypatch):
    answer = scorers.SameTopic.similarities

    def stopping(self, first, second):
        if len(scorers.ASKED) >= 2 * PAIRS_AT_ONCE:
            raise KeyboardInterrupt
        return answer(self, first, second)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(scorers.SameTopic, "similarities", stopping)
        judged(scorers.SameTopic(), workspace, *CORPUS, "dataset.targets=[bank]")
    judged(scorers.SameTopic(), workspace, *CORPUS, "dataset.targets=[bank]")
    assert len(scorers.ASKED) == len(set(scorers.ASKED)) == 496


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda count: [1.0] * (count - 1), "one number for each pair"),
        (lambda count: np.ones((count, 2)), "one number for each pair"),
        (lambda count: ["related"] * count, "a list of numbers"),
        (lambda count: [None] + [1.0] * (count - 1), "gave nan for the uses"),
    ],
)
def test_answers_that_are_no_numbers_are_refused(answer, cause, workspace, monkeypatch):
    monkeypatch.setattr(scorers.SameTopic, "similarities", lambda self, first, second: answer(len(first)))
    with pytest.raises(InputError, match=cause):
        judged(scorers.SameTopic(), workspace)


def test_a_damaged_cache_is_named(workspace):
    judged(scorers.SameTopic(), workspace, max_pairs=6)
    next(workspace.cache.root.glob("pairs/*/pairs.sqlite")).write_text("not a database, but long enough to be read")
    with pytest.raises(InputError, match="Cannot use the cached pairs"):
        judged(scorers.SameTopic(), workspace, max_pairs=6)


def test_the_order_of_a_pair_does_not_follow_the_periods(workspace):
    judged(scorers.SameTopic(), workspace, *CORPUS, "dataset.targets=[bank,mouse]")
    topics = [(scorers.topic(one), scorers.topic(other)) for one, other in scorers.ASKED]
    is_old_first = [one in ("river", "farm") for one, other in topics if one != other]
    assert 0.3 < np.mean(is_old_first) < 0.7


def test_a_shuffle_flags_nothing(workspace):
    assert judged(scorers.SameTopic(), workspace, *samples.CHANGE, "control=shuffled").metrics["false_alarm_rate"] == 0


def test_planted_change_is_scored(workspace):
    found = judged(
        scorers.SameTopic(), workspace, *CORPUS, "control=planted", "control.words=4", "min_uses=5", max_pairs=50
    )
    assert set(found.pairs["word"]) >= {word for word, has_changed in found.gold.binary.items() if has_changed} != set()


def test_each_step_is_scored_and_distant_periods_are_not(workspace, project):
    (project / "dated").mkdir()
    for seed, (year, period) in enumerate([(1800, 0), (1850, 0), (1900, 1), (1950, 1)]):
        (project / "dated" / f"{year}.txt").write_text(".\n\n".join(samples.sentences(period, 200, seed)))
    dated = ("dataset=dated", "dataset.path=dated", "dataset.periods=[1800,1850,1900,1950]", "dataset.targets=[bank]")
    found = judged(scorers.SameTopic(), workspace, *dated, max_pairs=50)
    assert found.scores.filter(like="step_to").iloc[0].tolist() == [0, 1, 0]
    compared = set(zip(found.pairs["first_period"], found.pairs["second_period"], strict=True))
    assert set(itertools.combinations(found.periods, 2)) - compared == {("1800", "1900"), ("1850", "1950")}


def test_the_scorer_is_compared_with_peoples_judgments(workspace, project):
    contexts = {"a": (1, "bank water"), "b": (2, "bank fish"), "c": (1, "bank loan"), "d": (2, "bank cow")}
    uses = "".join(f"{name}\t{group}\t{text}\t0:4\n" for name, (group, text) in contexts.items())
    (folder := project / "graph/data/bank").mkdir(parents=True)
    (folder / "uses.csv").write_text(f"identifier\tgrouping\tcontext\tindexes_target_token\n{uses}")
    (folder / "judgments.csv").write_text("identifier1\tidentifier2\tjudgment\nb\ta\t4\na\tc\t1\nd\tb\t1\n")
    found = judged(scorers.SameTopic(), workspace, "dataset=wug", "dataset.path=graph")
    assert (found.metrics["pair_spearman"], found.metrics["judged_pairs"]) == (pytest.approx(1), 3)
    assert len(found.pairs) == 6
    row = found.pairs.set_index(["first", "second"]).loc["bank:a", "bank:b"]
    assert row.tolist() == ["bank", "1", "2", 1, 4]
