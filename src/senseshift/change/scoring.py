"""Gives each word a score: it trains the model, aligns the periods, measures distances and adjusts them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from senseshift.change.alignment import Alignment
from senseshift.change.dating.sides import counts_around
from senseshift.change.frequency_effect import MIN_WORDS, FrequencyEffect, effective_counts, require_counts
from senseshift.change.measures import Measure, distances_by, fits_rows
from senseshift.change.model import ChangeModel
from senseshift.change.space import Space
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.encoder.device import Hardware
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint
from senseshift.workspace import Workspace


@dataclass(frozen=True)
class ScoredWords:
    """The words' scores, and the vectors that gave them."""

    #: A row for each word, comparing the first period with the last. It has `distance`, `score` (the distance,
    #: adjusted if asked for), `count_old` and `count_new`. Several trainings add the distance's `spread`, and more
    #: than two periods add a `step_N` for each period N against the one before. A search over years compares
    #: the two sides of each word's `split_year`, and has the columns of `counts_around`.
    table: pd.DataFrame
    #: Each period's space, from the first training. The first and the last are aligned. A search has two.
    spaces: list[Space]
    #: What turned distances into scores, if they were adjusted.
    effect: FrequencyEffect | None

    def on_scale_of(self, real: "ScoredWords") -> "ScoredWords":
        """Return these words with their distances adjusted for frequency as `real`'s were, if they were.

        Adjusted among themselves, a shuffle's words would pass the real run's threshold as often as its own.
        """
        if real.effect is None:
            return self
        scores = real.effect.standardise(self.table["distance"].to_numpy(), effective_counts(self.table))
        return replace(self, table=self.table.assign(score=scores))


@dataclass(frozen=True)
class WordScorer:
    """Scores words with a model and the config groups that it uses. The other groups are None."""

    model: ChangeModel
    alignment: Alignment | None = None
    measure: Measure | None = None
    trainer: Hardware | None = None
    adjust: Literal["none", "frequency"] = "none"
    #: A search prefers the years that leave a word so many uses on each side.
    min_uses: int = 0
    max_pairs: int | None = None

    def __post_init__(self) -> None:
        if self.measure and not fits_rows(self.measure, self.model.by_use):
            fits = "apd or prt" if self.model.by_use else "cosine, euclidean or neighbourhood"
            raise InputError(f"This measure does not fit the model. Use measure={fits}.")
        if self.alignment and not isinstance(self.model, self.alignment.needs):
            raise InputError("This alignment changes a training that the model lacks. Use alignment=procrustes.")

    def outline(self, periods: Sequence[Period], targets: Sequence[str]) -> pd.DataFrame:
        """Return the table that `score` will give, with made-up scores and without training.

        It raises an `InputError` if the model cannot score this data.
        """
        if self.model.reads_periods and periods[0].frequencies.empty:
            raise InputError("This dataset has no text, so it fits only model=vectors.")
        if self.model.reads_periods and not (isinstance(periods[0], Index) or self.model.by_use):
            raise InputError("This dataset holds sampled uses and no running text to train on. Use model=contextual.")
        if self.model.by_use and not targets:
            raise InputError("This model scores only targets. Name some with dataset.targets.")
        if self.model.by_use:
            has_targets = self.model.scorable(periods, targets).isin(targets).any()
        else:
            # A word that is too rare to score is worth a run too, which shows its sentences.
            has_targets = any(period.frequencies.reindex(targets).any() for period in periods)
        if self.model.reads_periods and targets and not has_targets:
            raise InputError(
                f"None of the targets, such as {targets[0]}, has enough uses to be scored. "
                "dry_run=true lists their counts and near misses."
            )
        # The first and the last period come last, or alone the one span of a search.
        steps = itertools.pairwise(periods) if len(periods) > 2 else ()
        for ends in [*steps, [periods[0], periods[-1]][: len(periods)]]:
            table = with_counts(pd.DataFrame(index=self.model.scorable(ends, targets)), ends)
            if not len(table):
                raise _nothing_to_score(ends)
            if self.adjust == "frequency":
                require_counts(effective_counts(table))
        scores = np.linspace(1, 2, len(table))
        if self.adjust == "frequency":  # half of such scores are negative, though perhaps no target's
            scores[~table.index.isin(targets)] -= 2
        return table.assign(score=scores, distance=np.linspace(1, 2, len(table)))

    def score(self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace) -> ScoredWords:
        """Train the model on the periods, and return each word's score, averaged over the model's trainings."""
        if len(periods) == 1:
            return self._search(running_text(periods)[0], workspace)
        # For each column, the numbers of the two periods that it compares.
        pairs = {"score": (0, len(periods) - 1)}
        if len(periods) > 2:
            pairs |= {f"step_{new + 1}": (old, new) for old, new in itertools.pairwise(range(len(periods)))}
        tables = []
        shown = None
        for repeat in range(self.model.trainings()):
            spaces = self.model.represent(periods, targets, _for_repeat(workspace, repeat), **self.groups)
            columns = {}
            for name, (old, new) in pairs.items():
                aligned = self._align(spaces[old], spaces[new], f"{periods[old].name} and {periods[new].name}")
                shown = shown or [aligned[0], *spaces[1:-1], aligned[1]]
                columns[name] = self._distances(*aligned)
            tables.append(pd.DataFrame(columns, index=columns["score"].index))
        assert shown is not None
        table = sum(tables[1:], tables[0]) / len(tables)
        if len(tables) > 1:
            table["spread"] = np.std([one["score"] for one in tables], axis=0, ddof=1)
        table["distance"] = table["score"]
        effects = {}
        if self.adjust == "frequency":
            for name, (old, new) in pairs.items():
                known = with_counts(table.dropna(subset=name), [periods[old], periods[new]])
                distances = known[name].to_numpy()
                counts = effective_counts(known)
                effects[name] = FrequencyEffect(distances, counts)
                table.loc[known.index, name] = effects[name].standardise(distances, counts)
        return ScoredWords(with_counts(table, periods), shown, effects.get("score"))

    @property
    def groups(self) -> dict[str, Any]:
        """Return the alignment, the trainer and `max_pairs` by name, as far as the model uses them."""
        groups = {"alignment": self.alignment, "trainer": self.trainer, "max_pairs": self.max_pairs}
        return {name: group for name, group in groups.items() if name in self.model.uses}

    def _search(self, span: Index, workspace: Workspace) -> ScoredWords:
        """Score each word between the two sides of the year at which it differs most."""
        spaces, split_years = self.model.search(span, self.min_uses, workspace)
        table = counts_around(span, split_years).loc[split_years.index]
        table = table[table[["count_old", "count_new"]].min(axis=1) >= self.model.least_uses()]
        if table.empty:
            raise _nothing_to_score([span])
        distances = self._distances(*spaces)[table.index]
        table = table.assign(score=distances, distance=distances)
        if self.adjust == "none":
            return ScoredWords(table, spaces, None)
        counts = effective_counts(table)
        effect = FrequencyEffect(distances.to_numpy(), counts)
        return ScoredWords(table.assign(score=effect.standardise(distances.to_numpy(), counts)), spaces, effect)

    def _align(self, old: Space, new: Space, names: str) -> tuple[Space, Space]:
        """Align two spaces, if the job has an alignment. `names` names their periods in an error."""
        if not old.shared_with(new):
            raise InputError(f"{names} share no word that the model can score. Look at the data with dry_run=true.")
        return self.alignment.align(old, new) if self.alignment else (old, new)

    def _distances(self, old: Space, new: Space) -> pd.Series:
        """Return the distance of each word that both spaces have, by the job's measure or else by the model's own."""
        words = old.shared_with(new)
        if self.measure:
            found = distances_by(self.measure, old.select(words), new.select(words))
        else:
            found = self.model.distances(old, new, words)
        scores = pd.Series(found, pd.Index(words, dtype=object), dtype=float)
        if not np.isfinite(scores).all():
            raise InputError(f"The measure gave no finite score for {scores.index[~np.isfinite(scores)][0]!r}.")
        return scores


def _nothing_to_score(ends: Sequence[Period]) -> InputError:
    """Return the error for two periods, or for the one span of a search, in which no word can be scored."""
    where = f"{ends[0].name} and {ends[1].name} share" if len(ends) > 1 else "The earlier and the later texts share"
    return InputError(
        f"{where} no word that the model can score. Add text, or lower model.min_count if the model has it."
    )


def with_counts(table: pd.DataFrame, periods: Sequence[Period]) -> pd.DataFrame:
    """Return a table of words with their uses in the first and the last period, which are missing without text."""
    counts = {"count_old": periods[0].frequencies, "count_new": periods[-1].frequencies}
    return table.assign(
        **{name: uses.reindex(table.index, fill_value=0) if len(uses) else np.nan for name, uses in counts.items()}
    )


def _for_repeat(workspace: Workspace, repeat: int) -> Workspace:
    """Return the workspace of a model's nth training, counted from 0. Later ones get their own seeds and curves."""
    if repeat == 0:
        return workspace
    # Not seed + repeat, or the runs of a sweep over seeds would share most of their repeats.
    return replace(
        workspace,
        seed=int(fingerprint(workspace.seed, repeat)[:7], 16),
        on_curve=lambda name, values: workspace.on_curve(f"{name}/repeat{repeat + 1}", values),
    )


def with_trajectories(table: pd.DataFrame, periods: Sequence[Period], adjusted: bool) -> pd.DataFrame:
    """Return the table with each step named after the period that it leads into, and `moved_in` for the largest.

    A step is judged among words of like frequency. The raw largest step would be the one next to the smallest period.
    """
    if len(periods) <= 2:
        return table
    step_sizes = pd.DataFrame(index=table.index)
    for number, period in enumerate(periods[1:], start=2):
        known = with_counts(table.dropna(subset=f"step_{number}"), periods[number - 2 : number])
        steps = known[f"step_{number}"].to_numpy()
        counts = effective_counts(known)
        if not adjusted and len(table) >= MIN_WORDS:
            steps = FrequencyEffect(steps, counts).standardise(steps, counts) if len(known) >= MIN_WORDS else None
        step_sizes[period.name] = pd.Series(steps, known.index, dtype=float)
    # A word with a gap in its trajectory may have moved just there.
    moved_in = step_sizes.dropna().idxmax(axis=1) if len(step_sizes.dropna()) else None
    names = {f"step_{number}": f"step_to_{period.name}" for number, period in enumerate(periods[1:], start=2)}
    return table.rename(columns=names).assign(moved_in=moved_in)
