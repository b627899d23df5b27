"""The `senseshift` command, which picks a subcommand and turns errors into exit codes."""

import gc
import io
import os
import pkgutil
import re
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from senseshift.commands import TOOLS, load_tool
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
    """Run a command line, by default the process's own, and return its exit code."""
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
    """Run one subcommand, and return its exit code."""
    if command in TASKS:
        # Loaded by name, as the tools are, so that one command does not wait for another's imports.
        return pkgutil.resolve_name("senseshift.commands.task:run_task")(command, arguments)
    if command in TOOLS:
        _run_tool(command, arguments)
    elif command in ("--help", "-h", "help"):
        summaries = {name: task.summary for name, task in TASKS.items()}
        summaries |= {name: tool.summary for name, tool in TOOLS.items()}
        print(_HELP.format("\n".join(f"  {name:<13}{summary}" for name, summary in summaries.items())))
    elif command == "--version":
        print(f"senseshift {version('senseshift')}")
    else:
        hint = did_you_mean(command, [*TASKS, *TOOLS]) or " `senseshift --help` lists them."
        raise InputError(f"There is no command {command}.{hint}")
    return 0


def _run_tool(name: str, arguments: Sequence[str]) -> None:
    """Call a tool with its `key=value` arguments, or print its help."""
    summary, settings = TOOLS[name]
    if "--help" in arguments or "-h" in arguments:
        print(f"senseshift {name}: {summary}\n")
        for key, setting in settings.items():
            typed = f"{key}NAME=" if key.endswith(".") else f"{key}="
            print(f"  {typed:<22}{setting.help}")
        return
    values: dict[str, Any] = {}
    for argument in _with_flags_joined(arguments):
        # Hydra wants a + before a new key, such as dataset.where.genre, so people type one here too.
        key, equals, value = argument.lstrip("+").partition("=")
        family, _, member = key.partition(".")
        if equals and member and f"{family}." in settings:
            values.setdefault(settings[f"{family}."].parameter, {})[member] = value
        elif equals and key in settings:
            values[settings[key].parameter] = value
        else:
            hint = did_you_mean(key, settings.keys() - {key}) or f" See `senseshift {name} --help`."
            raise InputError(f"`senseshift {name}` takes key=value, and has no setting {key}.{hint}")
    load_tool(name)(**values)


def _with_flags_joined(arguments: Sequence[str]) -> list[str]:
    """Return the arguments with each `--flag value` joined into `--flag=value`."""
    joined: list[str] = []
    for argument in arguments:
        if joined and re.fullmatch(r"--[\w-]+", joined[-1]):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined
