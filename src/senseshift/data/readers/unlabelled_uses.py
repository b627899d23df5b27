"""Ready uses whose senses are to be induced. Senses that people gave them are kept, as gold.

The periods hold every word's uses, whatever the targets are, since the reference sample is drawn from their text.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import pandas as pd

from senseshift.cache import Cache
from senseshift.data.groups import Where, cells_of, conditions_of, group_rows
from senseshift.data.io.downloads import dataset_folder
from senseshift.data.labels.gold import Targets, read_targets_and_gold
from senseshift.data.labels.senses import checked_labels
from senseshift.data.periods import AssignedPeriods, assign_periods, parse_periods
from senseshift.data.readers.dated_uses import read_wug_clusters
from senseshift.data.readers.table import usages_in, with_metadata
from senseshift.data.readers.use_cells import check_spans, table_columns
from senseshift.data.readers.use_rows import UseRows, note_on_copies
from senseshift.data.readers.wug import ADDRESSES, read_wug
from senseshift.data.types import ChangeDataset, Usage, UsageSample
from senseshift.data.use_units import note_on_units, two_sides, units_of
from senseshift.errors import InputError


@dataclass(frozen=True)
class TableOfUses(ChangeDataset):
    """A table's uses by period, with the rows that are neither clustered nor counted."""

    #: The copies of other uses, and the uses that are in none of the typed periods. They have no period.
    left_out: tuple[Usage, ...] = ()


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
        senses = {use.id: use.senses for _, use in clusters.with_text(clusters.uses.index)}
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
    where: Where = None,
    by: str | None = None,
    unit: str = "auto",
) -> ChangeDataset:
    """Read a table with one use a row, for `induce`, in the periods that `assign_periods` gives, or in groups.

    A table that needs round periods comes as one period, which is cut when its uses are drawn. `where`, `by` and
    `unit` are as in `read_dated_uses`, and with `by`, `periods` names the groups.
    """
    spans = [] if by else parse_periods(periods or ())
    headers = table_columns(columns, ["lemma"], "period")
    rows = UseRows.read(path, headers, sheet, encoding, where, is_asked=bool(by) or unit != "auto")
    found = usages_in(rows)
    is_copy = rows.is_copy[list(found)]
    table = rows.uses.loc[is_copy.index[~is_copy]]
    table = table.assign(period=table["period"].cat.remove_unused_categories())
    if by:
        by = str(cells_of(table, by, "dataset.by").name)
        assigned = AssignedPeriods(group_rows(table, by, periods), "typed")
    else:
        assigned = assign_periods(table, spans)
    units = units_of(table, unit, two_sides(assigned.column, is_ordered=not by))

    # A program's senses are no gold.
    has_gold = table["run"].isna() & table["status"].isna()
    named = pd.Series(assigned.column if by else table["period"]).astype(object).fillna("")
    uses = [
        replace(found[number], senses=found[number].senses if is_gold else (), period=period or None)
        for number, is_gold, period in zip(table.index, has_gold, named, strict=True)
    ]
    uses = list(with_metadata(uses, units.labels.to_frame("unit")))
    notes = [*rows.table.odd.notes(), *rows.notes, *note_on_copies(is_copy), *check_spans(path, uses)]
    notes += [*checked_labels(path.name, uses), *note_on_units(units, table.index)]
    samples = _samples(uses, assigned, path, notes)
    asked = read_targets_and_gold(targets or sorted({use.lemma for use in uses}), gold_binary, gold_graded, encoding)
    dataset = replace(asked.dataset(path.name, samples, [path], *notes), by=by, where=conditions_of(where))
    counted = {use.id for sample in samples for use in sample.usages}
    left_out = tuple(replace(use, senses=(), period=None) for use in found.values() if use.id not in counted)
    return TableOfUses(**vars(dataset), left_out=left_out)


def _samples(uses: list[Usage], assigned: AssignedPeriods, path: Path, notes: list[str]) -> tuple[UsageSample, ...]:
    """Divide a table's uses into their periods or groups, and add to `notes` what that leaves out."""
    if assigned.basis == "round":
        notes += assigned.notes
        names = {use.period or "" for use in uses}
        return (UsageSample(names.pop() if len(names) == 1 else "", tuple(uses)),)
    groups: dict[str, list[Usage]] = {name: [] for name in ("", *assigned.column.categories)}
    for use, name in zip(uses, assigned.column.add_categories("").fillna(""), strict=True):
        groups[name].append(use)
    if assigned.basis == "typed":
        if outside := groups.pop(""):
            notes.append(f"{len(outside)} of {len(uses)} rows are in none of {', '.join(groups)}, and are left out.")
        if empty := [name for name, group in groups.items() if not group]:
            raise InputError(f"The period {empty[0]} has no use in {path}. Check its column year and dataset.periods.")
    return tuple(UsageSample(name, tuple(group)) for name, group in groups.items() if group)
