from contextlib import ExitStack

import pytest
from omegaconf import OmegaConf

from senseshift.runs.launch import resources


@pytest.mark.parametrize(
    ("launcher", "jobs", "environment", "shares"),
    [
        ({"_target_": "BasicLauncher"}, 4, {}, [(0, 8)]),
        ({"_target_": "JoblibLauncher", "n_jobs": 2}, 9, {}, [(0, 4), (1, 4)]),
        ({"_target_": "JoblibLauncher", "n_jobs": -1}, 3, {}, [(0, 2), (1, 2), (2, 2)]),
        ({"_target_": "JoblibLauncher", "n_jobs": 2}, 9, {"OMP_NUM_THREADS": "3"}, [(0, 3), (1, 3)]),
        ({"_target_": "LocalLauncher"}, 20, {}, [(slot, 1) for slot in range(8)]),
        ({"_target_": "SlurmLauncher"}, 20, {"SLURM_CPUS_PER_TASK": "4"}, [(0, 4), (0, 4)]),
    ],
)
def test_jobs_side_by_side_share_out_eight_cores(tmp_path, monkeypatch, launcher, jobs, environment, shares):
    monkeypatch.setattr(resources, "cpu_count", lambda: 8)
    for name in ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK"):
        monkeypatch.delenv(name, raising=False)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    sharing = resources.Sharing.under(OmegaConf.create(launcher), jobs)
    with ExitStack() as running:
        assert [running.enter_context(sharing.take_slot(tmp_path)) for _ in shares] == shares
