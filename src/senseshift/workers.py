"""Works through tasks in this process, joined by worker processes where there is enough work for them.

A `Team` does a list of slow tasks, and judges by its speed when to start workers. `in_processes` does a stream of them.

A worker asks for a task only when it is ready, so a slow start holds nothing up. What it fails at is done again here,
so an error comes from this process, with its traceback. It ends when its pipe closes, even after a SIGKILL here.

joblib cannot take this over. When one of its workers is killed, as for lack of memory, it abandons the tasks of all
others. When the parent is killed, its workers live on and start further tasks.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, Generic, TypeVar

import cloudpickle

from senseshift.memory import keep_freed_memory, room_for_processes
from senseshift.terminal import say

Task = TypeVar("Task")
Answer = TypeVar("Answer")

#: A function that is told of each step of a task, as the share of the task that the step did.
OnStep = Callable[[float], None]
#: A function that does one task, reports its steps, and returns its answer.
Work = Callable[[Any, OnStep], Any]
#: A function that takes a task and a way to do it, and returns the answer. It may find that in a cache instead.
Wrapper = Callable[[Any, Callable[[], Any]], Any]

#: A worker takes seconds to import its libraries, so each needs this much work ahead to be worth starting.
_SECONDS_A_WORKER = 5.0
#: The speed of the work is measured over at least so long.
_SECONDS_TO_JUDGE = 1.0
#: One process draws a stream's tasks and takes its answers, and cannot keep more workers than this busy.
_MOST_WORKERS = 7
#: So many of a stream's tasks may be pending for each worker.
_TASKS_AHEAD = 12
#: A thread waits for the GIL each time that a pipe is full, so it has the largest size that Linux allows by default.
_PIPE_BYTES = 1 << 20
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"

_core_share = ContextVar("core_share", default=0)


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
                process = _spawn()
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
            _ask(process, starter, on_step)
            while (number := self._next_other()) is not None:
                task = self._tasks[number]
                answer = self._wrapper(task, partial(_ask, process, task, on_step))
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


def usable_cores() -> int:
    """Return how many cores may be kept busy: a job's share of them, or else all that the user and the system allow."""
    if share := _core_share.get():
        return share
    from joblib import cpu_count  # which a worker should not wait for

    limits = (os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK"))
    return min([cpu_count(), *(int(limit) for limit in limits if limit.isdecimal() and int(limit))])


@contextmanager
def core_share(cores: int) -> Iterator[None]:
    """Make `usable_cores` give a job's share of the machine within the block."""
    token = _core_share.set(cores)
    try:
        yield
    finally:
        _core_share.reset(token)


def in_processes(
    work: Callable[[Task], Answer], tasks: Iterable[Task], take: Callable[[Answer], object], workers: int
) -> None:
    """Do a stream of tasks in this process and in workers, and hand each answer to `take`, in the order of the tasks.

    Only a few tasks are drawn ahead. Of several errors, the one that a lone process would meet first is raised.

    Args:
        work: A function that does one task. A worker imports it, so it must be one of a module.
        tasks: The tasks, which are drawn in this process.
        take: Called in this process with each answer.
        workers: How many workers the tasks are worth. Fewer start if cores or memory are short.
    """
    if workers:
        workers = max(min(workers, _MOST_WORKERS, usable_cores() - 1, room_for_processes(1) - 1), 0)
    stream = _Stream(work, take)
    try:
        stream.start(workers)
        stream.run(iter(tasks))
    finally:
        stream.stop()


class _Stream(Generic[Task, Answer]):
    """This process and its workers, for one call of `in_processes`."""

    def __init__(self, work: Callable[[Task], Answer], take: Callable[[Answer], object]) -> None:
        self._work = work
        self._take = take
        #: The tasks whose answers have not been taken, in order.
        self._pending = deque[tuple[Task, Future[Answer]]]()
        #: Those of them that nobody has begun. None tells a worker's thread to end.
        self._offered = queue.SimpleQueue[tuple[Task, Future[Answer]] | None]()
        self._workers: list[tuple[subprocess.Popen[bytes], threading.Thread]] = []

    def start(self, count: int) -> None:
        """Start so many workers, or as many as the system allows, each with a thread that feeds it."""
        with suppress(OSError):
            for _ in range(count):
                process = _spawn()
                thread = threading.Thread(target=self._feed, args=(process,), daemon=True)
                thread.start()
                self._workers.append((process, thread))

    def run(self, tasks: Iterator[Task]) -> None:
        """Offer each task to the workers, and do here those that they leave waiting."""
        while True:
            try:
                offer = next(tasks), Future[Answer]()
            except Exception as error:
                # An earlier task may have an error of its own.
                self._take_answers(leaving=0)
                if isinstance(error, StopIteration):
                    return
                raise
            self._pending.append(offer)
            self._offered.put(offer)
            if self._offered.qsize() > 2 * len(self._workers):
                self._do_one()
            self._take_answers(leaving=_TASKS_AHEAD * len(self._workers))

    def stop(self) -> None:
        """Kill all workers, and wait for them."""
        for process, _ in self._workers:
            process.kill()
            self._offered.put(None)
        for _, thread in self._workers:
            thread.join()

    def _take_answers(self, leaving: int) -> None:
        """Hand on the answers that are ready, and work or wait for more until at most so many tasks are pending."""
        while self._pending and (len(self._pending) > leaving or self._pending[0][1].done()):
            task, future = self._pending.popleft()
            while not future.done() and self._do_one():
                pass
            is_lost = isinstance(future.exception(), ChildProcessError)
            self._take(self._work(task) if is_lost else future.result())

    def _do_one(self) -> bool:
        """Do the first task that nobody has begun, and return whether there was any."""
        try:
            offer = self._offered.get_nowait()
        except queue.Empty:
            return False
        assert offer
        task, future = offer
        try:
            future.set_result(self._work(task))
        except Exception as error:
            future.set_exception(error)
        return True

    def _feed(self, process: "subprocess.Popen[bytes]") -> None:
        """Set a worker up and hand it tasks. If it fails, its task is marked as lost, and it gets no more."""
        offer = None
        try:
            _ask(process, partial(_without_steps, self._work), lambda _: None)
            while offer := self._offered.get():
                offer[1].set_result(_ask(process, offer[0], lambda _: None))
        except Exception as error:
            if offer:
                offer[1].set_exception(ChildProcessError(error))
        finally:
            _end(process)


def _without_steps(work: Callable[[Any], Any]) -> Work:
    return lambda task, _: work(task)


def _spawn() -> "subprocess.Popen[bytes]":
    """Start a worker. It imports nothing of the user's program, which therefore needs no `__main__` guard."""
    return subprocess.Popen(
        [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | dict.fromkeys(_THREAD_LIMITS, "1"),
        process_group=0,  # Ctrl-C is for this process, which then ends them
        pipesize=_PIPE_BYTES,
    )


def _ask(process: Any, question: object, on_step: OnStep) -> Any:
    """Send a worker a question and return its answer. Until then, each number that it sends is a step of its work."""
    try:
        process.stdin.write(cloudpickle.dumps(question))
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
    """Kill a worker and close its pipes."""
    process.kill()
    process.wait()
    for pipe in (process.stdin, process.stdout):
        with suppress(OSError):
            pipe.close()


def _serve() -> None:
    """Be a worker: answer the questions on stdin until it closes. What the tasks print goes to stderr."""
    answers = os.fdopen(os.dup(1), "wb")
    questions = queue.SimpleQueue[Any]()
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
