"""Here a SQLite store stands in for the server. tests/slow has the real ones."""

import os
from pathlib import Path

import pytest

from senseshift.runs.tracking import password
from senseshift.wsd.models.counting import MostFrequentSense
from tests.runs.jobs import MFS, files_with, store

SECRET = "hunter2sesame"
URI = f"http://anna:{SECRET}@127.0.0.1/runs"


@pytest.fixture(autouse=True)
def forgetful(monkeypatch):
    monkeypatch.setattr(password, "_known", set())
    monkeypatch.setenv(password.VARIABLE, "")


@pytest.fixture
def opened(project, monkeypatch):
    """The URIs that MLflow's client was given."""
    client, uris = store().client, []
    monkeypatch.setattr("mlflow.MlflowClient", lambda uri: uris.append(uri) or client)
    return uris


@pytest.fixture(params=["typed", "file", "variable", "mlflow"])
def given(request, project, monkeypatch):
    """Each way to give the URI."""
    if request.param == "file":
        (project.parent / "experiment").mkdir()
        (project.parent / "experiment/lab.yaml").write_text(f"# @package _global_\ntracking:\n  uri: {URI}\n")
        return ["--config-dir", project.parent, "experiment=lab"]
    monkeypatch.setenv("MLFLOW_TRACKING_URI" if request.param == "mlflow" else "LAB_URI", URI)
    return {"typed": [f"tracking.uri={URI}"], "variable": ["tracking.uri=${oc.env:LAB_URI}"]}.get(request.param, [])


def test_a_password_reaches_the_store_and_nothing_else(senseshift, opened, given, monkeypatch):
    def fail(*arguments):
        raise ConnectionError(URI)

    with monkeypatch.context() as patch:
        patch.setattr(MostFrequentSense, "predict", fail)
        failed = senseshift(*MFS, *given, "-m")
    commands = [
        [],
        ["--cfg", "all"],
        ["--cfg", "job", "--resolve"],
    ]
    ends = [failed, *(senseshift(*MFS, *given, *more) for more in commands)]
    assert [ended.code for ended in ends] == [1, 0, 0, 0]
    assert set(opened) == {URI}
    assert [ended for ended in ends if SECRET in ended.out + ended.err] == []
    assert list(Path().rglob("artifacts/error.txt"))
    assert files_with(SECRET) == []


@pytest.mark.parametrize("secret", [SECRET, f"a@b/{SECRET}#,'", f"a%40{SECRET}"])
def test_a_library_that_quotes_the_uri_is_censored(senseshift, monkeypatch, secret):
    given = []

    def refuse(uri):
        given.append(uri)
        raise ConnectionError(f"cannot open {uri}, with {os.environ[password.VARIABLE]}")

    monkeypatch.setattr("mlflow.MlflowClient", refuse)
    ended = senseshift(*MFS, f"tracking.uri={URI.replace(SECRET, secret)}")
    assert (ended.code, given) == (1, [URI.replace(SECRET, secret)])
    assert "anna:***@127.0.0.1" in ended.err
    assert SECRET not in ended.err


@pytest.mark.parametrize("typed", [URI, f"tracking.url={URI}", f"--uri={URI}", f"postgresql://h/db?password={SECRET}"])
def test_a_mistyped_argument_is_not_echoed_with_its_password(senseshift, typed):
    for command in (MFS, ["report"]):
        ended = senseshift(*command, typed)
        assert ended.code == 1
        assert SECRET not in ended.err
