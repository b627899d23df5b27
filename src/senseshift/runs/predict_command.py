"""`senseshift predict`."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from senseshift.data.selection import some
from senseshift.errors import InputError
from senseshift.report.tsv import as_tsv
from senseshift.runs.interrupts import interruptible
from senseshift.runs.models import saved_model
from senseshift.runs.records import find_run, job_runs
from senseshift.runs.resources import keep_freed_memory
from senseshift.runs.store import Store, tracking_uri
from senseshift.terminal import print_table, say
from senseshift.wsd.finding import Finder
from senseshift.wsd.new_text import NewText
from senseshift.wsd.tagging import COLUMNS, tagged


def predict(
    run: str | None = None,
    input: str | None = None,
    text: str | None = None,
    output: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    encoder: str | None = None,
    force: str = "false",
    uri: str | None = None,
) -> None:
    if (
        input
        and " " in input
        and not os.path.lexists(Path(input).expanduser())
        and not Path(input).suffix[1:].isalnum()
    ):
        input, text = None, input
    if run is None or (input is None) == (text is None):
        raise InputError("Give run=ID, and either input=FILE or text='a sentence'.")
    target = Path(output).expanduser() if output else None
    if target and target.suffix.lower() not in (".tsv", ".txt", ""):
        raise InputError(f"The output is tab-separated. Call it {target.with_suffix('.tsv').name}.")
    if target and target.exists() and force != "true" and not _is_earlier_output(target):
        raise InputError(f"{target} exists, and holds something else. Choose another output, or add force=true.")
    if (
        target
        and input
        and os.path.lexists(input)
        and Path(input).expanduser().resolve() in (target.resolve(), *target.resolve().parents)
    ):
        raise InputError(f"The output {target} would be read as input. Put it elsewhere.")
    keep_freed_memory()
    with interruptible(), tag(run, input, text, columns, sheet, encoding, encoder, uri) as chunks:
        if target:
            say(f"Wrote {_write(chunks, target):,} uses to {target}.")
        elif text:
            shown = ["lemma", "sense", "probability", "target", "start"]
            print_table(text, shown, (row for chunk in chunks for row in chunk[shown].itertuples(index=False)))
        else:
            for number, chunk in enumerate(chunks):
                print(as_tsv(chunk, header=number == 0), end="")


@contextmanager
def tag(
    run: str,
    input: str | Path | None,
    text: str | None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    encoder: str | None = None,
    uri: str | None = None,
) -> Iterator[Iterator[pd.DataFrame]]:
    store = Store(tracking_uri(uri), create=False)
    runs = sorted(job_runs(store), key=lambda one: one.data.params.get("save_model") != "true")
    with saved_model(store, find_run(runs, run), encoder) as model:
        reader = NewText(Finder(model.forms))
        headers = {column: None if header == "null" else header for column, header in (columns or {}).items()}
        usages = (
            reader.in_files(Path(input).expanduser(), headers, sheet, encoding)
            if input
            else reader.in_sentence(text or "")
        )
        yield _reported(tagged(model, usages), reader, sorted(model.forms))


def _reported(chunks: Iterable[pd.DataFrame], reader: NewText, words: list[str]) -> Iterator[pd.DataFrame]:
    found: Counter[str] = Counter()
    for chunk in chunks:
        found.update(chunk["lemma"])
        yield chunk
    if not found:
        raise InputError(f"The input has none of the model's words, which are {some(words)}.")
    if unknown := [f"{word} ×{count}" for word, count in found.most_common() if word not in words]:
        say(f"The model does not know {some(unknown)}. Their rows have no sense. It knows {some(words)}.")
    if reasons := [f"{count:,} with {reason}" for reason, count in reader.passed_over.most_common()]:
        say(f"Rows left out: {some(reasons)}.")


def _is_earlier_output(file: Path) -> bool:
    with file.open("rb") as stored:
        return stored.readline(200).rstrip() in (b"", "\t".join(COLUMNS).encode())


def _write(chunks: Iterable[pd.DataFrame], target: Path) -> int:
    """The file appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    count = 0
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as folder:
        with Path(folder, target.name).open("w", encoding="utf-8", newline="") as file:
            for chunk in chunks:
                file.write(as_tsv(chunk, header=count == 0))
                count += len(chunk)
        Path(folder, target.name).replace(target)
    return count
