"""The `senseshift` command: subcommands and exit codes."""

import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from senseshift.commands import TOOLS, load_tool, settings_of
from senseshift.errors import InputError, did_you_mean
from senseshift.runs.interrupts import INTERRUPTS, Interrupted
from senseshift.runs.tasks import TASKS
from senseshift.runs.tracking.password import without_password

_HELP = """\
senseshift: tracked experiments on word meaning over time

usage: senseshift COMMAND [key=value ...]

{}

examples:
  senseshift change
  senseshift change dataset=corpora dataset.old=1900.txt dataset.new=2000.txt dry_run=true
  senseshift wsd -m model=ngram,hybrid dataset=table dataset.path=uses.tsv

`senseshift COMMAND --help` lists a command's settings."""
#: The tools whose work may take minutes. A server is rightly silent.
_LONG_TOOLS = ("concordance", "predict", "export", "report")


def main(arguments: Sequence[str] | None = None) -> int:
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    gc.set_threshold(50_000)  # the libraries hold millions of objects, and each full collection walks them all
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
        return stop.exit_code if isinstance(stop, Interrupted) else 130


def _dispatch(command: str, arguments: list[str]) -> int:
    if command in TASKS:
        from senseshift.commands.task import run_task

        return run_task(command, arguments)
    if command in TOOLS:
        _run_tool(command, arguments)
    elif command in ("--help", "-h", "help"):
        summaries = {name: TASKS[name][0] for name in TASKS} | {name: load_tool(name).__doc__ for name in TOOLS}
        print(_HELP.format("\n".join(f"  {name:<13}{summary}" for name, summary in summaries.items())))
    elif command == "--version":
        from importlib.metadata import version

        print(f"senseshift {version('senseshift')}")
    else:
        hint = did_you_mean(command, [*TASKS, *TOOLS]) or " `senseshift --help` lists them."
        raise InputError(f"There is no command {command}.{hint}")
    return 0


def _run_tool(name: str, arguments: Sequence[str]) -> None:
    keys = settings_of(name)
    if "--help" in arguments or "-h" in arguments:
        print(f"senseshift {name}: {load_tool(name).__doc__}\n")
        for key, (_, use) in keys.items():
            print(f"  {key + ('NAME=' if key.endswith('.') else '='):<22}{use}")
        return
    values: dict[str, Any] = {}
    joined = re.sub(r"(?<![^\0])(--[\w-]+)\0", r"\1=", "\0".join(arguments))  # --flag value
    for key, equals, value in (argument.partition("=") for argument in joined.split("\0") if arguments):
        family, dot, member = key.partition(".")
        if equals and member and family + dot in keys:
            values.setdefault(keys[family + dot][0], {})[member] = value
        elif equals and key in keys:
            values[keys[key][0]] = value
        else:
            hint = did_you_mean(key, keys.keys() - {key}) or f" See `senseshift {name} --help`."
            raise InputError(f"`senseshift {name}` takes key=value, and has no setting {key}.{hint}")
    from senseshift.terminal import signs_of_life

    with signs_of_life(f"senseshift {name}") if name in _LONG_TOOLS else nullcontext():
        load_tool(name)(**values)
