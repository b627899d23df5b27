"""What a WSD job finds."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from senseshift.data.types import Usage
from senseshift.task import Result

#: The run's tag for what its tests held out whole: "sentence", or a unit such as "author".
HELD_OUT = "senseshift.held_out"
#: The run's tag for the number of its labels that a program gave.
UNCHECKED_LABELS = "senseshift.unchecked_labels"


@dataclass(frozen=True)
class WsdResult(Result):
    """A model's answers on the test examples, with the tables and metrics that sum them up."""

    #: The dataset's name.
    dataset: str
    #: The labelled uses, by their ids.
    usages: Mapping[str, Usage]
    #: One row for each test example in each of the protocol's trials.
    predictions: pd.DataFrame
    #: Further tables, by their files' stems: `words`, `documents` if the data has any, and those that the model adds.
    tables: Mapping[str, pd.DataFrame]
    #: What a reader must know of the data before any result, or "".
    description: str = ""
    #: The column of metadata that the table `groups` goes by, if any.
    by: str | None = None
    #: What the interval and the paired tests count, such as "author".
    unit: str = "sentence"
