"""A user's own code, which goes wrong on request. The request is a file, so a repeated command is the same command."""

import json
import os
import resource
import signal
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from hydra.experimental.callback import Callback
from threadpoolctl import threadpool_info

from senseshift.change.controls import Control
from senseshift.change.models.baselines import Frequency
from senseshift.wsd.models.counting import MostFrequentSense
from senseshift.wsd.models.neural import Simple


class SignalsWhenFreed:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)


def spring(name):
    """Does what `trap-NAME` says, and removes it unless it says "always"."""
    trap = Path(f"trap-{name}")
    if not trap.exists():
        return
    *always, fault = trap.read_text().split()
    if not always:
        trap.unlink()
    if fault == "raise":
        raise RuntimeError("the trap sprang")
    if fault == "exit":
        sys.exit(0)
    if fault == "full":
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))
    elif fault == "finaliser":
        SignalsWhenFreed()
        time.sleep(60)
    elif fault == "wait":
        Path(f"hold-{name}").write_text(str(os.getpid()))
        while Path(f"hold-{name}").exists():
            time.sleep(0.05)
    else:
        signal.raise_signal(signal.Signals[fault])


def threshold(scores, k: int = 1) -> float:
    spring(k)
    return k / 1000


@dataclass(frozen=True)
class Watched(Frequency):
    """Notes its share of the machine."""

    def represent(self, periods, targets, workspace, **groups):
        pools = max(pool["num_threads"] for pool in threadpool_info())
        share = {"slot": workspace.slot, "threads": workspace.threads, "pools": pools}
        Path(f"share-{os.getpid()}.json").write_text(json.dumps(share))
        return super().represent(periods, targets, workspace, **groups)


@dataclass(frozen=True)
class Tuned(Simple):
    """Notes each optimiser step of Lightning's fits, and springs `trap-step-N` at the Nth."""

    def predict(self, study):
        from torch.optim.optimizer import register_optimizer_step_post_hook

        steps = []

        def count(*_):
            steps.append(None)
            Path("steps.txt").write_text(str(len(steps)))
            spring(f"step-{len(steps)}")

        with register_optimizer_step_post_hook(count):
            return super().predict(study)


class Backwards(Control):
    kind = "reversed time"

    def prepare(self, real, workspace):
        return real._replace(periods=real.periods[::-1])

    def metrics(self, table, gold):
        return {"judged": len(table)}


class Idle(Control):
    pass


class Stranger:
    pass


@dataclass(frozen=True)
class Labelled(MostFrequentSense):
    encoder: str


class Statuses(Callback):
    def on_job_end(self, config, job_return, **others):
        with Path("statuses.txt").open("a") as file:
            print(job_return.status.name, file=file)


class Events(Callback):
    """Notes each of Hydra's hooks."""

    def __init__(self, file):
        self._file = file

    def _note(self, *words):
        with Path(self._file).open("a") as file:
            print(*words, file=file)

    def on_run_start(self, config, **others):
        self._note("run_start")

    def on_run_end(self, config, **others):
        self._note("run_end")

    def on_multirun_start(self, config, **others):
        self._note("multirun_start")

    def on_multirun_end(self, config, **others):
        self._note("multirun_end")

    def on_job_start(self, config, **others):
        self._note("job_start", config.seed)

    def on_job_end(self, config, job_return, **others):
        self._note("job_end", job_return.return_value.metrics["accuracy_micro"])
