"""`senseshift ui`: MLflow's own interface, on loopback."""

import http.client
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from typing import Annotated
from urllib.parse import urlsplit

from senseshift.commands import Uri
from senseshift.errors import InputError
from senseshift.runs.interrupts import Interrupted, interruptible
from senseshift.runs.launch.reaper import reaped_workers
from senseshift.runs.tracking.password import without_password
from senseshift.runs.tracking.store import Store, tracking_uri

_HOST = "127.0.0.1"
_PORTS = range(5000, 5100)


def ui(port: Annotated[str | None, "by default 5000, or the next free one"] = None, uri: Uri = None) -> None:
    """browse and compare runs in MLflow, on this machine only"""
    from senseshift.runs.tracking.records import job_runs
    from senseshift.terminal import say

    store = Store(tracking_uri(uri), create=False)
    latest = job_runs(store)[:1]
    # Without the last part, MLflow opens a view for language-model traces, which is empty.
    page = f"/#/experiments/{latest[0].info.experiment_id if latest else 0}/runs?workflowType=machine_learning"
    if store.uri.startswith("http"):
        address = urlsplit(store.uri)
        print(f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path.rstrip('/')}{page}")
        return
    number = _free_port(port)
    command = [sys.executable, "-P", "-m", "mlflow", "server", "--host", _HOST, "--port", str(number), "--workers", "1"]
    settings = {
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # other users can list a command line, but not an environment
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # it would start a dozen processes
        "MLFLOW_MODEL_CATALOG_URI": "",  # it would be fetched from the internet
    }
    with suppress(Interrupted), interruptible(), reaped_workers(), tempfile.TemporaryFile("w+") as log:
        server = subprocess.Popen(command, env=os.environ | settings, stdout=log, stderr=log, start_new_session=True)
        say("Starting MLflow")
        while server.poll() is None and not _answers(number):
            time.sleep(0.2)
        if server.poll() is None:
            print(f"http://{_HOST}:{number}{page}", flush=True)
            say("Open that link. Ctrl-C stops the server.")
        server.wait()
        log.seek(0)
        raise InputError(f"MLflow's server stopped: {without_password(log.read().strip().rpartition(chr(10))[2])}")


def _free_port(wanted: str | None) -> int:
    if wanted is not None and not (wanted.isdecimal() and 0 < int(wanted) < 65536):
        raise InputError(f"port={wanted} is not valid. Give a number from 1 to 65535.")
    for port in [int(wanted)] if wanted else _PORTS:
        with suppress(OSError), socket.create_server((_HOST, port)):
            return port
    raise InputError(f"Port {wanted or _PORTS[0]} is not free. Choose another with port=NUMBER.")


def _answers(port: int) -> bool:
    with suppress(OSError), closing(http.client.HTTPConnection(_HOST, port, timeout=5)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False
