import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from senseshift.memory import group_limits
from senseshift.workers import team
from senseshift.workers.cores import core_share, usable_cores
from senseshift.workers.stream import in_processes
from senseshift.workers.team import Team


def wait_for(is_so):
    deadline = time.monotonic() + 120
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start_at_once(monkeypatch):
    monkeypatch.setattr(team, "_SECONDS_A_WORKER", 1e-9)
    monkeypatch.setattr(team, "_SECONDS_TO_JUDGE", 0)
    monkeypatch.setattr(team, "room_for_processes", lambda jobs: 8)


def square(folder, fault, parent, number, on_step):
    """This process waits until a worker has taken a task."""
    taken = Path(folder, "taken")
    if os.getpid() == parent:
        on_step(0.25)
        on_step(0.25)
        wait_for(taken.exists)
        if fault == "Ctrl-C":
            raise KeyboardInterrupt
    else:
        print("A task may print.")
        Path(folder, str(os.getpid())).touch()
        taken.touch()
        if fault == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(600 if fault in ("Ctrl-C", "stuck") else 0)
    if fault == "error" and number == 1:
        raise ValueError("Task 1 is wrong.")
    return number**2, os.getpid()


def squares(folder, fault=None, advance=lambda share: None):
    work = partial(square, folder, fault, os.getpid())
    return Team(range(6), lambda task, do: do(), advance).run(work, [lambda: work])


def has_ended(folder):
    (pid,) = (int(file.name) for file in folder.glob("[0-9]*"))
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("fault", "processes"), [(None, 2), ("killed", 1)])
def test_answers_come_in_order_and_a_killed_workers_task_is_done_again(fault, processes, tmp_path, monkeypatch):
    start_at_once(monkeypatch)
    shares = []
    answers, pids = zip(*squares(tmp_path, fault, shares.append), strict=True)
    assert (answers, len(set(pids)), sum(shares)) == ((0, 1, 4, 9, 16, 25), processes, 6)
    assert has_ended(tmp_path)


@pytest.mark.parametrize(("fault", "raised"), [("error", ValueError), ("Ctrl-C", KeyboardInterrupt)])
def test_an_error_or_an_interruption_is_raised_here_and_leaves_no_worker(fault, raised, tmp_path, monkeypatch):
    start_at_once(monkeypatch)
    with pytest.raises(raised):
        squares(tmp_path, fault)
    assert has_ended(tmp_path)


def test_a_busy_worker_ends_with_a_job_that_was_killed_outright(tmp_path):
    program = f"import pytest, {__name__} as t; t.start_at_once(pytest.MonkeyPatch()); t.squares('{tmp_path}', 'stuck')"
    with subprocess.Popen([sys.executable, "-c", program], cwd=Path(__file__).parents[1]) as job:
        try:
            wait_for((tmp_path / "taken").exists)
        finally:
            job.kill()
    wait_for(partial(has_ended, tmp_path))


def test_quick_tasks_start_no_worker(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", pytest.fail)
    quick = Team(range(20), lambda task, do: do(), lambda share: None)
    assert quick.run(lambda task, on_step: on_step(1) or task, [list] * 4) == list(range(20))


def test_work_that_cannot_be_sent_is_done_here(monkeypatch):
    start_at_once(monkeypatch)
    lock, said = threading.Lock(), []
    monkeypatch.setattr(team, "say", said.append)

    def work(task, on_step):
        on_step(0.25)
        on_step(0.25)
        wait_for(lambda: said[1:])
        return task

    assert Team(range(3), lambda task, do: do(), lambda share: None).run(work, [lambda: lock]) == [0, 1, 2]
    assert "cannot pickle" in said[1]


def streamed_square(folder, fault, parent, number):
    if os.getpid() == parent and fault == "error" and number > 1:
        raise ValueError("A later task is wrong too.")
    return square(folder, fault, parent, number, lambda share: None)


def streamed_squares(folder, fault=None):
    answers = []
    with core_share(2):
        in_processes(partial(streamed_square, folder, fault, os.getpid()), iter(range(30)), answers.append, 5)
    return answers


@pytest.mark.parametrize(("fault", "processes"), [(None, 2), ("killed", 1)])
def test_a_streams_answers_come_in_order_even_if_its_worker_is_killed(fault, processes, tmp_path):
    answers, pids = zip(*streamed_squares(tmp_path, fault), strict=True)
    assert (list(answers), len(set(pids))) == ([number**2 for number in range(30)], processes)
    assert has_ended(tmp_path)


@pytest.mark.parametrize(("fault", "raised"), [("error", "Task 1 is wrong"), ("Ctrl-C", "KeyboardInterrupt")])
def test_a_stream_raises_its_first_error_or_an_interruption_and_leaves_no_worker(fault, raised, tmp_path):
    with pytest.raises((ValueError, KeyboardInterrupt)) as caught:
        streamed_squares(tmp_path, fault)
    assert raised in caught.exconly()
    assert has_ended(tmp_path)


def test_a_job_with_one_core_starts_no_worker(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", pytest.fail)
    answers = []
    with core_share(1):
        in_processes(abs, [-1, -2], answers.append, 5)
    assert answers == [1, 2]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert usable_cores() == 1


def test_the_limits_of_a_control_group_and_of_those_above_it_are_found(tmp_path):
    files = {
        "proc/self/cgroup": "4:memory:/old\n0::/job/step\n",
        "sys/fs/cgroup/job/step/memory.max": "max\n",
        "sys/fs/cgroup/job/memory.max": "2000\n",
        "sys/fs/cgroup/memory/old/memory.limit_in_bytes": "3000\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert sorted(group_limits(tmp_path)) == [2000, 3000]


def in_steps(folder, parent, number, on_step):
    """A worker takes one step and then waits, until this process has seen that step."""
    if os.getpid() == parent:
        on_step(0.25)
        on_step(0.25)
    else:
        on_step(0.125)
    wait_for(Path(folder, "seen").exists)
    return number


def test_a_workers_steps_count_before_its_task_ends(tmp_path, monkeypatch):
    start_at_once(monkeypatch)
    shares = []

    def advance(share):
        shares.append(share)
        if share == 0.125:
            (tmp_path / "seen").touch()

    work = partial(in_steps, tmp_path, os.getpid())
    assert Team(range(3), lambda task, do: do(), advance).run(work, [lambda: work]) == [0, 1, 2]
    assert sum(shares) == 3
