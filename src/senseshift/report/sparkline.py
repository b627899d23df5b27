"""A word's steps from period to period, as a few small bars."""

import numpy as np
import pandas as pd
from markupsafe import Markup

_PREFIX = "step_to_"
_HEIGHT, _SLOT = 26, 9
_BAR = Markup('<rect class="{}" x="{}" y="{:.1f}" width="7" height="{:.1f}"><title>{}: {:.3g}</title></rect>')
_GAP = Markup('<text x="{}" y="{:.1f}">?<title>{}: not scored</title></text>')
_LINE = Markup(
    '<svg class="spark" width="{0}" height="{1}" role="img"><path d="M0 {2:.1f}h{0}"/>{3}</svg>',
)


def steps_of(words: pd.DataFrame) -> pd.DataFrame:
    """A column for each step, named after the period that it leads into. With two periods there are none."""
    return words.filter(regex=f"^{_PREFIX}").rename(columns=lambda name: name.removeprefix(_PREFIX)).astype(float)


def sparklines(words: pd.DataFrame) -> list[Markup]:
    """One for each row, all on one scale. The step named by `moved_in` stands out."""
    steps = steps_of(words)
    values = np.append(steps.to_numpy(), 0)
    top, scale = np.nanmax(values), (_HEIGHT - 2) / ((np.nanmax(values) - np.nanmin(values)) or 1)
    zero = 1 + top * scale
    lines = []
    for row, moved_in in zip(steps.to_numpy(), words["moved_in"].fillna(""), strict=True):
        bars = []
        for x, period, step in zip(range(1, _SLOT * len(row), _SLOT), steps.columns, row, strict=True):
            if np.isnan(step):
                bars.append(_GAP.format(x, max(zero - 1, 9), period))
            else:
                kind = "moved" if period == moved_in else "step"
                bars.append(_BAR.format(kind, x, zero - max(step, 0) * scale, abs(step) * scale, period, step))
        lines.append(_LINE.format(_SLOT * len(row), _HEIGHT, zero, Markup().join(bars)))
    return lines
