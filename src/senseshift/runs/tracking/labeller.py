"""Labelling a timeline's uses with a stored WSD run, and reading that run's errors."""

import tempfile
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pandas as pd
from mlflow.entities import Run

from senseshift.data.labels.origin import UNCHECKED_NOTE
from senseshift.data.uses import UseTable
from senseshift.errors import InputError
from senseshift.runs.tracking.models import has_model, saved_model
from senseshift.runs.tracking.records import find_run, read_run_table, runs_by_id, task_of
from senseshift.runs.tracking.store import Store, require_finished
from senseshift.runs.tracking.tags import TRIAL
from senseshift.timeline.labels import TestedModel
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.tagging.tagger import tagged


class RunLabeller:
    """Gives uses their senses from the stored `wsd` run that a timeline's `run=` names.

    The run's saved model has seen the answers of the run's own examples, so those get their held-out predictions
    instead. They are recognised by their content, whatever file, sheet or id they have now.
    """

    def __init__(self, uri: str, name: str | None) -> None:
        self._uri = uri
        #: The id of the run that the user named, if any.
        self.run: str | None = None if name is None else self._find_wsd_run(name).info.run_id

    def fingerprint(self) -> str | None:
        """Return the run's id, which stands for the labeller in a job's identity."""
        return self.run

    def check(self, dataset: UseTable) -> None:
        """Refuse a dataset in which the run can label no use at all."""
        run, held_out, is_new = self._divide(dataset)
        if is_new.any():
            with saved_model(self._store, run) as model:
                is_new &= dataset.uses["lemma"].isin(list(model.forms))
        if held_out.empty and not is_new.any():
            raise InputError("The run labels none of these uses. Check that it knows their words.")

    def senses(self, dataset: UseTable) -> tuple[pd.Series, str]:
        """Return the predicted sense of each use that the run can label, by row, and a phrase for their source."""
        run, held_out, is_new = self._divide(dataset)
        by_model = self._tagged(run, dataset, is_new) if is_new.any() else held_out[:0]
        parts = (("held-out predictions", held_out), ("saved model", by_model))
        return pd.concat([held_out, by_model]), " and ".join(name for name, senses in parts if len(senses))

    def tested(self, run: str) -> TestedModel:
        """Return how often a run's model predicted each sense for each true one in its tests, by word and document."""
        if not runs_by_id(self._store, [run]):
            raise InputError(
                f"The senses are guesses of run {run[:8]}, whose tests are needed to correct them, and this store "
                "lacks it. Work in the folder of that run, or give its store as tracking.uri. "
                "dataset.columns.run=null counts the guesses as they are."
            )
        found = self._find_wsd_run(run)
        tests = self._tests(found).query("predicted != ''")
        confusion = tests[["lemma", "document", "gold", "predicted"]].value_counts().reset_index()
        by_document = bool((tests["unit"] == tests["document"]).all())
        with self._store.guarded(), tempfile.TemporaryDirectory() as folder:
            checks = self._store.download(found, "checks.txt", Path(folder)).read_text(encoding="utf-8")
        is_checked = UNCHECKED_NOTE not in checks
        return TestedModel(found.data.params["model"], found.info.run_name, confusion, by_document, is_checked)

    def answers(self, run: str, dataset: UseTable) -> pd.Series:
        """Return the true sense of each use that was an example of a run, by row. An untested one's is empty."""
        try:
            digests = dataset.use_digests
        except InputError:  # a timeline of given senses needs no text
            digests = pd.Series(dtype=object)
        return self._cells_of_examples(self._find_wsd_run(run), digests, "gold")

    @cached_property
    def _store(self) -> Store:
        return Store(self._uri, create=False)

    def _find_wsd_run(self, name: str) -> Run:
        """Return the finished `wsd` run with this name or id, and refuse any other."""
        run = find_run(self._store, name, WsdJob)
        require_finished(run)
        if task_of(run).job is not WsdJob:
            raise InputError(f"run={name} is no `senseshift wsd` run. Choose another.")
        if reason := run.data.tags.get(TRIAL):
            raise InputError(f"The run {name} cannot label uses. {reason}")
        return run

    def _divide(self, dataset: UseTable) -> tuple[Run, pd.Series, pd.Series]:
        """Return the named run, its held-out predictions by row, and whether its saved model is to tag each use."""
        run = self._find_wsd_run(str(self.run))
        own = self._cells_of_examples(run, dataset.use_digests, "predicted")
        rows = dataset.uses.index
        is_new = pd.Series(rows.isin(dataset.use_digests.index) & ~rows.isin(own.index), rows)
        is_new &= own.empty or has_model(run)
        return run, own[own != ""], is_new

    def _cells_of_examples(self, run: Run, digests: pd.Series, column: str) -> pd.Series:
        """Return a column of the run's tests for each use that was one of its examples, by the use's row.

        An example that was never tested has an empty string.
        """
        examples = self._table(run, "examples.tsv")
        cells = examples["id"].map(self._tests(run).set_index("id")[column]).fillna("")
        by_digest = cells.groupby(examples["digest"]).max().to_dict()
        return digests[digests.isin(list(by_digest))].map(by_digest).astype(object)

    def _tests(self, run: Run) -> pd.DataFrame:
        """Return each example's first test. Of several right answers, `gold` keeps the predicted one, or else the
        first.
        """
        tests = self._table(run, "predictions.tsv").drop_duplicates("id")
        # A sense's own name may hold the mark that joins several.
        first = tests["gold"].where(tests["gold"].isin(tests["predicted"]), tests["gold"].str.split("|").str[0])
        return tests.assign(gold=tests["predicted"].where(tests["correct"] == "1", first))

    def _table(self, run: Run, name: str) -> pd.DataFrame:
        table = read_run_table(self._store, run, name)
        assert table is not None
        return table

    def _tagged(self, run: Run, dataset: UseTable, is_new: pd.Series) -> pd.Series:
        """Return the senses that the run's saved model gives to the uses that are marked as new, by row."""
        rows = is_new.index[is_new]
        wanted = set(rows)
        unlabelled = (replace(use, senses=()) for row, use in dataset.with_text() if row in wanted)
        with saved_model(self._store, run) as model:
            senses = pd.concat(chunk["sense"] for chunk in tagged(model, unlabelled))
        return senses.set_axis(rows).dropna()
