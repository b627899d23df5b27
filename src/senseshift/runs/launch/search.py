"""Sweepers that choose each job by the earlier ones' results, such as Optuna's."""

from pathlib import Path

from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import OmegaConf, open_dict

from senseshift import host
from senseshift.errors import InputError
from senseshift.output_files import OutputFolder
from senseshift.runs.config.search_space import sweeper_arguments
from senseshift.runs.job import describe
from senseshift.runs.launch.launchers import supervised
from senseshift.runs.launch.worker import JobFailed, Worker
from senseshift.runs.plan import Plan

_BEST = "optimization_results.yaml"


def search(plan: Plan, context: HydraContext, worker: Worker, folder_override: str) -> None:
    """Run a search. The sweeper makes its own launcher, and the worker's ledger tells what it ran."""
    config = plan.config
    folder = OutputFolder(Path(config.hydra.sweep.dir))
    folder.clear([_BEST])  # the sweeper would write over it
    with open_dict(config.hydra):
        config.hydra.overrides.hydra = [*config.hydra.overrides.hydra, folder_override]
    try:
        with supervised(config) as submitted:
            sweeper = Plugins.instance().instantiate_sweeper(hydra_context=context, task_function=worker, config=config)
            host.silence("optuna")
            try:
                sweeper.sweep(arguments=sweeper_arguments(plan.space))
            except Exception:
                submitted.wait()
                raise
    except JobFailed:
        has_limit = OmegaConf.select(config, "hydra.sweeper.max_failure_rate") is not None
        advice = " To go on past such trials, set hydra.sweeper.max_failure_rate=1." if has_limit else ""
        raise InputError(f"The search stopped at a failed trial.{advice}") from None
    except Exception as error:
        raise InputError(f"The sweeper stopped. {describe(error)}") from error
    best = folder.path / _BEST
    if best.exists():
        as_typed = best.read_text(encoding="utf-8").replace(" ++", " ")
        best.unlink()
        folder.write_text(_BEST, as_typed)
