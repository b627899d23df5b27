"""A user's own old and new text."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from pydantic import PositiveInt

from senseshift.cache import Cache
from senseshift.data.corpus.dating import FileYears, notes_on_dates
from senseshift.data.corpus.documents import FileCorpus
from senseshift.data.corpus.layout import LayoutSettings
from senseshift.data.corpus.sentences import FormatChoice, Layer
from senseshift.data.corpus.survey import dates_in_files, layout_of_files, surveyed
from senseshift.data.corpus.tei.includes import each_text_once
from senseshift.data.io.archives import unzipped
from senseshift.data.io.files import find_files
from senseshift.data.io.text import read_blocks
from senseshift.data.io.xml import declared_encoding
from senseshift.data.labels.gold import Targets, read_targets_and_gold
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
    cache: Cache | None = None,
) -> ChangeDataset:
    """Read two corpora, each a file, a folder, a zip or a glob, as the old and the new period."""
    old_files = each_text_once(find_files(unzipped(old, cache)))
    new_files = each_text_once(find_files(unzipped(new, cache)))
    files = [*old_files.values(), *new_files.values()]
    typed = LayoutSettings(format, layer, lowercase, language, wrapped, lemma_column)
    layout, notes = layout_of_files(files, typed, encoding, cache)
    for path, period in ((old, old_files), (new, new_files)):
        if not surveyed(cache, (_has_text, period, encoding), bool, partial(_has_text, period.values(), encoding)):
            raise InputError(f"{path} holds no text, so its period is empty. Check the path.")
    if both := {file.resolve() for file in old_files.values()} & {file.resolve() for file in new_files.values()}:
        notes.append(f"Both periods hold {min(both).name} ({len(both)} such files in all), which hides change.")
    periods = FileCorpus("old", old_files, layout), FileCorpus("new", new_files, layout)
    if layout.format == "tei":
        inside = dates_in_files(old_files | new_files, "tei", encoding, cache)
        notes += notes_on_dates(inside, dict.fromkeys(inside, FileYears()))
        files += [*periods[0].included, *periods[1].included]
    asked = read_targets_and_gold(targets, gold_binary, gold_graded, encoding, layout.spell)
    return asked.dataset(f"{old.name} and {new.name}", periods, files, *notes)


def _has_text(files: Iterable[Path], encoding: str) -> bool:
    return any(block.strip() for file in files for block in read_blocks(file, declared_encoding(file, encoding)))
