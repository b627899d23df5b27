"""A saved WSD model as MLflow's `pyfunc`. MLflow loads it by this module's name, so it needs no pickle."""

from pathlib import Path
from typing import Any

import pandas as pd

from senseshift.data.io.text import nfc
from senseshift.data.labels.spans import Span
from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.workers.cores import usable_cores
from senseshift.wsd.saved import SavedModel
from senseshift.wsd.tagging.model_search import ModelSearch
from senseshift.wsd.tagging.tagger import tagged


class SenseTagger:
    """A saved WSD model behind the interface that `mlflow.pyfunc.load_model` expects."""

    def __init__(self, model: SavedModel) -> None:
        self._model = model
        self._search = ModelSearch(model.finder, model.found_by)

    def predict(self, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        """Return the `lemma`, `sense` and `probability` of one use for each row of the input.

        A row has a `text`, and may have `lemma`, `document`, and `start` and `end` to mark the word in the text.
        """
        rows = [{key: value for key, value in row.items() if pd.notna(value)} for row in model_input.to_dict("records")]
        lemmas = [nfc(row.get("lemma", "")) or None for row in rows]
        marked = [_marked(number, row) for number, row in enumerate(rows)]
        named = self._search.lemmas_of([span.word if span else "" for span in marked])
        texts = ["" if span else nfc(row.get("text", "")) for row, span in zip(rows, marked, strict=True)]
        usages = []
        for number, uses in enumerate(self._search.in_strings(texts, lemmas, with_notes=False)):
            lemma = lemmas[number]
            if span := marked[number]:
                uses = [(lemma or named[number] or span.word, span)]
            elif lemma and lemma not in self._model.forms:
                uses = [(lemma, Span(texts[number], 0, 0))]
            if len(uses) != 1:
                raise InputError(
                    f"Row {number} has {len(uses)} uses of {lemma or 'known words'}. Mark one with start and end."
                )
            [(word, span)] = uses
            is_guessed = not lemma and word not in self._search.ways
            document = rows[number].get("document")
            usages.append(Usage(str(number), word, *span, document=document, is_lemma_guessed=is_guessed))
        columns = ["lemma", "sense", "probability"]
        found = pd.concat(tagged(self._model, usages))[columns] if usages else pd.DataFrame(columns=columns)
        return found.set_axis(model_input.index)


def _marked(number: int, row: dict[str, Any]) -> Span | None:
    """Return the span that a row of the input marks, or None if it has no offsets."""
    if "start" not in row and "end" not in row:
        return None
    text = row.get("text", "")
    start = int(row.get("start", -1))
    end = int(row.get("end", -1))
    if not 0 <= start < end <= len(text):
        raise InputError(f"Row {number}: start and end mark nothing in a text of {len(text)} characters.")
    return Span.between(text[:start], text[start:end], text[end:])


def _load_pyfunc(path: str) -> SenseTagger:
    """Load a saved model. MLflow calls the function of this name."""
    return SenseTagger(SavedModel(Path(path), threads=usable_cores()))
