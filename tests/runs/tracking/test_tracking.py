"""What one job leaves, and the store that it leaves it in."""

import hashlib
import json
import os
import re
import shlex
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from senseshift import api
from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan
from senseshift.runs.tracking.records import final_metrics, find_run, in_experiment, job_runs, runs_by_id
from senseshift.runs.tracking.tags import DESCRIPTION
from senseshift.runs.tracking.tracker import Tracker, close_abandoned, safe_key
from tests.runs.jobs import FREQUENCY, MFS, SGNS, TRAPPED, arm, jobs, metrics_in, statuses, store

PROVENANCE = {"metrics.json", "report.html", "config.yaml", "command.txt", "data.json", "versions.json"}


def test_a_change_run_holds_its_settings_numbers_curves_data_and_files(senseshift):
    ended = senseshift(*SGNS, "hydra.run.dir=out")
    [run], client = jobs(), store().client
    assert (ended.code, run.info.status) == (0, "FINISHED")
    assert run.info.run_name == "sgns dim=8 epochs=2 corpora"
    assert run.data.tags["device"] == "cpu"
    assert run.data.params.items() >= {"model": "sgns", "model.dim": "8", "model.window": "10", "seed": "1"}.items()
    assert not [key for key in run.data.params if key.startswith(("trainer", "tracking", "cache_dir", "force"))]
    assert final_metrics(run) == metrics_in("out")
    assert {"threshold", "coverage", "accuracy", "f1", "average_precision"} <= metrics_in("out").keys()
    assert [point.step for point in client.get_metric_history(run.info.run_id, "curve/loss/old")] == [1, 2]

    data = json.loads(Path("out/data.json").read_text())
    assert [one.dataset.digest for one in client.get_run(run.info.run_id).inputs.dataset_inputs] == [
        data["fingerprint"]
    ]
    assert hashlib.sha256(Path("gold.txt").read_bytes()).hexdigest() in data["sha256"].values()
    assert yaml.safe_load(Path("out/config.yaml").read_text())["model"]["dim"] == 8

    files = {file.name: file.read_bytes() for file in Path("out").iterdir() if file.is_file()}
    assert files.keys() >= PROVENANCE | {"scores.tsv", "figure1.png", "figure1.pdf"}
    artifacts = Path("mlartifacts", run.info.run_id, "artifacts")
    assert files == {file.name: file.read_bytes() for file in artifacts.iterdir() if file.is_file()}

    again = senseshift(*shlex.split(Path("out/command.txt").read_text())[1:])
    assert f"Reused the finished run {run.info.run_id[:8]}" in again.err


def test_a_wsd_run_holds_its_numbers_and_predictions(senseshift):
    ended = senseshift(*MFS, "tracking.experiment=l'unità", "tracking.name=baseline")
    [run], [folder] = jobs(), Path("outputs").glob("*/*")
    assert ended.code == 0
    assert "accuracy_micro" in ended.out
    assert (run.info.run_name, store().client.get_experiment(run.info.experiment_id).name) == ("baseline", "l'unità")
    assert final_metrics(run) == metrics_in(folder)
    assert {file.name for file in folder.iterdir()} >= PROVENANCE | {"predictions.tsv"}


def test_a_param_too_long_for_mlflow_still_tells_two_runs_apart(senseshift):
    words = ",".join(["bank"] * 1300)
    senseshift(*MFS, "-m", f"dataset.words=[{words},bank],[{words},mouse]")
    assert len({run.data.params["dataset.words"] for run in jobs()}) == 2


def test_curve_names_fit_mlflow_and_stay_distinct(project):
    from mlflow.entities import Metric

    names = [
        "l'unità",
        "l+unità",
        "a@b",
        "a#b",
        "a,b",
        "5%",
        "[x]",
        "ジョン・ドウ",
        "e\u0301",
        "心",
        "..",
        "a//b",
        "x" * 300,
    ]
    client = store().client
    run_id = client.create_run("0").info.run_id
    client.log_batch(run_id, [Metric(safe_key(f"curve/{name}"), 1.0, 0, 0) for name in names])
    assert len(client.get_run(run_id).data.metrics) == len(names)
    assert safe_key("curve/心") == "curve/心"


def test_curves_of_altered_periods_have_plain_names(senseshift):
    senseshift(*SGNS, "control=planted", "control.words=4", "control.min_uses=5")
    curves = {name for name in jobs()[0].data.metrics if name.startswith("curve/")}
    assert curves == {"curve/loss/old shuffle 0", "curve/loss/new shuffle 0 planted"}


def test_curves_whose_names_read_the_same_stay_apart(project):
    job = make_plan(Composer("wsd"), MFS[1:], False).jobs[0]
    tracker = Tracker(store().uri, "0", None, job)
    tracker.start()
    for value, word in enumerate(["l'unità", "l+unità", "l_unità"]):
        tracker.log_curve(word, [value, value])
    tracker.end("FINISHED")
    assert sorted(jobs()[0].data.metrics.values()) == [0, 1, 2]
    assert jobs()[0].data.metrics["curve/l_unità"] == 0


def test_a_failed_run_has_its_command_and_its_config(senseshift):
    arm(1, "raise")
    assert senseshift(*TRAPPED, "threshold.k=1").code == 1
    [run] = jobs()
    files = Path("mlartifacts", run.info.run_id, "artifacts")
    command = (files / "command.txt").read_text().strip()
    assert "threshold.k=1" in shlex.split(command)
    assert yaml.safe_load((files / "config.yaml").read_text())["threshold"]["k"] == 1
    assert "the trap sprang" in run.data.tags[DESCRIPTION]
    assert command in run.data.tags[DESCRIPTION]


def test_a_run_whose_process_died_keeps_its_command_and_its_config(project):
    job = make_plan(Composer("wsd"), MFS[1:], False).jobs[0]
    Tracker(store().uri, "0", None, job).start()
    close_abandoned(store(), "0", job.settings.key, "FAILED", "Its process died.")
    [run] = jobs()
    assert {file.path for file in store().client.list_artifacts(run.info.run_id)} == {"command.txt", "config.yaml"}
    assert "Its process died." in run.data.tags[DESCRIPTION]
    assert job.command in run.data.tags[DESCRIPTION]


def test_a_moved_project_keeps_its_runs_and_their_files(senseshift, project, monkeypatch):
    senseshift(*MFS)
    monkeypatch.chdir(shutil.move(project, project.with_name("thesis (final) à")))
    assert "Reused" in senseshift(*MFS).err
    assert senseshift(*MFS, "seed=2").code == senseshift("report", "experiment=wsd").code == 0
    assert len(list(Path("mlartifacts").glob("*/artifacts/metrics.json"))) == 2
    assert not project.exists()


def test_a_read_only_store_is_read_and_left_as_it_is_even_in_another_place(senseshift, project, monkeypatch):
    senseshift(*MFS, "-m", "save_model=true")
    run = jobs()[0].info.run_id
    Path("mlflow.db.lock").unlink()
    monkeypatch.chdir(project.parent)
    archive = Path(shutil.move(project, "archive"))
    before = {file: file.read_bytes() for file in archive.rglob("*") if file.is_file()}
    # No permission stops root, so the test tells senseshift, and looks for writes itself.
    access = os.access
    monkeypatch.setattr(
        os, "access", lambda path, mode, **more: "archive" not in str(path) and access(path, mode, **more)
    )
    for command in (["predict", f"run={run}", "text=a bank"], ["report"]):
        ended = senseshift(*command, "tracking.uri=archive/mlflow.db")
        assert ended.code == 0, ended.err
    assert {file: file.read_bytes() for file in archive.rglob("*") if file.is_file()} == before


def test_runs_are_found_among_over_a_thousand_experiments(senseshift):
    senseshift(*MFS)
    rows = [(number, f"other {number}", 2 * 10**12 + number) for number in range(10, 1020)]
    with closing(sqlite3.connect("mlflow.db")) as database, database:
        columns = "experiment_id, name, creation_time, lifecycle_stage"
        database.executemany(f"INSERT INTO experiments ({columns}) VALUES (?, ?, ?, 'active')", rows)
    assert len(api.load_runs()) == len(api.load_runs("wsd")) == 1


def test_runs_are_found_by_awkward_names_and_ids(senseshift):
    senseshift(*MFS, "-m", "seed=1,2,3", "save_model=true")
    first, second, third = (run.info.run_id for run in jobs())
    name, client = 'l\'unità "心" 5%_\\', store().client
    client.set_tag(first, "mlflow.runName", name)
    client.set_tag(second, "mlflow.runName", name.replace("%", "x"))
    client.delete_run(third)
    opened = store()
    assert find_run(opened, name).info.run_id == find_run(opened, first[:6]).info.run_id == first
    assert [run.info.run_id for run in runs_by_id(opened, [first, "", "'", third, second])] == [second, first]
    assert len(in_experiment(opened, "wsd")) == len(job_runs(opened)) == 2


def test_the_setting_beats_the_environment_which_beats_the_default(senseshift, empty_store, monkeypatch):
    for name in ("environment.db", "setting.db"):
        shutil.copy(empty_store, name)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///environment.db")
    senseshift(*MFS)
    senseshift(*MFS, "tracking.uri=setting.db")
    found = [len(jobs(f"sqlite:///{Path(name).resolve()}")) for name in ("mlflow.db", "environment.db", "setting.db")]
    assert found == [0, 1, 1]


@pytest.mark.parametrize(("uri", "message"), [("./mlruns", "plain folder"), ("broken.db", "Cannot use the MLflow")])
def test_an_unusable_store_is_named_before_any_work(senseshift, uri, message):
    Path("broken.db").write_text("not a database\n" * 100)
    ended = senseshift(*FREQUENCY, f"tracking.uri={uri}")
    assert (ended.code, len(ended.err.splitlines())) == (1, 1)
    assert message in ended.err


@pytest.mark.parametrize("dry_run", ["true", "false"])
def test_a_deleted_experiment_is_named(senseshift, dry_run):
    store().client.delete_experiment(store().experiment_id("wsd"))
    ended = senseshift(*MFS, f"dry_run={dry_run}")
    assert ended.code == 1
    assert "was deleted" in ended.err


def test_results_outlive_a_store_that_drops_out_and_reach_it_on_the_repeat(senseshift, monkeypatch):
    from mlflow import MlflowClient

    def refuse(*arguments, **options):
        raise ConnectionError("gone")

    with monkeypatch.context() as patch:
        patch.setattr(MlflowClient, "log_artifacts", refuse)
        ended = senseshift(*MFS, "hydra.run.dir=first")
    assert ended.code == 1
    assert "The results are in" in ended.err
    assert senseshift(*MFS).code == 0
    assert statuses(jobs()) == ["FAILED", "FINISHED"]
    assert final_metrics(jobs()[1]) == metrics_in("first")


def test_a_new_process_prints_only_its_own_lines(forked, tiny_bert):
    ended = forked(*MFS, "model=bert_simple", f"model.encoder={tiny_bert}", "model.epochs=1", "dataset.words=[bank]")
    assert ended.code == 0, ended.err
    own = re.compile(r"(Note: |Training|Tokenising|Encoding|Run [0-9a-f]{32}\.|The run, .*: http://127).*|")
    assert [line for line in ended.err.splitlines() if not own.fullmatch(line)] == []
    assert f"\n{jobs()[0].info.run_name}\n" in ended.out
    assert "curve/train_loss/bank" in jobs()[0].data.metrics
