"""The built-in options of each task, and their keys, read without starting Hydra."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

#: The folders in conf/common whose options only some tasks have, each with those tasks. They are no config groups.
SHARED_FOLDERS = {"change_and_induce": ("change", "induce"), "wsd_and_timeline": ("wsd", "timeline")}


def config_packages(task: str) -> list[str]:
    """Return the packages that hold a task's built-in config files. Of two files with one name, the first counts."""
    shared = [f"common.{name}" for name, tasks in SHARED_FOLDERS.items() if task in tasks]
    return [f"senseshift.conf.{name}" for name in (task, *shared, "common")]


def option_files(task: str) -> dict[tuple[str, str], Path]:
    """Return the file of each of a task's built-in options, by its group and its name."""
    found: dict[tuple[str, str], Path] = {}
    for package in config_packages(task):
        for file in sorted(_folder(package).glob("*/*.yaml")):
            found.setdefault((file.parent.name, file.stem), file)
    return found


@functools.cache
def catalogue(task: str) -> Mapping[str, Mapping[str, frozenset[str]]]:
    """Return the dotted keys of each of a task's built-in options, by group and then by option.

    The task's top-level keys are under a group with an empty name.
    """
    common = _folder("senseshift.conf.common")
    groups: dict[str, dict[str, frozenset[str]]] = defaultdict(dict)
    for file in (_folder(f"senseshift.conf.{task}") / f"{task}.yaml", common / "job.yaml"):
        groups[""][file.stem] = frozenset(_keys_in(file, "", common))
    for (group, option), file in option_files(task).items():
        groups[group][option] = frozenset(_keys_in(file, f"{group}.", common))
    return dict(groups)


def built_in_keys(task: str, group: str) -> set[str]:
    """Return the keys that any built-in option of a group has, without the group's name before them."""
    keys = (key.split(".") for option in catalogue(task).get(group, {}).values() for key in option)
    return {key[1] for key in keys if key[0] == group}


def _keys_in(file: Path, prefix: str, common: Path) -> Iterator[str]:
    """Yield the dotted keys of a config file, and of the shared files that it includes."""
    text = file.read_text(encoding="utf-8")
    settings = yaml.safe_load(text)
    if "@package _global_" in text:
        prefix = ""
    yield from _keys(settings, prefix)
    for shared in (entry for entry in settings.get("defaults", ()) if str(entry).startswith("/")):
        name, _, place = shared[1:].partition("@")
        yield from _keys_in(common / f"{name}.yaml", prefix if place == "_here_" else f"{place}.", common)


def _keys(settings: Mapping[str, Any], prefix: str) -> Iterator[str]:
    for key, value in settings.items():
        if key not in ("defaults", "hydra", "_target_"):
            yield from _keys(value, f"{prefix}{key}.") if isinstance(value, dict) and value else [prefix + key]


def _folder(package: str) -> Path:
    return Path(str(files(package)))
