"""Settle how a user's text is to be read, from their settings and the text's first lines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from senseshift.data.corpus import aozora, detection, gutenberg, line_ids, tei
from senseshift.data.corpus.languages import tool_versions
from senseshift.data.corpus.sentences import Format, FormatChoice, Layer, Layout, own_text
from senseshift.data.corpus.tei.entities import ResolvedFile
from senseshift.data.corpus.tokenise import KANA, LOST_LETTER
from senseshift.data.io.files import kind_of
from senseshift.data.io.text import read_sample
from senseshift.data.io.xml import declared_encoding
from senseshift.errors import InputError, first_few

_NAMES = {
    "raw": "raw text",
    "tokenised": "tokenised text",
    "vertical": "vertical text",
    "conllu": "CoNLL-U",
    "tei": "TEI",
}
_NOT_TEXT = (".doc", ".docx", ".epub", ".odt", ".pdf", ".tar", ".tgz", ".zip")
_TABLES = (".csv", ".parquet", ".xlsx")


@dataclass(frozen=True)
class LayoutSettings:
    """What the user said about a text. None leaves the choice to `choose_layout`."""

    format: FormatChoice
    layer: Layer | None
    lowercase: bool | None
    language: str | None
    wrapped: bool | None
    lemma_column: int | None


class FileSample(NamedTuple):
    """The beginning of a file's text, by which its layout is told."""

    name: str
    text: str
    #: Whether a TEI file has lemmas. It is None for any other file.
    tei_lemmas: bool | None = None
    #: The entities in a TEI file that neither it nor a standard defines.
    unknown_entities: Sequence[str] = ()


def file_samples(files: Iterable[Path], format: FormatChoice, encoding: str) -> Iterator[FileSample]:
    """Yield the beginning of each file's text, and refuse files that hold no running text, such as PDFs."""
    for file in files:
        kind = kind_of(file)
        if kind in _NOT_TEXT:
            raise InputError(f"{file} is not plain text. Unpack it or export its text, or leave it out by a glob.")
        if kind in _TABLES and format == "auto":
            raise detection.table_error(str(file))
        may_be_tei = format in ("auto", "tei")
        own_encoding = declared_encoding(file, encoding) if may_be_tei else encoding
        sample = read_sample(file, own_encoding)
        if may_be_tei and tei.is_tei(sample):
            # Only a DTD can define entities that the file does not.
            unknown = ResolvedFile(file, own_encoding).unknown_entities() if "<!DOCTYPE" in sample else ()
            yield FileSample(str(file), *tei.tei_sample(file, encoding), unknown)
        else:
            yield FileSample(str(file), sample if own_encoding == encoding else read_sample(file, encoding))


@dataclass
class Findings:
    """What the files' beginnings show. Each finding has the name of the first file that showed it."""

    formats: dict[Format, str] = field(default_factory=dict)
    #: The columns in which files have their lemmas, with None for files that have none.
    lemma_columns: dict[int | None, str] = field(default_factory=dict)
    #: Text that needs a word splitter, by whether it holds kana.
    unspaced: dict[bool, str] = field(default_factory=dict)
    #: Sentences for the user, by their subject, so that each is said once.
    notes: dict[str, str] = field(default_factory=dict)

    def merge(self, later: "Findings") -> None:
        """Add what later files have shown."""
        for kind, found in vars(later).items():
            for finding, name in found.items():
                getattr(self, kind).setdefault(finding, name)

    def add(self, document: FileSample, typed: LayoutSettings) -> None:
        """Note what one file's beginning shows of its format, its lemmas and its script."""
        name, sample, tei_lemmas, unknown_entities = document
        if unknown_entities:
            self.notes.setdefault(
                "entities",
                f"{name} has entities that only its DTD defines: {first_few(unknown_entities, 4)}. In running text, "
                f"each counts as an unreadable letter ({LOST_LETTER}). To have them read, declare them in the file.",
            )
        kind = "tei" if tei_lemmas is not None else typed.format
        kind = detection.format_of(name, sample) if kind == "auto" else kind
        self.formats.setdefault(kind, name)
        if kind == "vertical" and typed.lemma_column is None and detection.is_numbered(sample):
            raise InputError(
                f"{name} has numbers in its first column, where vertical text has its tokens. Name the column to "
                "read with dataset.lemma_column, or set dataset.format=raw if its lines are sentences."
            )
        if kind in ("vertical", "conllu") and typed.layer != "token" and typed.lemma_column is None:
            self.lemma_columns.setdefault(detection.lemma_column_of(name, sample, kind), name)
        if kind not in ("raw", "tei"):
            return
        is_lemmatised_here = typed.layer == "lemma" and typed.language and not tei_lemmas
        if typed.layer != "token" and not is_lemmatised_here:
            self.lemma_columns.setdefault(3 if tei_lemmas else None, name)
        if detection.is_unspaced(own_text(sample)):
            self.unspaced.setdefault(bool(KANA.search(sample)), name)
        if line_ids.has_ids(sample):
            self.notes["ids"] = "The id before the tab on each line is left out, and so are remarks in [[ ]]."
        if gutenberg.has_frame(sample):
            self.notes["frame"] = "Text outside Project Gutenberg's START and END marks is left out."
        if aozora.has_markup(sample):
            self.notes["aozora"] = "Aozora Bunko's readings, notes, legend and colophon are left out."


def findings_in(samples: Iterable[FileSample], typed: LayoutSettings) -> Findings:
    """Return what the beginnings of some files show."""
    found = Findings()
    for sample in samples:
        if sample.text.strip():
            found.add(sample, typed)
        elif sample.tei_lemmas is not None:
            found.notes.setdefault("empty", f"{sample.name} has no running text in a <text>, and is left out.")
    return found


def choose_layout(found: Findings, typed: LayoutSettings, encoding: str) -> tuple[Layout, list[str]]:
    """Choose one layout for all files, by what the user typed and their beginnings, and return it with notes.

    Refuse files that need different layouts, and settings that would have no effect on them.
    """
    if "tei" in found.formats:
        found.formats.pop("raw", None)
    if len(found.formats) > 1:
        kinds = ", but ".join(f"{name} looks like {_NAMES[kind]}" for kind, name in found.formats.items())
        raise InputError(f"{kinds}. Choose the files with a glob, or set dataset.format.")
    chosen = next(iter(found.formats), "raw" if typed.format == "auto" else typed.format)
    tagged = chosen in ("vertical", "conllu")
    layer = typed.layer
    language = typed.language

    is_running = chosen in ("raw", "tei")
    if not is_running:
        _refuse(f"on {_NAMES[chosen]}", language=language, wrapped=typed.wrapped)
    if chosen == "tokenised":
        _refuse("on tokenised text, which has one layer", layer=layer)
    if chosen != "vertical" or layer == "token":
        _refuse("unless lemmas are read from a vertical file", lemma_column=typed.lemma_column)
    is_plain = is_running and not any(found.lemma_columns)
    column = None if is_plain else typed.lemma_column or _lemma_column(found.lemma_columns, layer)
    layer = layer or ("lemma" if column else "token")
    if is_running and not column:
        language = _language(language, layer, found.unspaced)

    lowercase = is_running if typed.lowercase is None else typed.lowercase
    versions = tool_versions(language) if language else ()
    note = f"Read as {_NAMES[chosen]}"
    note += ", split by MeCab" if language == "ja" else ""
    note += f", taking {layer}s" if tagged or layer == "lemma" else ""
    note += f" from column {column}" if chosen == "vertical" and column else ""
    note += ", in lower case (dataset.lowercase=false keeps case)." if lowercase else ", keeping case."
    layout = Layout(chosen, encoding, layer, lowercase, language, typed.wrapped, column or 3, versions)
    return layout, [note, *found.notes.values()]


def _refuse(when: str, **settings: object) -> None:
    """Refuse any of these settings that is not None, saying `when` it has no effect."""
    for key, value in settings.items():
        if value is not None:
            raise InputError(f"dataset.{key} has no effect {when}. Leave it out, or set dataset.format.")


def _lemma_column(columns: dict[int | None, str], layer: Layer | None) -> int | None:
    """Return the one column in which all files have their lemmas, or None if none has any."""
    # Lemmas in one period and tokens in the other would look like change.
    if None in columns and (layer == "lemma" or len(columns) > 1):
        raise InputError(f"{columns[None]} has no lemmas. Set dataset.layer=token, or leave the file out.")
    if len(columns) > 1:
        places = ", but ".join(f"{name} has its lemmas in column {column}" for column, name in columns.items())
        raise InputError(f"{places}. Give all files one order of columns, or set dataset.lemma_column.")
    return next(iter(columns), None)


def _language(language: str | None, layer: Layer, unspaced: dict[bool, str]) -> str | None:
    """Return the language by which raw text is split or lemmatised, or None if it needs none."""
    if language is None and True in unspaced:
        return "ja"
    if unspaced and language != "ja":
        raise InputError(
            f"{next(iter(unspaced.values()))} has no spaces between its words. If it is Japanese, set "
            "dataset.language=ja; otherwise split it into words first and set dataset.format=tokenised."
        )
    if layer == "lemma" and language is None:
        raise InputError("Raw text has no lemmas. Name its language to have it lemmatised, as in dataset.language=en.")
    if layer == "token" and language not in (None, "ja"):
        raise InputError(f"dataset.language={language} has no effect without dataset.layer=lemma. Add that.")
    return language
