"""Ready uses whose senses are to be induced. Senses that people gave them are kept, as gold.

The periods hold every word's uses, whatever the targets are, since the reference sample is drawn from their text.
"""

from dataclasses import replace
from pathlib import Path
from typing import Literal

import pandas as pd

from senseshift.cache import Cache
from senseshift.data.io.downloads import dataset_folder
from senseshift.data.labels.gold import Targets, read_targets_and_gold
from senseshift.data.labels.origin import origin_of
from senseshift.data.labels.senses import checked_labels
from senseshift.data.periods import assign_periods, parse_periods
from senseshift.data.readers.dated_uses import read_wug_clusters
from senseshift.data.readers.table import check_spans, table_columns, usages_and_rows
from senseshift.data.readers.wug import ADDRESSES, read_wug
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.types import ChangeDataset, Usage, UsageSample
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
    """Read word usage graphs for `induce`, with their groupings as periods and their clusters as gold senses."""
    asked = read_wug(path, name, periods, targets, gold_binary, gold_graded, encoding, cache)
    folder = dataset_folder(path, name, ADDRESSES, cache)
    files = asked.files
    senses = {}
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
    """Read a table with one use a row, for `induce`, in the periods that `assign_periods` gives.

    A table that needs round periods comes as one period, which is cut when its uses are drawn.
    """
    spans = parse_periods(periods or ())
    odd = OddRows(path)
    uses = []
    for use, row in usages_and_rows(path, table_columns(columns, ["lemma"], "period"), sheet, encoding, odd):
        # A program's senses are no gold.
        uses.append(replace(use, senses=() if origin_of(row) else use.senses, period=row["period"] or None))
    if not uses:
        raise InputError(f"{path} has no rows under its header. Check the file.")
    notes = [*odd.notes(), *check_spans(path, uses), *checked_labels(path.name, uses)]
    asked = read_targets_and_gold(targets or sorted({use.lemma for use in uses}), gold_binary, gold_graded, encoding)

    table = pd.DataFrame({"year": [use.year for use in uses], "period": [use.period for use in uses]})
    assigned = assign_periods(table, spans)
    if assigned.basis == "round":
        name = (uses[0].period or "") if table["period"].nunique(dropna=False) == 1 else ""
        return asked.dataset(path.name, (UsageSample(name, tuple(uses)),), [path], *notes, *assigned.notes)

    groups: dict[str, list[Usage]] = {name: [] for name in ("", *assigned.column.categories)}
    for use, name in zip(uses, assigned.column.add_categories("").fillna(""), strict=True):
        groups[name].append(use)
    if empty := [span for span in spans if not groups[str(span)]]:
        raise InputError(f"The period {empty[0]} has no use in {path}. Check its column year and dataset.periods.")
    if spans and (outside := groups.pop("")):
        notes.append(f"{len(outside)} of {len(uses)} rows have no year or are in no period, and are left out.")
    samples = tuple(UsageSample(name, tuple(group)) for name, group in groups.items() if group)
    return asked.dataset(path.name, samples, [path], *notes)
