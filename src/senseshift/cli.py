"""The `senseshift` command: subcommands and exit codes."""

import io
import os
import sys
from collections.abc import Sequence

from senseshift.errors import InputError, did_you_mean
from senseshift.runs.interrupts import INTERRUPTS
from senseshift.runs.password import without_password
from senseshift.runs.tasks import TASKS
from senseshift.runs.tools import TOOLS, run_tool

_HELP = """\
senseshift: tracked experiments on word meaning over time

usage: senseshift COMMAND [key=value ...]

{}

examples:
  senseshift change
  senseshift change dataset=corpora dataset.old=1900.txt dataset.new=2000.txt dry_run=true
  senseshift wsd -m model=ngram,hybrid dataset=table dataset.path=uses.tsv

`senseshift COMMAND --help` lists a command's settings."""


def main(arguments: Sequence[str] | None = None) -> int:
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as stderr is, for a terminal that lacks a letter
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
    summaries = {name: task.summary for name, task in TASKS.items()} | {
        name: tool.summary for name, tool in TOOLS.items()
    }
    if command in TOOLS:
        run_tool(command, arguments)
    elif command in ("--help", "-h", "help"):
        print(_HELP.format("\n".join(f"  {name:<12}{summary}" for name, summary in summaries.items())))
    elif command == "--version":
        from importlib.metadata import version

        print(f"senseshift {version('senseshift')}")
    else:
        hint = did_you_mean(command, summaries) or " `senseshift --help` lists them."
        raise InputError(f"There is no command {command}.{hint}")
    return 0
