"""Dated uses of words with their senses, for a timeline. Only a model needs their text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import PositiveInt

from senseshift.cache import Cache
from senseshift.data.io.downloads import dataset_folder
from senseshift.data.io.text import nfc
from senseshift.data.labels.origin import origin_of
from senseshift.data.labels.selection import requested, require_words, wsd_dataset
from senseshift.data.labels.senses import checked_labels
from senseshift.data.readers.table import check_spans, read_usages, table_columns, year_of
from senseshift.data.readers.wug import ADDRESSES, read_wug
from senseshift.data.tabular.rows import Columns, read_rows
from senseshift.data.types import Gold, Usage, UsageSample, WsdDataset, digest_of
from senseshift.errors import InputError

_CLUSTERS = Columns({"identifier": ["identifier"], "cluster": ["cluster"]}, ["identifier", "cluster"])
#: DWUG's cluster for the uses that its annotators could not judge.
_NOISE = "-1"


@dataclass(frozen=True)
class DatedUses:
    """Uses of words, each with a year or a period."""

    name: str
    usages: tuple[Usage, ...]
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    #: Where the data has periods of its own: the ids of each one's uses, oldest first.
    groupings: Mapping[str, frozenset[str]] = field(default_factory=dict)
    gold: Gold = field(default_factory=Gold)
    #: Reads the uses again with their text, if `usages` lack it.
    with_text: Callable[[], Iterable[Usage]] | None = None
    #: By id, for the uses whose sense no person gave: see `origin_of`.
    origins: Mapping[str, str] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        return digest_of(self.usages)


def read_dated_uses(
    path: Path,
    words: list[str] | None = None,
    columns: dict[str, str | None] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
) -> DatedUses:
    usages, periods, origins = [], defaultdict(set), {}
    headers = table_columns(columns, ["lemma", "year"], "period")
    for number, row in enumerate(read_rows(path, headers, encoding, sheet), 1):
        name = row["id"] or str(number)
        periods[row["period"]].add(name)
        if origin := origin_of(row):
            origins[name] = origin
        if not row["lemma"]:
            raise row.error("the lemma is empty. Fill it in, or delete the row.")
        senses = (row["sense"],) if row["sense"] else ()
        usages.append(Usage(name, row["lemma"], "", 0, 0, senses, row["document"] or None, year_of(row)))
    if not usages:
        raise InputError(f"{path} has no rows under its header. Check the file.")
    wanted = requested(words)
    require_words(path.name, wanted, (usage.lemma for usage in usages))
    kept = tuple(usage for usage in usages if not wanted or usage.lemma in wanted)
    # A concordance of undated files names the period of each use, oldest first.
    is_undated = len({usage.year for usage in usages} - {None}) < 2
    groupings = {name: frozenset(ids) for name, ids in periods.items() if name and is_undated}
    with_text = partial(_with_text, path, columns, sheet, encoding)
    groupings, notes = groupings if len(groupings) > 1 else {}, tuple(checked_labels(path.name, kept))
    return DatedUses(path.name, kept, (path,), notes, groupings, with_text=with_text, origins=origins)


def _with_text(path: Path, columns: dict[str, str | None] | None, sheet: str | None, encoding: str) -> list[Usage]:
    usages = list(read_usages(path, columns, sheet, encoding))
    check_spans(path, usages)
    return usages


def read_wug_clusters(
    path: Path | None = None,
    name: Literal["dwug_en", "dwug_de", "dwug_sv"] | None = None,
    words: list[str] | None = None,
    encoding: str = "utf-8",
    cache: Cache | None = None,
) -> DatedUses:
    folder = dataset_folder(path, name, ADDRESSES, cache)
    graphs = read_wug(folder, targets=words, encoding=encoding)
    samples = [period for period in graphs.periods if isinstance(period, UsageSample)]
    found = (sorted(folder.glob(f"{place}/[!.]*.[ct]sv")) for place in ("clusters/opt", "clusters"))
    files = {nfc(file.stem): file for file in next(filter(None, found), []) if nfc(file.stem) in graphs.targets}
    if not files:
        raise InputError(f"{folder} has no clusters/opt/<word>.csv, so its uses have no senses.")
    clusters = {
        f"{word}:{row['identifier']}": row["cluster"]
        for word, file in files.items()
        for row in read_rows(file, _CLUSTERS, encoding, quoted=False)
    }
    every = [usage for sample in samples for usage in sample.usages]
    usages = tuple(
        replace(usage, senses=(clusters[usage.id],)) for usage in every if clusters.get(usage.id, _NOISE) != _NOISE
    )
    notes = (
        [f"{len(every) - len(usages)} uses in cluster -1 or in none are left out."] if len(usages) < len(every) else []
    )
    groupings = {sample.name: frozenset(usage.id for usage in sample.usages) for sample in samples}
    return DatedUses(graphs.name, usages, (*graphs.files, *files.values()), tuple(notes), groupings, graphs.gold)


def read_wug_senses(
    path: Path | None = None,
    name: Literal["dwug_en", "dwug_de", "dwug_sv"] | None = None,
    words: list[str] | None = None,
    min_examples: PositiveInt = 1,
    encoding: str = "utf-8",
    cache: Cache | None = None,
) -> WsdDataset:
    """For `wsd`, with the clusters as senses."""
    uses = read_wug_clusters(path, name, words, encoding, cache)
    return wsd_dataset(uses.name, uses.usages, words, min_examples, uses.files, notes=uses.notes)
