"""One file for each subcommand. They import late, so that --help and completion answer at once.

A tool is the function of its file's name. Its docstring is its summary, and its parameters are its settings, each
annotated with what it is for and, if that is not its name, with its key.
"""

import pkgutil
import typing
from collections.abc import Callable
from typing import Annotated

TOOLS = ("concordance", "predict", "export", "report", "ui", "cache", "completion")
Uri = Annotated[str | None, "the MLflow store; by default MLFLOW_TRACKING_URI, or mlflow.db here", "tracking.uri"]


def load_tool(name: str) -> Callable[..., None]:
    return pkgutil.resolve_name(f"{__name__}.{name}:{name}")


def settings_of(tool: str) -> dict[str, tuple[str, str]]:
    """By key: the parameter, and what it is for. A key that ends in a dot takes names after it."""
    hints = typing.get_type_hints(load_tool(tool), include_extras=True)
    described = {name: typing.get_args(hint)[1:] for name, hint in hints.items() if name != "return"}
    return {key[0] if key else name: (name, use) for name, (use, *key) in described.items()}
