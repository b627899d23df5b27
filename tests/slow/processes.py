"""Starting the programs that these tests need, and ending them whatever happens."""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

SENSESHIFT = str(Path(sys.executable).with_name("senseshift"))
_PATIENCE_SECONDS = 280


def need_module(name):
    if find_spec(name) is None:
        pytest.skip(f"{name} is not installed: use `make test-slow`")


def need_program(name, folder=None):
    return shutil.which(name) or shutil.which(name, path=folder) or pytest.skip(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


def until(condition, what):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.2)


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Background:
    """stdout and stderr go to one file, so that an orphan cannot hold a pipe open."""

    def __init__(self, command, log, options):
        self._log, self._seen = log, set()
        with log.open("w") as file:
            self.process = psutil.Popen(
                command, stdout=file, stderr=subprocess.STDOUT, start_new_session=True, **options
            )

    @property
    def output(self):
        return self._log.read_text()

    def family(self):
        """The process, and all its descendants that were ever seen."""
        with suppress(psutil.NoSuchProcess):
            self._seen |= {psutil.Process(self.process.pid), *self.process.children(recursive=True)}
        return self._seen

    def reach(self, condition, what):
        until(lambda: condition() or self.process.poll() is not None, what)
        assert condition(), self.output

    def wait(self):
        return self.process.wait(_PATIENCE_SECONDS)

    def kill(self):
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.wait()


@contextmanager
def background(*command, **options):
    with tempfile.TemporaryDirectory() as folder:
        started = Background([str(part) for part in command], Path(folder, "log"), options)
        try:
            yield started
        finally:
            started.kill()
