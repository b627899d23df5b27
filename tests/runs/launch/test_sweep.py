"""Sweeps under the basic launcher, and their reports."""

import errno
import html
import json
import re
from pathlib import Path

import pandas as pd
import pytest

from senseshift import api
from senseshift.runs.config.composer import Composer
from senseshift.runs.launch.standings import Standings
from senseshift.runs.ledger import EndedJob, Ledger
from senseshift.runs.plan import make_plan
from senseshift.runs.tracking.descriptions import LONGEST
from senseshift.runs.tracking.records import final_metrics, find_sweep
from senseshift.runs.tracking.tags import DESCRIPTION
from tests.runs.jobs import MFS, SGNS, TRAPPED, arm, entries, jobs, metrics_in, statuses, store, sweeps
from tests.samples import CHANGE


def test_a_sweep_has_one_parent_trains_each_embedding_once_and_is_reused(senseshift):
    command = (*SGNS, "-m", "model.dim=8,12", "threshold=mean_std,median")
    ended = senseshift(*command, "hydra.sweep.dir=grid")
    [parent], runs = sweeps(), jobs()
    assert (ended.code, statuses([parent, *runs])) == (0, ["FINISHED"] * 5)
    assert {run.data.tags["mlflow.parentRunId"] for run in runs} == {parent.info.run_id}
    assert ended.err.count("Training") == len(entries("embeddings")) == 2 * 2  # dimensions and periods
    labels = [f"model.dim={dim} threshold={rule}" for dim in (8, 12) for rule in ("mean_std", "median")]
    for number, (run, label) in enumerate(zip(runs, labels, strict=True)):
        assert run.info.run_name.startswith(f"sgns {label.removeprefix('model.')}")
        assert label == " ".join(f"{key}={run.data.params[key]}" for key in ("model.dim", "threshold"))
        assert final_metrics(run) == metrics_in(f"grid/{number}")
        assert "curve/loss/new" in run.data.metrics
    assert senseshift(*command).out.count("reused") == 4
    assert (len(sweeps()), len(jobs()), len(list(Path("multirun").glob("*/*/3")))) == (1, 4, 1)


def test_jobs_that_differ_only_in_an_unused_setting_run_once(senseshift):
    ended = senseshift(*MFS, "-m", "model=ngram,mfs", "model.c=1,10", "+hydra.job.env_set.LAB=1")
    assert "3 distinct jobs" in ended.err
    assert [(run.data.params["model"], run.data.params.get("model.c")) for run in jobs()] == [
        ("ngram", "1"),
        ("ngram", "10"),
        ("mfs", None),
    ]
    assert "model.c" not in jobs()[2].info.run_name


def test_bad_jobs_stop_no_other_and_all_are_named(senseshift):
    command = (*TRAPPED, "-m", "threshold.k=1,2,3")
    arm(1, "exit")
    arm(2, "raise")
    ended = senseshift(*command, "hydra.sweep.dir=first")
    assert (ended.code, statuses(jobs()), statuses(sweeps())) == (1, ["FAILED", "FAILED", "FINISHED"], ["FAILED"])
    assert [line.split()[2] for line in ended.out.splitlines()[-3:]] == ["failed", "failed", "finished"]
    assert "(threshold.k=1): The job's code called sys.exit(0)" in ended.err
    assert "(threshold.k=2): RuntimeError: the trap sprang" in ended.err
    assert "Traceback" not in ended.err
    assert "Traceback" in Path("first/1/error.txt").read_text()
    assert jobs()[1].data.params["threshold.k"] == "2"
    assert "**Failed: 2 of 3 jobs.**" in sweeps()[0].data.tags[DESCRIPTION]
    assert "(threshold.k=2): RuntimeError: the trap sprang" in sweeps()[0].data.tags[DESCRIPTION]
    assert "RuntimeError: the trap sprang" in jobs()[1].data.tags[DESCRIPTION]
    assert "Incomplete: 2 of 3 jobs" in senseshift("report", "output=paper").err
    for file in ("table.md", "table.tex", "table.html", "table.csv", "tests.md", "tests.tex", "tests.html"):
        assert "Incomplete: 2 of 3 jobs" in Path("paper", file).read_text(), file
    assert "the trap sprang" in Path("paper/table.md").read_text()

    again = senseshift(*command)
    assert [line.split()[2] for line in again.out.splitlines()[-3:]] == ["finished", "finished", "reused"]
    assert (again.code, statuses(sweeps())) == (0, ["FINISHED"])
    assert "Failed" not in sweeps()[0].data.tags[DESCRIPTION]
    assert "Incomplete" not in senseshift("report", "experiment=change").err


def test_a_sweeps_parent_holds_the_command_the_table_and_the_best_run(senseshift):
    ended = senseshift(*MFS, "-m", "model=glob([mfs,ngr*])")
    [parent], (mfs, ngram) = sweeps(), jobs()
    assert [mfs.info.run_name, ngram.info.run_name] == [
        "mfs uses.tsv",
        "ngram uses.tsv",
    ]
    description = parent.data.tags[DESCRIPTION]
    assert "senseshift wsd -m dataset=table dataset.path=uses.tsv" in description
    accuracy = ngram.data.metrics["accuracy_micro"]
    best = f"Best run: model=ngram ({ngram.info.run_id[:8]}), with accuracy_micro {accuracy:.4g}"
    assert best in description
    assert best in ended.err
    opening, _, header, _, first, second, *_ = description.splitlines()
    assert opening.startswith("In Accuracy (%), model=ngram is best")
    assert html.unescape(opening) in ended.err
    assert senseshift("report").out.startswith(html.unescape(opening))
    assert header.startswith("| [Compare these runs]")
    assert "Accuracy (%)" in header
    assert ngram.info.run_id in first
    assert f"| &nbsp;&nbsp;{100 * mfs.data.metrics['accuracy_micro']:.4g} |" in second
    assert f"/runs/{parent.info.run_id}?workflowType=machine_learning" in ended.err
    assert "named the right sense" in ngram.data.tags[DESCRIPTION]
    assert [key for key in ngram.data.params if "_target_" in key] == []


def test_a_sweeps_table_finds_its_jobs_without_their_parent(senseshift):
    senseshift(*MFS, "-m", "model=mfs,ngram")
    [parent], client = sweeps(), store().client
    experiment = client.get_experiment(parent.info.experiment_id)
    view = json.loads(experiment.tags[f"mlflow.sharedViewState.sweep-{parent.info.run_id[:8]}"])
    found = client.search_runs([experiment.experiment_id], view["searchFilter"])
    assert {run.info.run_id for run in found} == {run.info.run_id for run in jobs()}
    # MLflow 3.10 reads these without looking whether they are there.
    assert view["runsPinned"] == view["runsHidden"] == view["datasetsFilter"] == []


def standings_of(*overrides, metrics):
    plan = make_plan(Composer("change"), [*CHANGE, *overrides], True)
    endings = [
        EndedJob.of(job, "finished", run_id=f"{number:032}", metrics=own)
        for number, (job, own) in enumerate(zip(plan.jobs, metrics, strict=True))
    ]
    return Standings(plan, endings)


REAL = [{"accuracy": 0.9, "average_precision": 0.6}, {"accuracy": 0.5, "average_precision": 0.8}]
PLANTED = [metrics | {"recall": 0.5, "false_discovery_rate": 0.0} for metrics in REAL]


def test_a_planted_sweep_goes_by_its_objective(project):
    standings = standings_of("control=planted", "model.dim=8,16", metrics=PLANTED)
    assert standings.best() == ["Best run: model.dim=16 (00000000), with average_precision 0.8."]
    assert [one.label for one in standings.ranked()] == ["model.dim=16", "model.dim=8"]
    assert list(standings.metrics)[:2] == ["average_precision", "accuracy"]


def test_real_and_planted_jobs_of_one_sweep_each_go_by_their_own_figure(project):
    real, planted, caution = standings_of("control=none,planted", "model.dim=8,16", metrics=REAL + PLANTED).best()
    assert re.search(r"control=none model.dim=8 .* accuracy 0.9", real)
    assert re.search(r"control=planted model.dim=16 .* average_precision 0.8", planted)
    assert "test figure" in caution


def test_a_long_table_leaves_room_for_the_best_run_and_the_command(project):
    description = standings_of("model.dim=range(2,62)", metrics=REAL * 30).description("1", "#/table", "")
    assert len(description) <= LONGEST
    assert re.search(r"(?s)^\| \[Compare.*no room for the rest.*Best run.*senseshift change -m", description)


def test_reports_by_sweep_experiment_and_runs(senseshift):
    def models(*arguments):
        ended = senseshift("report", *arguments, "output=table")
        assert ended.code == 0, ended.err
        table = pd.read_csv("table/table.csv", encoding="utf-8-sig").set_index("model")
        return table.loc[table["is_baseline"] == 0, "accuracy_micro_mean"].to_dict()

    senseshift(*MFS, "-m", "seed=1,2", "tracking.name=seeds", "hydra.sweep.dir=first")
    senseshift(*MFS, "-m", "model=mfs,ngram")  # takes over the run of seed 1
    one, two, ngram = (run.data.metrics["accuracy_micro"] for run in jobs())
    mean = pytest.approx((one + two) / 2)
    assert models() == {"mfs": one, "ngram": ngram}
    assert "table.tex" in [file.path for file in store().client.list_artifacts(sweeps()[1].info.run_id)]
    assert models("sweep=seeds") == {"mfs": mean}
    assert find_sweep(store(), "first").info.run_name == "seeds"
    assert models("experiment=wsd") == {"mfs": mean, "ngram": ngram}
    assert models(f"runs=[{jobs()[2].info.run_id[:8]}]") == {"ngram": ngram}


def test_a_sweep_over_data_sets_gives_the_table_of_methods_by_sets(senseshift):
    for folder, lines in (("a", None), ("b", 80)):
        Path(folder).mkdir()
        Path(folder, "uses.tsv").write_text("".join(Path("uses.tsv").read_text().splitlines(keepends=True)[:lines]))
    paths = ",".join(str(Path(folder, "uses.tsv").resolve()) for folder in "ab")
    senseshift(*MFS, "-m", "model=mfs,ngram", f"dataset.path={paths}")
    ended = senseshift("report", "rows=model", "columns=dataset", "metrics=[accuracy_micro]", "output=paper")
    assert ended.code == 0, ended.err
    table = pd.read_csv("paper/table.csv", encoding="utf-8-sig")
    assert list(table) == ["model", "a/uses.tsv", "b/uses.tsv", "Mean"]
    accuracies = [run.data.metrics["accuracy_micro"] for run in jobs() if run.data.params["model"] == "ngram"]
    assert table.set_index("model").loc["ngram"].tolist() == pytest.approx([*accuracies, sum(accuracies) / 2])
    assert not any(str(Path.cwd()) in file.read_text() for file in Path("paper").glob("t*"))

    report = api.report(rows="model", metrics=["accuracy_micro"])
    pd.testing.assert_frame_equal(report.table, table)
    assert "as a mean over 2 data sets, model=ngram is best" in report.verdict
    assert html.unescape(sweeps()[0].data.tags[DESCRIPTION]).startswith(report.verdict)
    assert report.tests["sets"].tolist() == [2] * len(report.tests)


def test_a_report_keeps_a_users_files_and_edits_and_replaces_only_its_own(senseshift):
    senseshift(*MFS, "-m")
    Path("paper").mkdir()
    Path("paper/table.tex").write_text("mine")
    assert "kept as table.old1.tex" in senseshift("report", "output=paper").err
    Path("paper/tests.md").write_text("edited")
    senseshift(*MFS, "-m", "seed=2")
    senseshift("report", "output=paper")
    kept = {file.name: file.read_text() for file in Path("paper").glob("*.old*")}
    assert kept == {"table.old1.tex": "mine", "tests.old1.md": "edited"}


def test_a_repeated_sweep_reports_only_the_edited_data(senseshift):
    command = (*MFS, "-m", "dataset.words=[bank]")
    senseshift(*command)
    Path("uses.tsv").write_text(Path("uses.tsv").read_text().replace("\triver\n", "\tmoney\n", 12))
    senseshift(*command)
    senseshift("report", "output=table")
    old, new = (run.data.metrics["accuracy_micro"] for run in jobs())
    table = pd.read_csv("table/table.csv", encoding="utf-8-sig")
    assert old != new
    assert table.loc[table["model"] == "mfs", "accuracy_micro_mean"].tolist() == [pytest.approx(new)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "There is no sweep yet"),
        (["experiment=thesis"], "no runs in an experiment thesis"),
        (["runs=[abcdef12]"], "There is no run abcdef12"),
        (["sweep=a", "runs=b"], "only one of"),
        (["sweeps=a"], "Did you mean sweep?"),
        (["tracking.uri=absent.db"], "does not exist"),
    ],
)
def test_a_report_of_nothing_says_why(senseshift, arguments, message):
    ended = senseshift("report", *arguments)
    assert ended.code == 1
    assert message in ended.err


def test_a_job_whose_end_cannot_be_noted_is_not_called_finished(senseshift, monkeypatch):
    def full_disk(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Ledger, "write", full_disk)
    ended = senseshift(*MFS)
    assert ended.code == 1
    assert "No space left on device" in ended.err
