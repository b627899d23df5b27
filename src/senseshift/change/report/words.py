"""Makes the tables of words on a change page, with a few small bars for each word's steps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from markupsafe import Markup

from senseshift.change.listing import LISTED_TURNOVER
from senseshift.change.result import ChangeResult
from senseshift.change.turnover import BEYOND_CHANCE
from senseshift.report.render.tables import Table, p_value, readable

_LABELS = {1: "changed", 0: "unchanged"}
#: A word's link to its evidence. Chromium follows none in MLflow's frame, where the label scrolls to a hidden field.
_LINK = Markup('<a href="#{0}"><label for="to-{0}">{1}</label></a>')
#: The height of a sparkline, in pixels.
_HEIGHT = 26
#: The width that each of its bars has.
_SLOT = 9
_BAR = Markup('<rect class="{}" x="{}" y="{:.1f}" width="7" height="{:.1f}"><title>{}: {:.3g}</title></rect>')
_GAP = Markup('<text x="{}" y="{:.1f}">?<title>{}: not scored</title></text>')
_LINE = Markup(
    '<svg class="spark" width="{0}" height="{1}" role="img"><path d="M0 {2:.1f}h{0}"/>{3}</svg>',
)


def against_gold(result: ChangeResult) -> pd.DataFrame:
    """Return the table of `gold.tsv`: each gold word with its score and label, highest score first.

    As in `accuracy`, a word without a score is wrong.
    """
    binary = result.gold.binary
    graded = result.gold.graded
    words = list({**binary, **graded})
    found = result.scores.set_index("word").reindex(words)
    truth = pd.array([int(binary[word]) if word in binary else None for word in words], dtype="Int64")
    changed = found.changed.astype("Int64").array
    frame = pd.DataFrame(
        {
            "word": words,
            "gold_binary": truth,
            "gold_graded": pd.array([graded.get(word) for word in words], dtype="Float64"),
            "score": found.score.to_numpy(),
            "changed": changed,
            "correct": (changed.fillna(-1) == truth).astype("Int64"),
        }
    )
    return frame.sort_values("score", ascending=False, kind="stable")


def word_table(
    words: pd.DataFrame, result: ChangeResult, gold: pd.DataFrame, anchors: Mapping[str, str], limit: int
) -> Table:
    """Return some words as a table for the page, with the columns that this run has.

    Args:
        words: Rows of the result's scores, in the order in which they are shown.
        result: The result that they come from.
        gold: The rows of `against_gold` to show beside them.
        anchors: The id of each word's evidence in the page. A word that has one links to it.
        limit: The most rows that are shown.
    """
    shown = words.head(limit)
    columns = {"word": shown.word, "label": shown.changed.map(_LABELS).fillna("not scored")}
    if "reason" in shown:
        columns["label"] = columns["label"].where(shown.reason.fillna("") == "", shown.reason)
    present = {
        "size": has_own_size(shown),
        "score": True,
        "distance": result.is_adjusted,
        "spread": result.trainings > 1,
    }
    columns |= {name: shown[name] for name in present if present[name]}
    if "q_value" in shown:
        columns["q"] = shown.q_value
    truth = gold.set_index("word").reindex(shown.word).set_axis(shown.index)
    if truth.gold_binary.notna().any():
        columns["gold"] = truth.gold_binary.map(_LABELS)
        columns["verdict"] = truth.correct.map({1: "✓ right", 0: "✗ wrong"})
    if truth.gold_graded.notna().any():
        columns["gold degree"] = truth.gold_graded
    if has_steps := len(result.periods) > 2:
        columns |= {"steps": shown.word, "moved in": shown.moved_in}
    table = _with_counts(columns, shown, result.periods)

    # These columns are written in a way of their own.
    respelled = {"word": _links(shown.word, anchors)}
    if "q" in columns:
        respelled["q"] = ["" if pd.isna(q) else p_value(q) for q in shown.q_value]
    if "size" in columns:
        respelled["size"] = ["" if pd.isna(size) else f"{size:.1f}" for size in shown["size"]]
    if has_steps:
        respelled["steps"] = [*sparklines(shown, result.periods)]
    for name, cells in respelled.items():
        place = list(columns).index(name)
        for row, cell in zip(table.rows, cells, strict=True):
            row[place] = cell
    return replace(table, left_out=len(words) - len(shown), rules=frozenset({int(shown.changed.sum())} - {0}))


def has_own_size(words: pd.DataFrame) -> bool:
    """Tell whether a table has sizes that differ from its scores. A score adjusted for frequency is its own size."""
    return "size" in words and not words["size"].equals(words["score"])


def turnover_table(words: pd.DataFrame, periods: Sequence[str], anchors: Mapping[str, str]) -> Table:
    """Return the first new or vanished words as a table for the page, with their counts and links to evidence."""
    shown = words.head(LISTED_TURNOVER)
    columns = {"word": shown.word, "beyond chance": (shown.q_value <= BEYOND_CHANCE).map({True: "yes", False: "no"})}
    table = _with_counts(columns, shown, periods)
    for row, link in zip(table.rows, _links(shown.word, anchors), strict=True):
        row[0] = link
    return replace(table, left_out=len(words) - len(shown))


def _links(words: pd.Series, anchors: Mapping[str, str]) -> list[str]:
    """Return each word as a link to its evidence, or as plain text if it has none."""
    return [_LINK.format(anchors[word], word) if word in anchors else word for word in words]


def _with_counts(columns: Mapping[str, pd.Series], words: pd.DataFrame, periods: Sequence[str]) -> Table:
    """Return a table of `columns`, then the words' uses and documents in the first and the last period, if known."""
    headings = {
        f"{name}_{end}": f"{heading} in {period}"
        for name, heading in (("count", "uses"), ("documents", "docs"))
        for end, period in (("old", periods[0]), ("new", periods[-1]))
        if words[f"{name}_{end}"].notna().any()
    }
    table = readable(pd.DataFrame(columns).join(words[list(headings)]), limit=len(words))
    return replace(table, header=[*columns, *headings.values()])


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
