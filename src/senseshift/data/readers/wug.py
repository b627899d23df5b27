"""Word usage graphs (DWUG and its kin): sampled uses of each target, grouped by period."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Literal

from senseshift.cache import Cache
from senseshift.data.io.downloads import dataset_folder
from senseshift.data.io.text import nfc
from senseshift.data.labels import spans
from senseshift.data.labels.gold import Targets, read_targets_and_gold
from senseshift.data.labels.gold_file import parse_binary, parse_graded
from senseshift.data.labels.judgments import read_judgments
from senseshift.data.readers.use_cells import BOTH_OFFSETS, offsets_of
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Columns, Row, read_rows
from senseshift.data.types import ChangeDataset, Gold, Usage, UsageSample
from senseshift.data.years import parse_year
from senseshift.errors import InputError, first_few

ADDRESSES = {
    "dwug_en": "https://zenodo.org/records/14028531/files/dwug_en.zip",
    "dwug_de": "https://zenodo.org/records/14028509/files/dwug_de.zip",
    "dwug_sv": "https://zenodo.org/records/14028906/files/dwug_sv.zip",
}
_USES = Columns(
    {name: [name] for name in ("grouping", "context", "indexes_target_token", "identifier", "date")},
    ["grouping", "context", "indexes_target_token"],
)
_STATS = Columns(
    {name: [name] for name in ("lemma", "grouping", "change_binary", "change_graded", "COMPARE")}, ["lemma"]
)


def read_wug(
    path: Path | None = None,
    name: Literal["dwug_en", "dwug_de", "dwug_sv"] | None = None,
    periods: list[str] | None = None,
    targets: Targets = None,
    gold_binary: Path | None = None,
    gold_graded: Path | None = None,
    encoding: str = "utf-8",
    cache: Cache | None = None,
) -> ChangeDataset:
    """Read word usage graphs from a folder, or download them by `name`. Their groupings are the periods.

    `periods` chooses and orders the groupings. The graphs' own words and gold are the default.
    """
    folder = dataset_folder(path, name, ADDRESSES, cache)
    files = {nfc(file.parent.name): file for file in sorted(folder.glob("data/[!.]*/uses.[ct]sv"))}
    if not files:
        raise InputError(f"{folder} has no data/<word>/uses.csv. Give the folder that holds data and stats.")
    groups: dict[str, list[Usage]] = defaultdict(list)
    unmarked: list[str] = []
    notes: list[str] = []
    for word in sorted(files):
        for grouping, usage in _uses(files[word], word, encoding, unmarked, notes):
            groups[grouping].append(usage)
    groupings = _choose_groupings(groups, periods)

    if unmarked:
        notes.append(f"{len(unmarked)} uses mark no word and are left out: {first_few(unmarked, 3)}.")
    stats = [
        file for place in ("stats/opt", "stats") for file in sorted(folder.glob(f"{place}/stats_groupings.[ct]sv"))
    ]
    gold = _gold(stats[0], groupings, encoding, notes) if stats else Gold()
    words = targets or sorted({*files, *gold.binary, *gold.graded})
    asked = read_targets_and_gold(words, gold_binary, gold_graded, encoding, included=gold)
    wanted = set(asked.targets)
    samples = tuple(_sample(grouping, groups[grouping], wanted) for grouping in groupings)
    for sample in samples:
        if not sample.usages:
            raise InputError(
                f"No target has a use in grouping {sample.name}. The words are {first_few(sorted(files))}."
            )
    if left_out := [grouping for grouping in groups if grouping not in groupings]:
        notes.append(f"{sum(len(groups[g]) for g in left_out)} uses are left out with groupings {first_few(left_out)}.")
    if broken := spans.broken_spans([usage for sample in samples for usage in sample.usages]):
        notes.append(f"{len(broken)} targets start or end off a word's edge, such as {broken[0].id}.")
    dataset = asked.dataset(name or folder.resolve().name, samples, [*files.values(), *stats[:1]], *notes)
    judged = {nfc(file.parent.name): file for file in sorted(folder.glob("data/[!.]*/judgments.[ct]sv"))}
    own = {word: file for word, file in judged.items() if word in wanted}
    return replace(dataset, judgments=partial(read_judgments, own, encoding))


def _sample(grouping: str, uses: Sequence[Usage], targets: set[str]) -> UsageSample:
    """Return a grouping as a period, with the uses of the targets apart from those of the other words."""
    own = tuple(use for use in uses if use.lemma in targets)
    return UsageSample(grouping, own, others=tuple(use for use in uses if use.lemma not in targets))


def _uses(path: Path, word: str, encoding: str, unmarked: list[str], notes: list[str]) -> list[tuple[str, Usage]]:
    """Return one word's uses, each after its grouping. The ids of uses that mark no word are added to `unmarked`."""
    odd = OddRows(path)

    def read(numbered: tuple[int, Row]) -> tuple[str, Usage] | None:
        number, row = numbered
        if not BOTH_OFFSETS.fullmatch(row["indexes_target_token"]) or not row["grouping"]:
            raise row.error("a use needs a grouping, and indexes_target_token as start:end. Mend the line.")
        name = f"{word}:{row['identifier'] or number}"
        start, end = offsets_of(row, row["indexes_target_token"], "", odd)
        if start == end:
            unmarked.append(name)
            return None
        span = spans.from_offsets(row, row.cells["context"], start, end, word)
        return row["grouping"], Usage(name, word, *span, year=parse_year(row["date"]))

    # Contexts open quotations that they never close, so CSV quoting would swallow rows.
    rows = read_rows(path, _USES, encoding, quoted=False, odd=odd)
    uses = [use for use in odd.sound(enumerate(rows, 1), read) if use]
    notes += (f"{word}/{note}" for note in odd.notes())
    return uses


def _choose_groupings(groups: Mapping[str, Sequence[Usage]], periods: Sequence[str] | None) -> list[str]:
    """Return the groupings as the user lists them, or else in the order of their numbers, years or names."""
    chosen = list(dict.fromkeys(map(nfc, periods or groups)))
    if len(chosen) < 2 or not groups.keys() >= set(chosen):
        raise InputError(f"dataset.periods needs two or more of the data's groupings: {first_few(sorted(groups))}.")
    if periods:
        return chosen
    if all(map(str.isdecimal, chosen)):
        return sorted(chosen, key=int)
    years = {name: [usage.year for usage in groups[name] if usage.year is not None] for name in chosen}
    if not all(years.values()):
        return sorted(chosen)
    return sorted(chosen, key=lambda name: (median(years[name]), name))


def _gold(path: Path, groupings: Sequence[str], encoding: str, notes: list[str]) -> Gold:
    """Read the gold for two groupings from stats_groupings.csv. More than two groupings have none."""
    if len(groupings) > 2:
        notes.append(
            f"The gold is of two groupings, so it is not used. Name two of {first_few(groupings)} in dataset.periods."
        )
        return Gold()
    pairs = ("", "_".join(groupings), "_".join(reversed(groupings)))
    values: dict[str, dict[str, float]] = defaultdict(dict)
    for row in read_rows(path, _STATS, encoding):
        for column, parse in (
            ("change_binary", parse_binary),
            ("change_graded", parse_graded),
            ("COMPARE", parse_graded),
        ):
            if row["grouping"] not in pairs or row[column].lower() in ("", "nan"):
                continue
            value = parse(row[column])
            if value is None:
                raise row.error(f"{column} is {row[column][:40]!r}. Make it a number, or leave it empty.")
            if values[column].setdefault(row["lemma"], value) != value:
                raise row.error(f"{row['lemma']} already has another {column}. Keep one of them.")
    if not values:
        notes.append(f"{path.name} has no gold for groupings {' and '.join(groupings)}.")
    graded = values["change_graded"]
    if not graded and values["COMPARE"]:
        graded = {word: -value for word, value in values["COMPARE"].items()}
        notes.append("The graded gold is minus COMPARE, since a higher COMPARE means less change.")
    return Gold({word: bool(value) for word, value in values["change_binary"].items()}, graded)
