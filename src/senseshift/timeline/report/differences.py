"""What a comparison of groups found, in sentences."""

from typing import Any

import pandas as pd

from senseshift.data.units import ENOUGH_UNITS
from senseshift.errors import first_few
from senseshift.report.render.tables import counted
from senseshift.timeline.result import TimelineResult


def count_of_differences(result: TimelineResult) -> str:
    """Say in how many of the words that could be tested the senses differ between the groups."""
    differing = result.findings["lemma"].nunique()
    words = result.told
    if differing and len(words) == 1:
        return f"The senses of {words[0]} differ by {result.by}."
    if differing:
        return f"The senses differ by {result.by} in {differing:,} of {counted(len(words), 'word')}."
    where = words[0] if len(words) == 1 else f"these {len(words):,} words"
    return (
        f"No sense of {where} differs by {result.by} by more than chance can explain. "
        "A difference may still lie within the intervals."
    )


def small_groups(result: TimelineResult) -> list[str]:
    """Name, for each tested word, the groups that use it in too few units, as in "bank (letter, play)"."""
    shares = result.tables["shares"].drop_duplicates(["lemma", "period"])
    small = shares[shares["documents"].between(1, ENOUGH_UNITS - 1) & shares["lemma"].isin(result.told)]
    return [f"{lemma} ({first_few(list(groups), 4)})" for lemma, groups in small.groupby("lemma")["period"]]


def sentences_of_differences(differences: pd.DataFrame) -> list[str]:
    """Tell one word's rows of `differences.tsv`, with a sentence for each sense."""
    sentences = []
    for sense, own in differences.groupby("sense", sort=False):
        clauses = [
            f"{difference} in {' and '.join(map(_with_shares, rows.itertuples()))}"
            for difference, rows in own.groupby("difference")
        ]
        sentences.append(f"The sense “{sense}” is {', and '.join(clauses)}.")
    return sentences


def _with_shares(row: Any) -> str:
    return f"{row.group} ({rounded(row.share_in_group)} against {rounded(row.share_elsewhere)} elsewhere)"


def rounded(share: float) -> str:
    """Write a share in whole per cent, so that only 0 reads as 0%."""
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"
