"""`senseshift cache`."""

from collections import defaultdict
from pathlib import Path

from rich.filesize import decimal

from senseshift.cache import Cache
from senseshift.errors import InputError
from senseshift.runs.overrides import read_list
from senseshift.terminal import print_table, say


def cache(clear: str | None = None, cache_dir: str = ".senseshift_cache") -> None:
    store = Cache(Path(cache_dir).expanduser())
    if clear is not None:
        _clear(store, read_list(clear))
    sizes = defaultdict(list)
    for entry in store.entries():
        sizes[entry.parent.name].append(sum(file.stat().st_size for file in entry.rglob("*") if file.is_file()))
    rows = {**sizes, "total": [size for stage in sizes.values() for size in stage]}
    header = ["stage", "entries", "size"]
    print_table(f"Cache in {store.root}", header, [[name, len(of), decimal(sum(of))] for name, of in rows.items()])
    if sizes and clear is None:
        say("\n`senseshift cache clear=STAGE` or `clear=all` frees space. Runs and their files are not in the cache.")


def _clear(store: Cache, stages: list[str]) -> None:
    entries = list(store.entries())
    present = sorted({entry.parent.name for entry in entries})
    if unknown := [stage for stage in stages if stage not in ("all", *present)]:
        raise InputError(f"The cache has no stage {unknown[0]}. Choose from {', '.join(['all', *present])}.")
    removed = [store.remove(entry) for entry in entries if "all" in stages or entry.parent.name in stages]
    busy = f" Running jobs are building {removed.count(False)} more, which stay." if not all(removed) else ""
    say(f"Removed {sum(removed)} entries.{busy}")
