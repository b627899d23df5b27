"""Reads what a timeline needs of the stored `wsd` runs that give its uses their senses."""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from mlflow.entities import Run

from senseshift.data.uses import UseTable
from senseshift.errors import InputError
from senseshift.runs.tracking.models import has_model, saved_model
from senseshift.runs.tracking.records import find_run, read_run_table, runs_by_id, task_of
from senseshift.runs.tracking.store import Store, require_finished
from senseshift.runs.tracking.tags import TRIAL
from senseshift.timeline.labels import LabellingRuns, TestedModel
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.result import HELD_OUT, UNCHECKED_LABELS

#: Runs from before the tag `UNCHECKED_LABELS` have this sentence in their checks if a program gave any of their labels.
_RELEASED_NOTE = "Empty the column run where you have checked them."


def read_labelling_runs(uri: str, name: str | None, dataset: object) -> LabellingRuns:
    """Read the run that was typed as `run=name`, if any, and the runs whose guesses a table of uses holds."""
    named = dataset.runs if isinstance(dataset, UseTable) else []
    if name is None and not named:
        return LabellingRuns()
    store = Store(uri, create=False)
    typed = None if name is None else _find_wsd_run(store, name)
    models = {typed.info.run_id: _tested_model(store, typed)} if typed else {}
    for run_id in named:
        if not runs_by_id(store, [run_id]):
            raise InputError(
                f"The senses are guesses of run {run_id[:8]}, whose tests are needed to correct them, and this store "
                "lacks it. Work in the folder of that run, or give its store as tracking.uri. "
                "dataset.columns.run=null counts the guesses as they are."
            )
        if run_id not in models:
            models[run_id] = _tested_model(store, _find_wsd_run(store, run_id))
    models = dict(sorted(models.items()))
    if typed is None:
        return LabellingRuns(models)
    return LabellingRuns(models, typed.info.run_id, has_model(typed), partial(saved_model, store, typed))


def _find_wsd_run(store: Store, name: str) -> Run:
    """Return the finished `wsd` run with this name or id, and refuse any other."""
    run = find_run(store, name, WsdJob)
    require_finished(run)
    if task_of(run).job is not WsdJob:
        raise InputError(f"run={name} is no `senseshift wsd` run. Choose another.")
    if reason := run.data.tags.get(TRIAL):
        raise InputError(f"The run {name} cannot label uses. {reason}")
    return run


def _tested_model(store: Store, run: Run) -> TestedModel:
    """Read a run's examples, and how often its model predicted each sense for each true one in its tests."""
    tests = _first_tests(_table(store, run, "predictions.tsv"))
    answered = tests[tests["predicted"] != ""]
    confusion = answered[["lemma", "document", "gold", "predicted"]].value_counts().reset_index()
    examples = _table(store, run, "examples.tsv").join(tests.set_index("id")[["gold", "predicted"]], on="id")
    # An example that was never tested has its label only in `sense`, a column that the releases did not write.
    examples["gold"] = examples["gold"].fillna(examples.get("sense", ""))
    examples = examples.fillna("").sort_values("predicted", kind="stable").drop_duplicates("digest", keep="last")

    tags = run.data.tags
    if UNCHECKED_LABELS in tags:
        holds_out_documents = tags[HELD_OUT] != "sentence"
        is_checked = int(tags[UNCHECKED_LABELS]) == 0
    else:
        holds_out_documents = bool((answered["unit"] == answered["document"]).all())
        with store.guarded(), tempfile.TemporaryDirectory() as folder:
            checks = store.download(run, "checks.txt", Path(folder)).read_text(encoding="utf-8")
        is_checked = _RELEASED_NOTE not in checks
    return TestedModel(
        model=run.data.params["model"],
        name=run.info.run_name,
        confusion=confusion,
        examples=examples.set_index("digest")[["gold", "predicted"]].astype(object),
        was_tested_on_new_documents=holds_out_documents,
        has_checked_labels=is_checked,
    )


def _first_tests(predictions: pd.DataFrame) -> pd.DataFrame:
    """Return each example's first test. Of several right answers, `gold` keeps the predicted one, or else the first."""
    tests = predictions.drop_duplicates("id")
    # A sense's own name may hold the mark that joins several.
    first = tests["gold"].where(tests["gold"].isin(tests["predicted"]), tests["gold"].str.split("|").str[0])
    return tests.assign(gold=tests["predicted"].where(tests["correct"] == "1", first))


def _table(store: Store, run: Run, name: str) -> pd.DataFrame:
    """Read a table that every finished `wsd` run has."""
    table = read_run_table(store, run, name)
    assert table is not None
    return table
