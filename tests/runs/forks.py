"""The command in a process that may be killed, forked from one that has done the slow imports."""

import gc
import multiprocessing
import os
import sys
from pathlib import Path

import pytest

from tests import shortcuts
from tests.conftest import Ended

_HEAVY = [
    "senseshift.runs.launch.sweep",
    "senseshift.change.report.task",
    "senseshift.change.report.figure",
    "senseshift.wsd.report.task",
    "senseshift.wsd.classifiers.fine_tuning",
    "transformers.models.bert.modeling_bert",
    "pytest",
    "mlflow.store.tracking.sqlalchemy_store",
]


class Fork:
    def __init__(self, log, *arguments):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_HEAVY)
        self._log = log
        self._child = context.Process(target=_main, args=(arguments, Path.cwd(), dict(os.environ), log))
        self._child.start()

    def wait(self):
        self._child.join(280)
        code = self._child.exitcode
        self._child.kill()
        assert code is not None, "The command hangs."
        return Ended(code, *(Path(f"{self._log}.{suffix}").read_text() for suffix in ("out", "err")))


def _main(arguments, folder, environment, name):
    from senseshift.cli import main

    gc.freeze()  # a collection would copy all the memory that the fork shares
    shortcuts.skip_drawing(pytest.MonkeyPatch())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, suffix in ((1, "out"), (2, "err")):
        os.dup2(os.open(f"{name}.{suffix}", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
    sys.exit(main(arguments))
