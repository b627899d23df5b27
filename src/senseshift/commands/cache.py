"""`senseshift cache`, which shows and clears the cache."""

from collections import defaultdict
from pathlib import Path

from rich.filesize import decimal

from senseshift.cache import Cache
from senseshift.errors import InputError
from senseshift.runs.config.overrides import read_list
from senseshift.terminal import print_table, say


def cache(clear: str | None = None, cache_dir: str = ".senseshift_cache") -> None:
    """Print the number and size of the cache's entries by stage, after removing those of the stages in `clear`."""
    opened = Cache(Path(cache_dir).expanduser())
    if clear is not None:
        _clear(opened, read_list(clear))
    sizes = defaultdict(list)
    for entry in opened.entries():
        sizes[entry.parent.name].append(sum(file.stat().st_size for file in entry.rglob("*") if file.is_file()))
    with_total = {**sizes, "total": [size for stage in sizes.values() for size in stage]}
    rows = [[stage, len(entries), decimal(sum(entries))] for stage, entries in with_total.items()]
    print_table(f"Cache in {opened.root}", ["stage", "entries", "size"], rows)
    if sizes and clear is None:
        say("\n`senseshift cache clear=STAGE` or `clear=all` frees space. Runs and their files are not in the cache.")


def _clear(opened: Cache, stages: list[str]) -> None:
    entries = list(opened.entries())
    choices = ["all", *sorted({entry.parent.name for entry in entries})]
    if unknown := [stage for stage in stages if stage not in choices]:
        raise InputError(f"The cache has no stage {unknown[0]}. Choose from {', '.join(choices)}.")
    removed = [opened.remove(entry) for entry in entries if "all" in stages or entry.parent.name in stages]
    if "all" in stages:
        opened.forget_digests()
    busy = "" if all(removed) else f" Running jobs are building {removed.count(False)} more, which stay."
    say(f"Removed {sum(removed)} entries.{busy}")
