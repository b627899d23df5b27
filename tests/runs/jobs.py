"""Cheap commands, and ways to look at what they left."""

import json
from pathlib import Path

from senseshift.runs.tracking.store import Store
from senseshift.runs.tracking.tags import TASK
from tests.samples import CHANGE, WSD

OWN = ("--config-dir", str(Path(__file__).with_name("own")))
# With min_uses=1000 no word is a discovery, which spares the report their evidence.
FREQUENCY = ("change", *CHANGE, "model=frequency")
SGNS = ("change", *CHANGE, "model.dim=8", "model.epochs=2", "min_uses=1000")
MFS = ("wsd", *WSD, "model=mfs")
#: The job with threshold.k=N springs the file `trap-N`: see own/traps.py.
TRAPPED = (*FREQUENCY, *OWN, "threshold=trap", "min_uses=1000")


def arm(name, fault):
    Path(f"trap-{name}").write_text(fault)


def store(uri=None):
    return Store(uri or f"sqlite:///{Path('mlflow.db').resolve()}")


def jobs(uri=None):
    """Oldest first."""
    return [run for run in reversed(store(uri).search(None)) if TASK in run.data.tags]


def sweeps(uri=None):
    return [run for run in reversed(store(uri).search(None)) if TASK not in run.data.tags]


def statuses(runs):
    return [run.info.status for run in runs]


def metrics_in(folder):
    return json.loads(Path(folder, "metrics.json").read_text())


def entries(stage):
    return sorted(path for path in Path(".senseshift_cache", stage).glob("*") if not path.suffix)


def files_with(text, folder="."):
    return [file for file in Path(folder).rglob("*") if file.is_file() and text.encode() in file.read_bytes()]
