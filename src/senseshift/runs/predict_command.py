"""`senseshift predict`."""

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd

from senseshift.data.files import find_files
from senseshift.data.selection import some
from senseshift.encoder.device import Hardware
from senseshift.errors import InputError
from senseshift.report.tsv import as_tsv
from senseshift.runs.interrupts import interruptible
from senseshift.runs.models import saved_model
from senseshift.runs.output_files import write_keeping
from senseshift.runs.overrides import read_value
from senseshift.runs.records import find_run, job_runs
from senseshift.runs.resources import keep_freed_memory
from senseshift.runs.store import Store, tracking_uri
from senseshift.runs.targets import checked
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
    accelerator: str = "auto",
    devices: str = "auto",
    uri: str | None = None,
) -> None:
    if run is None or (input is None) == (text is None):
        raise InputError("Give run=ID, and either input=FILE or text='a sentence'.")
    if input and " " in input and not re.search(r"[*/]|\.\w+$", input) and not Path(input).exists():
        raise InputError("input names no file or folder. To tag a sentence, give it as text='…'.")
    target = Path(output).expanduser() if output else None
    if target:
        _check_output(target, input, force == "true")
    keep_freed_memory()
    hardware = hardware_of(accelerator, read_value(devices))
    with interruptible(), tag(run, input, text, columns, sheet, encoding, encoder, hardware, uri) as chunks:
        if target:
            with tempfile.TemporaryFile() as file:
                count = _write(chunks, file)
                file.seek(0)
                write_keeping(file, target)
            say(f"Wrote {count:,} uses to {target}.")
        elif text:
            shown = ["lemma", "sense", "probability", "target", "start"]
            print_table(text, shown, (row for chunk in chunks for row in chunk[shown].itertuples(index=False)))
        else:
            _write(chunks, sys.stdout.buffer)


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
) -> Iterator[Iterator[pd.DataFrame]]:
    store = Store(tracking_uri(uri), create=False)
    found = find_run(job_runs(store), run, "wsd")
    with saved_model(store, found, encoder, hardware) as model:
        say(f"Tagging with the model of run {found.info.run_id[:8]}")
        reader = NewText(Finder(model.forms))
        headers = {column: None if header == "null" else header for column, header in (columns or {}).items()}
        usages = (
            reader.in_files(Path(str(input)).expanduser(), headers, sheet, encoding)
            if text is None
            else reader.in_texts([text] if isinstance(text, str) else text)
        )
        try:
            yield _reported(tagged(model, usages), reader, sorted(model.forms))
        except InputError as error:
            # The readers' advice names their keys as a job has them.
            raise InputError(re.sub(r"\bdataset\.(?=columns|sheet|encoding)", "", str(error))) from error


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


def _check_output(target: Path, input: str | None, force: bool) -> None:
    if target.suffix.lower() not in (".tsv", ".txt", ""):
        raise InputError(f"The output is tab-separated. Call it {target.with_suffix('.tsv').name}.")
    if not target.exists():
        return
    if input and any(target.samefile(file) for file in find_files(Path(input).expanduser()).values()):
        raise InputError(f"The output {target} would be read as input. Put it elsewhere.")
    with target.open("rb") as stored:
        if not force and stored.readline(200).rstrip() not in (b"", "\t".join(COLUMNS).encode()):
            raise InputError(f"{target} exists, and holds something else. Choose another output, or add force=true.")


def _write(chunks: Iterable[pd.DataFrame], file: IO[bytes]) -> int:
    """In UTF-8 whatever the locale, since this is data, and its offsets count its characters."""
    count = 0
    for chunk in chunks:
        file.write(as_tsv(chunk, header=count == 0).encode())
        count += len(chunk)
    return count
