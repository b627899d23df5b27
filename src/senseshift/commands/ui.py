"""`senseshift ui`, which serves MLflow's own interface to this machine only."""

import http.client
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import closing, suppress

from senseshift.errors import InputError
from senseshift.runs.interrupts import Interrupted, interruptible
from senseshift.runs.launch.reaper import reaped_workers
from senseshift.runs.tracking.links import HOST, PORTS, is_free, serving, ui_address
from senseshift.runs.tracking.password import without_password
from senseshift.runs.tracking.records import experiment_pages
from senseshift.runs.tracking.store import Store, tracking_uri
from senseshift.terminal import say


def ui(port: str | None = None, uri: str | None = None) -> None:
    """Run MLflow's server on loopback until Ctrl-C, and print a link to each experiment's runs.

    For a store that is a tracking server already, it only prints the links.
    """
    served = tracking_uri(uri)
    # Opening an older store upgrades it safely. MLflow's server would migrate it in place.
    store = Store(served, create=False)
    if store.uri.startswith("http"):
        _print_links(str(ui_address(served)), experiment_pages(store))
        return
    number = _free_port(port)
    command = [sys.executable, "-P", "-m", "mlflow", "server", "--host", HOST, "--port", str(number), "--workers", "1"]
    settings = {
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # other users can list a command line, but not an environment
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # it would start a dozen processes
        "MLFLOW_MODEL_CATALOG_URI": "",  # it would be fetched from the internet
    }
    with (
        suppress(Interrupted),
        interruptible(),
        reaped_workers(),
        serving(served, number),
        tempfile.TemporaryFile("w+") as log,
    ):
        server = subprocess.Popen(command, env=os.environ | settings, stdout=log, stderr=log, start_new_session=True)
        say("Starting MLflow")
        pages = experiment_pages(store)
        while server.poll() is None and not _answers(number):
            time.sleep(0.2)
        if server.poll() is None:
            _print_links(f"http://{HOST}:{number}/", pages)
            say("Open a link. Ctrl-C stops the server.")
        server.wait()
        log.seek(0)
        last_line = log.read().strip().rpartition("\n")[2]
        raise InputError(f"MLflow's server stopped: {without_password(last_line)}")


def _print_links(address: str, pages: Mapping[str, str]) -> None:
    print("\n".join(f"{address}{page}  {name}" for name, page in pages.items()) or address, flush=True)


def _free_port(wanted: str | None) -> int:
    """Return the wanted port, or with none the first free one, and refuse a port that is taken."""
    if wanted is not None and not (wanted.isdecimal() and 0 < int(wanted) < 65536):
        raise InputError(f"port={wanted} is not valid. Give a number from 1 to 65535.")
    if port := next(filter(is_free, [int(wanted)] if wanted else PORTS), None):
        return port
    raise InputError(f"Port {wanted or PORTS[0]} is not free. Choose another with port=NUMBER.")


def _answers(port: int) -> bool:
    """Tell whether the server that was started on this port is ready."""
    with suppress(OSError), closing(http.client.HTTPConnection(HOST, port, timeout=5)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False
