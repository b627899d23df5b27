"""Splits raw text into sentences and words."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any

import regex

from senseshift.data.corpus.languages import japanese_words
from senseshift.data.corpus.typography import plain_marks
from senseshift.data.io import limits
from senseshift.data.io.text import Line, nfc

#: Scripts that are written with no spaces between words, for use inside a character class.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

# French, Italian and Catalan words that lose a vowel before another word. The list spares o'clock and aujourd'hui.
_ELIDED = (
    "[cçdjlmnstv]|qu|jusqu|lorsqu|puisqu|quoiqu|ch|gl|un|[dn]ell|d?all|sull|coll|d[ae]gl|quell|quest|bell|sant|"
    "anch|com|cos|dov|senz|tutt|quand|quant|mezz|nessun|ciascun|qualch|buon"
)
_VOWEL = r"[aeiouyhàâäáæéèêëîïíìôöóòœùûüú\d]"
#: The signs with which a word is broken at a line's end.
HYPHENS = "-\xad\u2010¬⸗"
_HYPHEN = rf"[{HYPHENS}](?<=\p{{L}}\p{{M}}*.)"
# What follows a hyphen that waits for its second half: pre- and post-war, Ein- und Ausgang. Not govern-or, thous-and.
_CONJUNCTION = r"(?:(?<!thous.\s*)and|und|oder|och|eller)\s+\p{L}|(?:or|to|et|ou)\s+\p{L}+-\s*\p{L}"
# A hyphen at a line's end. \v stands for a line's end that the file marks by a tag.
_BREAK = rf"{_HYPHEN}[ \t]*[\n\v]\s*+(?=\p{{L}})(?!{_CONJUNCTION})"
#: This searches from the end, so `match` tells whether a text ends in a word and a hyphen.
ENDS_BROKEN = regex.compile(rf"(?r){_HYPHEN}\s*")
# One mark between letters joins them, which keeps attack_nn, dico#2, don't, well-known, ד״ר and col·legi whole.
_JOINER = rf"""
    [-_'’\#\xad\u2010\u2011׳״] | {_BREAK} | [.,](?<=\d.)(?=\d)
    | "(?<=\p{{Hebrew}}.)(?=\p{{Hebrew}}) | ·(?<=[lL].)(?=[lL])
"""
# A word is a run of letters. It ends at a space or an elision's apostrophe, and otherwise goes on past any joiner.
_WORD = regex.compile(
    rf"""(
        (?![\p{{M}}\u200c\u200d]) [^\W_]++
        (?: (?=[ ]) | ['’] (?i: (?<=(?<![^\W_])(?:{_ELIDED}).) (?={_VOWEL}) ) | (?: (?:{_JOINER}) [^\W_]++ )*+ )
    )""",
    regex.VERBOSE,
)
# The letter ʼ belongs to words in some languages, and is typed for the apostrophe in others.
_ELIDING_LETTER = regex.compile(rf"(?i)ʼ(?<=(?<![^\W_])(?:{_ELIDED}).)(?={_VOWEL})")
_BROKEN_WORD = regex.compile(_BREAK)
_BROKEN_UNSPACED = regex.compile(rf"(?<=[{UNSPACED}、。]\0?)\s*[\n\v]\s*(?=\0?[{UNSPACED}「])")
KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
JAPANESE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
# French sets a space before its closing quotation mark.
_CLOSERS = r"""(?:["'”’»«)\]」』）]|\s»(?!\w))*+"""
_ABBREVIATIONS = "Mr|Mrs|Ms|Messrs|MM|Mme|Mlle|Dr|Prof|St|Gen|Col|Capt|No|vs|cf"
_SENTENCE_END = regex.compile(
    rf"""
    [.!?…] (?<! \b(?:\p{{Lu}}|{_ABBREVIATIONS})\. ) {_CLOSERS} \s++ (?!\p{{Ll}})
    | [。！？।॥؟۔።։]++ {_CLOSERS} \s*
    """,
    regex.VERBOSE,
)
_CLOSED_LINE = regex.compile(rf"(?r)[.!?…。！？।॥؟۔።։]{_CLOSERS.removesuffix('+')}\s*$")
#: This sign stands in an edition for a letter that could not be read.
LOST_LETTER = "•"
_LOST_IN_WORD = regex.compile(rf"(?<=[^\W_]){LOST_LETTER}+|(?<!{LOST_LETTER}){LOST_LETTER}++(?=[^\W_])")


def split_words(text: str) -> list[str]:
    """Return the words of a string, in their own case and without punctuation. MeCab splits Japanese."""
    text = nfc(text)
    return japanese_pieces(text)[1] if JAPANESE.search(text) else pieces(plain_marks(text))[1::2]


def pieces(text: str, has_lost_letters: bool = False) -> list[str]:
    """Cut the text up so that every second piece is a word. The first and the last are none.

    With `has_lost_letters`, a bullet that touches a word is one of its letters.
    """
    usual = _ELIDING_LETTER.sub("’", text) if "ʼ" in text else text
    if has_lost_letters and LOST_LETTER in text:
        usual = _LOST_IN_WORD.sub(lambda lost: "x" * len(lost[0]), usual)
    if usual != text:
        # The stand-ins have the length of what they replace, so the text is cut where its usual spelling is.
        return [text[start:end] for start, end in pairwise(accumulate(map(len, pieces(usual)), initial=0))]
    return _WORD.split(text, concurrent=False)  # letting other threads run costs a quarter of its time


def japanese_pieces(text: str, as_lemmas: bool = False) -> tuple[list[str], list[str]]:
    """Cut Japanese text up so that every second piece is a word, and return the pieces and the words.

    With `as_lemmas`, the second list has the words' lemmas. A word may run over a line's end.
    """
    breaks = {at for found in _BROKEN_UNSPACED.finditer(text) for at in range(*found.span())} if has_break(text) else ()
    # MeCab reads the text without those line ends, and `kept` leads from its offsets back to the text's.
    kept = [at for at in range(len(text)) if at not in breaks]
    joined = "".join(map(text.__getitem__, kept))
    cut = []
    words = []
    joined_end = 0
    previous_end = 0
    for form, word in japanese_words(joined, as_lemmas):
        joined_start = joined.index(form, joined_end)
        joined_end = joined_start + len(form)
        start = kept[joined_start]
        end = kept[joined_end - 1] + 1
        cut += [text[previous_end:start], text[start:end]]
        words.append(word)
        previous_end = end
    return [*cut, text[previous_end:]], words


def has_break(text: str) -> bool:
    """Say whether the text holds a line's end: a newline, or the \\v that stands for one marked by a tag."""
    return "\n" in text or "\v" in text


def may_break_word(text: str) -> bool:
    """Say whether a word of the text may run over a line's end, as it also does where a lost letter stands there."""
    return has_break(text) and (LOST_LETTER in text or bool(_BROKEN_WORD.search(text, concurrent=False)))


def mended(text: str, keep_hyphens: bool = False) -> str:
    """Return the text with the words that a line's end broke made whole.

    The hyphen stays with `keep_hyphens`, and before a capital, as in Anglo-Saxon. A soft hyphen never stays.
    """

    def joint(found: regex.Match[str]) -> str:
        is_name = text[found.end()].isupper() and not text[found.start() - 1].isupper()
        return "-" if found[0][0] != "\xad" and (keep_hyphens or is_name) else ""

    return _BROKEN_UNSPACED.sub("", _BROKEN_WORD.sub(joint, text)) if has_break(text) else text


def on_one_line(text: str) -> str:
    """Return the text with its broken words mended, and each run of white space as one space."""
    return " ".join(mended(text).split())


def keeps_hyphen(hyphenated: Any, solid: Any) -> Any:
    """Say whether a word that a line's end broke is a compound, whose hyphen is its own.

    The arguments count how often it stands elsewhere with the hyphen and without it, as numbers or as arrays.
    """
    return (hyphenated > 0) & (hyphenated >= solid)


def word_spans(cut: list[str]) -> list[tuple[int, int]]:
    """Return the start and the end of each word in a text that `pieces` has cut up."""
    edges = list(accumulate(map(len, cut)))
    return list(zip(edges[::2], edges[1::2], strict=False))


def split_sentences(paragraph: str) -> Iterator[str]:
    """Yield a paragraph's sentences, without the white space around them."""
    return (sentence for _, _, sentence in lined_sentences(paragraph, 0))


def lined_sentences(paragraph: str, line: int) -> Iterator[tuple[int, int, str]]:
    """Yield the sentences of a paragraph that starts on `line`, each after the line and the offset of its start."""
    start = len(paragraph) - len(paragraph.lstrip())
    line += paragraph.count("\n", 0, start)
    has_lines = "\n" in paragraph
    for found in _SENTENCE_END.finditer(paragraph, start, concurrent=False):
        end = found.end()
        yield line, start, paragraph[start:end].rstrip()
        if has_lines:
            line += paragraph.count("\n", start, end)
        start = end
    if rest := paragraph[start:].rstrip():
        yield line, start, rest


def is_wrapped(lines: Iterable[str]) -> bool:
    """Say whether lines break at a margin, as in a printed book, and not after sentences or paragraphs."""
    filled = [line for line in lines if line.strip()]
    closed = sum(bool(_CLOSED_LINE.match(line)) for line in filled)
    if 2 * closed >= len(filled):
        return False
    ends_inside = sum(len(list(split_sentences(line))) - 1 for line in filled)
    # Old prose may have one long sentence to a paragraph. There, only the first line of each starts with a capital.
    lower = sum(line.lstrip()[0].islower() for line in filled)
    upper = sum(line.lstrip()[0].isupper() for line in filled)
    runs_on = 2 * lower > len(filled) and min(closed + ends_inside, upper) > len(filled) / 50
    return runs_on or 2 * ends_inside > max(closed, len(filled) / 10)


def unwrap(lines: Iterable[Line]) -> Iterator[Line]:
    """Join numbered lines into paragraphs, and yield each with the number of its first line.

    Blank lines end a paragraph, except inside a broken word, as at a page's end.
    """
    paragraph: list[str] = []
    size = 0
    first = 0
    blanks = 0
    for number, line in lines:
        line = line.strip()
        if not line:
            blanks += 1
            continue
        ends_at_blank = paragraph and blanks and not (line[0].islower() and ENDS_BROKEN.match(paragraph[-1]))
        if ends_at_blank or size > limits.PASSAGE:
            yield first, "\n".join(paragraph)
            paragraph = []
            size = 0
        if not paragraph:
            first = number
            blanks = 0
        paragraph.append("\n" * blanks + line)
        size = size + blanks + len(line)
        blanks = 0
    yield first, "\n".join(paragraph)
