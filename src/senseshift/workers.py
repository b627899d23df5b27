"""Tasks that this process works through, joined by worker processes once enough of them are seen to be left.

A worker asks for a task only when it is ready, so a slow start holds nothing up. What it fails at is done again here,
so an error comes from this process, with its traceback. It ends when its pipe closes, even after a SIGKILL here.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from senseshift.memory import keep_freed_memory, room_for_processes
from senseshift.terminal import say

#: Takes a share of one task that is done.
OnStep = Callable[[float], None]
Work = Callable[[Any, OnStep], Any]

# A worker takes seconds to import its libraries, so each needs this much work ahead to be worth starting.
_SECONDS_A_WORKER = 5.0
_SECONDS_TO_JUDGE = 1.0
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"


class Team:
    """This process and its workers, for one list of tasks."""

    def __init__(
        self, tasks: Sequence[Any], through: Callable[[Any, Callable[[], Any]], Any], advance: OnStep, jobs: int = 1
    ) -> None:
        """`through` wraps each task here, wherever it runs, as a cache does. So many `jobs` share the memory."""
        self._tasks, self._through, self._advance, self._jobs = tasks, through, advance, jobs
        self._waiting, self._lost = deque(range(len(tasks))), deque[int]()
        self._answers: dict[int, Any] = {}
        self._changed = threading.Condition()
        self._workers: list[tuple[subprocess.Popen[bytes], threading.Thread]] = []
        self._unstarted: list[Callable[[], Work]] = []
        self._last_look: tuple[float, float] | None = None
        self._share, self._is_over = 0.0, False

    def run(self, work: Work, starters: Sequence[Callable[[], Work]]) -> list[Any]:
        """The answers, in order. Each of `starters` may be sent to a worker of one thread, and makes its `work`."""
        self._unstarted = list(starters)
        try:
            while (number := self._next_own()) is not None:
                task, self._share = self._tasks[number], 0.0
                answer = self._through(task, partial(work, task, self._on_step))
                self._finish(number, answer, 1 - self._share)
        finally:
            self._stop()
        return [self._answers[number] for number in range(len(self._tasks))]

    def _next_own(self) -> int | None:
        with self._changed:
            self._changed.wait_for(lambda: self._lost or self._waiting or len(self._answers) == len(self._tasks))
            return left.popleft() if (left := self._lost or self._waiting) else None

    def _finish(self, number: int, answer: Any, share: float) -> None:
        self._advance(share)
        with self._changed:
            self._answers[number] = answer
            self._changed.notify()

    def _on_step(self, share: float) -> None:
        self._share += share
        self._advance(share)
        now, done = time.monotonic(), len(self._answers) + self._share
        then, before = self._last_look = self._last_look or (now, done)
        if self._unstarted and now - then > _SECONDS_TO_JUDGE and done > before:
            self._last_look = now, done
            seconds_left = (len(self._tasks) - done) * (now - then) / (done - before)
            wanted = min(int(seconds_left / _SECONDS_A_WORKER), len(self._waiting) + 1)
            if wanted > 1:
                self._start(min(wanted, room_for_processes(self._jobs)) - 1)

    def _start(self, count: int) -> None:
        starters, self._unstarted = self._unstarted[: max(count, 0)], []
        if starters:
            say(f"Sharing the rest among {len(starters) + 1} processes.")
        for starter in starters:
            try:
                process = subprocess.Popen(
                    [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | dict.fromkeys(_THREAD_LIMITS, "1"),
                    process_group=0,  # Ctrl-C is for this process, which then ends them
                )
            except OSError as error:
                say(f"A worker could not start ({error}). The job goes on without it.")
                return
            thread = threading.Thread(target=self._feed, args=(process, starter), daemon=True)
            thread.start()
            self._workers.append((process, thread))

    def _feed(self, process: "subprocess.Popen[bytes]", starter: Callable[[], Work]) -> None:
        number = None
        reported = 0.0

        def on_step(share: float) -> None:
            nonlocal reported
            reported += share
            self._advance(share)

        try:
            _ask(process, starter, on_step)
            while (number := self._next_other()) is not None:
                task = self._tasks[number]
                answer = self._through(task, partial(_ask, process, task, on_step))
                self._finish(number, answer, 1 - reported)
                reported = 0.0
        except Exception as error:
            if not self._is_over:
                say(f"A worker stopped ({error}). The job goes on without it.")
        finally:
            _end(process)
            if number is not None:
                if not self._is_over:
                    self._advance(-reported)  # the task starts again
                with self._changed:
                    self._lost.append(number)
                    self._changed.notify()

    def _next_other(self) -> int | None:
        with self._changed:
            return self._waiting.popleft() if self._waiting and not self._is_over else None

    def _stop(self) -> None:
        self._is_over = True
        for process, _ in self._workers:
            process.kill()
        for process, thread in self._workers:
            process.wait()
            thread.join(1)  # it may be waiting for another job's lock


def _ask(process: Any, question: object, on_step: OnStep) -> Any:
    """Send a worker a question and return its answer. Until then, each number that it sends is a step of its work."""
    import cloudpickle

    try:
        cloudpickle.dump(question, process.stdin)
        process.stdin.flush()
        while isinstance(message := pickle.load(process.stdout), float):
            on_step(message)
        fault, answer = message
    except (EOFError, BrokenPipeError):
        fault = "its process ended"
    if fault:
        raise ChildProcessError(fault)
    return answer


def _end(process: Any) -> None:
    process.kill()
    process.wait()
    for pipe in (process.stdin, process.stdout):
        with suppress(OSError):
            pipe.close()


def _serve() -> None:
    """The life of a worker. What its tasks print goes to stderr."""
    answers, questions = os.fdopen(os.dup(1), "wb"), queue.SimpleQueue[Any]()
    os.dup2(2, 1)
    keep_freed_memory()

    def send(message: object) -> None:
        answers.write(pickle.dumps(message))
        answers.flush()

    def reply(fault: BaseException | None, answer: object = None) -> None:
        sys.stdout.flush()
        send((fault and f"{type(fault).__name__}: {' '.join(str(fault).split())[:200]}", answer))

    def listen() -> None:
        with suppress(Exception):
            while True:
                questions.put(pickle.load(sys.stdin.buffer))
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    try:
        work = questions.get()()
        reply(None)
        while True:
            reply(None, work(questions.get(), lambda share: send(float(share))))
    except BaseException as error:
        reply(error)
    finally:
        os._exit(1)
