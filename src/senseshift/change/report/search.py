"""Gathers what the page's search box knows about each word of the corpus. `search.js` reads it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from senseshift.change.controls import Planted
from senseshift.change.report.commands import evidence_command, kept_targets
from senseshift.change.report.terms import Terms, explanations
from senseshift.change.result import ChangeResult
from senseshift.change.turnover import BEYOND_CHANCE

#: The search box knows at most so many words, which take about 4 MB. A larger vocabulary loses its rarest.
MOST_WORDS = 250_000


def search_data(result: ChangeResult, terms: Terms, anchors: Mapping[str, str], command: str) -> dict[str, Any]:
    """Return the data of the search box, ready for JSON.

    The lists `words`, `verdicts`, `first` and `last` have an entry for each word, the commonest first. Whatever only a
    few words have is a list of pairs, since a word such as `__proto__` is no safe key of a JavaScript object.

    Args:
        result: The result, whose `vocabulary` has the words.
        terms: The words in which the run speaks of its comparison.
        anchors: The id of each word's evidence in the page.
        command: The command that repeats the run.
    """
    words = result.vocabulary.assign(uses=result.vocabulary[["count_old", "count_new"]].sum(axis=1))
    words = words.sort_values("uses", ascending=False, kind="stable")
    is_kept = (pd.RangeIndex(len(words)) < MOST_WORDS) | words["word"].isin(anchors)
    left_out = words[~is_kept]
    words = words[is_kept]
    meanings = explanations(result, terms)
    has_counts = words["count_old"].notna().any()
    split_years = words["split_year"].astype(object).where(words["split_year"].notna(), None) if result.searched else []
    return {
        "words": words["word"].tolist(),
        "verdicts": pd.Index(list(meanings)).get_indexer(words["verdict"]).tolist(),
        "meanings": [[terms.label(verdict), meaning] for verdict, meaning in meanings.items()],
        "first": words["count_old"].astype(int).tolist() if has_counts else [],
        "last": words["count_new"].astype(int).tolist() if has_counts else [],
        "ends": terms.ends,
        "splitYears": list(split_years),
        "remarks": list(_remarks(result, terms).items()),
        "countedAs": list(_counted_as(result).items()),
        "asTyped": list(result.as_typed.items()),
        "anchors": list(anchors.items()),
        "absent": _about_absent_words(result, left_out["uses"], has_counts),
        # Planted change draws its own targets.
        "command": "" if isinstance(result.control, Planted) else evidence_command(command),
        "keptTargets": kept_targets(result),
    }


def _about_absent_words(result: ChangeResult, left_out: pd.Series, has_counts: bool) -> str:
    """Return what the box says after a word that it does not know, given the uses of the words that were left out."""
    if len(left_out):
        commonest = f"is not among the {MOST_WORDS:,} commonest words, which this page knows"
        if not has_counts or left_out.max() >= 2 * result.min_uses:
            return f"{commonest}. scores.tsv has every scored word"
        return f"{commonest}. The other {len(left_out):,} have at most {left_out.max():,.0f} uses each, too few to tell"
    if not has_counts:
        return "has no vector on both sides"
    # Only running text has a table of turnover.
    return "is none of the words whose uses this dataset holds" if result.turnover is None else "is not in these texts"


def _remarks(result: ChangeResult, terms: Terms) -> dict[str, str]:
    """Return what else is known of some words, by word: their year, that one side lacks them, or another spelling."""
    remarks: dict[str, list[str]] = {}
    if "year" in result.scores:
        dated = result.scores.dropna(subset="year")
        for word, year, low, high in zip(dated.word, dated.year, dated.year_low, dated.year_high, strict=True):
            remarks[word] = [f"Its year is {terms.years(year)}, with a 95% interval of {terms.years(low, high)}."]
    if result.turnover is not None:
        for word, event, q_value in zip(*(result.turnover[name] for name in ("word", "event", "q_value")), strict=True):
            remark = f"It is hardly used {terms.lacking(event)}, which may be chance or the work of a few books."
            if q_value <= BEYOND_CHANCE:
                remark = f"It is hardly used {terms.lacking(event)}, and that is beyond chance."
                if not result.by:
                    remark += " It is a new word." if event == "appeared" else " It has vanished."
            remarks.setdefault(word, []).append(remark)
    if result.spellings is not None:
        for variant, standard in zip(result.spellings["variant"], result.spellings["standard"], strict=True):
            remarks.setdefault(variant, []).append(f"It may be another spelling of {standard}.")
            remarks.setdefault(standard, []).append(f"It may be spelt {variant} too, which is counted apart.")
    return {word: " ".join(sentences) for word, sentences in remarks.items()}


def _counted_as(result: ChangeResult) -> dict[str, str]:
    """Return the word under which each variant spelling and each form of a target was counted."""
    forms = {} if result.forms is None else dict(zip(result.forms["form"], result.forms["target"], strict=True))
    standards = {variant: forms.get(standard, standard) for variant, standard in result.standards.items()}
    return {form: word for form, word in (standards | forms).items() if form != word}
