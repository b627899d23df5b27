"""One worker process: how it is started, asked and ended, and how it answers."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import cloudpickle

from senseshift.memory import keep_freed_memory

#: A function that is told of each step of a task, as the share of the task that the step did.
OnStep = Callable[[float], None]
#: A function that does one task, reports its steps, and returns its answer.
Work = Callable[[Any, OnStep], Any]

#: A thread waits for the GIL each time that a pipe is full, so it has the largest size that Linux allows by default.
_PIPE_BYTES = 1 << 20
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"


def spawn_worker() -> "subprocess.Popen[bytes]":
    """Start a worker. It imports nothing of the user's program, which therefore needs no `__main__` guard."""
    return subprocess.Popen(
        [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | dict.fromkeys(_THREAD_LIMITS, "1"),
        process_group=0,  # Ctrl-C is for this process, which then ends them
        pipesize=_PIPE_BYTES,
    )


def ask(process: Any, question: object, on_step: OnStep) -> Any:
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


def end_worker(process: Any) -> None:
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
