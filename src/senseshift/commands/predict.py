"""`senseshift predict`, which applies the saved model of a `wsd` run to new text."""

import dataclasses
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd

from senseshift.corpus.words.found import describe_forms
from senseshift.data.labels.origin import FIRST_COLUMNS
from senseshift.data.labels.senses import check_senses
from senseshift.encoder.device import Hardware
from senseshift.errors import InputError, did_you_mean, first_few
from senseshift.memory import keep_freed_memory
from senseshift.output_files import Inputs, require_replaceable, write_output
from senseshift.report.tsv import as_tsv
from senseshift.runs.config.instantiate import checked
from senseshift.runs.config.overrides import read_list, read_value
from senseshift.runs.interrupts import interruptible
from senseshift.runs.tracking.models import saved_model
from senseshift.runs.tracking.records import find_run
from senseshift.runs.tracking.store import Store, tracking_uri
from senseshift.terminal import print_table, say
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.tagging.new_text import NewText
from senseshift.wsd.tagging.tagger import tagged
from senseshift.wsd.tagging.ways import WordSettings

#: The forms of so many of the commonest words are listed.
_DESCRIBED_WORDS = 10


def predict(
    run: str | None = None,
    input: str | None = None,
    text: str | None = None,
    output: str | None = None,
    columns: dict[str, str] | None = None,
    metadata: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    encoder: str | None = None,
    force: str = "false",
    accelerator: str = "auto",
    devices: str = "auto",
    uri: str | None = None,
    **words: str,
) -> None:
    """Tag a sentence, a table or a corpus with a run's saved model, and print the uses or write them to `output`.

    `words` are the fields of `WordSettings` as they were typed.
    """
    if run is None or (input is None) == (text is None):
        raise InputError("Give run=ID, and either input=FILE or text='a sentence'.")
    if input and " " in input and not re.search(r"[*/]|\.\w+$", input) and not Path(input).exists():
        raise InputError("input names no file or folder. To tag a sentence, give it as text='…'.")
    target = Path(output).expanduser() if output else None
    typed = {key: _typed_value(key, value) for key, value in words.items()}
    settings = _word_settings(typed)
    word_list = settings.targets if isinstance(settings.targets, Path) else None
    inputs = Inputs([input, metadata, encoder, settings.spelling, word_list])
    if target:
        _check_output(target, inputs, force == "true")
    keep_freed_memory()
    hardware = hardware_of(accelerator, read_value(devices))
    tagging = tag(run, input, text, columns, sheet, encoding, encoder, hardware, uri, metadata, **typed)
    with interruptible(), tagging as chunks:
        if target:
            with tempfile.TemporaryFile() as file:
                count = _write_tagged(chunks, file)
                file.seek(0)
                write_output(file, target, inputs)
            say(f"Wrote {count:,} uses to {target}.")
        elif text:
            found = list(chunks)
            shown = [name for name in ("lemma", "sense", "probability", "target", "start", "gloss") if name in found[0]]
            print_table(text, shown, (row for chunk in found for row in chunk[shown].itertuples(index=False)))
        else:
            _write_tagged(chunks, sys.stdout.buffer)


def _typed_value(key: str, value: str) -> object:
    """Read a setting that says what counts as the word. Words and paths stay as they were typed."""
    if value == "null":
        return None
    if key == "targets":
        return read_list(value) if value.startswith("[") else value
    return value if key in ("spelling", "language") else read_value(value)


def _word_settings(typed: Mapping[str, object]) -> WordSettings:
    """Check the settings that say what counts as the word, and refuse any other."""
    known = [field.name for field in dataclasses.fields(WordSettings)]
    for key in typed.keys() - known:
        raise InputError(f"predict has no setting {key}.{did_you_mean(key, known)}")
    return WordSettings(**checked(WordSettings, typed))


def hardware_of(accelerator: str, devices: object) -> Hardware:
    """Check the settings `trainer.accelerator` and `trainer.devices`, and return the hardware that they ask for."""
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
    **words: object,
) -> Iterator[Iterator[pd.DataFrame]]:
    """Load a run's saved model, and yield the tagged uses in `text` or in the files at `input`, as lazy data frames.

    The data frames must be read inside the block. The other arguments are the settings of `senseshift predict`.
    """
    settings = _word_settings(words)
    store = Store(tracking_uri(uri), create=False)
    found = find_run(store, run, WsdJob)
    with saved_model(store, found, encoder, hardware) as model:
        say(f"Tagging with the model of run {found.info.run_id[:8]}")
        reader = NewText(model.finder, model.found_by, settings)
        headers = {column: None if header == "null" else header for column, header in (columns or {}).items()}
        if text is None:
            path = Path(str(input)).expanduser()
            usages = reader.in_files(path, headers, sheet, encoding, Path(metadata).expanduser() if metadata else None)
        else:
            usages = reader.in_texts([text] if isinstance(text, str) else text)
        try:
            yield _with_remarks(tagged(model, usages, found.info.run_id), reader, model.forms.keys())
        except InputError as error:
            # The readers' advice names their keys as a job has them.
            raise InputError(
                re.sub(
                    r"\bdataset\.(?=columns|sheet|encoding|metadata|format|language|layer|lemma_column)", "", str(error)
                )
            ) from error


def _with_remarks(chunks: Iterable[pd.DataFrame], reader: NewText, known: Collection[str]) -> Iterator[pd.DataFrame]:
    """Pass the tagged uses on, and say at the end which forms were found, and what was left without a sense."""
    words = sorted(known)
    found: Counter[str] = Counter()
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    senses: set[tuple[str, str]] = set()
    kept = guessed = 0
    for chunk in chunks:
        found.update(chunk["lemma"])
        for lemma, form in zip(chunk["lemma"], chunk["target"], strict=True):
            forms[lemma][form.lower()] += 1
        answered = chunk.dropna(subset="sense")
        kept += answered["run"].isna().sum()
        guessed += answered["run"].notna().sum()
        senses.update(zip(answered["lemma"], answered["sense"], strict=True))
        if kept:
            check_senses("The input", senses)
        yield chunk
    for word, _ in found.most_common(_DESCRIBED_WORDS):
        say(describe_forms(word, forms[word].keys(), forms[word].values()))
    for note in reader.search.notes:
        say(note)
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
    if skipped := reader.search.skipped:
        say(f"Not tagged, as the training text seldom labels them: {first_few(skipped)}.")
    for note in reader.notes:
        say(note)


def _check_output(target: Path, inputs: Inputs, force: bool) -> None:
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


def _write_tagged(chunks: Iterable[pd.DataFrame], file: IO[bytes]) -> int:
    """Write tagged uses as one TSV table, and return their number.

    It is in UTF-8 whatever the locale, since this is data, and its offsets count its characters.
    """
    count = 0
    for chunk in chunks:
        file.write(as_tsv(chunk, header=count == 0).encode())
        count += len(chunk)
    return count
