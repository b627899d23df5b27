"""Makes the tables of words on a change page."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd
from markupsafe import Markup

from senseshift.change.listing import LISTED_TURNOVER
from senseshift.change.report.drift import Curve
from senseshift.change.report.steps import sparklines
from senseshift.change.report.terms import Terms
from senseshift.change.result import ChangeResult
from senseshift.change.turnover import BEYOND_CHANCE
from senseshift.change.verdicts import TOO_FEW_WORKS
from senseshift.report.render.tables import Table, p_value, readable

_LINK = Markup('<a href="#{}"><bdi>{}</bdi></a>')
_YEAR = Markup('<b>{}</b> <span class="note">({})</span>')
#: A heading that is not broken at the hyphen in a period's name.
_HEADING = Markup('{} <span class="whole">{}</span>')
#: How many pairs of spellings a page lists.
_LISTED_SPELLINGS = 20


@dataclass(frozen=True)
class WordTables:
    """Makes a result's tables of words, in which each word that has evidence links to it."""

    result: ChangeResult
    terms: Terms
    #: The id of each word's evidence in the page.
    anchors: Mapping[str, str]
    #: The curve of each dated word.
    curves: Mapping[str, Curve]

    def scored(self, words: pd.DataFrame, gold: pd.DataFrame | None = None) -> Table:
        """Return some rows of the scores as a table, with the columns that this run has.

        `gold` is the table of `gold.tsv`, if its labels are to stand beside the words.
        """
        result = self.result
        terms = self.terms
        columns = {"word": self._links(words.word), "verdict": words.verdict.map(terms.label)}
        if "year" in words and words.year.notna().any():
            columns["year (95% interval)"] = _cells(words, map(self._year, words.year, words.year_low, words.year_high))
            columns["drift"] = _cells(words, (self.curves[w].small if w in self.curves else "" for w in words.word))
        if has_own_size(words):
            # Sizes of words that are judged alone lie close to 1.
            pattern = "{:.2f}" if result.threshold.level else "{:.1f}"
            columns["size"] = words["size"].map(pattern.format, na_action="ignore")
        present = {"score": True, "distance": result.is_adjusted, "spread": result.trainings > 1}
        columns |= {name: words[name] for name in present if present[name]}
        if result.threshold.level and words.p_value.notna().any():
            columns["p"] = words.p_value.map(p_value, na_action="ignore")
        if "q_value" in words and words.q_value.notna().any():
            columns["q"] = words.q_value.map(p_value, na_action="ignore")
        if gold is not None:
            truth = gold.set_index("word").reindex(words.word).set_axis(words.index)
            if truth.gold_binary.notna().any():
                columns["gold"] = truth.gold_binary.map({1: terms.changed, 0: terms.unchanged})
                columns["outcome"] = truth.correct.map({1: "✓ right", 0: "✗ wrong"})
            if truth.gold_graded.notna().any():
                columns["gold degree"] = truth.gold_graded
        if len(result.periods) > 2:
            columns["steps"] = _cells(words, sparklines(words, result.periods))
            columns["stands out in" if result.by else "moved in"] = words.moved_in
        table = self._with_counts(columns, words, terms.ends)
        numeric = [
            is_numeric or name in ("size", "p", "q")
            for name, is_numeric in zip(table.header, table.numeric, strict=True)
        ]
        return replace(table, numeric=numeric, rules=frozenset({int(words.changed.sum())} - {0}))

    def turnover(self) -> dict[str, Table]:
        """Return the first words that one side lacks, as a table for each side, by its heading."""
        tables = {}
        for event, words in [] if self.result.turnover is None else self.result.turnover.groupby("event"):
            shown = words.head(LISTED_TURNOVER)
            is_sure = (shown.q_value <= BEYOND_CHANCE).map({True: "yes", False: "no"})
            is_sure = is_sure.where(shown.q_value.notna(), TOO_FEW_WORKS)
            table = self._with_counts(
                {"word": self._links(shown.word), "beyond chance": is_sure}, shown, self.terms.outer_ends
            )
            tables[self.terms.events[str(event)]] = replace(table, left_out=len(words) - len(shown))
        return tables

    def spellings(self) -> Table | None:
        """Return the commonest pairs of spellings with the uses of both forms, or None if the run found none."""
        pairs = self.result.spellings
        if pairs is None or pairs.empty:
            return None
        headings = {"variant": "variant", "standard": "standard"}
        for end, side in zip(("old", "new"), self.terms.outer_ends, strict=True):
            headings |= {f"{form}_{end}": _HEADING.format(form, side) for form in ("variant", "standard")}
        return replace(readable(pairs[list(headings)], limit=_LISTED_SPELLINGS), header=list(headings.values()))

    def _year(self, year: float, low: float, high: float) -> str:
        """Return a word's year with its interval, or nothing if it has none."""
        return "" if pd.isna(year) else _YEAR.format(self.terms.years(year), self.terms.years(low, high))

    def _links(self, words: pd.Series) -> pd.Series:
        """Return each word as a link to its evidence, or as plain text if it has none."""
        return _cells(words, (_LINK.format(self.anchors[one], one) if one in self.anchors else one for one in words))

    @staticmethod
    def _with_counts(columns: Mapping[str, pd.Series], words: pd.DataFrame, ends: tuple[str, str]) -> Table:
        """Return a table of `columns`, then the words' uses and documents at the two `ends`, if they are known."""
        headings = {
            f"{name}_{end}": _HEADING.format(heading, side)
            for name, heading in (("count", "uses"), ("documents", "docs"))
            for end, side in zip(("old", "new"), ends, strict=True)
            if words[f"{name}_{end}"].notna().any()
        }
        table = readable(pd.DataFrame(columns).join(words[list(headings)]), limit=len(words))
        return replace(table, header=[*columns, *headings.values()])


def has_own_size(words: pd.DataFrame) -> bool:
    """Tell whether a table has sizes that differ from its scores. A score adjusted for frequency is its own size."""
    return "size" in words and words["size"].notna().any() and not words["size"].equals(words["score"])


def _cells(rows: pd.DataFrame | pd.Series, cells: Iterable[str]) -> pd.Series:
    """Return a column for some rows. Its type is `object`, since a column of strings would turn markup into text."""
    return pd.Series(list(cells), rows.index, dtype=object)
