"""Says in one sentence which row of a comparison is best, and whether that is beyond chance."""

from collections.abc import Mapping, Sequence
from math import isclose
from statistics import mean

from senseshift.report.comparison.grid import Grid, lay_out
from senseshift.report.comparison.pairing import PairedTest
from senseshift.report.comparison.rows import Comparison
from senseshift.report.comparison.settings import ABSENT, describes_task
from senseshift.report.render.tables import p_value

_LEVEL = 0.05


def verdict(table: Comparison | Grid) -> str:
    """Return the sentence that opens a comparison. Methods that ran on several data sets go by their means."""
    grid = table if isinstance(table, Grid) else lay_out(table)
    if grid.has_sets_as_rows:
        grid = lay_out(grid.comparison)
    name = grid.comparison.headline
    if name is None:
        return "No row is called best, since the table has no metric in which one value is better than another."
    metric = grid.metrics[name]
    columns = len(grid.columns_with(name))
    entered = [place for place, row in enumerate(grid.rows) if row.columns_with(name)]
    means = {place: mean(values) for place in entered if (values := grid.means(grid.rows[place], name))}
    if all(grid.rows[place].is_baseline for place in means):
        return f"No row is called best, since no method has a figure for {metric.heading} in all {grid.columns_are}."
    best, *others = sorted(means, key=means.__getitem__, reverse=metric.higher_is_better is True)
    rivals = [place for place in others if grid.is_testable(place, name)]
    figures = {place: f"{metric.scale * value:{metric.format}}" for place, value in means.items()}

    scope = f"In {metric.heading}" + ("" if metric.higher_is_better else ", where lower is better")
    if columns > 1:
        scope += f", as a mean over {columns} {grid.columns_are}"
    if any(place not in means and not grid.rows[place].is_baseline for place in entered):
        scope += ", among the rows that have them all"
    winner = _row_name(grid, best)
    if not rivals:
        return f"{scope}, {winner} has {figures[best]}, and there is no other method to test it against."
    if isclose(means[best], means[others[0]], abs_tol=1e-12):
        return f"{scope}, {winner} ties for best with {_row_name(grid, others[0])} at {figures[best]}, so no row leads."
    claim = f"{scope}, {winner} is best with {figures[best]}"
    if not grid.is_testable(best, name):
        return f"{claim}, so no method is ahead of knowing nothing."
    return f"{claim}, {_judgment(grid, name, best, rivals, figures)}."


def _judgment(grid: Grid, metric: str, best: int, rivals: Sequence[int], figures: Mapping[int, str]) -> str:
    """Return a clause on whether the best row's lead is beyond chance, which it must be over every rival."""
    sign = 1 if grid.metrics[metric].higher_is_better else -1
    results = {place: grid.test(best, place, metric) for place in rivals}
    p_values = {
        place: _p_of_pick(result, sign, len(rivals) + 1)
        for place, result in results.items()
        if isinstance(result, PairedTest)
    }
    p = max(p_values.values(), default=0)
    evidence = f"p {'= ' if p >= 0.001 else ''}{p_value(p)}"
    if len(rivals) > 1:
        evidence += f", allowing for the pick among {len(rivals) + 1} rows"
    named = {place: f"{_row_name(grid, place)} ({figures[place]})" for place in rivals}
    if p >= _LEVEL:
        closest = max(p_values, key=p_values.__getitem__)
        return f"but its lead over {named[closest]} is not beyond chance ({evidence})"
    if untested := [place for place in rivals if place not in p_values]:
        return (
            f"but its lead over {named[untested[0]]} has no paired test against chance, because {results[untested[0]]}"
        )
    beaten = "every other row" if len(rivals) > 1 else named[rivals[0]]
    return f"and its lead over {beaten} is beyond chance ({evidence})"


def _p_of_pick(test: PairedTest, sign: int, rows: int) -> float:
    """Return the p-value of the best row's lead over one rival, allowing for its having been picked among `rows`.

    Any of the rows might have come first, so the one-sided p is multiplied by their number. If no row is better than
    all the others, one is then called so with at most that chance, however the rows depend on each other.
    """
    # On the items that both rows answered, the best row may be behind.
    if sign * test.difference <= 0:
        return 1.0
    return min(test.p / 2 * rows, 1.0)


def _row_name(grid: Grid, place: int) -> str:
    """Name a method by the settings in which it differs from others, as they are typed, and a baseline by its name."""
    row = grid.rows[place]
    methods = [one.settings for one in grid.rows if not one.is_baseline]
    varied = [key for key in grid.labels if len({own.get(key) for own in methods}) > 1]
    own = {key: value for key, value in row.settings.items() if value != ABSENT}
    if row.is_baseline:
        conditions = [f"at {key}={value}" for key, value in own.items() if describes_task(key) and key in varied]
        names = [value for key, value in own.items() if not describes_task(key)]
        return " ".join(["the baseline", *(f"“{name}”" for name in names), *conditions])
    typed = [f"{key}={value}" for key, value in own.items() if key in varied or not varied]
    return " ".join(typed) or f"the row without {grid.labels[0]}"
