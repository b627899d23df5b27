"""Links into MLflow's UI, and the shared views that give its runs table columns and an order."""

import hashlib
import json
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from senseshift.runs.tracking.store import Store, TrackingError, sqlite_file

HOST = "127.0.0.1"
PORTS = range(5000, 5100)
# Without it, MLflow opens a view for language-model traces, which is empty.
_WORKFLOW = "workflowType=machine_learning"
_MOST_SETTINGS = 8
# MLflow 3.10 takes a shared view for the whole state of its page, and fails on one that lacks a key.
_DEFAULT_VIEW: dict[str, Any] = {
    "orderByKey": "attributes.start_time",
    "orderByAsc": False,
    "startTime": "ALL",
    "lifecycleFilter": "Active",
    "datasetsFilter": [],
    "modelVersionFilter": "All Runs",
    "runsExpanded": {},
    "runsPinned": [],
    "runsHidden": [],
    "runsVisibilityMap": {},
    "runsHiddenMode": "FIRST_10_RUNS",
    "viewMaximized": False,
    "runListHidden": False,
    "isAccordionReordered": False,
    "useGroupedValuesInCharts": True,
    "hideEmptyCharts": True,
    "groupBy": None,
    "groupsExpanded": {},
    "autoRefreshEnabled": True,
    "globalLineChartConfig": {"xAxisKey": "step", "lineSmoothness": 0, "selectedXAxisMetricKey": ""},
}


def run_page(experiment_id: str, run_id: str) -> str:
    """Return the link to a run's page, without the server's address."""
    return f"#/experiments/{experiment_id}/runs/{run_id}?{_WORKFLOW}"


def table_page(
    store: Store,
    experiment_id: str,
    view: str,
    metrics: Sequence[str],
    settings: Sequence[str],
    ascending: bool = False,
    condition: str = "",
) -> str:
    """Save a view of an experiment's runs under the name `view`, and return its link without the server's address.

    The view has these metrics and settings as columns, is ordered by the first metric, and shows the runs that meet
    `condition`. If the store cannot keep it, the link leads to the plain table.
    """
    page = f"#/experiments/{experiment_id}/runs?{_WORKFLOW}"
    columns = [
        *(f"metrics.`{name}`" for name in metrics[:1]),
        *(f"params.`{key}`" for key in settings[:_MOST_SETTINGS]),
    ]
    columns += [f"metrics.`{name}`" for name in metrics[1:]]
    state = _DEFAULT_VIEW | {
        "selectedColumns": columns,
        "columnOrder": ["attributes.`Run Name`", *columns],
        "columnWidths": {"attributes.`Run Name`": 300} | {column: max(8 * len(column) - 30, 100) for column in columns},
        "searchFilter": condition,
    }
    if metrics:
        state |= {"orderByKey": columns[0], "orderByAsc": ascending}
    with suppress(TrackingError), store.guarded():
        store.client.set_experiment_tag(experiment_id, f"mlflow.sharedViewState.{view}", json.dumps(state))
        page += f"&viewStateShareKey={view}"
    return page


def ui_address(uri: str) -> str | None:
    """Return the address of the UI that shows a store, or None if it is not known.

    That is a server's own, or where `senseshift ui` serves this store, or would if it were started now.
    """
    if uri.startswith("databricks"):
        return None
    if uri.startswith("http"):
        address = urlsplit(uri)
        return f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path.rstrip('/')}/"
    port = None
    with suppress(OSError, ValueError):
        port = int(_port_file(uri).read_text())
    return f"http://{HOST}:{port or next(filter(is_free, PORTS), PORTS[0])}/"


@contextmanager
def serving(uri: str, port: int) -> Iterator[None]:
    """Note for the time of the block on which port a store is served, so that its jobs print the right links."""
    with suppress(OSError):
        _port_file(uri).write_text(str(port))
    try:
        yield
    finally:
        with suppress(OSError):
            _port_file(uri).unlink()


def is_free(port: int) -> bool:
    """Tell whether a server could listen on this port of the loopback address."""
    with suppress(OSError), socket.create_server((HOST, port)):
        return True
    return False


def _port_file(uri: str) -> Path:
    """Return the file in which `serving` notes a store's port."""
    if file := sqlite_file(uri):
        return file.with_name(f"{file.name}.port")
    server = hashlib.sha256(uri.rpartition("@")[2].encode()).hexdigest()
    return Path(f".senseshift-{server[:8]}.port")
