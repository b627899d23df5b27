import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest
from joblib import cpu_count

from senseshift import api
from senseshift.runs.tracking.records import final_metrics, members
from tests.runs.forks import Fork
from tests.runs.jobs import MFS, SGNS, TRAPPED, arm, entries, jobs, metrics_in, statuses, sweeps
from tests.slow import mock_slurm
from tests.slow.processes import SENSESHIFT, alive, background, need_module, need_program, until

pytestmark = pytest.mark.slow

_ONLY_LOOPBACK = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@pytest.fixture
def launch(request, project, tmp_path, monkeypatch):
    """Starts a sweep under the launcher that the test names."""
    name, prefix, slurm = request.param, [], tmp_path / "slurm"
    settings = {
        "joblib": ["hydra.launcher.n_jobs=2"],
        "submitit_slurm": ["hydra.launcher.partition=long", "hydra.launcher.cpus_per_task=1"],
        "ray": ["+hydra.launcher.ray.init.num_cpus=2", "+hydra.launcher.ray.remote.max_retries=0"],
    }.get(name, [])
    need_module(name.partition("_")[0])
    if name == "submitit_slurm":
        mock_slurm.install(slurm)
        monkeypatch.setenv("PATH", str(slurm), prepend=os.pathsep)
    if name == "ray":
        need_program("ip")
        need_program("unshare")
        if subprocess.run([*_ONLY_LOOPBACK, "true"], check=False).returncode:
            pytest.skip("this user cannot make a network namespace")
        prefix = _ONLY_LOOPBACK
        monkeypatch.setenv("RAY_AUTH_TOKEN", os.urandom(16).hex())  # else Ray writes one to the home folder
    with tempfile.TemporaryDirectory() as short:  # Ray's sockets need a short path
        monkeypatch.setenv("RAY_TMPDIR", short)
        yield lambda *command: background(*prefix, SENSESHIFT, *command, "-m", f"hydra/launcher={name}", *settings)
    mock_slurm.scancel(slurm, *(job.partition("_")[0] for job in mock_slurm.queue(slurm)))


def held(*names):
    return all(Path(f"hold-{name}").exists() and Path(f"hold-{name}").read_text() for name in names)


def test_eight_joblib_jobs_on_an_empty_store_and_cache_train_one_embedding(shell):
    Path("mlflow.db").unlink()
    ended = shell(*SGNS, "-m", "threshold.k=range(1,9)", "hydra/launcher=joblib", "hydra.launcher.n_jobs=8")
    assert (ended.code, statuses([*jobs(), *sweeps()])) == (0, ["FINISHED"] * 9), ended.err
    assert ended.err.count("Training") == len(entries("embeddings")) == 2  # one for each period
    assert len({run.data.metrics["score_mean"] for run in jobs()}) == 1
    assert "Warning" not in ended.err


def test_eight_commands_at_once_on_an_empty_store_and_cache_and_a_twin_that_is_reused(project, tmp_path):
    Path("mlflow.db").unlink()
    started = [Fork(tmp_path / f"log{k}", *SGNS, f"threshold.k={k % 8}") for k in range(9)]
    ends = [fork.wait() for fork in started]
    assert ([ended.code for ended in ends], statuses(jobs())) == ([0] * 9, ["FINISHED"] * 8), ends
    assert sum(ended.err.count("Training") for ended in ends) == 2
    assert len(list(Path("outputs").glob("*/*/metrics.json"))) == 9


@pytest.mark.parametrize("launch", ["joblib", "submitit_local", "submitit_slurm", "ray"], indirect=True)
def test_a_dying_worker_fails_only_its_own_job(launch):
    arm(1, "always SIGKILL")
    with launch(*TRAPPED, "threshold.k=1,2", "hydra.sweep.dir=grid") as sweep:
        assert sweep.wait() == 1, sweep.output
        assert "(threshold.k=1): Its process died" in sweep.output
    [parent], [finished] = sweeps(), [run for run in jobs() if run.info.status == "FINISHED"]
    assert (finished.data.params["threshold.k"], final_metrics(finished)) == ("2", metrics_in("grid/1"))
    assert finished.info.run_id in members(parent)
    assert {run.data.tags["mlflow.parentRunId"] for run in jobs()} == {parent.info.run_id}
    assert statuses(run for run in jobs() if run.data.params.get("threshold.k") == "1")[-1] == "FAILED"
    assert (parent.info.status, "RUNNING" in statuses(jobs())) == ("FAILED", False)


@pytest.mark.parametrize("launch", ["submitit_slurm"], indirect=True)
def test_slurm_jobs_that_outlive_a_dead_one_are_not_submitted_again(launch, tmp_path):
    arm(1, "SIGKILL")
    arm(2, "wait")
    with launch(*TRAPPED, "threshold.k=1,2", "force=true") as sweep:
        sweep.reach(lambda: held(2) and not Path("trap-1").exists(), "one job to die and one to wait")
        with pytest.raises(psutil.TimeoutExpired):
            sweep.process.wait(25)  # submitit gives a dead job 15 seconds to leave a result
        Path("hold-2").unlink()
        assert sweep.wait() == 0, sweep.output
    assert len(mock_slurm.queue(tmp_path / "slurm")) == 3
    assert json.loads((tmp_path / "slurm/1000.json").read_text())["partition"] == "long"
    assert sorted(statuses(jobs())) == ["FINISHED", "FINISHED", "KILLED"]


@pytest.mark.parametrize("launch", ["submitit_local"], indirect=True)
def test_a_preempted_job_is_requeued_and_finishes(launch):
    arm(1, "SIGUSR2")
    with launch(*TRAPPED) as sweep:
        assert sweep.wait() == 0, sweep.output
    assert (statuses(jobs()), statuses(sweeps())) == (["KILLED", "FINISHED"], ["FINISHED"])


@pytest.mark.parametrize(
    ("launch", "stop"),
    [
        ("joblib", signal.SIGKILL),
        ("joblib", signal.SIGINT),
        ("submitit_local", signal.SIGKILL),
        ("submitit_slurm", signal.SIGTERM),
        ("ray", signal.SIGKILL),
        ("ray", signal.SIGTERM),
    ],
    indirect=["launch"],
)
def test_jobs_share_the_cores_and_end_with_their_command(launch, stop, senseshift, monkeypatch):
    if cpu_count() < 2:
        pytest.skip("needs two cores")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    command = (*TRAPPED, "model=watched", "threshold.k=1,2")
    for k in (1, 2):
        arm(k, "wait")
    with launch(*command) as sweep:
        sweep.reach(lambda: held(1, 2), "both jobs")
        workers = [psutil.Process(int(Path(f"hold-{k}").read_text())) for k in (1, 2)]
        family = {*sweep.family(), *workers}
        shares = [json.loads(Path(f"share-{worker.pid}.json").read_text()) for worker in workers]
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if stop == signal.SIGINT else os.kill)(sweep.process.pid, stop)
        assert sweep.wait() == (-stop if stop == signal.SIGKILL else 128 + stop), sweep.output
        until(lambda: not any(map(alive, family)), "the workers to end")
        assert "Traceback" not in sweep.output
    assert sum(share["threads"] for share in shares) <= cpu_count()
    assert all(share["pools"] <= share["threads"] for share in shares)
    assert set(statuses([*jobs(), *sweeps()])) == {"RUNNING" if stop == signal.SIGKILL else "KILLED"}
    assert senseshift(*command, "-m").code == 0
    assert (statuses(jobs()), statuses(sweeps())) == (["KILLED"] * 2 + ["FINISHED"] * 2, ["FINISHED"])


def test_python_can_run_one_joblib_sweep_after_another(project, capfd):
    for seeds in ("1,2", "2,3"):
        runs = api.sweep(*MFS, f"seed={seeds}", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2")
        assert ",".join(run.params["seed"] for run in runs) == seeds
    assert statuses(jobs()) == ["FINISHED"] * 3
    assert "died" not in capfd.readouterr().err
