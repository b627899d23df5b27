"""Writes the tables, the figure and the page of a `change` run."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from senseshift.change.listing import LISTED, LISTED_TARGETS, LISTED_TURNOVER, ranked
from senseshift.change.report.cards import cards
from senseshift.change.report.commands import CANDIDATES_FILE, induce_command
from senseshift.change.report.drift import curves
from senseshift.change.report.figure import MOST_LABELS, draw_scores
from senseshift.change.report.gold import against_gold, gold_cautions, gold_metrics
from senseshift.change.report.search import search_data
from senseshift.change.report.terms import explanations, terms_of
from senseshift.change.report.verdict import caveats, verdict
from senseshift.change.report.words import WordTables
from senseshift.change.result import ChangeResult
from senseshift.report.render.page import write_page
from senseshift.report.render.periods import readable_periods
from senseshift.report.tsv import write_tsv
from senseshift.task import Checks

#: The metrics that compare a run with the gold, and have an interval.
_AGAINST_GOLD = ("accuracy", "f1", "average_precision", "spearman")
#: The metrics that the page explains in a sentence or a table, and so leaves out of its list of other metrics.
_EXPLAINED = {
    *(f"{name}{end}" for name in _AGAINST_GOLD for end in ("", "_low", "_high")),
    *("unchanged_accuracy", "majority_accuracy", "threshold", "coverage", "scored_words", "changed_share"),
    *("pair_spearman", "judged_pairs", "year_error", "year_coverage", "year_interval"),
    *("score_mean", "score_std", "frequency_spearman", "false_alarm_rate", "recall", "false_discovery_rate"),
}


def write_change_report(
    result: ChangeResult, checks: Checks, settings: Mapping[str, str], command: str, folder: Path
) -> None:
    """Write a result's tables, its candidates, `verdict.txt`, Figure 1 and `report.html` into a folder."""
    gold = against_gold(result)
    tables = {
        "scores": result.scores.astype({"changed": "Int64"}),
        "gold": None if gold.empty else gold,
        "turnover": result.turnover,
        "drift": result.drift,
        "pairs": result.pairs,
        "forms": result.forms,
        "spellings": result.spellings,
    }
    for name, table in tables.items():
        if table is not None:
            write_tsv(table, folder / f"{name}.tsv")
    if result.candidates:
        # A target goes on with all of its forms.
        _write_word_list([result.as_typed.get(word, word) for word in result.candidates], folder / CANDIDATES_FILE)
    if result.answers:
        result.answers.write(folder)
    result = with_readable_periods(result)
    control = [result.control.caution] if result.control.kind else []
    lines = [*control, verdict(result), *caveats(result)]
    (folder / "verdict.txt").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    draw_scores(result, folder / "figure1")
    _write_page(result, gold, checks, settings, command, folder)


def _write_word_list(words: Sequence[str], path: Path) -> None:
    """Write one word a line, as `dataset.targets` reads them. A word with a quotation mark is put in quotes."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([word] for word in words)


def _write_page(
    result: ChangeResult, gold: pd.DataFrame, checks: Checks, settings: Mapping[str, str], command: str, folder: Path
) -> None:
    """Write `report.html` into a folder that already holds the figure."""
    terms = terms_of(result)
    scores = result.scores
    targets = ranked(scores[scores.is_target == 1])
    listed_targets = targets.head(max(LISTED_TARGETS, int(targets.changed.sum())))
    listed = result.discoveries.head(LISTED)
    open_words = {*targets.word.head(LISTED_TARGETS), *listed.word}
    if result.turnover is not None:
        open_words |= set(result.turnover.groupby("event").head(LISTED_TURNOVER).word)
    drift = curves(result.drift, scores, terms)
    evidence = cards(result, terms, drift, open_words)
    anchors = {card.evidence.word: card.anchor for card in evidence}
    tables = WordTables(result, terms, anchors, drift)
    further = ranked(scores[(scores.changed == 1) & ~scores.word.isin([*listed_targets.word, *listed.word])])
    further = further.assign(is_frequent=further.word.isin(result.discoveries.word))
    with_evidence = further[further.word.isin([one.word for one in result.evidence])]
    write_page(
        "senseshift.change.report",
        "change.html",
        folder / "report.html",
        result=result,
        terms=terms,
        control=result.control.kind,
        verdict=verdict(result),
        caveats=caveats(result),
        meanings=explanations(result, terms),
        verdict_counts=result.vocabulary.verdict.value_counts().to_dict(),
        search=search_data(result, terms, anchors, command),
        metrics=gold_metrics(result.metrics, gold, terms),
        gold_cautions=gold_cautions(result.metrics),
        other_metrics={name: value for name, value in result.metrics.items() if name not in _EXPLAINED},
        cut=result.threshold.column,
        has_counts=scores.count_old.notna().any(),
        changed=int(result.discoveries.changed.sum()),
        targets=replace(tables.scored(listed_targets, gold), left_out=len(targets) - len(listed_targets)),
        discoveries=tables.scored(listed),
        more_discoveries=tables.scored(with_evidence[with_evidence.is_frequent]),
        rare_words=tables.scored(with_evidence[~with_evidence.is_frequent]),
        without_evidence=len(further) - len(with_evidence),
        turnover=tables.turnover(),
        spellings=tables.spellings(),
        induce=induce_command(settings, command, len(result.candidates)),
        candidates_file=CANDIDATES_FILE,
        figure=folder / "figure1.png",
        most_labels=MOST_LABELS,
        cards=evidence,
        checks=checks,
        settings=settings,
        command=command,
    )


def with_readable_periods(result: ChangeResult) -> ChangeResult:
    """Return a result whose periods have the names that a reader sees. Groups keep their names."""
    if result.by:
        return result
    names = readable_periods(result.periods)
    steps = {f"step_to_{name}": f"step_to_{shown}" for name, shown in names.items()}
    scores = result.scores.rename(columns=steps).replace({"moved_in": names})
    discoveries = result.discoveries.rename(columns=steps).replace({"moved_in": names})
    periods = tuple(names[name] for name in result.periods)
    outer = tuple(readable_periods(result.turnover_periods).values())
    return replace(result, periods=periods, turnover_periods=outer, scores=scores, discoveries=discoveries)
