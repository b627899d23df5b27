"""Settle how a user's text is to be read, from their settings and the text's first lines."""

from collections.abc import Iterable
from typing import Literal

import regex

from senseshift.data.corpus import Format, Layer, Layout
from senseshift.data.languages import tool_versions
from senseshift.data.tagged import TAG
from senseshift.data.tokenise import UNSPACED
from senseshift.errors import InputError

FormatChoice = Literal["auto", "raw", "tokenised", "vertical", "conllu"]

_UNSPACED = regex.compile(f"[{UNSPACED}]+")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_CONLLU = regex.compile(r"\d[\d.-]*(\t[^\t]*){9}")
_NAMES = {"raw": "raw text", "tokenised": "tokenised text", "vertical": "vertical text", "conllu": "CoNLL-U"}


def choose_layout(
    samples: Iterable[tuple[str, str]],
    format: FormatChoice,
    encoding: str,
    layer: Layer | None,
    lowercase: bool | None,
    language: str | None,
    wrapped: bool | None,
    lemma_column: int | None,
) -> tuple[Layout, str]:
    """The layout and a note that tells it. `samples` holds the name and the beginning of each document."""
    formats: dict[Format, str] = {}
    unspaced: dict[bool, str] = {}
    for name, sample in samples:
        if sample.strip():
            formats.setdefault(_format_of(sample) if format == "auto" else format, name)
            if _is_unspaced(sample):
                unspaced.setdefault(bool(_KANA.search(sample)), name)
    if len(formats) > 1:
        found = ", but ".join(f"{name} looks like {_NAMES[kind]}" for kind, name in formats.items())
        raise InputError(f"{found}. Choose the files with a glob, or set dataset.format.")
    chosen = next(iter(formats), "raw" if format == "auto" else format)
    tagged = chosen in ("vertical", "conllu")

    if chosen != "raw":
        _refuse(f"on {_NAMES[chosen]}", language=language, wrapped=wrapped)
    if chosen == "tokenised":
        _refuse("on tokenised text, which has one layer", layer=layer)
    layer = layer or ("lemma" if tagged else "token")
    if (chosen, layer) != ("vertical", "lemma"):
        _refuse("unless lemmas are read from a vertical file", lemma_column=lemma_column)
    if chosen == "raw":
        language = _language(language, layer, unspaced)

    lowercase = chosen == "raw" if lowercase is None else lowercase
    versions = tool_versions(language) if language else ()
    note = f"Read as {_NAMES[chosen]}"
    note += ", split by MeCab" if language == "ja" else ""
    note += f", taking {layer}s" if tagged or layer == "lemma" else ""
    note += ", in lower case (dataset.lowercase=false keeps case)." if lowercase else ", keeping case."
    return Layout(chosen, encoding, layer, lowercase, language, wrapped, lemma_column or 3, versions), note


def _refuse(when: str, **settings: object) -> None:
    for key, value in settings.items():
        if value is not None:
            raise InputError(f"dataset.{key} has no effect {when}. Leave it out, or set dataset.format.")


def _language(language: str | None, layer: Layer, unspaced: dict[bool, str]) -> str | None:
    """`unspaced` names a document that needs a word splitter, by whether it holds kana."""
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


def _format_of(sample: str) -> Format:
    lines = [line for line in sample.split("\n") if line.strip() and line[0] != "#" and not TAG.fullmatch(line)]
    lines = lines[:-1] or lines  # the sample may stop inside its last line
    if lines and _CONLLU.fullmatch(lines[0].rstrip()):
        return "conllu"
    if not lines:
        return "raw"
    tokens = [line.strip().split("\t") for line in lines]
    short = [cells for cells in tokens if all(cell.count(" ") < 3 for cell in cells)]
    in_columns = sum(len(cells) > 1 for cells in short) > 0.8 * len(lines)
    one_a_line = len(lines) >= 20 and all(len(line.split()) == 1 for line in lines) and not _UNSPACED.search(sample)
    return "vertical" if in_columns or one_a_line else "raw"


def _is_unspaced(sample: str) -> bool:
    size = sum(map(len, _UNSPACED.findall(sample)))
    return size > len(sample) / 2 and size > 6 * sample.count(" ")
