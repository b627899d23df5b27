"""The commands that are not Hydra's. Each is the function of its name in `<name>_command.py`."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from senseshift.errors import InputError, did_you_mean


@dataclass(frozen=True)
class Tool:
    summary: str
    #: What each setting is for. One that ends in a dot takes names after it.
    keys: dict[str, str]


_URI = {"tracking.uri": "the MLflow store; by default MLFLOW_TRACKING_URI, or mlflow.db here"}
TOOLS = {
    "predict": Tool(
        "tag new text with the model of a run that had save_model=true",
        {
            "run": "the run's id or name",
            "input": "a table, or raw text: a file, a folder or a glob",
            "text": "a sentence, in place of input",
            "output": "the TSV file to write; by default the terminal",
            "columns.": "a table's other headers, as in columns.text=Sentence",
            "sheet": "of an xlsx workbook",
            "encoding": "of the input; by default utf-8",
            "encoder": "where a local encoder lies now, if it has moved",
            "force": "true replaces an output that holds something else",
            "trainer.accelerator": "cpu, gpu, cuda or mps; by default a GPU if there is one",
            "trainer.devices": "the GPU to use, as in [2]; by default the first",
            **_URI,
        },
    ),
    "report": Tool(
        "turn the latest sweep, or the runs named, into a table for a paper",
        {
            "sweep": "a sweep's name, id or folder",
            "experiment": "an MLflow experiment, or a preset such as diacr_ita",
            "runs": "ids or names, as in [ID,ID]",
            "output": "the folder to write; by default one under reports/",
            **_URI,
        },
    ),
    "ui": Tool(
        "browse and compare runs in MLflow, on this machine only",
        {"port": "by default 5000, or the next free one", **_URI},
    ),
    "cache": Tool(
        "show or clear cached embeddings, vectors and fits",
        {"clear": "all, or stages such as embeddings,fits", "cache_dir": "by default .senseshift_cache"},
    ),
    "completion": Tool('print the shell completion script: eval "$(senseshift completion)"', {}),
}


def run_tool(name: str, arguments: Sequence[str]) -> None:
    keys = TOOLS[name].keys
    if "--help" in arguments or "-h" in arguments:
        print(f"senseshift {name}: {TOOLS[name].summary}\n")
        print("\n".join(f"  {key + ('NAME' if key.endswith('.') else '') + '=':<22}{use}" for key, use in keys.items()))
        return
    values: dict[str, Any] = {}
    for key, equals, value in (argument.partition("=") for argument in arguments):
        family, dot, member = key.partition(".")
        if equals and member and family + dot in keys:
            values.setdefault(family, {})[member] = value
        elif equals and key in keys:
            values[key.rpartition(".")[2]] = value
        else:
            hint = did_you_mean(key, keys.keys() - {key}) or f" See `senseshift {name} --help`."
            raise InputError(f"`senseshift {name}` takes key=value, and has no setting {key}.{hint}")
    getattr(importlib.import_module(f"senseshift.runs.{name}_command"), name)(**values)
