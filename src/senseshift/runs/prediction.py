"""Applying a stored WSD run: to new text, and to a timeline's uses."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd

from senseshift.cache import Cache
from senseshift.data.io.archives import unzipped
from senseshift.data.io.files import find_files
from senseshift.data.readers.dated_uses import DatedUses
from senseshift.data.types import Usage
from senseshift.encoder.device import Hardware
from senseshift.errors import InputError, first_few
from senseshift.report.tsv import as_tsv
from senseshift.runs.config.instantiate import checked
from senseshift.runs.tracking.models import has_model, saved_model
from senseshift.runs.tracking.records import find_run, job_runs, read_run_table, task_of
from senseshift.runs.tracking.store import Store, require_finished, tracking_uri
from senseshift.terminal import say
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.tagging.finder import Finder
from senseshift.wsd.tagging.new_text import NewText
from senseshift.wsd.tagging.tagger import COLUMNS, tagged


def hardware_of(accelerator: str, devices: object) -> Hardware:
    return Hardware(**checked(Hardware, {"accelerator": accelerator, "devices": devices}, "trainer."))


@contextmanager
def tag(
    run: str,
    input: str | Path | None,
    text: str | Iterable[str] | None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    encoder: str | None = None,
    hardware: Hardware | None = None,
    uri: str | None = None,
    metadata: str | Path | None = None,
) -> Iterator[Iterator[pd.DataFrame]]:
    store = Store(tracking_uri(uri), create=False)
    found = find_run(job_runs(store), run, WsdJob)
    with saved_model(store, found, encoder, hardware) as model, tempfile.TemporaryDirectory() as scratch:
        say(f"Tagging with the model of run {found.info.run_id[:8]}")
        reader = NewText(Finder(model.forms, model.is_japanese))
        headers = {column: None if header == "null" else header for column, header in (columns or {}).items()}
        if text is None:
            path = unzipped(Path(str(input)).expanduser(), Cache(Path(scratch)))
            usages = reader.in_files(path, headers, sheet, encoding, Path(metadata).expanduser() if metadata else None)
        else:
            usages = reader.in_texts([text] if isinstance(text, str) else text)
        try:
            yield _reported(tagged(model, usages), reader, sorted(model.forms))
        except InputError as error:
            # The readers' advice names their keys as a job has them.
            raise InputError(re.sub(r"\bdataset\.(?=columns|sheet|encoding|metadata)", "", str(error))) from error


def _reported(chunks: Iterable[pd.DataFrame], reader: NewText, words: list[str]) -> Iterator[pd.DataFrame]:
    found: Counter[str] = Counter()
    for chunk in chunks:
        found.update(chunk["lemma"])
        yield chunk
    if not found:
        raise InputError(f"The input has none of the model's words, which are {first_few(words)}.")
    if unknown := [f"{word} ×{count}" for word, count in found.most_common() if word not in words]:
        say(f"The model does not know {first_few(unknown)}. Their rows have no sense. It knows {first_few(words)}.")
    if reasons := [f"{count:,} with {reason}" for reason, count in reader.passed_over.most_common()]:
        say(f"Rows left out: {first_few(reasons)}.")
    for note in reader.notes:
        say(note)


def check_output(target: Path, input: str | None, force: bool) -> None:
    """Before the work, which may be long."""
    if target.suffix.lower() not in (".tsv", ".txt", ""):
        raise InputError(f"The output is tab-separated. Call it {target.with_suffix('.tsv').name}.")
    if not target.exists():
        return
    if input and any(target.samefile(file) for file in find_files(Path(input).expanduser()).values()):
        raise InputError(f"The output {target} would be read as input. Put it elsewhere.")
    with target.open("rb") as stored:
        if (
            not force
            and (header := stored.readline(200).rstrip())
            and not header.startswith("\t".join(COLUMNS[:10]).encode())
        ):
            raise InputError(f"{target} exists, and holds something else. Choose another output, or add force=true.")


def write_tagged(chunks: Iterable[pd.DataFrame], file: IO[bytes]) -> int:
    """In UTF-8 whatever the locale, since this is data, and its offsets count its characters."""
    count = 0
    for chunk in chunks:
        file.write(as_tsv(chunk, header=count == 0).encode())
        count += len(chunk)
    return count


class RunLabeller:
    """The saved model has seen the answers of the run's own examples, so those get their held-out predictions.

    They are recognised by their content, whatever file, sheet or id they have now.
    """

    def __init__(self, uri: str, name: str) -> None:
        self._store = Store(uri, create=False)
        self._run = find_run(job_runs(self._store), name, WsdJob)
        require_finished(self._run)
        if task_of(self._run).job is not WsdJob:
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
            read_run_table(self._store, self._run, f"{name}.tsv") for name in ("examples", "predictions")
        )
        assert examples is not None and predictions is not None
        predicted = examples["id"].map(predictions.drop_duplicates("id").set_index("id")["predicted"]).fillna("")
        return predicted.groupby(examples["digest"]).max().to_dict()

    def _tagged(self, usages: list[Usage]) -> dict[str, str]:
        with saved_model(self._store, self._run) as model:
            labels = pd.concat(chunk[["id", "sense"]] for chunk in tagged(model, usages))
        return labels.dropna().set_index("id")["sense"].to_dict()
