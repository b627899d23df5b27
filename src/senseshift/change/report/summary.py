"""What the terminal shows of a `change` run: its verdict, its leading words, and the command to run next."""

import shlex
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from senseshift.change.listing import ranked
from senseshift.change.report.commands import CANDIDATES_FILE, induce_command
from senseshift.change.report.gold import gold_cautions
from senseshift.change.report.page import with_readable_periods
from senseshift.change.report.terms import Terms, terms_of
from senseshift.change.report.verdict import caveats, verdict
from senseshift.change.report.words import has_own_size
from senseshift.change.result import ChangeResult
from senseshift.change.turnover import BEYOND_CHANCE
from senseshift.data.labels.word_lists import read_word_list
from senseshift.errors import first_few
from senseshift.report.render.tables import counted
from senseshift.summary import Passage, Summary

#: The most words that the terminal lists.
_WORDS = 20
_YEARS = "year (95% interval)"


def summarise(result: ChangeResult) -> Summary:
    """Return a result's verdict, and for the terminal also its leading words and those that one side lacks."""
    result = with_readable_periods(result)
    terms = terms_of(result)
    control = result.control
    opening = [control.caution, verdict(result)] if control.kind else [verdict(result)]
    measured = [control.summary(result.metrics, result.gold)] if control.kind else []
    doubts = caveats(result)
    passages = [Passage("\n".join([*opening, *doubts]))]
    if (words := _leading_words(result, terms)).rows:
        passages.append(words)
    if result.turnover is not None:
        sure = result.turnover[result.turnover["q_value"] <= BEYOND_CHANCE]
        for event, title in terms.events.items():
            if found := sure["word"][sure["event"] == event].tolist():
                passages.append(Passage(f"{title}: {first_few(found)}."))
    if result.spellings is not None and len(result.spellings):
        pairs = (result.spellings["variant"] + "/" + result.spellings["standard"]).tolist()
        advice = "Review spellings.tsv, and give a copy of it as dataset.spelling to count each pair as one word."
        passages.append(Passage(f"Likely pairs of spellings: {first_few(pairs, 5)}. {advice}"))
    return Summary([*opening, *measured, *doubts, *gold_cautions(result.metrics)], passages)


def next_step(settings: Mapping[str, str], command: str, folder: Path) -> str:
    """Return the `induce` command for the candidates in a run's folder, under a sentence that says what it does."""
    file = folder / CANDIDATES_FILE
    count = len(read_word_list(file)) if file.exists() else 0
    if not (induce := induce_command(settings, command, count)):
        return ""
    return (
        f"This looks for the senses of the best {counted(count, 'word')}, to tell meaning from habit. It takes up to "
        f"about ten minutes on two cores:\n{induce} {shlex.quote(f'dataset.targets={file}')}"
    )


def _leading_words(result: ChangeResult, terms: Terms) -> Passage:
    """Return a table of the first targets or, if there are none, of the words that changed most."""
    words = ranked(result.scores[result.scores["is_target"] == 1])
    title = "Targets"
    if words.empty:
        words = result.discoveries
        title = f"{terms.changed_words.capitalize()} first" if words["changed"].any() else "The largest differences"
        if words["count_old"].notna().any():
            title += f", of those with {result.min_uses} uses {terms.on_each_side}"
        if not words["changed"].any():
            title += ". None is a finding"
    elif len(words) > _WORDS:
        title += f": the first {_WORDS} of {len(words)}"
    words = words.head(_WORDS)
    shown = words[["word", "size", "score"] if has_own_size(words) else ["word", "score"]]
    shown = shown.assign(verdict=words["verdict"].map(terms.label))
    if "year" in words and words["year"].notna().any():
        shown[_YEARS] = [
            "" if pd.isna(year) else f"{terms.years(year)} ({terms.years(low, high)})"
            for year, low, high in zip(words["year"], words["year_low"], words["year_high"], strict=True)
        ]
    # The periods' own names would make the table too wide, and the verdict above it has them.
    ends = terms.ends if result.by or result.searched else ("old", "new")
    # Beside the years, there is no room for the documents.
    counts = {"count": "uses"} if _YEARS in shown else {"count": "uses", "documents": "docs"}
    for name, noun in counts.items():
        for column, end in zip((f"{name}_old", f"{name}_new"), ends, strict=True):
            if words[column].notna().any():
                heading = f"{end} {noun}" if end in ("old", "new") else f"{noun} {end}"
                shown[heading] = words[column].map("{:.0f}".format)
    return Passage.table(title, shown.columns, shown.itertuples(index=False))
