"""Does a list of slow tasks, and judges by its speed when to start workers."""

import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from senseshift.memory import room_for_processes
from senseshift.terminal import say
from senseshift.workers.process import OnStep, Work, ask, end_worker, spawn_worker

#: A function that takes a task and a way to do it, and returns the answer. It may find that in a cache instead.
Wrapper = Callable[[Any, Callable[[], Any]], Any]

#: A worker takes seconds to import its libraries, so each needs this much work ahead to be worth starting.
_SECONDS_A_WORKER = 5.0
#: The speed of the work is measured over at least so long.
_SECONDS_TO_JUDGE = 1.0


class Team:
    """This process and its workers, for one list of tasks.

    Args:
        tasks: What `run` hands to its `work`, one at a time.
        wrapper: Called in this process for each task, wherever the task is then done.
        advance: Told of all progress, in which a whole task counts 1.
        jobs: How many jobs share this machine's memory, which limits the number of workers.
    """

    def __init__(self, tasks: Sequence[Any], wrapper: Wrapper, advance: OnStep, jobs: int = 1) -> None:
        self._tasks = tasks
        self._wrapper = wrapper
        self._advance = advance
        self._jobs = jobs
        #: The numbers of the tasks that nobody has taken yet.
        self._waiting = deque(range(len(tasks)))
        #: The numbers of the tasks that a worker took and failed at. Only this process tries them again.
        self._lost = deque[int]()
        self._answers: dict[int, Any] = {}
        self._changed = threading.Condition()
        self._workers: list[tuple[subprocess.Popen[bytes], threading.Thread]] = []
        self._unstarted: list[Callable[[], Work]] = []
        #: When the speed was last measured, and how many tasks were done by then.
        self._last_look: tuple[float, float] | None = None
        #: How much of its current task this process has done.
        self._share = 0.0
        self._is_over = False

    def run(self, work: Work, starters: Sequence[Callable[[], Work]]) -> list[Any]:
        """Do all tasks, and return their answers in order.

        This process uses `work`. Each of `starters` may be sent to a worker of one thread, which calls it to make its
        own.
        """
        self._unstarted = list(starters)
        try:
            while (number := self._next_own()) is not None:
                task = self._tasks[number]
                self._share = 0.0
                answer = self._wrapper(task, partial(work, task, self._on_step))
                self._finish(number, answer, 1 - self._share)
        finally:
            self._stop()
        return [self._answers[number] for number in range(len(self._tasks))]

    def _next_own(self) -> int | None:
        """Wait for the number of a task for this process, or return None once all tasks are answered."""
        with self._changed:
            self._changed.wait_for(lambda: self._lost or self._waiting or len(self._answers) == len(self._tasks))
            left = self._lost or self._waiting
            return left.popleft() if left else None

    def _finish(self, number: int, answer: Any, share: float) -> None:
        """Record a task's answer, and report the share of it that no step has reported."""
        self._advance(share)
        with self._changed:
            self._answers[number] = answer
            self._changed.notify()

    def _on_step(self, share: float) -> None:
        """Report a step of this process, and start workers if its speed shows that enough work is left."""
        self._share += share
        self._advance(share)
        now = time.monotonic()
        done = len(self._answers) + self._share
        self._last_look = self._last_look or (now, done)
        then, before = self._last_look
        if self._unstarted and now - then > _SECONDS_TO_JUDGE and done > before:
            self._last_look = now, done
            seconds_left = (len(self._tasks) - done) * (now - then) / (done - before)
            wanted = min(int(seconds_left / _SECONDS_A_WORKER), len(self._waiting) + 1)
            if wanted > 1:
                self._start(min(wanted, room_for_processes(self._jobs)) - 1)

    def _start(self, count: int) -> None:
        """Start up to so many workers, each with a thread that feeds it. No further ones start later."""
        starters = self._unstarted[: max(count, 0)]
        self._unstarted = []
        if starters:
            say(f"Sharing the rest among {len(starters) + 1} processes.")
        for starter in starters:
            try:
                process = spawn_worker()
            except OSError as error:
                say(f"A worker could not start ({error}). The job goes on without it.")
                return
            thread = threading.Thread(target=self._feed, args=(process, starter), daemon=True)
            thread.start()
            self._workers.append((process, thread))

    def _feed(self, process: "subprocess.Popen[bytes]", starter: Callable[[], Work]) -> None:
        """Set a worker up and hand it tasks until none is left. If it fails, its task goes to this process."""
        number = None
        reported = 0.0

        def on_step(share: float) -> None:
            nonlocal reported
            reported += share
            self._advance(share)

        try:
            ask(process, starter, on_step)
            while (number := self._next_other()) is not None:
                task = self._tasks[number]
                answer = self._wrapper(task, partial(ask, process, task, on_step))
                self._finish(number, answer, 1 - reported)
                reported = 0.0
        except Exception as error:
            if not self._is_over:
                say(f"A worker stopped ({error}). The job goes on without it.")
        finally:
            end_worker(process)
            if number is not None:
                if not self._is_over:
                    self._advance(-reported)  # the task starts again
                with self._changed:
                    self._lost.append(number)
                    self._changed.notify()

    def _next_other(self) -> int | None:
        """Take the number of a task for a worker, or return None if there is none."""
        with self._changed:
            return self._waiting.popleft() if self._waiting and not self._is_over else None

    def _stop(self) -> None:
        """Kill all workers, and wait for them."""
        self._is_over = True
        for process, _ in self._workers:
            process.kill()
        for process, thread in self._workers:
            process.wait()
            thread.join(1)  # it may be waiting for another job's lock
