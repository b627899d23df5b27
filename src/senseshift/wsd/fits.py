"""Caches each of a model's many fits, and spreads them over the job's cores or GPUs."""

import functools
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

from senseshift.fingerprint import fingerprint
from senseshift.terminal import progress
from senseshift.threads import limited_threads
from senseshift.training.settings import PROFILE
from senseshift.workers.process import OnStep, Work
from senseshift.workers.team import Team, Wrapper
from senseshift.wsd.model import Study

#: From this many tasks on, each has one thread, however many run at once. Fewer follow each other on all of the job's
#: threads. The rule ignores the number of cores, because threads change the order of sums, and so the numbers.
_MANY = 8


@dataclass(frozen=True)
class FitScheduler:
    """Calls a model's `fit` once for each task, in this process and in workers.

    A task is whatever tells one call of `fit` from another, such as a word's part and a learning rate.
    """

    study: Study
    #: All that shapes the answers, besides the study and the task.
    inputs: object
    #: Makes what the fits share, such as an encoder. Each process calls it once, if it has anything to fit.
    setup: Callable[[Study], Any]
    #: Takes the study, what `setup` made, a task, and a function for reporting steps. It returns what JSON can hold.
    fit: Callable[[Study, Any, Any, OnStep], Any]
    #: Whether `fit` runs on the study's hardware, and not always on the CPU.
    on_device: bool = False

    def cached(self, tasks: Sequence[Any], fits: int) -> list[Any]:
        """Return each task's answer, from the cache or else by fitting. `fits` is the count that the user is shown."""

        def through_cache(task: Any, fit: Callable[[], Any]) -> Any:
            return fit() if self._lacks_profile() else self.study.cached_fit(self.inputs, task, fit)

        return self._run(tasks, f"Training: {fits:,} {'fit' if fits == 1 else 'fits'}", through_cache)

    def refit(self, tasks: Sequence[Any]) -> None:
        """Run each task without the cache, as fits that write their weights must."""
        self._run(tasks, "Refitting on all labelled data", lambda task, fit: fit())

    def worker_slots(self, tasks: int) -> list[int]:
        """Return the slot, which picks a GPU, of each worker that may join this process on so many tasks."""
        workspace = self.study.workspace
        hardware = self.study.hardware
        if self.study.training.is_watched:
            return []
        if self.on_device and hardware.kind() != "cpu":
            return hardware.other_slots(workspace)
        return [workspace.slot] * (workspace.threads - 1) if tasks >= _MANY else []

    def _run(self, tasks: Sequence[Any], title: str, wrapper: Wrapper) -> list[Any]:
        """Work through the tasks under a progress bar, and return their answers in order."""
        workspace = self.study.workspace
        digest = fingerprint(self.inputs)
        in_slots = map(self._in_slot, self.worker_slots(len(tasks)))
        starters = [functools.partial(scheduler._work_in_worker, digest) for scheduler in in_slots]
        threads = 1 if len(tasks) >= _MANY else workspace.threads
        with progress(title, len(tasks)) as advance:
            return Team(tasks, wrapper, advance, workspace.slots).run(self._work_here(threads), starters)

    def _in_slot(self, slot: int) -> "FitScheduler":
        """Return a copy for a worker, which has one thread and reports no curves to the run."""
        own = self.study.workspace
        workspace = replace(own.quiet(), threads=1, slot=slot, folder=own.folder)
        return replace(self, study=replace(self.study, workspace=workspace))

    def _work_here(self, threads: int) -> Work:
        """Return the function with which this process does a task on so many threads."""
        setup_once = functools.cache(lambda: self.setup(self.study))
        study = replace(self.study, workspace=replace(self.study.workspace, threads=threads))

        def work(task: Any, on_step: OnStep) -> Any:
            shared = setup_once()  # first, so that encoding has all threads
            with nullcontext() if self.on_device else limited_threads(threads):  # the trainer sets torch's
                return self.fit(study, shared, task, on_step)

        return work

    def _work_in_worker(self, digest: str) -> Work:
        """Set a worker up and return its function for a task, unless its inputs no longer have the job's digest."""
        if fingerprint(self.inputs) != digest:
            raise RuntimeError("it finds other code or files than the job began with")
        return functools.partial(self.fit, self.study, self.setup(self.study))

    def _lacks_profile(self) -> bool:
        """Tell whether a profile was asked for and is not written yet. The next fit must then run, even if cached."""
        folder = self.study.workspace.folder
        return "profiler" in self.study.training.arguments and folder is not None and not (folder / PROFILE).exists()
