"""The result of `induce`: each word's senses, and the tables that are made of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from senseshift.corpus.concordance import metadata_columns
from senseshift.data.labels.origin import INDUCED, TAGGED_COLUMNS
from senseshift.induce.binary import BinaryChange
from senseshift.induce.clustering import UNASSIGNED
from senseshift.induce.events import Event
from senseshift.induce.periods import Periods
from senseshift.induce.word import InducedWord
from senseshift.stats.leaning import estimate_leanings
from senseshift.stats.shares import share_columns
from senseshift.task import Result

_INVENTORY = ["lemma", "sense", "uses", "documents", "stability", "forms", "split", "change"]
_SHARES = ["lemma", "period", "sense", "count", "uses", "share", "low", "high", "documents", "sense_documents"]
_EVENTS = ["lemma", "sense", "event", "period", "share_before", "share_after", "p_value", "q_value"]
_EVENTS_OF_GROUPS = ["lemma", "sense", "event", "group", "share_elsewhere", "share", "p_value", "q_value"]
#: A reader of uses would take metadata under these headers for something else.
_RESERVED = ("line", "left", "right", "split")


@dataclass(frozen=True)
class InduceResult(Result):
    """The senses that an `induce` job found for each target."""

    #: The name of the dataset.
    dataset: str
    periods: Periods
    #: What the tests and the intervals count, in the plural, such as "authors".
    units: str
    #: The targets with their senses. Those with the highest score come first.
    words: list[InducedWord]
    #: The table of `scores.tsv`, with a row for each word, in the same order.
    scores: pd.DataFrame
    #: The senses that rose or fell, or that are commoner or rarer in a group, in the order of their words.
    events: list[Event]
    #: The senses that each word gained and lost, by word. It lacks the words with too few uses or units to tell.
    binary: dict[str, BinaryChange]
    #: The table of `forms.tsv`, with the written forms that each target matched.
    forms: pd.DataFrame
    #: The forms that probably belong to a target, and were not taken.
    likely_forms: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the result's tables by file stem."""
        return {
            "senses": self._senses(),
            "inventory": self._inventory(),
            "shares": self._shares(),
            "scores": self.scores,
            "events": self._events(),
            "forms": self.forms,
        }

    def _senses(self) -> pd.DataFrame:
        """Return each use with its sense, and after that its line and its metadata."""
        rows = []
        for word in self.words:
            for use, label in zip(word.uses, word.labels.tolist(), strict=True):
                name = None if label == UNASSIGNED else word.senses[label].name
                run = INDUCED if name else None
                span = (use.text[use.start : use.end], use.start, use.end)
                source = (use.document, use.year, run, use.period or "", use.line)
                rows.append((use.id, use.lemma, name, None, *span, use.text, *source))
        table = pd.DataFrame(rows, columns=[*TAGGED_COLUMNS, "line"])
        table = table.astype({"probability": float, "year": "Int64", "line": "Int64"})
        uses = [use for word in self.words for use in word.uses]
        return pd.concat([table, metadata_columns(uses, [*TAGGED_COLUMNS, *_RESERVED])], axis=1)

    def _inventory(self) -> pd.DataFrame:
        """Return a row for each sense, with its size, its stability, its commonest written forms and its change."""
        gained, lost = ("missing in group", "missing in other_group") if self.periods.by else ("gained", "lost")
        rows = []
        for word in self.words:
            binary = self.binary.get(word.lemma, BinaryChange())
            changes = dict.fromkeys(binary.gained, gained) | dict.fromkeys(binary.lost, lost)
            for number, sense in enumerate(word.senses):
                forms = ", ".join(f"{form} ×{count}" for form, count in sense.forms.most_common(5))
                sizes = len(sense.uses), len(sense.documents)
                is_split = int(sense.split_p_value > 0)
                rows.append((word.lemma, sense.name, *sizes, sense.stability, forms, is_split, changes.get(number)))
        return pd.DataFrame(rows, columns=_INVENTORY)

    def _shares(self) -> pd.DataFrame:
        """Return each sense's share of each period, with an interval that counts units."""
        words = [word for word in self.words if word.senses and self.periods.names]
        tables = []
        for word, leaning in zip(words, estimate_leanings([word.by_unit for word in words]), strict=True):
            totals = word.counts.sum(axis=1, keepdims=True)
            shares = word.counts / np.where(totals > 0, totals, np.nan)
            low, high = word.by_unit.intervals(shares, leaning)
            senses = [sense.name for sense in word.senses]
            columns = share_columns(word.lemma, self.periods.names, senses, word.by_unit, word.has_units)
            tables.append(pd.DataFrame(columns).assign(share=shares.ravel(), low=low.ravel(), high=high.ravel()))
        return pd.concat(tables, ignore_index=True)[_SHARES] if tables else pd.DataFrame(columns=_SHARES)

    def _events(self) -> pd.DataFrame:
        """Return a row for each sense whose share differs between the periods or the groups."""
        senses = {word.lemma: word.senses for word in self.words}
        more, less = ("commoner", "rarer") if self.periods.by else ("rose", "fell")
        rows = []
        for event in self.events:
            names = event.lemma, senses[event.lemma][event.sense].name, more if event.difference > 0 else less
            rows.append((*names, event.period, event.share_before, event.share_after, event.p_value, event.q_value))
        return pd.DataFrame(rows, columns=_EVENTS_OF_GROUPS if self.periods.by else _EVENTS)
