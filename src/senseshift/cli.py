"""The `senseshift` command: subcommands and exit codes."""

import importlib
import inspect
import os
import sys
from collections.abc import Sequence

from senseshift.errors import InputError, did_you_mean
from senseshift.runs.interrupts import INTERRUPTS
from senseshift.runs.password import without_password
from senseshift.runs.tasks import TASKS

#: The commands that are not Hydra's. Each is the function of its name in `runs/<name>_command.py`.
TOOLS = {
    "report": """[sweep=NAME | experiment=NAME | runs=[ID,ID]] [output=FOLDER] [tracking.uri=URI]

Makes one table of the latest sweep, or of the runs named, with baselines and paired tests.""",
    "ui": """[port=5000] [tracking.uri=URI]

Serves MLflow on this folder's runs, to this machine only.""",
    "cache": """[clear=all | clear=STAGE,STAGE] [cache_dir=FOLDER]

Shows what the cache holds, and clears it.""",
}

_HELP = """\
senseshift: tracked experiments on word meaning over time

usage: senseshift COMMAND [key=value ...]

  change      find the words whose meaning changed between periods
  wsd         train and test word sense disambiguation
  report      turn a sweep into a table for a paper
  ui          browse and compare runs in MLflow
  cache       show or clear cached embeddings, vectors and fits

examples:
  senseshift change
  senseshift change dataset=corpora dataset.old=1900.txt dataset.new=2000.txt dry_run=true
  senseshift wsd -m model=ngram,hybrid dataset=table dataset.path=uses.tsv

`senseshift COMMAND --help` lists a command's settings."""


def main(arguments: Sequence[str] | None = None) -> int:
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        return _dispatch(command, rest)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"Error: {without_password(str(error))}", file=sys.stderr)
        return 1
    except INTERRUPTS as stop:
        print("Interrupted. Repeat the command to continue.", file=sys.stderr)
        return getattr(stop, "exit_code", 130)


def _dispatch(command: str, arguments: list[str]) -> int:
    if command in TASKS:
        from senseshift.runs.task_command import run_task

        return run_task(command, arguments)
    if command in ("--help", "-h", "help"):
        print(_HELP)
    elif command == "--version":
        from importlib.metadata import version

        print(f"senseshift {version('senseshift')}")
    elif command not in TOOLS:
        hint = did_you_mean(command, [*TASKS, *TOOLS]) or " `senseshift --help` lists them."
        raise InputError(f"There is no command {command}.{hint}")
    elif "--help" in arguments or "-h" in arguments:
        print(f"usage: senseshift {command} {TOOLS[command]}")
    else:
        _run_tool(command, arguments)
    return 0


def _run_tool(command: str, arguments: list[str]) -> None:
    tool = getattr(importlib.import_module(f"senseshift.runs.{command}_command"), command)
    names = {
        {"uri": "tracking.uri"}.get(name, name.replace("__", ".")): name for name in inspect.signature(tool).parameters
    }
    values = {}
    for key, equals, value in (argument.partition("=") for argument in arguments):
        if key not in names or not equals:
            hint = did_you_mean(key, names.keys() - {key}) or f" See `senseshift {command} --help`."
            raise InputError(
                f"`senseshift {command}` takes key=value, and has no setting {key + equals + value}.{hint}"
            )
        values[names[key]] = value
    tool(**values)
