"""The labels and the run names of jobs."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from senseshift.runs.config.overrides import Override
from senseshift.runs.config.settings import Settings

# About what MLflow's runs table shows of a name.
_LONGEST = 40


def label_of(settings: Settings, used: Sequence[Override], varied: Sequence[str]) -> str:
    """Return a job's label, which is `key=value` for each setting that the command varies and the job uses."""
    shown = {one.key: _shortened(one, settings) for one in used}
    return " ".join(shown[key] for key in varied if key in shown)


def name_of(settings: Settings, used: Sequence[Override], varied: Sequence[str]) -> str:
    """Return the name of a job's run, which tells its model, the settings that are varied, and its data.

    A job on its own adds as many of its typed settings as there is room for.
    """
    shown = {one.key: _shortened(one, settings).removeprefix("model.") for one in used if one.key != "model"}
    needed = [settings.choices.get("model", settings.task), *(shown[key] for key in varied if key in shown)]
    others = [] if varied else [text for key, text in shown.items() if not key.startswith(("dataset", "control"))]
    if "control" not in varied and settings.choices.get("control", "none") != "none":
        needed.append(f"control={settings.choices['control']}")  # it must not pass for the real text
    data = [] if any(key.partition(".")[0] == "dataset" for key in varied) else [_data_name(settings)]
    for text in others:
        if len(" ".join([*needed, text, *data])) <= _LONGEST:
            needed.append(text)
    return " ".join([*(["trial:"] if settings.trial else []), *needed, *data])[:200]


def _data_name(settings: Settings) -> str:
    """Return the name of the dataset's file if that is short, and otherwise the name of its option."""
    path = settings.values["dataset"].get("path")
    name = PurePath(str(path)).name if path not in (None, "???") else ""
    return name if 0 < len(name) <= _LONGEST // 2 else settings.choices["dataset"]


def _shortened(override: Override, settings: Settings) -> str:
    """Return an override as `key=value`, with a long path cut to its last parts and a long number to four digits."""
    value = settings.params.get(override.key, override.typed.partition("=")[2])
    if re.fullmatch(r"-?\d+\.\d{9,}(e-?\d+)?", value):
        value = f"{float(value):.4g}"
    parts = PurePath(value).parts
    return f"{override.key}={'…/' + '/'.join(parts[-2:]) if len(parts) > 3 else value}"
