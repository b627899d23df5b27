"""A saved WSD model as MLflow's `pyfunc`. MLflow loads it by this module's name, so it needs no pickle."""

from pathlib import Path
from typing import Any

import pandas as pd
from joblib import cpu_count

from senseshift.data.io.text import nfc
from senseshift.data.labels.spans import Span
from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.wsd.saved import SavedModel
from senseshift.wsd.tagging.tagger import tagged


class SenseTagger:
    """A saved WSD model behind the interface that `mlflow.pyfunc.load_model` expects."""

    def __init__(self, model: SavedModel) -> None:
        self._model = model
        self._finder = model.finder

    def predict(self, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        """Return the `lemma`, `sense` and `probability` of one use for each row of the input.

        A row has a `text`, and may have `lemma`, `document`, and `start` and `end` to mark the word in the text.
        """
        rows = ({key: value for key, value in row.items() if pd.notna(value)} for row in model_input.to_dict("records"))
        usages = [self._usage(number, row) for number, row in enumerate(rows)]
        columns = ["lemma", "sense", "probability"]
        found = pd.concat(tagged(self._model, usages))[columns] if usages else pd.DataFrame(columns=columns)
        return found.set_axis(model_input.index)

    def _usage(self, number: int, row: dict[str, Any]) -> Usage:
        """Return the one use that a row of the input stands for."""
        text = row.get("text", "")
        lemma = nfc(row.get("lemma", "")) or None
        if "start" in row or "end" in row:
            start = int(row.get("start", -1))
            end = int(row.get("end", -1))
            if not 0 <= start < end <= len(text):
                raise InputError(f"Row {number}: start and end mark nothing in a text of {len(text)} characters.")
            span = Span.between(text[:start], text[start:end], text[end:])
            found = [(lemma or self._finder.lemma_of(span.word) or span.word, span)]
        elif lemma and lemma not in self._model.forms:
            found = [(lemma, Span(text, 0, 0))]
        else:
            found = self._finder.find(nfc(text), lemma)
        if len(found) != 1:
            raise InputError(
                f"Row {number} has {len(found)} uses of {lemma or 'known words'}. Mark one with start and end."
            )
        return Usage(str(number), found[0][0], *found[0][1], document=row.get("document"))


def _load_pyfunc(path: str) -> SenseTagger:
    """Load a saved model. MLflow calls the function of this name."""
    return SenseTagger(SavedModel(Path(path), threads=cpu_count()))
