"""Tagging a stream of uses with a saved model."""

from collections.abc import Iterable, Iterator
from itertools import islice

import pandas as pd

from senseshift.corpus.concordance import metadata_columns
from senseshift.data.labels.origin import TAGGED_COLUMNS
from senseshift.data.types import Usage
from senseshift.wsd.saved import SavedModel

# So many uses are tagged together: enough that loading the encoder is a small part of the work, and few enough to
# keep memory flat.
_AT_ONCE = 2000


def tagged(model: SavedModel, usages: Iterable[Usage], run: str | None = None) -> Iterator[pd.DataFrame]:
    """Tag the uses with the model, and yield the results in tables that have a row for each use, in order.

    A use that has a sense keeps it, and the model's guesses are credited to `run`. A word that the model does not know
    has no `sense` and no `probability`. A model with glosses adds the column `gloss`.
    Then come `line` and the metadata.
    """
    usages = iter(usages)
    while chunk := list(islice(usages, _AT_ONCE)):
        rows = []
        guesses = iter(model.tag([use for use in chunk if not use.senses]))
        for use in chunk:
            guess = None if use.senses else next(guesses)
            sense: str | None
            if guess:
                sense = guess.sense
                probability = guess.probability
            else:
                sense = use.senses[0] if use.senses else None
                probability = None
            place = use.text[use.start : use.end], use.start, use.end, use.text, use.document, use.year
            lemma = guess.lemma if guess and guess.lemma else use.lemma
            rows.append((use.id, lemma, sense, probability, *place, run if guess else None, use.period))
        table = pd.DataFrame(rows, columns=TAGGED_COLUMNS).astype({"probability": float, "year": "Int64"})
        if model.inventory.has_glosses:
            table["gloss"] = list(map(model.inventory.gloss, table["lemma"], table["sense"]))
        metadata = metadata_columns(chunk, [*table, "line"])
        # A table's own line may be no number, as 12a is not.
        lines = [use.line or use.metadata.get("line") or None for use in chunk]
        table["line"] = pd.array(lines, dtype=object if any(isinstance(line, str) for line in lines) else "Int64")
        yield pd.concat([table, metadata.drop(columns="listed_line", errors="ignore")], axis=1)
