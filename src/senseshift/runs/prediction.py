"""Applying a stored WSD run to new text."""

import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd

from senseshift.cache import Cache
from senseshift.data.io.archives import unzipped
from senseshift.data.labels.origin import FIRST_COLUMNS
from senseshift.data.labels.senses import check_senses
from senseshift.encoder.device import Hardware
from senseshift.errors import InputError, first_few
from senseshift.report.tsv import as_tsv
from senseshift.runs.config.instantiate import checked
from senseshift.runs.inputs import Inputs
from senseshift.runs.output_files import require_replaceable
from senseshift.runs.tracking.models import saved_model
from senseshift.runs.tracking.records import find_run
from senseshift.runs.tracking.store import Store, tracking_uri
from senseshift.terminal import say
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.tagging.new_text import NewText
from senseshift.wsd.tagging.tagger import tagged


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
    found = find_run(store, run, WsdJob)
    with saved_model(store, found, encoder, hardware) as model, tempfile.TemporaryDirectory() as scratch:
        say(f"Tagging with the model of run {found.info.run_id[:8]}")
        reader = NewText(model.finder)
        headers = {column: None if header == "null" else header for column, header in (columns or {}).items()}
        if text is None:
            path = unzipped(Path(str(input)).expanduser(), Cache(Path(scratch)))
            usages = reader.in_files(path, headers, sheet, encoding, Path(metadata).expanduser() if metadata else None)
        else:
            usages = reader.in_texts([text] if isinstance(text, str) else text)
        try:
            yield _reported(tagged(model, usages, found.info.run_id), reader, model.forms.keys())
        except InputError as error:
            # The readers' advice names their keys as a job has them.
            raise InputError(re.sub(r"\bdataset\.(?=columns|sheet|encoding|metadata)", "", str(error))) from error


def _reported(chunks: Iterable[pd.DataFrame], reader: NewText, known: Collection[str]) -> Iterator[pd.DataFrame]:
    words = sorted(known)
    found: Counter[str] = Counter()
    senses: set[tuple[str, str]] = set()
    kept = guessed = 0
    for chunk in chunks:
        found.update(chunk["lemma"])
        answered = chunk.dropna(subset="sense")
        kept, guessed = kept + answered["run"].isna().sum(), guessed + answered["run"].notna().sum()
        senses.update(zip(answered["lemma"], answered["sense"], strict=True))
        if kept:
            check_senses("The input", senses)
        yield chunk
    if not found:
        raise InputError(f"The input has none of the model's words, which are {first_few(words)}.")
    if kept:
        say(
            f"Kept the table's own sense for {kept:,} uses, and predicted {guessed:,}. columns.sense=null predicts all."
        )
    if unknown := [f"{word} ×{count}" for word, count in found.most_common() if word not in known]:
        say(f"The model does not know {first_few(unknown)}. Their rows get no sense. It knows {first_few(words)}.")
    if reasons := [f"{count:,} with {reason}" for reason, count in reader.passed_over.most_common()]:
        say(f"Rows left out: {first_few(reasons)}.")
    if skipped := [form for form, _ in (+reader.finder.skipped).most_common()]:
        say(f"Not tagged, as the training text seldom labels them: {first_few(skipped)}.")
    for note in reader.notes:
        say(note)


def check_output(target: Path, inputs: Inputs, force: bool) -> None:
    """Refuse an unsuitable output before the work, which may be long."""
    if target.suffix.lower() not in (".tsv", ".txt", ""):
        raise InputError(f"The output is tab-separated. Call it {target.with_suffix('.tsv').name}.")
    require_replaceable(target, inputs)
    if not target.exists():
        return
    with target.open("rb") as stored:
        header = stored.readline(200).rstrip()
        if header and not force and not header.startswith("\t".join(FIRST_COLUMNS).encode()):
            raise InputError(f"{target} exists, and holds something else. Choose another output, or add force=true.")


def write_tagged(chunks: Iterable[pd.DataFrame], file: IO[bytes]) -> int:
    """In UTF-8 whatever the locale, since this is data, and its offsets count its characters."""
    count = 0
    for chunk in chunks:
        file.write(as_tsv(chunk, header=count == 0).encode())
        count += len(chunk)
    return count
