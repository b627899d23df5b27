"""Progress as a log file shows it."""

import re
import threading

import pytest

from senseshift import api, terminal
from senseshift.pace import Pace
from senseshift.terminal import progress, signs_of_life
from senseshift.wsd.pipeline import WsdJob
from tests.samples import WSD
from tests.test_workers import wait_for


def paced(total, steps):
    pace = Pace(total, 0)
    for seconds, amount in steps:
        pace.advance(amount, seconds)
    return pace


def steady(first, last, amount=1):
    return [(second, amount) for second in range(first + 1, last + 1)]


@pytest.mark.parametrize(
    ("total", "steps", "now", "line"),
    [
        (2100, steady(0, 60), 60, "2% after 1 min, about 34 min left."),
        (9000, steady(0, 600), 600, "6% after 10 min, about 2 h 20 min left."),
        pytest.param(1000, [(0.5, 640), *steady(0, 60)], 60, "70% after 1 min, about 5 min left.", id="cached work"),
        pytest.param(660, steady(2100, 2160), 2160, "9% after 36 min, about 10 min left.", id="a long start"),
        pytest.param(4, [(600, 1)], 900, "25% after 15 min, about 25 min left.", id="few steps"),
        pytest.param(10, [(1, 4)], 300, "40% after 5 min.", id="stalled"),
        pytest.param(60, steady(0, 60), 120, "100% after 2 min.", id="finishing"),
        (10, [], 180, "still working after 3 min."),
        (None, steady(0, 60), 60, "still working after 1 min."),
        (0, [], 60, "still working after 1 min."),
    ],
)
def test_the_time_left_goes_by_the_recent_pace(total, steps, now, line):
    assert paced(total, steps).described(now) == line


@pytest.fixture
def log(monkeypatch, capsys):
    """Gives all that stderr has got so far. A minute is made short."""
    monkeypatch.setattr(terminal, "_SECONDS_BETWEEN_LINES", 0.01)
    pieces = []

    def read():
        pieces.append(capsys.readouterr().err)
        return "".join(pieces)

    return read


def test_a_log_gets_the_time_left_again_and_again_until_the_stage_ends(log):
    threads = set(threading.enumerate())
    with progress("Encoding", 1e6) as advance:
        wait_for(lambda: advance(1) or log().count("left.") >= 3)
    assert re.match(r"Encoding\n(.*\n)*Encoding: \d+% after 1 min, about .* left\.\n", log())
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize(
    "stage", [lambda: progress("Work"), lambda: progress("Work", 5), lambda: signs_of_life("Work")]
)
def test_a_stage_that_does_not_advance_still_shows_life(stage, log):
    with stage():
        wait_for(lambda: log().count("Work: still working after 1 min.\n") >= 2)


def test_a_quick_stage_writes_one_line_and_quick_work_none(capsys):
    with signs_of_life("The job"), progress("Reading", 2) as advance:
        advance(2)
    assert capsys.readouterr().err == "Reading\n"


def test_a_job_shows_life_where_no_stage_reports(log, project, monkeypatch):
    execute = WsdJob.execute

    def slowly(job, workspace):
        start = len(log())
        wait_for(lambda: re.search(r"Running mfs .*: still working after 1 min\.", log()[start:]))
        return execute(job, workspace)

    monkeypatch.setattr(WsdJob, "execute", slowly)
    assert api.run("wsd", *WSD, "model=mfs").metrics["examples"] == 90
