"""The word splitter and the lemmatiser that come as extras."""

import functools
import threading
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from senseshift.errors import InputError

# MeCab fails on very long input.
_MECAB_CHARACTERS = 10_000
_mecab_lock = threading.Lock()


def tool_versions(language: str) -> tuple[str, ...]:
    """Return the versions of the libraries that split or lemmatise this language's words.

    If they are not installed, or do not know the language, the error says what to do.
    """
    if language == "ja":
        return _installed("ja", "Splitting Japanese into words", "fugashi", "unidic-lite")
    versions = _installed("lemma", "Lemmatising raw text", "simplemma")
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language not in SUPPORTED_LANGUAGES:
        known = ", ".join(sorted([*SUPPORTED_LANGUAGES, "ja"]))
        raise InputError(f"There is no lemmatiser for dataset.language={language}. Choose from {known}.")
    return versions


def _installed(extra: str, purpose: str, *packages: str) -> tuple[str, ...]:
    """Return the packages' versions, or raise an error that says which extra `purpose` needs."""
    try:
        return tuple(map(version, packages))
    except PackageNotFoundError:
        raise InputError(f"{purpose} needs an extra. In senseshift's checkout, run: pip install '.[{extra}]'") from None


@functools.cache
def _mecab() -> Any:
    tool_versions("ja")
    import fugashi
    import unidic_lite

    # Named outright, or fugashi would prefer any other UniDic that happens to be installed.
    return fugashi.Tagger(f'-d "{unidic_lite.DICDIR}" -r "{unidic_lite.DICDIR}/mecabrc"')


def japanese_words(text: str, lemmas: bool) -> list[tuple[str, str]]:
    """Split Japanese text into UniDic's short units, and return each one's form and word, without punctuation.

    The word is the lemma if `lemmas` is set and the dictionary has one, and otherwise the form again.
    """
    words = []
    # A tagger's next call overwrites the nodes of its last.
    with _mecab_lock:
        for start in range(0, len(text), _MECAB_CHARACTERS):
            for node in _mecab()(text[start : start + _MECAB_CHARACTERS].replace("\0", " ")):
                if any(map(str.isalnum, node.surface)):
                    # UniDic glosses some lemmas after a hyphen: パン-pao, 私-代名詞.
                    lemma = (node.feature.lemma or "").partition("-")[0] if lemmas else ""
                    words.append((node.surface, lemma or node.surface))
    return words


def lemmatise(word: str, language: str) -> str:
    """Return a word's lemma by simplemma's dictionary of a language, such as "de"."""
    import simplemma

    return simplemma.lemmatize(word, lang=language)
