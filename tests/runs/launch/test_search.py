"""Searches with the real Optuna plugin."""

from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest
import yaml

from senseshift.runs.tracking.tags import DESCRIPTION
from tests.runs.jobs import MFS, SGNS, TRAPPED, arm, jobs, statuses, sweeps

pytestmark = pytest.mark.skipif(not find_spec("optuna"), reason="needs the optuna extra")

OPTUNA = ("-m", "hydra/sweeper=optuna", "hydra.sweeper.n_trials=4")
NGRAM = ("wsd", "dataset=table", "dataset.path=split.tsv", "protocol=given_split", "model=ngram")
SPACE = "model.c=tag(log,interval(0.001,10))"
PLANTED = ("control=planted", "control.words=4", "control.min_uses=5")


@pytest.fixture(autouse=True)
def split(project):
    table = pd.read_csv("uses.tsv", sep="\t")
    table.assign(split=["train", "train", "dev", "train", "test"] * 18).to_csv("split.tsv", sep="\t", index=False)


def test_a_search_finds_the_highest_dev_accuracy_under_one_parent_and_is_reused(senseshift):
    ended = senseshift(*NGRAM, *OPTUNA, SPACE, "hydra.sweep.dir=search")
    assert ended.code == 0, ended.err
    [parent], runs = sweeps(), jobs()
    assert statuses([parent, *runs]) == ["FINISHED"] * 5
    assert {run.data.tags["mlflow.parentRunId"] for run in runs} == {parent.info.run_id}
    best = max(runs, key=lambda run: run.data.metrics["dev_accuracy_micro"])
    assert best.data.metrics["dev_accuracy_micro"] > min(run.data.metrics["dev_accuracy_micro"] for run in runs)
    found = yaml.safe_load(Path("search/optimization_results.yaml").read_text())
    assert found["best_params"] == {"model.c": float(best.data.params["model.c"])}
    assert found["best_value"] == best.data.metrics["dev_accuracy_micro"]
    for text in (ended.err, parent.data.tags[DESCRIPTION]):
        assert f"({best.info.run_id[:8]}), with dev_accuracy_micro" in text
    assert " accuracy_micro" not in ended.out
    assert f"senseshift wsd model.c={best.data.params['model.c']} dataset=table dataset.path=split.tsv" in ended.err

    assert senseshift(*NGRAM, *OPTUNA, SPACE).out.count("reused") == 4
    assert (len(sweeps()), len(jobs())) == (1, 4)


def test_a_search_over_models_drops_what_one_does_not_use(senseshift):
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/space.yaml").write_text("# @package _global_\nhydra: {sweeper: {params: {model.c: '1,10'}}}")
    space = ("--config-dir", "mine", "experiment=space", "model=mfs,ngram", "hydra/sweeper/sampler=grid")
    ended = senseshift(*NGRAM, *OPTUNA, *space)
    assert ended.code == 0, ended.err
    assert sorted(run.data.params.get("model.c", "") for run in jobs()) == ["", "1", "10"]


def test_a_search_of_change_goes_by_planted_words(senseshift):
    ended = senseshift(*SGNS, *OPTUNA, "hydra.sweeper.n_trials=2", *PLANTED, "model.window=range(1,9)")
    assert ended.code == 0, ended.err
    assert f"with average_precision {max(run.data.metrics['average_precision'] for run in jobs()):.4g}" in ended.err
    assert "For AP and Spearman, p is from a two-sided paired permutation test" in senseshift("report").err


def test_a_failed_trial_stops_the_search_with_its_cause(senseshift):
    arm(1, "raise")
    arm(2, "raise")
    ended = senseshift(*TRAPPED, *OPTUNA, *PLANTED, "threshold.k=1,2")
    assert (ended.code, statuses(sweeps())) == (1, ["FAILED"])
    assert "max_failure_rate=1" in ended.err
    assert "the trap sprang" in sweeps()[0].data.tags[DESCRIPTION]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ([*MFS, "model=ngram", SPACE], "one fixed train, dev and test split"),
        ([*NGRAM, SPACE, "objective=accuracy_micro"], "This task's objective is dev_accuracy_micro"),
        ([*NGRAM, SPACE, "model.train_on_dev=true"], "train_on_dev"),
        ([*NGRAM, SPACE, "hydra.sweeper.direction=minimize"], "would find the worst"),
        ([*NGRAM, SPACE, "hydra/sweeper/sampler=grid"], "GridSampler only supports discrete"),
        ([*NGRAM, SPACE, "hydra.sweeper.storage=sqlite:///o.db"], "fails in Optuna 2"),
        ([*NGRAM, SPACE, "seed=1,2"], "easiest test"),
        ([*NGRAM, "model.c=interval(0,1)"], "model.c=0.0 is not valid"),
        ([*NGRAM, "model.cc=interval(1,2)"], "Did you mean model.c?"),
        ([*SGNS, "model.dim=4,8"], "control=planted"),
        (["timeline", "dataset=table", "dataset.path=uses.tsv", "min_uses=1,2"], "no metric for a search"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_search_that_would_mislead_leaves_no_run(senseshift, command, message):
    ended = senseshift(*command, *OPTUNA)
    assert ended.code == 1
    assert message in ended.err
    assert jobs() == sweeps() == []
