"""A split that comes as files: `dataset.path` trains, and `dataset.dev` and `dataset.test` are the other parts."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from senseshift.data.types import Usage
from senseshift.errors import InputError


def read_parts(
    read: Callable[[Path], Iterable[Usage]], path: Path, dev: Path | None, test: Path | None
) -> tuple[list[Usage], list[Path]]:
    """Read the training file and any dev and test files with `read`, and return all their uses and the files.

    Each use is marked with its part. The ids from a dev or test file start with "dev:" or "test:", since row numbers
    would repeat.
    """
    parts = {part: file for part, file in (("dev", dev), ("test", test)) if file}
    usages = list(read(path))
    if not parts:
        return usages, [path]
    if both := sorted(parts.keys() & {usage.split for usage in usages}):
        raise InputError(
            f"{path} has a {both[0]} part in its column split, and dataset.{both[0]} gives another. "
            "Leave one out, or set dataset.columns.split=null."
        )
    usages = [replace(usage, split=usage.split or "train") for usage in usages]
    for part, file in parts.items():
        own = list(read(file))
        if not any(usage.senses for usage in own):
            raise InputError(f"dataset.{part}: {file} has no example with a sense. To tag new text, use predict.")
        if other := next((usage.split for usage in own if usage.split not in (None, part)), None):
            raise InputError(
                f"dataset.{part}: {file} has {other} rows in its column split. "
                "Remove them, or set dataset.columns.split=null."
            )
        usages += [replace(usage, id=f"{part}:{usage.id}", split=part) for usage in own]
    if not any(usage.split == "test" for usage in usages):
        raise InputError("dataset.dev needs a test part too. Give dataset.test.")
    return usages, [path, *parts.values()]
