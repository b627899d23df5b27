import numpy as np
import pandas as pd
import pytest

from senseshift.errors import InputError
from tests import samples
from tests.jobs import job, result

pytestmark = pytest.mark.usefixtures("project")
SGNS = ("model.dim=16", "model.sample=0", "model.epochs=10")


@pytest.mark.parametrize(
    "settings",
    [
        SGNS,
        (*SGNS, "model.engine=fast", "measure=euclidean"),
        (*SGNS, "model.engine=fast", "alignment=initialization"),
        (*SGNS, "model.engine=fast", "alignment=temporal_referencing"),
        (*SGNS, "model.engine=fast", "measure=neighbourhood", "measure.k=5"),
        ("model=ppmi_svd", "model.dim=4"),
        ("model=ppmi_svd", "model.dim=4", "alignment=temporal_referencing"),
        ("model=collocation",),
        ("model=contexts",),
        ("experiment=change_best",),
    ],
    ids=" ".join,
)
def test_the_words_that_changed_topic_lead(settings, workspace):
    found = result("change", workspace, *samples.CHANGE, *settings)
    assert set(found.scores["word"][:2]) == {"bank", "mouse"}
    assert list(found.scores.columns[:6]) == ["word", "score", "changed", "is_target", "count_old", "count_new"]
    assert (found.metrics["average_precision"], found.metrics["accuracy"], found.metrics["coverage"]) == (1, 1, 1)


@pytest.mark.parametrize("measure", ["apd", "prt"])
def test_contextual_scores_only_the_targets(measure, workspace, tiny_bert):
    settings = (*samples.CHANGE, "model=contextual", f"model.encoder={tiny_bert}")
    found = result("change", workspace, *settings, f"measure={measure}")
    assert set(found.scores["word"]) == set(samples.TARGETS)
    if measure == "prt":
        assert found.scores["word"][0] == "mouse"  # this random encoder hardly tells bank's two topics apart
        plain = result("change", workspace, *settings, "measure=cosine")
        assert plain.scores.equals(found.scores)
    assert found.pairs.groupby("word").size().tolist() == [100] * len(samples.TARGETS)


def test_frequency_is_relative(workspace, project):
    (project / "old.txt").write_text("a a a b " * 10)
    (project / "new.txt").write_text("a b " * 100)
    scores = result("change", workspace, *samples.CHANGE[:3], "model=frequency").scores.set_index("word")
    assert scores.loc["a", ["score", "count_old", "count_new"]].tolist() == [0.25, 30, 100]


def test_an_absent_target_keeps_its_row_and_counts_as_wrong(workspace, project):
    with (project / "gold.txt").open("a") as gold:
        gold.write("otter_nn\t0\nnull\t0\n")
    built = job("change", workspace, *samples.CHANGE, "model=collocation")
    assert "otter_nn (near misses: otter ×" in " ".join(built.check(workspace).notes)
    found = built.execute(workspace)
    assert found.scores[found.scores["score"].isna()]["word"].tolist() == ["otter_nn", "null"]
    assert (found.metrics["coverage"], found.metrics["accuracy"]) == (0.75, 0.75)


def test_discoveries_need_enough_uses_and_scores_keep_every_word(workspace, project):
    for name, topic in (("old.txt", "cow barn"), ("new.txt", "loan coin")):
        with (project / name).open("a") as corpus:
            corpus.write(f"Rare {topic}.\n" * 6)
    found = result("change", workspace, *samples.CHANGE[:3], "model=collocation")
    assert found.scores["word"][0] == "rare"
    assert set(found.discoveries["word"][:2]) == {"bank", "mouse"}


def test_evidence_shows_each_periods_topic(workspace):
    found = result("change", workspace, *samples.CHANGE, *SGNS, "model.engine=fast")
    bank = next(one for one in found.evidence if one.word == "bank")
    for side, topic in (
        (bank.sides[0], [*samples.TOPICS["river"], "otter"]),
        (bank.sides[1], [*samples.TOPICS["money"], "purse"]),
    ):
        assert len(side.collocates) > 3
        assert {*side.neighbours[:5], *(one.text for one in side.collocates)} <= set(topic)
        assert {one.usage.text[one.usage.start : one.usage.end] for one in side.examples} == {"bank"}


def test_repeats_average_seeds_and_give_their_spread(workspace):
    settings = (*samples.CHANGE, *SGNS, "model.engine=fast")
    one, two = (result("change", workspace, *settings, f"model.repeats={n}").scores.set_index("word") for n in (1, 2))
    # Of two values, the deviation follows from the mean and either one.
    assert two["spread"].to_dict() == pytest.approx(((two["score"] - one["score"]).abs() * 2**0.5).to_dict())
    assert two["spread"].min() > 0


def test_three_periods_show_when_a_word_moved(workspace, project):
    (project / "dated").mkdir()
    for seed, (year, period) in enumerate(((1800, 0), (1850, 0), (1900, 1))):
        (project / "dated" / f"{year}.txt").write_text("\n".join(samples.sentences(period, seed=seed)))
    periods = "dataset.periods=[1800-1849,1850-1899,1900-1949]"
    found = result("change", workspace, "dataset=dated", "dataset.path=dated", periods, "model=collocation")
    bank = found.scores.set_index("word").loc["bank"]
    assert bank["moved_in"] == "1900-1949"
    assert bank["step_to_1850-1899"] < 0.1 < 0.8 < bank["step_to_1900-1949"]


def test_own_vectors_need_no_text(workspace, project):
    rng = np.random.default_rng(0)
    old = pd.DataFrame(rng.normal(size=(60, 5)), [f"w{n}" for n in range(60)])
    new = old[[4, 3, 2, 1, 0]].mul(np.where(old.index == "w7", -1, 1), axis=0)
    for name, vectors in (("old.vec", old), ("new.vec", new)):
        (project / name).write_text("60 5\n" + vectors.to_csv(sep=" ", header=False))
    built = job(
        "change", workspace, "model=vectors", "model.old=old.vec", "model.new=new.vec", "dataset.targets=[w7,W8]"
    )
    assert built.check(workspace).tables["Targets without a vector"].iloc[0].tolist() == ["W8", False, False, "w8"]
    scores = built.execute(workspace).scores
    assert scores["word"][0] == "w7"
    assert scores["score"][0] > 1.9 > 0.05 > scores["score"][1]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (("measure=apd",), "Use measure=cosine"),
        (("model=contextual", "measure=neighbourhood"), "Use measure=apd or prt"),
        (("model=ppmi_svd", "alignment=initialization"), "Use alignment=procrustes"),
    ],
)
def test_parts_that_do_not_fit_are_refused(settings, cause, workspace, tiny_bert):
    if "model=contextual" in settings:
        settings = (*settings, f"model.encoder={tiny_bert}")
    with pytest.raises(InputError, match=cause):
        job("change", workspace, *samples.CHANGE, *settings).check(workspace)


@pytest.mark.parametrize(("rule", "cause"), [("random_words", "scores only targets"), ("calibrated", "Use another")])
def test_a_threshold_that_does_not_fit_the_model_fails_the_checks(rule, cause, workspace, tiny_bert):
    settings = "model=contextual", f"model.encoder={tiny_bert}", f"threshold={rule}"
    assert cause in job("change", workspace, *samples.CHANGE, *settings).check(workspace).fault


def test_targets_that_occur_nowhere_are_found_before_training(workspace):
    built = job("change", workspace, *samples.CHANGE[:3], "dataset.targets=[bnak]")
    assert "None of the targets" in built.check(workspace).fault


def test_a_lone_contextual_target_scores_by_its_own_change(workspace, tiny_bert):
    def score(word):
        settings = ("model=contextual", f"model.encoder={tiny_bert}", "measure=prt", f"dataset.targets=[{word}]")
        return result("change", workspace, *samples.CHANGE[:3], *settings).scores["score"][0]

    assert 2 * score("otter") < score("mouse") < 0.5


@pytest.mark.parametrize("model", ["collocation", "frequency"])
def test_a_word_that_a_middle_period_lacks_is_scored(model, workspace, project):
    (project / "dated").mkdir()
    for year, period in ((1800, 0), (1850, 0), (1900, 1)):
        text = "\n".join(samples.sentences(period))
        (project / "dated" / f"{year}.txt").write_text(text.replace("bank", "") if year == 1850 else text)
    found = result(
        "change", workspace, "dataset=dated", "dataset.path=dated", "dataset.periods=[1800,1850,1900]", f"model={model}"
    )
    assert "bank" in set(found.scores.dropna(subset="score")["word"])


def test_a_contextual_run_is_compared_with_judged_pairs(workspace, project, tiny_bert):
    """Two uses in the same words are as alike as can be, so they must rank above all other pairs."""
    contexts = {"a": (1, "bank water"), "b": (2, "bank water"), "c": (1, "bank loan coin"), "d": (2, "bank cow")}
    uses = "".join(f"{name}\t{group}\t{text}\t0:4\n" for name, (group, text) in contexts.items())
    (folder := project / "graph/data/bank").mkdir(parents=True)
    (folder / "uses.csv").write_text(f"identifier\tgrouping\tcontext\tindexes_target_token\n{uses}")
    settings = "dataset=wug", "dataset.path=graph", "model=contextual", f"model.encoder={tiny_bert}"
    settings += ("model.standardise=false",)
    digest = job("change", workspace, *settings).dataset.digest
    assert "pair_spearman" not in result("change", workspace, *settings).metrics
    (folder / "judgments.csv").write_text("one\tother\tscore\n")
    assert "There is no pair_spearman" in job("change", workspace, *settings).check(workspace).notes[-1]
    # 0 is undecided, a pair has no order, and nobody knows e.
    judged = ["a b 4", "b a 0", "a b 0", "a c 2", "c a 2", "a c 1", "a d 0", "a e 1"]
    (folder / "judgments.csv").write_text("\n".join(["identifier1 identifier2 judgment", *judged]).replace(" ", "\t"))
    found = result("change", workspace, *settings)
    assert found.pairs[["first", "second", "judgment"]].to_numpy().tolist() == [
        ["bank:a", "bank:c", 2],
        ["bank:a", "bank:b", 4],
    ]
    metrics = found.metrics
    assert metrics["judged_pairs"] == 2
    assert metrics["pair_spearman"] == pytest.approx(1)
    assert job("change", workspace, *settings).dataset.digest == digest
