"""A user's own old and new text."""

from pathlib import Path

from pydantic import PositiveInt

from senseshift.data.corpus import FileCorpus, Layer
from senseshift.data.files import find_files
from senseshift.data.gold import Targets, read_answers
from senseshift.data.layout import FormatChoice, choose_layout, file_samples
from senseshift.data.text import read_blocks
from senseshift.data.types import ChangeDataset
from senseshift.errors import InputError


def read_corpora(
    old: Path,
    new: Path,
    targets: Targets = None,
    gold_binary: Path | None = None,
    gold_graded: Path | None = None,
    format: FormatChoice = "auto",
    layer: Layer | None = None,
    lowercase: bool | None = None,
    language: str | None = None,
    wrapped: bool | None = None,
    lemma_column: PositiveInt | None = None,
    encoding: str = "utf-8",
) -> ChangeDataset:
    old_files, new_files = find_files(old), find_files(new)
    files = [*old_files.values(), *new_files.values()]
    samples = file_samples(files, format, encoding)
    layout, notes = choose_layout(samples, format, encoding, layer, lowercase, language, wrapped, lemma_column)
    for path, period in ((old, old_files), (new, new_files)):
        if not any(block.strip() for file in period.values() for block in read_blocks(file, encoding)):
            raise InputError(f"{path} holds no text, so its period is empty. Check the path.")
    if both := {file.resolve() for file in old_files.values()} & {file.resolve() for file in new_files.values()}:
        notes.append(f"Both periods hold {min(both).name} ({len(both)} such files in all), which hides change.")
    periods = FileCorpus("old", old_files, layout), FileCorpus("new", new_files, layout)
    answers = read_answers(targets, gold_binary, gold_graded, encoding, layout.spell)
    return answers.dataset(f"{old.name} and {new.name}", periods, files, *notes)
