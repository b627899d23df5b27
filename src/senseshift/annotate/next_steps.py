"""The commands that lead from a table of labels to a model, a tagged corpus and a timeline."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from senseshift.data.periods import parse_periods
from senseshift.errors import InputError


class Step(NamedTuple):
    """A command for the shell, and a sentence on what it does."""

    purpose: str
    command: str


def next_steps(
    output: Path, typed: Mapping[str, str], periods: Sequence[str], as_value: Callable[[str], str]
) -> list[Step]:
    """Return the commands that train on the labels, tag all uses and plot them.

    Args:
        output: The table of labels.
        typed: The settings of `annotate` as they were typed, by key.
        periods: The names of the periods within which the random uses were drawn.
        as_value: Spells a text so that a task's command line reads it as it is.
    """

    def step(purpose: str, *words: str) -> Step:
        return Step(purpose, shlex.join(["senseshift", *words]))

    def settings(*starts: str) -> list[str]:
        return [f"{key}={value}" for key, value in typed.items() if key.startswith(starts)]

    def table(path: Path) -> list[str]:
        return ["dataset=table", f"dataset.path={as_value(str(path))}"]

    tagged = output.with_name(f"{output.stem}.tagged.tsv")
    run = output.stem
    # A table of uses has no passages.
    unit = [one for one in settings("dataset.unit") if one != "dataset.unit=passage"]
    training = ["experiment=wsd_best", *table(output), *unit, *settings("model.encoder", "cache_dir")]
    groups = settings("dataset.by")
    steps = [
        step("Plot the random labels alone, with no model.", "timeline", *table(output), *groups, *unit),
        step(
            "Train a model on all labels, and test it on the random ones.",
            *("wsd", *training, "save_model=true", f"tracking.name={as_value(run)}"),
        ),
    ]
    if typed.get("dataset") == "table":
        reading = settings("dataset.columns.", "dataset.sheet", "dataset.encoding")
        # The table's own senses may have been renamed or merged since.
        source = [f"input={typed['dataset.path']}", *(one.removeprefix("dataset.") for one in reading)]
        source.append("columns.sense=null")
        selection = settings("dataset.where.")
    else:
        uses = output.with_name(f"{output.stem}.all.tsv")
        listing = settings("dataset", "cache_dir", "--config-dir")
        steps.append(step("List all uses.", "concordance", *listing, f"output={uses}"))
        source = [f"input={uses}"]
        selection = []
    steps.append(step("Tag them.", "predict", f"run={run}", *source, f"output={tagged}"))
    plotting = [*table(tagged), *selection, *unit, *(groups or _periods_setting(periods))]
    return [*steps, step("Plot all uses, corrected for the model's errors.", "timeline", *plotting)]


def _periods_setting(periods: Sequence[str]) -> list[str]:
    """Return the setting that gives a timeline these periods, or none if they are no spans of years."""
    try:
        spans = parse_periods(periods)
    except InputError:
        return []
    return [f"periods=[{','.join(f'{span.first}-{span.last}' for span in spans)}]"] if len(spans) > 1 else []
