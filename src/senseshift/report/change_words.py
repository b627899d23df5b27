"""The tables of words on a change page."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from senseshift.change.result import ChangeResult
from senseshift.report.sparkline import sparklines
from senseshift.report.tables import Table, p_value, readable

_LABELS = {1: "changed", 0: "unchanged"}
# Chromium follows no link in MLflow's sandboxed frame. A label still scrolls to its hidden field in the evidence.
_LINK = Markup('<a href="#{0}"><label for="to-{0}">{1}</label></a>')


def against_gold(result: ChangeResult) -> pd.DataFrame:
    """One row per gold word, highest score first. As in `accuracy`, a word without a score is wrong."""
    binary, graded = result.gold.binary, result.gold.graded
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
    words: pd.DataFrame, periods: tuple[str, str], gold: pd.DataFrame, anchors: Mapping[str, str], limit: int
) -> Table:
    """The first rows of `words`, with the columns that this run has. A word with an anchor links to it."""
    shown = words.head(limit)
    columns = {name: shown[name] for name in ("word", "score", "distance", "spread") if name in shown}
    tests = {name: shown[f"{name}_value"] for name in "pq" if f"{name}_value" in shown}
    columns |= tests
    columns["prediction"] = shown.changed.map(_LABELS).fillna("not scored")
    truth = gold.set_index("word").reindex(shown.word).set_axis(shown.index)
    if truth.gold_binary.notna().any():
        columns["gold"] = truth.gold_binary.map(_LABELS)
        columns["verdict"] = truth.correct.map({1: "✓ right", 0: "✗ wrong"})
    if truth.gold_graded.notna().any():
        columns["gold degree"] = truth.gold_graded
    if "moved_in" in shown:
        columns |= {"steps": shown.word, "moved in": shown.moved_in}
    ends = zip(("count_old", "count_new"), periods, strict=True)
    counts = {name: period for name, period in ends if shown[name].notna().any()}
    table = readable(pd.DataFrame(columns).join(shown[list(counts)]), limit=limit)
    table.header[len(columns) :] = [f"uses in {period}" for period in counts.values()]

    respelled: dict[str, list[str]] = {
        "word": [_LINK.format(anchors[word], word) if word in anchors else word for word in shown.word],
        **{name: ["" if pd.isna(p) else p_value(p) for p in column] for name, column in tests.items()},
    }
    if "steps" in columns:
        respelled["steps"] = [*sparklines(shown)]
    for name, cells in respelled.items():
        place = list(columns).index(name)
        for row, cell in zip(table.rows, cells, strict=True):
            row[place] = cell
    return replace(table, left_out=len(words) - len(shown))
