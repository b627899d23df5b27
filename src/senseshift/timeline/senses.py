"""Gives each of a timeline's uses its sense: a person's label, a run's own label, or a model's guess."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from senseshift.data.uses import UseTable
from senseshift.errors import InputError
from senseshift.terminal import say
from senseshift.timeline.labels import LabellingRuns

NO_USE_LABELLED = "The run labels none of these uses. Check that it knows their words."
#: The columns that follow from who gave a use its sense.
_GIVEN = ["sense", "label", "run"]


@dataclass(frozen=True)
class SensedUses:
    """A timeline's uses with their senses. Each table has the columns of `count_words`, and `is_checked`."""

    #: The uses that are counted.
    plotted: pd.DataFrame
    #: Those, and the other uses that have a sense and a year or a period. A person's label comes before a guess.
    known: pd.DataFrame
    #: The counted uses that both a person and the typed run labelled, with the person's senses and with the run's.
    by_person: pd.DataFrame
    by_model: pd.DataFrame
    #: The share of the uses in the periods that have a sense.
    coverage: float
    #: By run, words for the part of it that gave its senses.
    parts: dict[str, str]
    #: Whether the data labels every use, and a model's senses are shown in their place so that it can be judged.
    judges_model: bool


@dataclass(frozen=True)
class Labelling:
    """Brings together the senses that a table has and those that stored runs can give."""

    table: UseTable
    #: The table's uses, with their `period`, `unit`, `label` and `is_counted`.
    uses: pd.DataFrame
    runs: LabellingRuns

    def sensed(self) -> SensedUses:
        """Give each use its sense, and refuse a table in which none gets one."""
        given = self.uses[self.uses["is_counted"]].dropna(subset="period")
        annotated = given[given["run"].isna()].dropna(subset="sense")
        by_model, parts = self._by_typed_run(given)
        uses = by_model if self.runs.typed else given
        # With every use annotated, the model has nothing to add, and is shown alone so that it can be judged.
        is_all_annotated = len(annotated) == len(given)
        if not is_all_annotated:
            uses = _overwritten(uses, annotated[_GIVEN])
            uses = self._with_answers(uses.assign(is_checked=uses["run"].isna()))
        plotted = self._marked_unseen(self._with_a_sense(uses))
        both = by_model[by_model.index.isin(annotated.index)].dropna(subset="sense")
        return SensedUses(
            plotted=plotted,
            known=self._all_known(plotted, annotated),
            by_person=annotated.loc[both.index],
            by_model=self._marked_unseen(both),
            coverage=len(plotted) / len(uses),
            parts=parts,
            judges_model=bool(self.runs.typed) and is_all_annotated,
        )

    def tests(self) -> dict[str, pd.DataFrame]:
        """Return each run's counts of held-out predictions, with the `unit` that the table gives their document."""
        unit_of = self.uses["unit"].astype(object).groupby(self.uses["document"], observed=True).first().dropna()
        return {
            run: model.confusion.assign(unit=[unit_of.get(name, name) for name in model.confusion["document"]])
            for run, model in self.runs.models.items()
        }

    def _by_typed_run(self, uses: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
        """Return the uses with the senses of the typed run, and which part of it gave them. Without one, no uses."""
        if not (run := self.runs.typed):
            return uses[:0], {}
        senses, part = self.runs.senses(self.table)
        labelled = uses.assign(sense=senses, label=None, run=run, is_checked=False)
        return labelled.astype(dict.fromkeys(_GIVEN, "category")), {run: part}

    def _with_a_sense(self, uses: pd.DataFrame) -> pd.DataFrame:
        """Return the uses that have a sense, and say how many the typed run left without."""
        kept = uses.dropna(subset="sense")
        if self.runs.typed and len(kept) < len(uses):
            say(
                f"Note: {len(uses) - len(kept)} of {len(uses)} uses are left out. The run trained on them without "
                "testing them, or does not know their word, or needed save_model=true."
            )
        if kept.empty:
            raise InputError(NO_USE_LABELLED)
        return kept

    def _marked_unseen(self, uses: pd.DataFrame) -> pd.DataFrame:
        """Mark the guesses from works that a model never saw, if it was tested only on works that it knew."""
        is_unseen = uses["is_unseen"]
        for run, model in self.runs.models.items():
            if not model.was_tested_on_new_documents:
                # The table may name a work otherwise than the run did, but the run's examples show which it is.
                with_examples = self.table.uses["document"][self._answers[run].index]
                seen = [*model.confusion["document"].unique(), *with_examples.dropna().unique()]
                is_unseen = is_unseen | (uses["run"] == run) & uses["document"].notna() & ~uses["document"].isin(seen)
        return uses.assign(is_unseen=is_unseen)

    def _all_known(self, plotted: pd.DataFrame, annotated: pd.DataFrame) -> pd.DataFrame:
        """Return the plotted uses, with the picked ones and those outside the periods, as far as they have a sense."""
        uses = self.uses
        is_outside = uses["is_counted"] & uses["period"].isna() & uses["year"].notna()
        is_picked = ~uses["is_counted"] & uses["run"].isna() & (uses["period"].notna() | uses["year"].notna())
        others = uses[is_outside | is_picked]
        if others.empty and not self.runs.typed:
            return plotted
        known = pd.concat([plotted.drop(annotated.index, errors="ignore"), annotated, others]).sort_index()
        known = self._with_answers(known.astype(dict.fromkeys(_GIVEN, "category"))).dropna(subset="sense")
        return known[known["lemma"].isin(plotted["lemma"].unique())]

    @cached_property
    def _answers(self) -> dict[str, pd.Series]:
        """By run, the annotated sense of each row that was one of its examples, or "" if the run did not record it."""
        try:
            return {run: model.examples_among(self.table)["gold"] for run, model in self.runs.models.items()}
        except InputError:  # a timeline of given senses needs no text
            return {run: pd.Series(index=self.uses.index[:0], dtype=object) for run in self.runs.models}

    def _with_answers(self, uses: pd.DataFrame) -> pd.DataFrame:
        """Label the runs' own examples as they were annotated, since a saved model has seen their answers."""
        for run, answers in self._answers.items():
            is_open = (uses["run"] == run) | (uses["sense"].isna() & (run == self.runs.typed))
            answers = answers[answers.index.isin(uses.index[is_open])]
            recorded = answers[answers != ""]
            uses = _overwritten(uses, pd.DataFrame({"sense": recorded, "label": recorded, "run": run}))
            uses.loc[recorded.index, "is_checked"] = self.runs.models[run].has_checked_labels
            # Where the run recorded no answer, its saved model has still learnt it.
            uses = _overwritten(uses, uses.loc[answers.index[answers == ""], "sense"].to_frame("label"))
        return uses


def _overwritten(uses: pd.DataFrame, some: pd.DataFrame) -> pd.DataFrame:
    """Return the uses with the cells of `some`, which need not be among the columns' categories."""
    uses = uses.copy()
    for name, cells in some.items():
        uses[name] = uses[name].cat.add_categories(list(set(cells.dropna().unique()) - set(uses[name].cat.categories)))
        uses.loc[some.index, name] = cells.astype(object)
    return uses
