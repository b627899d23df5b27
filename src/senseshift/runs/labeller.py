"""Stored WSD runs as a timeline needs them: their guesses, and their errors."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from senseshift.data.readers.dated_uses import DatedUses
from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.runs.tracking.models import has_model, saved_model
from senseshift.runs.tracking.records import find_run, read_run_table, runs_by_id, task_of
from senseshift.runs.tracking.store import Store, require_finished
from senseshift.runs.tracking.tags import TRIAL
from senseshift.timeline.labels import TestedModel
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.tagging.tagger import tagged


class RunLabeller:
    """The saved model has seen the answers of the run's own examples, so those get their held-out predictions.

    They are recognised by their content, whatever file, sheet or id they have now.
    """

    def __init__(self, uri: str, name: str | None) -> None:
        self._uri = uri
        self.run: str | None = None if name is None else self._found(name).info.run_id

    def fingerprint(self) -> str | None:
        return self.run

    def check(self, dataset: DatedUses) -> None:
        run, held_out, new = self._divide(dataset)
        if new:
            with saved_model(self._store, run) as model:
                new = [use for use in new if use.lemma in model.forms]
        if not held_out and not new:
            raise InputError("The run labels none of these uses. Check that it knows their words.")

    def senses(self, dataset: DatedUses) -> tuple[Mapping[str, str], str]:
        run, held_out, new = self._divide(dataset)
        by_model = self._tagged(run, new) if new else {}
        sources = [name for name, senses in (("held-out predictions", held_out), ("saved model", by_model)) if senses]
        return {**held_out, **by_model}, " and ".join(sources)

    def tested(self, run: str) -> TestedModel:
        if not runs_by_id(self._store, [run]):
            raise InputError(
                f"The senses are guesses of run {run[:8]}, whose tests are needed to correct them, and this store "
                "lacks it. Work in the folder of that run, or give its store as tracking.uri. "
                "dataset.columns.run=null counts the guesses as they are."
            )
        found = self._found(run)
        tests = self._tests(found).query("predicted != ''")
        confusion = tests[["lemma", "document", "gold", "predicted"]].value_counts().reset_index()
        by_document = bool((tests["unit"] == tests["document"]).all())
        return TestedModel(found.data.params["model"], found.info.run_name, confusion, by_document)

    def answers(self, run: str, dataset: DatedUses) -> Mapping[str, str]:
        try:
            usages = _with_text(dataset)
        except InputError:  # a timeline of given senses needs no text
            return {}
        return self._own(self._found(run), usages, "gold")

    @cached_property
    def _store(self) -> Store:
        return Store(self._uri, create=False)

    def _found(self, name: str) -> Any:
        run = find_run(self._store, name, WsdJob)
        require_finished(run)
        if task_of(run).job is not WsdJob:
            raise InputError(f"run={name} is no `senseshift wsd` run. Choose another.")
        if reason := run.data.tags.get(TRIAL):
            raise InputError(f"The run {name} cannot label uses. {reason}")
        return run

    def _divide(self, dataset: DatedUses) -> tuple[Any, dict[str, str], list[Usage]]:
        """The typed run, its held-out predictions by id, and the uses that its saved model is to tag."""
        run, usages = self._found(str(self.run)), _with_text(dataset)
        own = self._own(run, usages, "predicted")
        new = [use for use in usages if use.id not in own] if not own or has_model(run) else []
        return run, {use: sense for use, sense in own.items() if sense}, new

    def _own(self, run: Any, usages: list[Usage], column: str) -> dict[str, str]:
        """By the id of each use that was an example of the run: a cell of its test, or "" if it had none."""
        examples = self._table(run, "examples.tsv")
        cells = examples["id"].map(self._tests(run).set_index("id")[column]).fillna("")
        by_digest = cells.groupby(examples["digest"]).max().to_dict()
        return {use.id: by_digest[digest] for use in usages if (digest := use.digest) in by_digest}

    def _tests(self, run: Any) -> pd.DataFrame:
        """Each example's first. Of several right answers, `gold` keeps the predicted one, or else the first."""
        tests = self._table(run, "predictions.tsv").drop_duplicates("id")
        # A sense's own name may hold the mark that joins several.
        first = tests["gold"].where(tests["gold"].isin(tests["predicted"]), tests["gold"].str.split("|").str[0])
        return tests.assign(gold=tests["predicted"].where(tests["correct"] == "1", first))

    def _table(self, run: Any, name: str) -> pd.DataFrame:
        table = read_run_table(self._store, run, name)
        assert table is not None
        return table

    def _tagged(self, run: Any, usages: list[Usage]) -> dict[str, str]:
        unlabelled = (replace(use, senses=()) for use in usages)
        with saved_model(self._store, run) as model:
            labels = pd.concat(chunk[["id", "sense"]] for chunk in tagged(model, unlabelled))
        return labels.dropna().set_index("id")["sense"].to_dict()


def _with_text(dataset: DatedUses) -> list[Usage]:
    wanted = {usage.id for usage in dataset.usages}
    return [use for use in (dataset.with_text() if dataset.with_text else dataset.usages) if use.id in wanted]
