"""Lays a comparison out as methods by data sets, with each method's mean and paired tests over all sets."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from statistics import mean

from senseshift.errors import InputError, did_you_mean
from senseshift.report.comparison.pairing import MetricTests, PairedTest
from senseshift.report.comparison.rows import Comparison, ComparisonRow, compare_rows
from senseshift.report.comparison.settings import ABSENT, describes_task, follows_from, natural_order, varied_settings
from senseshift.task import Metric, Outcomes

Settings = Mapping[str, str]


@dataclass(frozen=True)
class GridRow:
    """One method or baseline, with its results in each column."""

    #: Its values of the settings that label the rows. A baseline has its name under one of them.
    settings: Settings
    #: Its runs in each column that it has, by the column's position.
    cells: Mapping[int, ComparisonRow]
    is_baseline: bool

    def columns_with(self, metric: str) -> list[int]:
        """Return the positions of the columns in which the row has a figure for a metric."""
        return sorted(column for column, cell in self.cells.items() if metric in cell.metrics)


@dataclass(frozen=True)
class Grid:
    """A table with a row for each method and a column for each data set, or for whatever else the user chose."""

    #: The same runs in the usual table, each row of which is a cell here.
    comparison: Comparison
    #: The settings that label the rows.
    labels: list[str]
    headings: list[str]
    #: What the columns are, in the plural.
    columns_are: str
    rows: list[GridRow]
    #: The settings that differ between cells, and that neither the rows' labels nor the headings show.
    unshown: list[str]

    @property
    def metrics(self) -> dict[str, Metric]:
        """The metrics that the table shows, one below the other."""
        return self.comparison.metrics

    @property
    def outcomes(self) -> Outcomes:
        """What the paired tests count. There is no chi-square test over several sets."""
        return replace(self.comparison.outcomes, chi_square=False)

    @property
    def has_sets_as_rows(self) -> bool:
        """Whether the table is turned, so that its rows are no rivals: an easy set is not a better one."""
        return any(key in self.labels for key in ("dataset", "dataset.path"))

    @property
    def names(self) -> list[str]:
        """Each row's labels in one line."""
        return [", ".join(row.settings[key] for key in self.labels if key in row.settings) for row in self.rows]

    @cached_property
    def families(self) -> dict[str, MetricTests]:
        """The paired tests between the rows, by the name of their metric."""
        families = {}
        for name, metric in self.metrics.items():
            if metric.higher_is_better is None:
                continue
            places = [place for place, row in enumerate(self.rows) if row.columns_with(name)]
            pairs = combinations((place for place in places if self.is_testable(place, name)), 2)
            families[name] = MetricTests.of({pair: self.test(*pair, name) for pair in pairs})
        return families

    def metric(self, name: str) -> Metric:
        """Return how to show one of the table's metrics."""
        return self.metrics[name]

    def columns_with(self, metric: str) -> list[int]:
        """Return the positions of the columns in which any method has a figure for a metric."""
        return sorted({column for row in self.rows if not row.is_baseline for column in row.columns_with(metric)})

    def means(self, row: GridRow, metric: str) -> list[float]:
        """Return a row's mean over the columns for each of its seeds, or only one mean if its cells differ in seeds.

        A row that lacks a column has no mean, since one over easier sets would flatter it.
        """
        columns = self.columns_with(metric)
        if not columns or not set(columns) <= set(row.columns_with(metric)):
            return []
        cells = [row.cells[column] for column in columns]
        values = [cell.metrics[metric] for cell in cells]
        seeds = {tuple(run.params.get("seed") for run in cell.runs) for cell in cells}
        if len(seeds) == 1 and all(len(own) == len(cells[0].runs) for own in values):
            return [mean(of_seed) for of_seed in zip(*values, strict=True)]
        return [mean(map(mean, values))]

    def is_testable(self, place: int, metric: str) -> bool:
        """Say whether a row can be tested in a metric. A baseline ranks nothing."""
        return not (self.rows[place].is_baseline and metric in self.outcomes.rankings)

    def test(self, first: int, second: int, metric: str) -> PairedTest | str:
        """Test two rows over the columns that both have, or give the reason why they cannot be tested."""
        one = self.rows[first]
        other = self.rows[second]
        shared = [column for column in one.columns_with(metric) if column in other.columns_with(metric)]
        if not shared:
            return "they have no column in common"
        return compare_rows([(one.cells[column], other.cells[column]) for column in shared], self.outcomes, metric)


def lay_out(comparison: Comparison, rows: Sequence[str] = (), columns: Sequence[str] = ()) -> Grid:
    """Arrange a comparison's results by the settings that the user chose.

    Only seeds are ever averaged in a cell. Where another setting varies within one, it is added to the rows, or to the
    columns if it changes what the methods were tested on.

    Args:
        comparison: The runs, as `compare` has grouped them.
        rows: The settings whose values make the rows. By default it is `model`.
        columns: The settings whose values make the columns. By default it is `dataset`, which gives the sets' names.
    """
    rows = list(dict.fromkeys(rows)) or (["dataset"] if "model" in columns else ["model"])
    columns = list(dict.fromkeys(columns)) or (["model"] if "dataset" in rows else ["dataset"])
    models = [row for row in comparison.rows if not row.is_baseline]
    names = _dataset_names(models, [*rows, *columns])
    settings = [{**row.settings, "dataset": name} for row, name in zip(models, names, strict=True)]
    _require_settings(rows, columns, settings)
    labels, column_keys = _without_mixed_cells(rows, columns, models, settings, comparison.columns)

    unshown = []
    for key in (key for key in comparison.columns if key not in (*labels, *column_keys)):
        if _is_fixed_by(column_keys, key, settings):
            is_in_name = key.startswith("dataset") and any(own.startswith("dataset") for own in column_keys)
            if not (is_in_name or key == "data" or _is_fixed_by([], key, settings)):
                unshown.append(key)
        elif not _is_fixed_by(labels, key, settings):
            unshown.append(key)
        elif not (key.startswith("dataset") and "dataset" in labels):
            # Otherwise the row's one label would get the credit for both settings.
            labels.append(key)

    distinct = sorted({_values(own, column_keys) for own in settings}, key=_natural_order)
    places = [distinct.index(_values(own, column_keys)) for own in settings]
    cells: defaultdict[tuple[str, ...], dict[int, ComparisonRow]] = defaultdict(dict)
    for model, own, place in zip(models, settings, places, strict=True):
        cells[_values(own, labels)][place] = model
    methods = [
        GridRow(dict(zip(labels, values, strict=True)), cells[values], is_baseline=False)
        for values in sorted(cells, key=_natural_order)
    ]
    baselines = _baseline_rows(comparison, methods, labels)
    if any("model" in row.settings for row in baselines) and "model" not in labels:
        labels.append("model")
    columns_are = "data sets" if column_keys in (["dataset"], ["dataset.path"]) else "conditions"
    headings = _headings(distinct, column_keys, len(columns))
    return Grid(comparison, labels, headings, columns_are, [*methods, *baselines], unshown)


def _dataset_names(models: Sequence[ComparisonRow], chosen: Sequence[str]) -> list[str]:
    """Return the name of each row's data set. Different sets of one name also show what tells them apart.

    A setting of the dataset that was `chosen` for the rows or columns, such as its layer, makes no other set.
    """
    by_name = defaultdict(list)
    for place, model in enumerate(models):
        by_name[model.runs[0].dataset or model.settings.get("dataset", ABSENT)].append(place)
    is_split_by_user = any(key.startswith("dataset.") for key in chosen)
    names = [""] * len(models)
    for name, places in by_name.items():
        members = [models[place].settings for place in places]
        keys = [key for key in varied_settings(members) if key.startswith("dataset") and key not in chosen]
        if not is_split_by_user:
            # The content decides. A set that has moved is still the same, and one that was edited is another.
            keys = [key for key in keys if _is_fixed_by(["data"], key, members)]
            keys += [] if _is_fixed_by(keys, "data", members) else ["data"]
        for place, own in zip(places, members, strict=True):
            path = own.get("dataset.path", "")
            stem = path if "dataset.path" in keys and path.endswith(name) else name
            details = [_assignment(key, own.get(key, ABSENT)) for key in keys if own.get(key) != stem]
            names[place] = f"{stem} ({', '.join(details)})" if details else stem
    return names


def _require_settings(rows: Sequence[str], columns: Sequence[str], settings: Sequence[Settings]) -> None:
    """Refuse a key that no run has, or that is given for both the rows and the columns."""
    known = {key for own in settings for key in own}
    for key in (*rows, *columns):
        if key == "seed":
            raise InputError("Seeds are averaged in each cell, so seed cannot make rows or columns.")
        if key not in known:
            varied = ", ".join(varied_settings(settings)) or "none"
            hint = did_you_mean(key, known) or f" Those that vary are: {varied}."
            raise InputError(f"These runs have no setting {key}.{hint}")
        if key in rows and key in columns:
            raise InputError(f"{key} cannot make both the rows and the columns. Give it to one of them.")


def _without_mixed_cells(
    rows: Sequence[str],
    columns: Sequence[str],
    models: Sequence[ComparisonRow],
    settings: Sequence[Settings],
    preferred: Sequence[str],
) -> tuple[list[str], list[str]]:
    """Return the keys of the rows and the columns, with as many more as leave one set of settings in each cell."""
    rows = list(rows)
    columns = list(columns)
    tested_on = [(model.runs[0].data, frozenset(run.folds for run in model.runs)) for model in models]
    for key in ["dataset", *preferred, *sorted({key for own in settings for key in own})]:
        if _is_fixed_by([*rows, *columns], key, settings):
            continue
        cells = [_values(own, [*rows, *columns]) for own in settings]
        changes_test = (describes_task(key) or key == "data") and not follows_from(tested_on, cells)
        (columns if changes_test or key in ("dataset", "dataset.path") else rows).append(key)
    return rows, columns


def _baseline_rows(comparison: Comparison, methods: Sequence[GridRow], labels: Sequence[str]) -> list[GridRow]:
    """Return a row for each baseline, which stands in each column beside the methods that met the same data."""
    name_key = next((key for key in ("model", *labels) if key in labels and not describes_task(key)), "model")
    by_block = defaultdict(list)
    for row in comparison.rows:
        if row.is_baseline:
            by_block[row.block].append(row)
    found: defaultdict[tuple[tuple[str, str], ...], dict[int, ComparisonRow]] = defaultdict(dict)
    for method in methods:
        conditions = [(key, value) for key, value in method.settings.items() if describes_task(key)]
        for column, cell in method.cells.items():
            for baseline in by_block[cell.block]:
                # A remark such as "(majority)" holds for one set only.
                name = baseline.settings["model"].partition(" (")[0]
                cells = found[*conditions, (name_key, name)]
                cells[column] = max(cells.get(column, baseline), baseline, key=lambda row: len(row.runs))
    return [
        GridRow(dict(own), cells, is_baseline=True)
        for own, cells in found.items()
        if any(cell.is_shown for cell in cells.values())
    ]


def _headings(columns: Sequence[tuple[str, ...]], keys: Sequence[str], chosen: int) -> list[str]:
    """Name each column by its first `chosen` values, and by further ones only where those do not tell it apart."""
    headings = []
    for values in columns:
        alike = [other for other in columns if other[:chosen] == values[:chosen]]
        further = [place for place in range(chosen, len(keys)) if len({other[place] for other in alike}) > 1]
        details = [_assignment(keys[place], values[place]) for place in further]
        headings.append(", ".join(values[:chosen]) + (f" ({', '.join(details)})" if details else ""))
    return headings


def _assignment(key: str, value: str) -> str:
    return f"{key.removeprefix('dataset.')}={value}"


def _is_fixed_by(keys: Sequence[str], key: str, settings: Sequence[Settings]) -> bool:
    """Say whether all rows that agree in `keys` agree in `key` too."""
    return follows_from([own.get(key) for own in settings], [_values(own, keys) for own in settings])


def _values(settings: Settings, keys: Sequence[str]) -> tuple[str, ...]:
    return tuple(settings.get(key, ABSENT) for key in keys)


def _natural_order(values: Sequence[str]) -> list[tuple[float, str]]:
    return [natural_order(value) for value in values]
