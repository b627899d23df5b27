"""`senseshift predict`."""

import filecmp
import itertools
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from senseshift.data.files import find_files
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
    if run is None or (input is None) == (text is None):
        raise InputError("Give run=ID, and either input=FILE or text='a sentence'.")
    if input and " " in input and not re.search(r"[*/]|\.\w+$", input) and not Path(input).exists():
        raise InputError("input names no file or folder. To tag a sentence, give it as text='…'.")
    target = Path(output).expanduser() if output else None
    if target:
        _check_output(target, input, force == "true")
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
    found = find_run(job_runs(store), run)
    with saved_model(store, found, encoder) as model:
        say(f"Tagging with the model of run {found.info.run_id[:8]}")
        reader = NewText(Finder(model.forms))
        headers = {column: None if header == "null" else header for column, header in (columns or {}).items()}
        usages = (
            reader.in_files(Path(input).expanduser(), headers, sheet, encoding)
            if input
            else reader.in_sentence(text or "")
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


def _write(chunks: Iterable[pd.DataFrame], target: Path) -> int:
    """The file appears whole or not at all. An earlier one is kept, since it may have been corrected by hand."""
    target.parent.mkdir(parents=True, exist_ok=True)
    count = 0
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as folder:
        with Path(folder, target.name).open("w", encoding="utf-8", newline="") as file:
            for chunk in chunks:
                file.write(as_tsv(chunk, header=count == 0))
                count += len(chunk)
        if target.exists() and target.stat().st_size and not filecmp.cmp(target, Path(folder, target.name), False):
            names = (target.with_stem(f"{target.stem}.old{number}") for number in itertools.count(1))
            say(f"The earlier {target.name} is kept as {target.rename(next(n for n in names if not n.exists())).name}.")
        Path(folder, target.name).replace(target)
    return count
