"""A WSD run as the source of a timeline's senses."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from senseshift.data.dated_uses import DatedUses
from senseshift.errors import InputError
from senseshift.fingerprint import path_digest
from senseshift.runs.models import saved_model
from senseshift.runs.records import find_run, job_runs, read_table
from senseshift.runs.store import Store
from senseshift.runs.tracking import TASK
from senseshift.wsd.tagging import tagged


class RunLabeller:
    """The run's own data gets its held-out predictions, since its saved model has seen the answers there."""

    def __init__(self, uri: str, name: str, files: tuple[Path, ...]) -> None:
        self._store = Store(uri, create=False)
        self._run = find_run(job_runs(self._store), name)
        run_id = self._run.info.run_id
        if self._run.data.tags[TASK] != "wsd" or self._run.info.status != "FINISHED":
            raise InputError(f"run={name} is not a finished `senseshift wsd` run. Choose another.")
        with self._store.guarded(), tempfile.TemporaryDirectory() as folder:
            stored = Path(self._store.client.download_artifacts(run_id, "data.json", folder)).read_text(
                encoding="utf-8"
            )
        self._is_own_data = set(json.loads(stored)["sha256"].values()) == set(map(path_digest, files))
        self.source = f"the {'held-out predictions' if self._is_own_data else 'saved model'} of run {run_id[:8]}"

    def fingerprint(self) -> str:
        return self._run.info.run_id

    def senses(self, dataset: DatedUses) -> Mapping[str, str]:
        lemmas = {usage.id: usage.lemma for usage in dataset.usages}
        if self._is_own_data:
            predictions = read_table(self._store, self._run, "predictions.tsv")
            assert predictions is not None
            labels = (
                predictions.drop_duplicates("id").rename(columns={"predicted": "sense"}).replace({"sense": {"": None}})
            )
        else:
            usages = dataset.with_text() if dataset.with_text else dataset.usages
            with saved_model(self._store, self._run) as model:
                labels = pd.concat(
                    chunk[["id", "lemma", "sense"]]
                    for chunk in tagged(model, (use for use in usages if use.id in lemmas))
                )
        return (
            labels[labels["id"].map(lemmas) == labels["lemma"]]
            .dropna(subset="sense")
            .set_index("id")["sense"]
            .to_dict()
        )
