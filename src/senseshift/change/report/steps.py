"""A word's score in each step from one period to the next, as numbers and as a few small bars."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

#: The height of a sparkline, in pixels.
_HEIGHT = 26
#: The width that each of its bars has.
_SLOT = 9
_BAR = Markup('<rect class="{}" x="{}" y="{:.1f}" width="7" height="{:.1f}"><title>{}: {:.3g}</title></rect>')
_GAP = Markup('<text x="{}" y="{:.1f}">?<title>{}: not scored</title></text>')
_LINE = Markup(
    '<svg class="spark" width="{0}" height="{1}" role="img"><path d="M0 {2:.1f}h{0}"/>{3}</svg>',
)


def steps_of(words: pd.DataFrame, periods: Sequence[str]) -> pd.DataFrame:
    """Return the words' scores for each step, in columns named by the period it leads into. Two periods give none."""
    names = list(periods[1:]) if len(periods) > 2 else []
    return words[[f"step_to_{name}" for name in names]].set_axis(names, axis=1).astype(float)


def sparklines(words: pd.DataFrame, periods: Sequence[str]) -> list[Markup]:
    """Return a small SVG bar chart of each word's steps, all on one scale. The step named by `moved_in` stands out."""
    steps = steps_of(words, periods)
    values = np.append(steps.to_numpy(), 0)
    top = np.nanmax(values)
    scale = (_HEIGHT - 2) / ((top - np.nanmin(values)) or 1)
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
