"""What a WSD job finds."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from senseshift.data.types import Usage
from senseshift.task import Result


@dataclass(frozen=True)
class WsdResult(Result):
    """A model's answers on the test examples. docs/reports.md has the columns and the metrics."""

    dataset: str
    #: By id.
    usages: Mapping[str, Usage]
    #: One row per test example and trial.
    predictions: pd.DataFrame
    #: By file stem. Always `words` and, where the data has documents, `documents`; others depend on the model.
    tables: Mapping[str, pd.DataFrame]
