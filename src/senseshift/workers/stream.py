"""Does a stream of tasks in this process and in workers, and keeps their answers in order."""

import queue
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar

from senseshift.memory import room_for_processes
from senseshift.workers.cores import usable_cores
from senseshift.workers.process import Work, ask, end_worker, spawn_worker

Task = TypeVar("Task")
Answer = TypeVar("Answer")

#: One process draws a stream's tasks and takes its answers, and cannot keep more workers than this busy.
_MOST_WORKERS = 7
#: So many of a stream's tasks may be pending for each worker.
_TASKS_AHEAD = 12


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
                process = spawn_worker()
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
            ask(process, partial(_without_steps, self._work), lambda _: None)
            while offer := self._offered.get():
                offer[1].set_result(ask(process, offer[0], lambda _: None))
        except Exception as error:
            if offer:
                offer[1].set_exception(ChildProcessError(error))
        finally:
            end_worker(process)


def _without_steps(work: Callable[[Any], Any]) -> Work:
    return lambda task, _: work(task)
