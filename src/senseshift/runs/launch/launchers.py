"""Hydra's launchers, with what each needs in order to leave nothing running."""

import re
import shutil
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import psutil
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf

from senseshift.runs.interrupts import INTERRUPTS, Interrupted
from senseshift.runs.job import Ending, ending_of
from senseshift.runs.launch.reaper import reaped_workers
from senseshift.runs.launch.worker import Worker

#: Takes each job's overrides, and the number of the first job.
Launcher = Callable[[list[list[str]], int], list[Ending]]

_SUBMITIT_DEFAULT_MINUTES, _A_YEAR_IN_MINUTES = 60, 525_600
_SUBMITTED = "_submitted.pkl"


@contextmanager
def open_launcher(config: DictConfig, context: HydraContext, worker: Worker) -> Iterator[Launcher]:
    with supervised(config) as wait:
        plugin = Plugins.instance().instantiate_launcher(hydra_context=context, task_function=worker, config=config)

        def launch(overrides: list[list[str]], first: int) -> list[Ending]:
            try:
                return list(map(ending_of, plugin.launch(overrides, initial_job_idx=first)))
            except Exception:
                wait()
                raise

        yield launch


@contextmanager
def supervised(config: DictConfig) -> Iterator[Callable[[], None]]:
    """Around any use of the launcher. Yields a wait for its jobs: submitit gives up at the first that dies."""
    settings = config.hydra.launcher
    kind = settings._target_.rpartition(".")[2]
    if kind == "LocalLauncher" and settings.timeout_min == _SUBMITIT_DEFAULT_MINUTES:
        settings.timeout_min = _A_YEAR_IN_MINUTES  # there is no queue to be fair to
    folder = settings.get("submitit_folder")
    earlier = _submitted(folder)
    try:
        with (
            nullcontext() if kind == "BasicLauncher" else reaped_workers(),
            ray_session(settings.ray.init) if kind == "RayLauncher" else nullcontext(),
        ):
            yield lambda: _wait_for(_submitted(folder) - earlier, kind, folder)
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


@contextmanager
def ray_session(settings: DictConfig) -> Iterator[None]:
    """Else Ray takes over SIGTERM, and the sweep's runs would stay RUNNING. Call inside `interruptible`."""
    import ray

    received: list[int] = []

    def handle(number: int, frame: object) -> None:
        try:
            before[number](number, frame)
        except Interrupted:
            received.append(number)
            raise KeyboardInterrupt from None  # ray.get swallows other exceptions, and goes on waiting

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before: dict[int, Any] = {number: signal.getsignal(number) for number in numbers}
    is_ours = not ray.is_initialized()
    try:
        if is_ours:
            options: Any = OmegaConf.to_container(settings, resolve=True)
            ray.init(**{"include_dashboard": False, "logging_level": "error"} | options)
        for number in numbers:
            signal.signal(number, handle)
        yield
    except KeyboardInterrupt:
        raise Interrupted(received[0] if received else signal.SIGINT) from None
    finally:
        if is_ours:
            ray.shutdown()
        for number in numbers:
            signal.signal(number, before[number])
