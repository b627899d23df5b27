"""What a searching sweeper is told, and the jobs that stand for its trials in the checks."""

import itertools
import math
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from omegaconf import DictConfig, OmegaConf

from senseshift.errors import InputError
from senseshift.runs.config.overrides import Override

#: How Optuna's, Nevergrad's and Ax's sweepers are told to go up. Left alone, each would find the worst settings.
_UPWARD = {"direction": "maximize", "optim.maximize": True, "ax_config.experiment.minimize": False}
#: The settings that decide what the objective is measured on, which a search must therefore not vary.
_FIXED = ("seed", "control", "protocol")
_MOST_CORNERS = 16


def is_search(config: DictConfig) -> bool:
    """Tell whether the config's sweeper chooses its jobs itself, as Optuna's does."""
    return not config.hydra.sweeper._target_.endswith(".BasicSweeper")


def refuse_bad_search(typed: Sequence[Sequence[Override]]) -> None:
    """Refuse a search that would vary the test itself, or that would look for the lowest objective."""
    for one, *others in typed:
        if others and one.key.partition(".")[0] in _FIXED:
            raise InputError(
                f"A search over {one.key} would find the easiest test, not the best model. Give one value."
            )
        upward = _UPWARD.get(one.key.removeprefix("hydra.sweeper."))
        if upward is not None and one.typed.partition("=")[2].lower() != str(upward).lower():
            raise InputError(f"{one.typed} would find the worst settings: a higher objective is better. Leave it out.")


def corners(typed: Sequence[Sequence[Override]]) -> Iterator[Sequence[Override]]:
    """Yield the combinations of values that stand for a search in the checks.

    They are all combinations of the choices and the ranges' ends or, if those are many, enough to have each once.
    """
    ends = [[values[0], values[-1]] if values[0].span else values for values in typed]
    if math.prod(map(len, ends)) <= _MOST_CORNERS:
        yield from itertools.product(*ends)
        return
    first = [values[0] for values in ends]
    yield first
    for place, values in enumerate(ends):
        yield from ([*first[:place], other, *first[place + 1 :]] for other in values[1:])


def sweeper_arguments(typed: Sequence[Sequence[Override]]) -> list[str]:
    """Return the arguments for a searching sweeper, one for each key, with all its values or its whole range."""
    arguments = []
    for values in (values for values in typed if not values[0].key.startswith(("hydra.", "hydra/"))):
        key, equals, _ = values[0].for_hydra.partition("=")
        arguments.append(key + equals + (values[0].span or ",".join(one.for_hydra.partition("=")[2] for one in values)))
    return arguments


def aim_sweeper(config: DictConfig, seed: int) -> None:
    """Set the config's sweeper to raise the objective, and seed it, so that a repeated command reuses its trials."""
    sweeper = config.hydra.sweeper
    if sweeper.get("storage") and version("optuna").startswith("2."):
        raise InputError("hydra.sweeper.storage fails in Optuna 2. Leave it out: a repeated command reuses its trials.")
    for key, value in _UPWARD.items():
        if OmegaConf.select(sweeper, key) is not None:
            OmegaConf.update(sweeper, key, value)
    for key in ("sampler.seed", "optim.seed"):
        if OmegaConf.select(sweeper, key, default=False) is None:
            OmegaConf.update(sweeper, key, seed)
    if sweeper.get("params"):
        sweeper.params = None  # they are among the arguments
