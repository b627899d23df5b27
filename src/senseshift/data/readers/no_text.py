"""Targets and gold without a corpus, for vectors that were trained elsewhere."""

from pathlib import Path

from senseshift.data.labels.gold import Targets, read_targets_and_gold
from senseshift.data.types import ChangeDataset, UsageSample


def read_no_text(
    targets: Targets = None, gold_binary: Path | None = None, gold_graded: Path | None = None, encoding: str = "utf-8"
) -> ChangeDataset:
    """Read targets and gold alone, into a dataset whose two periods, old and new, are empty."""
    periods = UsageSample("old", ()), UsageSample("new", ())
    return read_targets_and_gold(targets, gold_binary, gold_graded, encoding).dataset("own vectors", periods, [])
