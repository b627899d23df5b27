"""Hydra's launchers, with what each needs in order to leave nothing running."""

import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import psutil
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from senseshift.runs.interrupts import INTERRUPTS
from senseshift.runs.job import Outcome
from senseshift.runs.ray_session import ray_session
from senseshift.runs.reaper import reaped_workers
from senseshift.runs.worker import Worker

#: Takes each job's overrides, and the number of the first job.
Launcher = Callable[[list[list[str]], int], list[Outcome]]

_SUBMITIT_DEFAULT_MINUTES, _A_YEAR_IN_MINUTES = 60, 525_600
_SUBMITTED = "_submitted.pkl"


@contextmanager
def open_launcher(config: DictConfig, context: HydraContext, worker: Worker) -> Iterator[Launcher]:
    settings = config.hydra.launcher
    kind = settings._target_.rpartition(".")[2]
    if kind == "LocalLauncher" and settings.timeout_min == _SUBMITIT_DEFAULT_MINUTES:
        settings.timeout_min = _A_YEAR_IN_MINUTES  # there is no queue to be fair to
    folder = settings.get("submitit_folder")
    earlier = _submitted(folder)

    def launch(overrides: list[list[str]], first: int) -> list[Outcome]:
        try:
            return [result.return_value for result in plugin.launch(overrides, initial_job_idx=first)]
        except Exception:
            # submitit stops waiting at the first dead job, while the others still run or queue.
            _wait_for(_submitted(folder) - earlier, kind, folder)
            raise

    try:
        with (
            nullcontext() if kind == "BasicLauncher" else reaped_workers(),
            ray_session(settings.ray.init) if kind == "RayLauncher" else nullcontext(),
        ):
            plugin = Plugins.instance().instantiate_launcher(hydra_context=context, task_function=worker, config=config)
            yield launch
    except INTERRUPTS:
        arrays = sorted({job_id.partition("_")[0] for job_id in _submitted(folder) - earlier})
        if kind == "SlurmLauncher" and arrays and shutil.which("scancel"):
            subprocess.run(["scancel", *arrays], check=False)
        raise


def _wait_for(job_ids: set[str], kind: str, folder: str) -> None:
    if kind == "SlurmLauncher":
        from submitit import SlurmJob

        for job_id in job_ids:
            SlurmJob(folder, job_id).wait()
    else:  # a local job's id is that of its process
        psutil.wait_procs([child for child in psutil.Process().children() if str(child.pid) in job_ids])


def _submitted(folder: str | None) -> set[str]:
    """The ids of the jobs in submitit's folder, whose path has slots such as %j."""
    if folder is None:
        return set()
    files = Path(re.sub(r"[^/]*%.*", "", folder)).expanduser().rglob(f"*{_SUBMITTED}")
    return {file.name.removesuffix(_SUBMITTED) for file in files}
