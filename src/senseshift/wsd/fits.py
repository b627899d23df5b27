"""A model's many fits: each is cached, and they are spread over the job's cores or GPUs."""

import functools
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

from senseshift.encoder.training import PROFILE
from senseshift.fingerprint import fingerprint
from senseshift.terminal import progress
from senseshift.threads import limited_threads
from senseshift.workers import OnStep, Team, Work
from senseshift.wsd.model import Study

# Threads change the order of sums. So from this many tasks on, each has one thread, however many run at once.
# Fewer follow each other on all of the job's threads.
_MANY = 8
_SHOWING = frozenset({"profiler", "detect_anomaly", "enable_progress_bar", "enable_model_summary"})


@dataclass(frozen=True)
class Fits:
    """How a model fits. A task is whatever tells one call of `fit` from another."""

    study: Study
    #: All that shapes the answers, besides the study and the task.
    inputs: object
    #: What the fits share. Each process calls it once, if it has anything to fit.
    setup: Callable[[Study], Any]
    #: Takes the study, what `setup` gave, and a task. It reports its steps, and returns what JSON can hold.
    fit: Callable[[Study, Any, Any, OnStep], Any]
    #: Whether `fit` runs on the study's hardware, and not always on the CPU.
    on_device: bool = False

    def cached(self, tasks: Sequence[Any], fits: int) -> list[Any]:
        """`fits` is their number as the user counts them."""

        def through(task: Any, fit: Callable[[], Any]) -> Any:
            return fit() if _is_watched(self.study) else self.study.cached_fit(self.inputs, task, fit)

        return self._run(tasks, f"Training: {fits:,} {'fit' if fits == 1 else 'fits'}", through)

    def refit(self, tasks: Sequence[Any]) -> None:
        """For fits that write their weights."""
        self._run(tasks, "Refitting on all labelled data", lambda task, fit: fit())

    def _run(self, tasks: Sequence[Any], title: str, through: Callable[[Any, Callable[[], Any]], Any]) -> list[Any]:
        workspace, is_many = self.study.workspace, len(tasks) >= _MANY
        code, slots = fingerprint(self.inputs), self._other_slots(is_many)
        starters = [functools.partial(self._in_slot(slot)._work_in_worker, code) for slot in slots]
        with progress(title, len(tasks)) as advance:
            team = Team(tasks, through, advance, workspace.slots)
            return team.run(self._work(1 if is_many else workspace.threads), starters)

    def _other_slots(self, is_many: bool) -> list[int]:
        """One for each worker that the job has room for."""
        workspace, hardware = self.study.workspace, self.study.hardware
        if self.study.training.arguments.keys() & _SHOWING:
            return []
        if self.on_device and hardware.kind() != "cpu":
            return hardware.other_slots(workspace)
        return [workspace.slot] * (workspace.threads - 1) if is_many else []

    def _in_slot(self, slot: int) -> "Fits":
        workspace = replace(self.study.workspace.quiet(), threads=1, slot=slot, folder=self.study.workspace.folder)
        return replace(self, study=replace(self.study, workspace=workspace))

    def _work(self, threads: int) -> Work:
        shared = functools.cache(lambda: self.setup(self.study))
        study = replace(self.study, workspace=replace(self.study.workspace, threads=threads))

        def work(task: Any, on_step: OnStep) -> Any:
            ready = shared()  # first, so that encoding has all threads
            with nullcontext() if self.on_device else limited_threads(threads):  # the trainer sets torch's
                return self.fit(study, ready, task, on_step)

        return work

    def _work_in_worker(self, code: str) -> Work:
        if fingerprint(self.inputs) != code:
            raise RuntimeError("it finds other code or files than the job began with")
        return functools.partial(self.fit, self.study, self.setup(self.study))


def _is_watched(study: Study) -> bool:
    """Whether the user wants to see the next fit happen, even if its result is cached. One profile is enough."""
    arguments, folder = study.training.arguments, study.workspace.folder
    lacks_profile = "profiler" in arguments and folder is not None and not (folder / PROFILE).exists()
    return lacks_profile or "detect_anomaly" in arguments
