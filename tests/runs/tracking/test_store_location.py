"""A store stays one store wherever it lies, and a copy of it leaves the original alone."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from mlflow.cli import cli

from senseshift import api
from senseshift.runs.tracking.store import sqlite_file, tracking_uri
from tests.runs.jobs import MFS, jobs, store


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


@pytest.mark.parametrize("name", ["my%20corpus", "what?", "100% #1"])
def test_a_folder_with_the_syntax_of_a_url_has_one_store(senseshift, project, monkeypatch, name):
    folder = project.with_name(name)
    monkeypatch.chdir(shutil.move(project, folder))
    assert senseshift(*MFS, "save_model=true", "tracking.name=mine").code == 0
    assert "Reused" in senseshift(*MFS, "save_model=true").err
    assert senseshift("report", "runs=[mine]").code == 0
    assert len(api.predict("mine", "a bank")) == 1
    assert list(folder.parent.iterdir()) == [folder]


def test_a_path_is_taken_as_typed_and_a_uri_as_sqlalchemy_takes_it(project):
    for typed, name in [("a%20b?.db", "a%20b?.db"), ("sqlite:///a%20b.db?timeout=9", "a b.db")]:
        uri = tracking_uri(typed)
        assert sqlite_file(uri) == project / name
        assert tracking_uri(uri) == uri


@pytest.mark.parametrize("with_files", [True, False])
def test_work_in_a_copy_leaves_the_original_alone(senseshift, project, monkeypatch, with_files):
    senseshift(*MFS, "-m", "seed=1,2", "save_model=true")
    copy = project.with_name("copy")
    shutil.copytree(project, copy, ignore=None if with_files else shutil.ignore_patterns("mlartifacts"))
    before = contents(project)
    monkeypatch.chdir(copy)
    ended = senseshift("report")
    assert (ended.code, "This store is a copy" in ended.err) == (0, not with_files)
    assert senseshift(*MFS, "seed=3", "save_model=true").code == 0
    assert senseshift(*MFS, "tracking.experiment=Default").code == 0
    first, second, *_ = (run.info.run_id for run in jobs())
    store().client.delete_run(first)
    uri = tracking_uri(None)
    monkeypatch.setattr("mlflow.set_tracking_uri", lambda uri: None)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    assert CliRunner().invoke(cli, ["gc", "--backend-store-uri", uri]).exit_code == 0
    assert not Path("mlartifacts", first, "artifacts", "metrics.json").exists()
    assert contents(project) == before
    shutil.rmtree(project)
    assert len(api.predict(second, "a bank")) == 1


def test_a_store_that_was_moved_without_its_files_says_where_they_are(senseshift, project):
    senseshift(*MFS)
    Path("elsewhere").mkdir()
    shutil.move("mlflow.db", "elsewhere")
    ended = senseshift("report", "experiment=wsd", "tracking.uri=elsewhere/mlflow.db")
    assert ended.code == 0
    assert f"are in {project / 'mlartifacts'}, and not beside it" in ended.err


def test_a_run_whose_files_are_gone_is_named(senseshift):
    senseshift(*MFS)
    shutil.rmtree("mlartifacts")
    assert f"The run {jobs()[0].info.run_id[:8]} has lost its file" in senseshift("report", "experiment=wsd").err
