"""Raw text to sentences and words."""

from collections.abc import Iterable, Iterator

import regex

from senseshift.data.corpus.languages import japanese_words
from senseshift.data.io import limits
from senseshift.data.io.text import nfc

#: Scripts that are written with no spaces between words, for use inside a character class.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

# One mark between letters joins them, which keeps attack_nn, dico#2, l'unità and well-known whole.
_WORD = regex.compile(r"(?![\p{M}\u200c\u200d])[^\W_]+(?:(?:[-_'#]|[.,](?<=\d.)(?=\d))[^\W_]+)*")
_JAPANESE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_CLOSERS = r"""["'”’»«)\]」』）]*"""
_SENTENCE_END = regex.compile(
    rf"""
    [.!?…] (?<! \b(?:\p{{Lu}}|Mr|Mrs|Ms|Messrs|Dr|Prof|St|Gen|Col|Capt|No|vs|cf)\. ) {_CLOSERS} \s++ (?!\p{{Ll}})
    | [。！？।॥؟۔።։]++ {_CLOSERS} \s*
    """,
    regex.VERBOSE,
)
_CLOSED_LINE = regex.compile(rf"(?r)[.!?…。！？।॥؟۔።։]{_CLOSERS}\s*$")
_BROKEN_WORD = regex.compile(
    rf"(?<=\p{{L}}\p{{M}}*)[-\xad\u2010¬⸗]\n(?=\p{{Ll}})|(?<=[{UNSPACED}、])\n(?=[{UNSPACED}])"
)
_TYPESET = {"’": "'", "\u2010": "-", "\u2011": "-", "\xad": "", "ſ": "s"}
_TYPESET |= {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}


def split_words(text: str) -> list[str]:
    """The words of a string, with their case and without punctuation. Japanese is split by MeCab."""
    text = nfc(text)
    return japanese_words(text) if _JAPANESE.search(text) else spaced_words(text)


def spaced_words(text: str) -> list[str]:
    return _WORD.findall(plain_marks(text))


def plain_marks(text: str) -> str:
    """Typeset apostrophes, hyphens, ligatures and the long s as typed ones, so that editions do not differ by them."""
    if text.isascii():
        return text
    for typeset, typed in _TYPESET.items():
        text = text.replace(typeset, typed)
    return nfc(text)


def split_sentences(paragraph: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(paragraph):
        yield paragraph[start : end.end()].strip()
        start = end.end()
    if rest := paragraph[start:].strip():
        yield rest


def is_wrapped(lines: Iterable[str]) -> bool:
    """Whether lines break at a margin, as in a printed book, rather than after sentences or paragraphs."""
    filled = [line for line in lines if line.strip()]
    closed = sum(bool(_CLOSED_LINE.match(line)) for line in filled)
    ends_inside = sum(len(list(split_sentences(line))) - 1 for line in filled)
    if 2 * closed >= len(filled):
        return False
    # Old prose may have one long sentence to a paragraph. There, only the first line of each starts with a capital.
    lower, upper = (sum(case(line.lstrip()[0]) for line in filled) for case in (str.islower, str.isupper))
    runs_on = 2 * lower > len(filled) and min(closed + ends_inside, upper) > len(filled) / 50
    return runs_on or 2 * ends_inside > max(closed, len(filled) / 10)


def unwrap(lines: Iterable[str]) -> Iterator[str]:
    """Join lines into paragraphs, which blank lines end, and mend the words that the margin broke."""
    paragraph: list[str] = []
    size = 0
    for line in map(str.strip, lines):
        if line:
            paragraph.append(line)
            size += len(line)
        if not line or size > limits.PASSAGE:
            yield _BROKEN_WORD.sub("", "\n".join(paragraph))
            paragraph, size = [], 0
    yield _BROKEN_WORD.sub("", "\n".join(paragraph))
