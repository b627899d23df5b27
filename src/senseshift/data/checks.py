"""What a look at the data found, before any training."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Checks:
    #: By title.
    tables: Mapping[str, pd.DataFrame]
    notes: tuple[str, ...]
    #: Why the job cannot run on this data.
    fault: str | None = None
