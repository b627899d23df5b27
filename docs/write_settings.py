"""Writes docs/reference/settings.md from conf/. Run it with `python docs/write_settings.py`.

The options and their defaults are those that Hydra composes. A setting is explained by the class or function that
takes it, in an `Args:` section or a `#:` comment, or else by the comment beside it in conf/.
"""

import dataclasses
import inspect
import pkgutil
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf

from senseshift.commands import TOOLS
from senseshift.runs.config.catalogue import catalogue, option_files
from senseshift.runs.config.composer import Composer
from senseshift.runs.tasks import TASKS

CONF = Path(__file__).parents[1] / "conf"
PAGE = Path(__file__).parent / "reference" / "settings.md"
TABLE_HEAD = "| Key | Default | Meaning |\n|---|---|---|"
OPENING = """\
<!-- Written by docs/write_settings.py from conf/ and the docstrings. Edit those, and run it again. -->

# Settings

This page lists every option and setting, with its default. [Commands](commands.md#typing-settings) says how to type
them, [Data formats](data.md) describes the files that the datasets read, and [Methods](methods.md) says what the other
options compute. `null` means no value, and is `None` in Python.

Go to [every task](#every-task), {tasks}, the [datasets](#datasets), or the [tools](#tools)."""


def page() -> str:
    """Return the whole page, as Markdown."""
    composers = {task: Composer(task) for task in TASKS}
    shared = _comments(CONF / "common" / "job.yaml")
    parts = [OPENING.format(tasks=", ".join(f"[`{task}`](#{task})" for task in TASKS))]
    parts += ["## Every task", _shared_table(composers["wsd"], shared)]
    parts += [
        "### `trainer`",
        "These apply to models with an encoder, and [Encoders and training](training.md) has more.",
    ]
    parts += _describe_option(composers["wsd"], "trainer", "default")
    for composer in composers.values():
        parts += _task_section(composer, shared)
    parts += _dataset_section(composers)
    parts += _tool_section()
    return "\n\n".join(part for part in parts if part) + "\n"


def _shared_table(composer: Composer, shared: Mapping[str, str]) -> str:
    """Return the table of the settings that all tasks have."""
    config, _ = _compose(composer)
    settings = {key: value for key, value in _flatten(config) if key in shared}
    settings["tracking.experiment"] = "TASK"
    return _table(settings, shared)


def _task_section(composer: Composer, shared: Mapping[str, str]) -> Iterator[str]:
    """Yield the paragraphs on a task: its groups, its own settings, and each option that is not a dataset."""
    task = composer.task
    config, choices = _compose(composer)
    yield f"## `{task}`"
    yield config["hydra"]["help"]["header"]
    rows = ["| Group | Default | Options |\n|---|---|---|"]
    groups = sorted(group for group in composer.groups if group in choices and group != "trainer")
    for group in groups:
        default = f"`{choices[group]}`" if choices.get(group) else ""
        options = ", ".join(f"`{option}`" for option in sorted(catalogue(task)[group]))
        rows.append(f"| `{group}` | {default} | {options} |")
    yield "\n".join(rows)

    elsewhere = {"hydra", *composer.groups}
    own = {key: value for key, value in _flatten(config) if key not in shared and key.split(".")[0] not in elsewhere}
    yield _table(own, _comments(CONF / task / f"{task}.yaml"))
    for group in (group for group in groups if group != "dataset"):
        for option in sorted(catalogue(task)[group]):
            yield f"### `{task} {group}={option}`"
            yield from _describe_option(composer, group, option)


def _dataset_section(composers: Mapping[str, Composer]) -> Iterator[str]:
    """Yield the paragraphs on the datasets. Tasks in which a dataset has the same settings share its entry."""
    tasks_by_entry = defaultdict(list)
    for task, composer in composers.items():
        for option in catalogue(task)["dataset"]:
            paragraphs = tuple(_describe_option(composer, "dataset", option))
            tasks_by_entry[option, paragraphs].append(f"`{task}`")
    yield "## Datasets"
    for (option, paragraphs), tasks in sorted(tasks_by_entry.items(), key=lambda entry: entry[0][0]):
        yield f"### `dataset={option}` for {' and '.join(tasks)}"
        yield from paragraphs


def _tool_section() -> Iterator[str]:
    """Yield a table for each tool that has settings, with the explanations that its `--help` gives."""
    yield "## Tools"
    for name, tool in TOOLS.items():
        rows = [
            f"| `{key}{'NAME' if key.endswith('.') else ''}` | {_cell(setting.help)} |"
            for key, setting in tool.settings.items()
        ]
        if rows:
            yield f"### `{name}`"
            yield "\n".join(["| Key | Meaning |\n|---|---|", *rows])


def _describe_option(composer: Composer, group: str, option: str) -> Iterator[str]:
    """Yield what an option does, and the table of its settings. A preset gets the list of what it changes."""
    file = option_files(composer.task)[group, option]
    config, choices = _compose(composer, f"{group}={option}")
    if group == "experiment":
        yield from _describe_preset(composer, file, config, choices)
        return
    own = config.get(group) or {}
    meanings = {f"{group}.{key.removeprefix(f'{group}.')}": text for key, text in _comments(file).items()}
    summary = ""
    if "_target_" in own:
        target = pkgutil.resolve_name(own["_target_"])
        summary = " ".join((inspect.getdoc(target) or "").partition("\n\n")[0].split())
        meanings |= {f"{group}.{name}": text for name, text in _documented_arguments(target).items()}
    remarks = "" if group == "dataset" else _opening_remarks(file)
    yield f"{summary} {remarks}".strip()

    settings = dict(_flatten({group: own}))
    # A dataset's headers all work alike, so they share one row.
    headers = [key for key in settings if key.startswith("dataset.columns.")]
    if headers:
        names = ", ".join(f"`{key.rpartition('.')[2]}`" for key in headers)
        settings = {key: value for key, value in settings.items() if key not in headers}
        settings["dataset.columns.NAME"] = "NAME"
        meanings["dataset.columns.NAME"] = f"{_cell(meanings.get('dataset.columns', ''))} NAME is one of {names}."
    yield _table(settings, meanings)


def _describe_preset(
    composer: Composer, file: Path, config: Mapping[str, Any], choices: Mapping[str, str]
) -> Iterator[str]:
    """Yield a preset's remarks, and the options and settings in which it departs from the defaults."""
    _, usual = _compose(composer)
    groups = sorted(set(composer.groups) - {"experiment"})
    chosen = [f"{group}={choices[group]}" for group in groups if choices.get(group) != usual.get(group)]
    plain = dict(_flatten(_compose(composer, *chosen)[0]))
    changed = [
        f"{key}={_written(value)}"
        for key, value in _flatten(config)
        if not key.startswith("hydra.") and plain.get(key) != value
    ]
    yield _opening_remarks(file)
    yield "This preset sets " + ", ".join(f"`{setting}`" for setting in chosen + changed) + "."


def _compose(composer: Composer, *arguments: str) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the config that a command with these arguments would have, and the option that each group has in it."""
    composed = composer.compose([values[0] for values in composer.read(arguments)])
    config = OmegaConf.to_container(composed)
    return config, config["hydra"]["runtime"]["choices"]


def _flatten(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each setting of a nested config by its dotted key, without those that Hydra keeps for itself."""
    for key, value in config.items():
        if isinstance(value, dict) and value:
            yield from _flatten(value, f"{prefix}{key}.")
        elif not key.startswith("_"):
            yield prefix + key, value


def _comments(file: Path) -> dict[str, str]:
    """Return the comment beside each key of a YAML file and of the files that it inherits, by dotted key."""
    text = file.read_text(encoding="utf-8")
    comments = {}
    for parent in (yaml.safe_load(text) or {}).get("defaults", []):
        if isinstance(parent, str) and parent not in ("_self_", "job"):
            name = parent.partition("@")[0]
            folder = CONF / "common" if name.startswith("/") else file.parent
            comments |= _comments(folder / f"{name.removeprefix('/')}.yaml")
    path: list[str] = []
    for indent, key, comment in re.findall(r"^( *)(\w+):.*?(?:  # (.*))?$", text, re.MULTILINE):
        path = [*path[: len(indent) // 2], key]
        if path[0] not in ("defaults", "hydra"):
            dotted = ".".join(path)
            comments[dotted] = comment or comments.get(dotted, "")
    return comments


def _opening_remarks(file: Path) -> str:
    """Return the comments at the top of a YAML file, without its example command."""
    opening = re.match(r"(?:#.*\n)*", file.read_text(encoding="utf-8"))[0]
    lines = [line.removeprefix("# ") for line in opening.splitlines()]
    remarks = " ".join(line for line in lines if not line.startswith(("@package", "senseshift ")))
    return re.sub(r"docs/reference/(\w+)\.md", lambda found: f"[{found[1].capitalize()}]({found[1]}.md)", remarks)


def _documented_arguments(target: Any) -> dict[str, str]:
    """Return what a function, or a class and its bases, says about each argument in `#:` comments and in `Args:`."""
    arguments = {}
    for owner in reversed(getattr(target, "__mro__", [target])):
        if dataclasses.is_dataclass(owner):
            fields = re.findall(r"^((?:    #: .*\n)+)    (\w+):", inspect.getsource(owner), re.MULTILINE)
            arguments |= {name: " ".join(comment.replace("#:", "").split()) for comment, name in fields}
        section = re.search(r"^Args:\n((?: +.*\n?)+)", inspect.cleandoc(owner.__doc__ or ""), re.MULTILINE)
        entries = re.findall(r"^    (\w+): (.*(?:\n {5,}.*)*)", section[1] if section else "", re.MULTILINE)
        arguments |= {name: " ".join(text.split()) for name, text in entries}
    return arguments


def _table(settings: Mapping[str, Any], meanings: Mapping[str, str]) -> str:
    """Return a Markdown table of settings, or nothing if there are none."""
    rows = []
    # Those that must be given come first.
    for key, value in sorted(settings.items(), key=lambda setting: setting[1] != "???"):
        default = "You must give it." if value == "???" else f"`{_written(value)}`"
        rows.append(f"| `{key}` | {default} | {_cell(meanings.get(key, ''))} |")
    return "\n".join([TABLE_HEAD, *rows]) if rows else ""


def _written(value: Any) -> str:
    """Return a value as it is typed on the command line."""
    if isinstance(value, list):
        return f"[{','.join(map(_written, value))}]"
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _cell(text: str) -> str:
    """Return an explanation as a table's cell, with a full stop, and with what Markdown would misread escaped."""
    text = re.sub(r"\bNone\b", "`null`", text.strip()).replace("|", "\\|")
    return text if not text or text.endswith(".") else f"{text}."


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
