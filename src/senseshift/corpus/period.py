"""A period as the models see it, whether it is running text or a ready sample of uses."""

from collections.abc import Sequence

from senseshift.corpus.index import Index
from senseshift.data.types import UsageSample
from senseshift.errors import InputError

#: The words of one time. Both kinds have a `name`, `notes`, `frequencies`, `uses` and `describe`.
Period = Index | UsageSample


def running_text(periods: Sequence[Period]) -> list[Index]:
    """Return the periods as indexes, for work that needs all of their text. Refuse periods that are only uses."""
    indexes = [period for period in periods if isinstance(period, Index)]
    if len(indexes) < len(periods):
        raise InputError("This dataset holds sampled uses and no running text to train on. Use model=contextual.")
    return indexes
