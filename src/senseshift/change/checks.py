"""Describes a change job's data before any training: its periods, its vocabulary, its targets and its gold."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from senseshift.corpus.period import Period
from senseshift.corpus.units import notes_on_units
from senseshift.corpus.words.likely import skeleton
from senseshift.data.types import ChangeDataset
from senseshift.index.period import counts_side_by_side
from senseshift.task import Checks

#: The most near misses that are named for a target.
_NEAR_MISSES = 3
#: The most targets that a note names.
_NAMED_TARGETS = 10


def check_data(dataset: ChangeDataset, periods: Sequence[Period], min_count: int, min_uses: int) -> Checks:
    """Return the tables and notes that describe a dataset in a dry run and on the page.

    Args:
        dataset: The dataset, with its targets, gold and notes.
        periods: Its periods, opened.
        min_count: How many uses the model needs in each period to score a word.
        min_uses: How many uses a word needs in the first and the last period to be listed as a discovery.
    """
    counts = counts_side_by_side(periods)
    counts.columns = [period.name for period in periods]
    kind = "group" if dataset.by else "period"
    tables = {}
    notes = [*dataset.notes, *(note for period in periods for note in period.notes), *notes_on_units(periods)]
    if len(counts):
        rarer = counts.iloc[:, [0, -1]].min(axis=1)
        limits = sorted({1, min_count, min_uses})
        where = {1: "in all years", 2: f"in both {kind}s"}.get(len(periods), f"in the first and the last {kind}")
        tables["Periods"] = pd.DataFrame([period.describe() for period in periods])
        tables["Shared vocabulary"] = pd.DataFrame(
            [{f"uses {where}": f"{limit} or more", "words": (rarer >= limit).sum()} for limit in limits]
        )
    if dataset.targets and len(counts):
        found = counts.reindex(pd.Index(dataset.targets, dtype=object), fill_value=0)
        scarce = found.index[found.iloc[:, [0, -1]].min(axis=1) < min_count]
        table = found.add_prefix("uses in ")
        if len(scarce):
            near = near_misses(scarce, counts.sum(axis=1))
            table["near misses"] = [near.get(word, "") for word in table.index]
            named = [f"{word} (near misses: {near[word]})" if near[word] else word for word in scarce[:_NAMED_TARGETS]]
            ending = " and others." if len(scarce) > _NAMED_TARGETS else "."
            notes.append(
                f"{len(scarce)} of {len(found)} targets have fewer than {min_count} uses in a {kind}: "
                f"{', '.join(named)}{ending}"
            )
        tables["Targets"] = table.rename_axis("target").reset_index()
    gold = dataset.gold
    if gold.binary or gold.graded:
        row = {
            "binary labels": len(gold.binary),
            "changed": sum(gold.binary.values()),
            "graded labels": len(gold.graded),
        }
        tables["Gold"] = pd.DataFrame([row])
    return Checks(tables, tuple(notes))


def near_misses(targets: Sequence[str], totals: pd.Series) -> dict[str, str]:
    """Return for each target the commonest words that differ from it only in case, accents, hyphens or a tag.

    `totals` has the count of each word of the text. A target's words come as text, such as "Otter ×12, otter_nn ×3".
    """
    wanted = {skeleton(target) for target in targets}
    similar = defaultdict(list)
    for word, total in totals.sort_values(ascending=False, kind="stable").items():
        if total and (bare := skeleton(word)) in wanted:
            similar[bare].append((word, total))
    found = {}
    for target in targets:
        others = [f"{word} ×{total}" for word, total in similar[skeleton(target)] if word != target]
        found[target] = ", ".join(others[:_NEAR_MISSES])
    return found
