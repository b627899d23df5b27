"""A real `mlflow server` and a real PostgreSQL, both on loopback."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from senseshift.runs.tracking.records import final_metrics
from tests.runs.jobs import MFS, TRAPPED, arm, files_with, jobs, metrics_in, statuses, sweeps
from tests.slow.processes import SENSESHIFT, background, free_port, listens, need_module, need_program

pytestmark = pytest.mark.slow

SECRET = "hunter2sesame"


@pytest.fixture
def postgres():
    """The URI of an empty database that demands its password."""
    need_module("psycopg2")
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    initdb, server, ready = (need_program(name, debian) for name in ("initdb", "postgres", "pg_isready"))
    port = str(free_port())
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # which PostgreSQL refuses
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        Path(folder, "password").write_text(SECRET)
        setup = [initdb, "-D", "data", "-U", "anna", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "-N"]
        subprocess.run(setup, check=True, capture_output=True, **options)
        with background(server, "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F", **options) as running:
            ask = [ready, "-q", "-h", "127.0.0.1", "-p", port, "-U", "anna"]
            running.reach(lambda: subprocess.run(ask, check=False).returncode == 0, "PostgreSQL")
            yield f"postgresql+psycopg2://anna:{SECRET}@127.0.0.1:{port}/postgres"
            running.process.send_signal(signal.SIGINT)  # a kill would leave its shared memory
            running.wait()


@contextmanager
def mlflow_server(backend, port, folder):
    flags = ["--host", "127.0.0.1", "--port", port, "--workers", "1", "--artifacts-destination", folder / "served"]
    settings = {"MLFLOW_BACKEND_STORE_URI": backend, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with background(sys.executable, "-m", "mlflow", "server", *flags, env=os.environ | settings, cwd=folder) as server:
        server.reach(lambda: listens(port), "MLflow's server")
        yield server


def test_a_server_drops_out_in_mid_sweep_and_gets_the_results_on_the_repeat(senseshift, postgres, tmp_path):
    port = free_port()
    uri = f"http://anna:{SECRET}@127.0.0.1:{port}"
    command = (*TRAPPED, "-m", "threshold.k=1,2,3", f"tracking.uri={uri}")
    arm(2, "wait")
    with (
        mlflow_server(postgres, port, tmp_path) as server,
        background(SENSESHIFT, *command, "hydra.sweep.dir=first") as sweep,
    ):
        sweep.reach(Path("hold-2").exists, "the second job")
        server.kill()
        Path("hold-2").unlink()
        assert sweep.wait() == 1
        output = sweep.output
    assert (output.count("untracked"), output.count("The results are in")) == (2, 2), output
    down = senseshift(*command)
    assert (down.code, len(down.err.splitlines())) == (1, 1)

    with mlflow_server(postgres, port, tmp_path):
        assert statuses(jobs(uri)) == ["FINISHED", "RUNNING"]
        ends = [senseshift(*command), *(senseshift(tool, f"tracking.uri={uri}") for tool in ("report", "ui"))]
        assert [ended.code for ended in ends] == [0, 0, 0], ends
        assert (statuses(jobs(uri)), statuses(sweeps(uri))) == (["FINISHED", "KILLED", *["FINISHED"] * 2], ["FINISHED"])
        finished = [final_metrics(run) for run in jobs(uri) if run.info.status == "FINISHED"]
        assert finished == [metrics_in(f"first/{number}") for number in range(3)]
        assert SECRET not in repr([*jobs(uri), *sweeps(uri)])

        assert senseshift(*MFS, "save_model=true", f"tracking.uri={uri}").code == 0
        tagged = senseshift("predict", f"run={jobs(uri)[-1].info.run_id}", "text=the bank", f"tracking.uri={uri}")
        assert (tagged.code, "bank" in tagged.out) == (0, True), tagged
    assert len(list(tmp_path.glob("served/**/figure1.png"))) == 3
    assert SECRET not in output + repr([down, *ends])
    assert files_with(SECRET, tmp_path) == []


def test_workers_reach_a_database_whose_password_is_in_no_file(shell, senseshift, postgres, tmp_path):
    need_module("submitit")
    ended = shell(*MFS, "-m", "seed=1,2", "hydra/launcher=submitit_local", f"tracking.uri={postgres}")
    assert (ended.code, statuses(jobs(postgres))) == (0, ["FINISHED"] * 2), ended
    refused = senseshift(*MFS, f"tracking.uri={postgres.replace(SECRET, SECRET + 'x')}")
    assert (refused.code, "authentication failed" in refused.err) == (1, True), refused
    assert SECRET not in repr([ended, refused])
    assert list(tmp_path.rglob("*.pkl"))
    assert files_with(SECRET, tmp_path) == []
