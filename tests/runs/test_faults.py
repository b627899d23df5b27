"""However a command ends, the statuses are true, and repeating it finishes the work."""

import signal
from pathlib import Path

import pytest

from tests.runs.jobs import MFS, OWN, TRAPPED, arm, entries, jobs, metrics_in, statuses, sweeps


@pytest.mark.parametrize(
    ("fault", "code", "status"),
    [
        ("exit", 1, "FAILED"),
        ("finaliser", 143, "KILLED"),
    ],
)
def test_a_job_that_is_cut_short_says_so(forked, fault, code, status):
    arm(1, fault)
    ended = forked(*TRAPPED, "hydra.run.dir=out")
    assert (ended.code, statuses(jobs())) == (code, [status])
    assert "Traceback" not in ended.err
    assert {file.name for file in Path("out").iterdir()} <= {".hydra", "error.txt"}


@pytest.mark.parametrize(
    ("fault", "code", "left"), [("SIGINT", 130, "KILLED"), ("SIGKILL", -signal.SIGKILL, "RUNNING")]
)
def test_a_stopped_sweep_goes_on_where_it_was(forked, fault, code, left):
    command = (*TRAPPED, "-m", "threshold.k=1,2")
    arm(2, fault)
    ended = forked(*command)
    assert (ended.code, statuses(jobs()), statuses(sweeps())) == (code, ["FINISHED", left], [left])
    assert ("interrupted" in ended.out) == (fault == "SIGINT")
    assert forked(*command).code == 0
    assert (statuses(jobs()), statuses(sweeps())) == (["FINISHED", "KILLED", "FINISHED"], ["FINISHED"])
    assert [*Path().rglob("*partial*"), *Path().rglob("*ledger*")] == []


def test_a_full_disk_is_named_and_nothing_is_finished(forked):
    arm(1, "full")
    ended = forked(*TRAPPED, "hydra.run.dir=out")
    assert ended.code == 1
    assert ended.err.splitlines()[-1].startswith("Error: File too large")
    assert "FINISHED" not in statuses(jobs())
    assert not Path("out/metrics.json").exists()
    assert forked(*TRAPPED, "hydra.run.dir=out").code == 0
    assert statuses(jobs()) == ["KILLED", "FINISHED"]


def test_a_job_stopped_inside_lightning_resumes_to_the_numbers_of_an_unbroken_one(forked, tiny_bert):
    command = (*MFS, *OWN, "model=tuned", f"model.encoder={tiny_bert}", "dataset.words=[bank]")
    assert forked(*command, "cache_dir=other", "tracking.experiment=unbroken", "hydra.run.dir=unbroken").code == 0
    per_fit = int(Path("steps.txt").read_text()) // 3
    for finished, (fault, code) in enumerate([("SIGTERM", 143), ("SIGKILL", -signal.SIGKILL)], start=1):
        arm(f"step-{per_fit + 2}", fault)
        assert (forked(*command).code, len(entries("fits"))) == (code, finished)
    assert forked(*command, "hydra.run.dir=resumed").code == 0
    assert int(Path("steps.txt").read_text()) == per_fit
    assert metrics_in("resumed") == metrics_in("unbroken")
    for name in ("predictions.tsv", "curves.tsv"):
        assert Path("resumed", name).read_bytes() == Path("unbroken", name).read_bytes()
    assert statuses(jobs()) == ["FINISHED", "KILLED", "KILLED", "FINISHED"]
    assert jobs()[-1].data.metrics == jobs()[0].data.metrics
    assert {file.suffix for file in Path(".senseshift_cache/fits").rglob("*.*")} == {".json"}
