"""What a WSD job finds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from senseshift.data.types import Usage


@dataclass(frozen=True)
class WsdResult:
    dataset: str
    #: By id.
    usages: Mapping[str, Usage]
    #: One row per test example and trial: `id lemma fold gold predicted mfs document`, then `correct` and
    #: `mfs_correct` (0 or 1), `probability` (of the predicted sense; missing if the model gives none) and `unit`
    #: (the sentence or document that was held out as a whole). Several right answers are joined by "|" in `gold`.
    predictions: pd.DataFrame
    #: By file stem. Always `words` (`lemma examples senses accuracy mfs`) and, where the data has documents,
    #: `documents` (`document examples test_examples accuracy mfs`); others depend on the model.
    tables: Mapping[str, pd.DataFrame]
    #: `accuracy_micro`, `accuracy_macro`, `mfs_micro`, `mfs_macro`, the 95% interval `accuracy_micro_low` and
    #: `accuracy_micro_high`, the tests against MFS `p_vs_mfs` (paired) and `chi2_p_vs_mfs` (the paper's), and others.
    metrics: dict[str, float]
    #: A digest of which examples trained, chose and tested. Runs can be paired only where it is the same.
    folds: str = ""
    #: With `save_model`: refits on all examples, and writes the model into a folder.
    save: Callable[[Path], None] | None = None
