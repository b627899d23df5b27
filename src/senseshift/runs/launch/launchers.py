"""Hydra's launchers, with what each needs in order to leave nothing running."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf

from senseshift.runs.interrupts import INTERRUPTS, Interrupted
from senseshift.runs.launch.reaper import reaped_workers
from senseshift.runs.launch.submitit_jobs import SubmittedJobs
from senseshift.runs.launch.worker import Worker

#: A function that runs jobs, given each job's overrides and the number of the first job.
Launcher = Callable[[list[list[str]], int], None]

_SUBMITIT_DEFAULT_MINUTES = 60
_A_YEAR_IN_MINUTES = 525_600


@contextmanager
def open_launcher(config: DictConfig, context: HydraContext, worker: Worker) -> Iterator[Launcher]:
    """Yield a function that runs jobs with the config's launcher, and returns or raises only when all have ended."""
    with supervised(config) as submitted:
        plugin = Plugins.instance().instantiate_launcher(hydra_context=context, task_function=worker, config=config)

        def launch(overrides: list[list[str]], first: int) -> None:
            try:
                plugin.launch(overrides, initial_job_idx=first)
            except Exception:
                submitted.wait()
                raise

        yield launch


@contextmanager
def supervised(config: DictConfig) -> Iterator[SubmittedJobs]:
    """See to it that no worker or cluster job that the config's launcher starts inside the block outlives it."""
    settings = config.hydra.launcher
    kind = settings._target_.rpartition(".")[2]
    if kind == "LocalLauncher" and settings.timeout_min == _SUBMITIT_DEFAULT_MINUTES:
        settings.timeout_min = _A_YEAR_IN_MINUTES  # there is no queue to be fair to
    submitted = SubmittedJobs(settings.get("submitit_folder"), on_slurm=kind == "SlurmLauncher")
    try:
        with (
            nullcontext() if kind == "BasicLauncher" else reaped_workers(),
            ray_session(settings.ray.init) if kind == "RayLauncher" else nullcontext(),
        ):
            yield submitted
    except INTERRUPTS:
        submitted.cancel()
        raise


@contextmanager
def ray_session(settings: DictConfig) -> Iterator[None]:
    """Start Ray if need be, and keep Ctrl-C and SIGTERM from it. Call this inside `interruptible`.

    Ray would take over SIGTERM, and the sweep's runs would stay RUNNING.
    """
    import ray  # an extra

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
