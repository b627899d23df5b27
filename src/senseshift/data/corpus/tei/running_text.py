"""What each TEI element does to the running text: end a paragraph, part or join words, or mark a gap."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import regex

from senseshift.data.corpus.sentences import Paragraph
from senseshift.data.corpus.tagged import lemma_in
from senseshift.data.corpus.tei.elements import Element, Text
from senseshift.data.corpus.tei.paragraphs import ParagraphBuilder
from senseshift.data.corpus.tei.readings import edited_content, is_text
from senseshift.data.corpus.tokenise import LOST_LETTER
from senseshift.data.io.text import nfc

_BLOCKS = {
    *("text", "body", "p", "ab", "s", "u", "head", "lg", "sp", "stage", "item", "label", "cell", "trailer"),
    *("opener", "closer", "salute", "signed", "dateline", "byline", "epigraph", "argument", "figure"),
    *("div", *(f"div{level}" for level in range(8))),
}
#: These stay in their sentence, but no word runs into them or out of them.
_APART = {
    *("l", "quote", "q", "said", "cit", "bibl", "address", "addrLine", "list", "table", "row", "postscript"),
    *("note", "speaker", "formula", "pause", "vocal", "kinesic", "incident", "entry", "form", "sense", "def"),
}
_PAGE_BREAKS = ("pb", "cb", "gb")
_BREAKS = ("lb", "milestone", *_PAGE_BREAKS)
_PAGE_BREAK_IN_TEXT = regex.compile(r"(?<=[^\s>])(\s*)<[pcg]b\b(?![^<>]*break=)[^<>]*/>(\s*)(?=\w)")
_TOKENS = ("w", "pc", "punct")
#: As the Text Creation Partnership marks a word that a line's end broke.
_LINE_END_HYPHENS = ("char:EOLhyphen", "char:EOLunhyphen")
_LETTERS = regex.compile("(?i)letter|char")
_PASSAGES = regex.compile("(?i)word|line|page|span|para|chunk|lea[fv]|foreign|sampl|editorial|irrelevant|omit")
_MOST_LOST_LETTERS = 9


class RunningText:
    """Turns the content of a <text> into paragraphs."""

    def __init__(self, on_paragraph: Callable[[Paragraph], None], spaces_its_pages: Callable[[], bool]) -> None:
        """Prepare to call `on_paragraph` with each paragraph. `spaces_its_pages` goes to the builder."""
        self._spaces_its_pages = spaces_its_pages
        self._on_paragraph = on_paragraph
        self.builder = ParagraphBuilder(spaces_its_pages)

    def read(self, element: Element, parent: str) -> None:
        """Read an element whose content is all at hand."""
        if element.tag in _TOKENS and not self.builder.in_word:
            self._token(element)
        elif not is_text(element, parent):
            self.pass_over(element)
        elif element.tag == "gap":
            self._gap(element)
        else:
            self.enter(element, parent)
            self._read_content(element)
            self.leave(element, parent)

    def pass_over(self, element: Element) -> None:
        """Skip an element that holds no running text, and end the current word there if it is one that parts words."""
        if element.tag in _APART:
            self.builder.part_words()

    def enter(self, element: Element, parent: str) -> None:
        """Act on a start tag, which may break a line or a page, part words, or end a paragraph."""
        tag = element.tag
        if tag in _BREAKS:
            if element.get("break") == "no" or element.get("type") in ("inWord", "worddiv"):
                self.builder.continue_word()
            elif tag in _PAGE_BREAKS:
                self.builder.end_page()
            else:
                self.builder.end_line("\v" if tag == "lb" else "")
        elif tag == "l":
            self.builder.end_line(" ")
        elif tag == "space":
            self.builder.add(" ", element.line)
        elif tag == "g" and element.get("ref") in _LINE_END_HYPHENS:
            self.builder.continue_word()
        else:
            # Any other element does the same at its start as at its end.
            self.leave(element, parent)

    def leave(self, element: Element, parent: str) -> None:
        """Act on an end tag, which may end a paragraph or part words."""
        # ParlaMint's paragraphs are the named segments of a speech.
        if element.tag in _BLOCKS or (element.tag == "seg" and parent == "u" and element.get("id")):
            self.end_paragraph()
        elif element.tag in _APART:
            self.builder.part_words()

    def end_paragraph(self) -> None:
        """Hand on the paragraph so far, and start another."""
        if paragraph := self.builder.paragraph():
            self._on_paragraph(paragraph)
        self.builder = ParagraphBuilder(self._spaces_its_pages)

    def _read_content(self, element: Element) -> None:
        for part in edited_content(element):
            if isinstance(part, Text):
                self.builder.add(part.characters, part.last_line)
            else:
                self.read(part, element.tag)

    def _token(self, token: Element) -> None:
        """Read a word or a punctuation mark."""
        if token.tag == "w" and token.get("part") in ("M", "F"):
            self.builder.continue_word()
        self._open_token(token.tag, token.get("join"), _lemmas(token))
        self._read_content(token)
        self._close_token(token.tag, token.get("join"))

    def plain_token(self, tag: str, join: str, lemma: str, text: str, line: int) -> None:
        """Read a token that holds only `text` and is no part of a word, given its attributes `join` and `lemma`."""
        self._open_token(tag, join, _own_lemma(lemma))
        self.builder.add(text, line)
        self._close_token(tag, join)

    def _open_token(self, tag: str, join: str, lemmas: Sequence[str]) -> None:
        if join in ("left", "both", "overlap"):
            self.builder.glue()
        if tag == "w":
            self.builder.open_word(lemmas)

    def _close_token(self, tag: str, join: str) -> None:
        if tag == "w":
            self.builder.close_word()
        if join in ("right", "both", "overlap"):
            self.builder.glue()
        self.builder.part_words()

    def _gap(self, gap: Element) -> None:
        """Read a <gap> as lost letters, as a lost passage, or as a loss of unknown size."""
        size = f"{gap.get('quantity')} {gap.get('extent')} {gap.get('unit')}"
        reason = gap.get("reason")
        if reason == "duplicate":  # a page that was filmed twice
            return
        if self.builder.in_word or _LETTERS.search(size) or gap.text.strip().startswith(LOST_LETTER):
            count = regex.search(r"[1-9]\d?", size)
            self.builder.add(LOST_LETTER * min(int(count[0]) if count else 1, _MOST_LOST_LETTERS), gap.line)
        elif _PASSAGES.search(f"{size} {reason}"):
            self.builder.lose_passage()
        else:
            self.builder.lose_something()


def spaces_its_pages(xml: Iterable[str]) -> bool:
    """Tell whether most of a file's page breaks within the text have white space beside them."""
    spaced = [any(sides) for block in xml for sides in _PAGE_BREAK_IN_TEXT.findall(block)]
    return 3 * sum(spaced) > 2 * len(spaced)


def _lemmas(word: Element) -> Sequence[str]:
    """Return a word's own lemma, or else those of the words inside it, as in a contraction."""
    if own := _own_lemma(word.get("lemma")):
        return own
    return [lemma for part in word.find("w") if (lemma := lemma_in(part.get("lemma")) or part.get("norm"))]


@lru_cache(1 << 16)
def _own_lemma(attribute: str) -> tuple[str, ...]:
    """Return the lemma in a word's attribute `lemma`, if it has one."""
    lemma = lemma_in(nfc(attribute)).replace("@card@", "")
    return (lemma,) if lemma else ()
