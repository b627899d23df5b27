"""A WSD run as the source of a timeline's senses."""

from collections.abc import Mapping

import pandas as pd

from senseshift.data.dated_uses import DatedUses
from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.runs.models import has_model, saved_model
from senseshift.runs.records import find_run, job_runs, read_table
from senseshift.runs.store import Store, require_finished
from senseshift.runs.tracking import TASK
from senseshift.wsd.tagging import tagged


class RunLabeller:
    """The saved model has seen the answers of the run's own examples, so those get their held-out predictions.

    They are recognised by their content, whatever file, sheet or id they have now.
    """

    def __init__(self, uri: str, name: str) -> None:
        self._store = Store(uri, create=False)
        self._run = find_run(job_runs(self._store), name, "wsd")
        require_finished(self._run)
        if self._run.data.tags[TASK] != "wsd":
            raise InputError(f"run={name} is no `senseshift wsd` run. Choose another.")

    def fingerprint(self) -> str:
        return self._run.info.run_id

    def check(self, dataset: DatedUses) -> None:
        held_out, new = self._divide(dataset)
        if new:
            with saved_model(self._store, self._run) as model:
                new = [use for use in new if use.lemma in model.forms]
        if not held_out and not new:
            raise InputError("The run labels none of these uses. Check that it knows their words.")

    def senses(self, dataset: DatedUses) -> tuple[Mapping[str, str], str]:
        held_out, new = self._divide(dataset)
        by_model = self._tagged(new) if new else {}
        sources = [name for name, senses in (("held-out predictions", held_out), ("saved model", by_model)) if senses]
        return {**held_out, **by_model}, f"the {' and '.join(sources)} of run {self._run.info.run_id[:8]}"

    def _divide(self, dataset: DatedUses) -> tuple[dict[str, str], list[Usage]]:
        """The held-out predictions by id, and the uses that the saved model is to tag."""
        wanted = {usage.id for usage in dataset.usages}
        usages = [use for use in (dataset.with_text() if dataset.with_text else dataset.usages) if use.id in wanted]
        examples = self._examples()
        own = {use.id: examples[use.digest] for use in usages if use.digest in examples}
        new = [use for use in usages if use.id not in own] if not own or has_model(self._run) else []
        return {use: sense for use, sense in own.items() if sense}, new

    def _examples(self) -> dict[str, str]:
        """Each example's first held-out prediction by its digest, or "" if it was never tested."""
        examples, predictions = (
            read_table(self._store, self._run, f"{name}.tsv") for name in ("examples", "predictions")
        )
        assert examples is not None and predictions is not None
        predicted = examples["id"].map(predictions.drop_duplicates("id").set_index("id")["predicted"]).fillna("")
        return predicted.groupby(examples["digest"]).max().to_dict()

    def _tagged(self, usages: list[Usage]) -> dict[str, str]:
        with saved_model(self._store, self._run) as model:
            labels = pd.concat(chunk[["id", "sense"]] for chunk in tagged(model, usages))
        return labels.dropna().set_index("id")["sense"].to_dict()
