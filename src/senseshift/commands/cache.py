"""`senseshift cache`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

from senseshift.errors import InputError


def cache(
    clear: Annotated[str | None, "all, or stages such as embeddings,fits"] = None,
    cache_dir: Annotated[str, "by default .senseshift_cache"] = ".senseshift_cache",
) -> None:
    """show or clear cached embeddings, vectors and fits"""
    from rich.filesize import decimal

    from senseshift.cache import Cache
    from senseshift.runs.config.overrides import read_list
    from senseshift.terminal import print_table, say

    store, sizes = Cache(Path(cache_dir).expanduser()), defaultdict(list)
    if clear is not None:
        entries, stages = list(store.entries()), read_list(clear)
        choices = ["all", *sorted({entry.parent.name for entry in entries})]
        if unknown := [stage for stage in stages if stage not in choices]:
            raise InputError(f"The cache has no stage {unknown[0]}. Choose from {', '.join(choices)}.")
        removed = [store.remove(entry) for entry in entries if "all" in stages or entry.parent.name in stages]
        busy = f" Running jobs are building {removed.count(False)} more, which stay." if not all(removed) else ""
        say(f"Removed {sum(removed)} entries.{busy}")
    for entry in store.entries():
        sizes[entry.parent.name].append(sum(file.stat().st_size for file in entry.rglob("*") if file.is_file()))
    rows = {**sizes, "total": [size for stage in sizes.values() for size in stage]}
    header = ["stage", "entries", "size"]
    print_table(f"Cache in {store.root}", header, [[name, len(of), decimal(sum(of))] for name, of in rows.items()])
    if sizes and clear is None:
        say("\n`senseshift cache clear=STAGE` or `clear=all` frees space. Runs and their files are not in the cache.")
