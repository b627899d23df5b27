"""How well the default verdict of `change model=contextual` matches the gold of usage graphs, and its false alarms.

    python -m benchmarks.verdicts dwug_en nordiachange_1 dwug_es chiwug model=contextual

An argument with "=" is a setting of `senseshift change`, and any other is a graph's folder. Vectors are cached in the
working folder.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.change.pipeline import ChangeJob
from senseshift.runs.building import build_job
from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan
from senseshift.stats.change_metrics import change_metrics
from senseshift.terminal import print_table
from senseshift.workspace import Workspace

_CACHE = Cache(Path(".senseshift_cache"))
#: Each shuffle has a seed of its own.
_SHUFFLES = 3


def measure(folder: str, settings: Sequence[str]) -> dict[str, float]:
    """Return a graph's metrics against its gold, and the share of its words that are flagged in shuffled periods."""
    graph = ["dataset=wug", f"dataset.path={folder}", *settings]
    job = _job(graph)
    real = _labels(job, 1)
    metrics = change_metrics(real["score"].to_dict(), real["changed"].to_dict(), job.dataset.gold)
    control = _job([*graph, "control=shuffled"])
    shuffled = pd.concat(_labels(control, seed) for seed in range(1, _SHUFFLES + 1))
    return {
        "words": len(real),
        "flagged": real["changed"].sum(),
        "F1": metrics["f1"],
        "accuracy": metrics["accuracy"],
        "Spearman": metrics.get("spearman", np.nan),
        "false alarms": shuffled["changed"].mean(),
    }


def _job(settings: Sequence[str]) -> ChangeJob:
    job = build_job(make_plan(Composer("change"), settings, False).jobs[0].settings, _CACHE, "")
    assert isinstance(job, ChangeJob)
    return job


def _labels(job: ChangeJob, seed: int) -> pd.DataFrame:
    """Return a job's table of scored and labelled words."""
    workspace = Workspace(_CACHE, seed)
    return job.label(job.find_words(workspace), workspace).table


def main(arguments: Sequence[str]) -> None:
    """Print a row for each graph, and their mean."""
    settings = [one for one in arguments if "=" in one]
    table = pd.DataFrame({Path(one).name: measure(one, settings) for one in arguments if "=" not in one}).T
    table.loc["mean"] = table.mean()
    print_table("The default verdict", ["graph", *table], table.itertuples())


if __name__ == "__main__":
    main(sys.argv[1:])
