"""Ready uses whose senses are to be induced. Senses that people gave them are kept, as gold.

The periods hold every word's uses, whatever the targets are, since the reference sample is drawn from their text.
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Literal

from senseshift.cache import Cache
from senseshift.data.io.downloads import dataset_folder
from senseshift.data.labels.gold import Targets, read_targets_and_gold
from senseshift.data.labels.origin import origin_of
from senseshift.data.labels.senses import checked_labels
from senseshift.data.readers.dated_uses import read_wug_clusters
from senseshift.data.readers.table import check_spans, table_columns, usages_and_rows
from senseshift.data.readers.wug import ADDRESSES, read_wug
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.types import ChangeDataset, Usage, UsageSample
from senseshift.data.years import parse_periods
from senseshift.errors import InputError


def read_graph_uses(
    path: Path | None = None,
    name: Literal["dwug_en", "dwug_de", "dwug_sv"] | None = None,
    periods: list[str] | None = None,
    targets: Targets = None,
    gold_binary: Path | None = None,
    gold_graded: Path | None = None,
    encoding: str = "utf-8",
    cache: Cache | None = None,
) -> ChangeDataset:
    asked = read_wug(path, name, periods, targets, gold_binary, gold_graded, encoding, cache)
    folder, files, senses = dataset_folder(path, name, ADDRESSES, cache), asked.files, {}
    whole = read_wug(folder, periods=periods, encoding=encoding) if targets else asked
    if any(folder.glob("clusters/**/[!.]*.[ct]sv")):
        clusters = read_wug_clusters(folder, encoding=encoding)
        files = tuple(dict.fromkeys([*files, *clusters.files]))
        senses = {use.id: use.senses for _, use in clusters.with_text()}
    samples = tuple(
        UsageSample(period.name, tuple(replace(use, senses=senses.get(use.id, ())) for use in period.usages))
        for period in whole.periods
        if isinstance(period, UsageSample)
    )
    return replace(asked, periods=samples, files=files)


def read_table_uses(
    path: Path,
    periods: list[str] | None = None,
    targets: Targets = None,
    gold_binary: Path | None = None,
    gold_graded: Path | None = None,
    columns: dict[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
) -> ChangeDataset:
    """Periods are those given, else those of a column `period`, else left to be cut by the years."""
    spans, groups = parse_periods(periods or ()), defaultdict[str, list[Usage]](list)
    odd = OddRows(path)
    for use, row in usages_and_rows(path, table_columns(columns, ["lemma"], "period"), sheet, encoding, odd):
        home = next((str(span) for span in spans if use.year is not None and use.year in span), "")
        # A program's senses are no gold.
        groups[home if spans else row["period"]].append(replace(use, senses=()) if origin_of(row) else use)
    uses = [use for group in groups.values() for use in group]
    if not uses:
        raise InputError(f"{path} has no rows under its header. Check the file.")
    notes = [*odd.notes(), *check_spans(path, uses), *checked_labels(path.name, uses)]
    if empty := [span for span in spans if str(span) not in groups]:
        raise InputError(f"The period {empty[0]} has no use in {path}. Check its column year and dataset.periods.")
    if spans and (outside := groups.pop("", [])):
        notes.append(f"{len(outside)} of {len(uses)} rows have no year or are in no period, and are left out.")
    years = {name: [use.year for use in group if use.year is not None] for name, group in groups.items() if name}
    order = sorted(groups, key=lambda name: median(years[name]) if name and all(years.values()) else 0)
    asked = read_targets_and_gold(targets or sorted({use.lemma for use in uses}), gold_binary, gold_graded, encoding)
    return asked.dataset(path.name, tuple(UsageSample(name, tuple(groups[name])) for name in order), [path], *notes)
