"""Tagging a stream of uses with a saved model."""

from collections.abc import Iterable, Iterator
from itertools import islice

import pandas as pd

from senseshift.data.types import Usage
from senseshift.wsd.saved import SavedModel

COLUMNS = ["id", "lemma", "sense", "probability", "target", "start", "end", "text", "document", "year", "period"]
# Enough that loading the encoder is a small part of the work, and few enough to keep memory flat.
_AT_ONCE = 2000


def tagged(model: SavedModel, usages: Iterable[Usage]) -> Iterator[pd.DataFrame]:
    """One row per use, in order. A word that the model does not know has no `sense` and no `probability`."""
    usages = iter(usages)
    while chunk := list(islice(usages, _AT_ONCE)):
        rows = []
        for use, guess in zip(chunk, model.tag(chunk), strict=True):
            answer, place = guess[:2] if guess else (None, None), (use.text[use.start : use.end], use.start, use.end)
            rows.append((use.id, use.lemma, *answer, *place, use.text, use.document, use.year, use.period))
        yield pd.DataFrame(rows, columns=COLUMNS).astype({"probability": float, "year": "Int64"})
