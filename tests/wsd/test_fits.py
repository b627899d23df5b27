import threading
from dataclasses import replace

import pytest

from senseshift.cache import Cache
from senseshift.workers import team
from senseshift.wsd import fits
from tests import samples
from tests.jobs import result
from tests.runs.jobs import OWN
from tests.test_workers import start_at_once, wait_for

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture
def by_workers(monkeypatch):
    """The tasks that workers did. The job's own process waits in its first until a worker has done one."""
    start_at_once(monkeypatch)
    monkeypatch.setattr(fits, "_MANY", 2)
    done = []
    said = []
    monkeypatch.setattr(team, "say", said.append)

    def noting_team(tasks, wrapper, *rest):
        before = len(done)
        said.clear()

        def noting(task, fit):
            answer = wrapper(task, fit)
            if threading.current_thread() is not threading.main_thread():
                done.append(task)
            elif said:  # that workers have started
                wait_for(lambda: len(done) > before or said[1:])
            assert not said[1:]
            return answer

        return team.Team(tasks, noting, *rest)

    monkeypatch.setattr(fits, "Team", noting_team)
    return done


@pytest.mark.parametrize("model", ["ngram", "bert_simple"])
def test_workers_change_no_number_and_no_saved_weight(model, by_workers, workspace, tiny_bert, tmp_path, monkeypatch):
    settings = [*samples.WSD, f"model={model}", "save_model=true"]
    if model != "ngram":
        monkeypatch.syspath_prepend(OWN[-1])
        settings += [
            f"model.encoder={tiny_bert}",
            "model.epochs=2",
            "callbacks.mine._target_=own_callbacks.StepCounter",
        ]
        settings += ["callbacks.mine.factor=1"]

    def run(threads):
        folder, epochs = tmp_path / f"model{threads}", []
        folder.mkdir()
        own = replace(workspace, cache=Cache(tmp_path / f"cache{threads}"), threads=threads, on_epoch=epochs.append)
        found = result("wsd", own, *settings)
        found.save(folder)
        assert bool(epochs) == (model != "ngram")
        tables = [table.to_csv() for table in (found.predictions, *found.tables.values())]
        return tables, {file.name: file.read_bytes() for file in folder.iterdir()}

    alone = run(1)
    assert not by_workers
    assert run(2) == alone
    assert by_workers
