"""Streams a TEI file as paragraphs, each with the work that it belongs to."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from senseshift.data.corpus.sentences import Paragraph
from senseshift.data.corpus.tagged import Heading
from senseshift.data.corpus.tei.dates import date_of_work
from senseshift.data.corpus.tei.elements import Element, Text
from senseshift.data.corpus.tei.entities import ResolvedFile
from senseshift.data.corpus.tei.includes import included_file
from senseshift.data.corpus.tei.readings import READ_WHOLE, is_text
from senseshift.data.corpus.tei.running_text import RunningText, spaces_its_pages
from senseshift.data.corpus.tei.titles import author_and_title
from senseshift.data.io import limits
from senseshift.data.io.text import read_blocks
from senseshift.data.io.xml import XmlReader

_ROOT = re.compile(
    r"(?s)\s*(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?!\s+(?:TEI|teiCorpus)\b)[^\[>]*(?:\[.*?\]\s*)?>)\s*)*+"
    r"<(?:\w+:|!DOCTYPE\s+)?(?:TEI|teiCorpus)\b"
)
_VALUE = r""""[^"<&\0-\x1f]*"|'[^'<&\0-\x1f]*'"""
#: A word or a punctuation mark on one line, with only letters inside it and no entity.
_PLAIN_TOKEN = re.compile(
    rf"""
    <(w|pc)
    (?: [ ]+ (?: lemma=({_VALUE}) | join="([a-z]*)" | (?!(?:\w+:)?(?:lemma|join|part)=) [\w:.-]+=(?:{_VALUE}) ) )*
    > ([^<>&\0-\x1f]+) </\1>
    """,
    re.VERBOSE | re.ASCII,
)
_WORKS = ("TEI", "TEI.2", "teiCorpus")
#: This stands for the parent of the root.
_DOCUMENT = Element("", {}, 0)
_SAMPLE_CHARACTERS = 20_000
#: So much is parsed at once. It is little, since a sample needs only the beginning of a file, and a date even less.
_STEP = 1 << 14
_STEP_TO_A_DATE = 1 << 9


def is_tei(sample: str) -> bool:
    """Tell from the beginning of a file whether it is TEI."""
    return bool(_ROOT.match(sample))


def read_tei(path: Path, encoding: str, name: str) -> Iterator[tuple[Heading, Paragraph]]:
    """Yield each paragraph with its work. `encoding` is for a file that declares none."""
    return _TeiReader(path, encoding, Heading(0, name)).paragraphs()


def tei_headings(path: Path, encoding: str) -> Iterator[Heading]:
    """Yield the date, author and title of each work. A file of one work is read only as far as its text."""
    last = None
    for work, _ in _TeiReader(path, encoding, Heading(0, ""), first_step=_STEP_TO_A_DATE).paragraphs(cut_after=0):
        if work != last:
            last = work
            yield work
        if not work.number:
            return


def tei_sample(path: Path, encoding: str) -> tuple[str, bool]:
    """Return the beginning of a file's text, and whether that has lemmas."""
    sample = ""
    has_lemmas = False
    for _, (_, text, words) in _UndatedReader(path, encoding, Heading(0, "")).paragraphs(_SAMPLE_CHARACTERS):
        sample += text + "\n"
        has_lemmas = has_lemmas or any(lemma for _, _, lemma in words)
        if len(sample) > _SAMPLE_CHARACTERS:
            break
    return sample, has_lemmas


class _TeiReader(XmlReader):
    """Follows the works of a file, and passes the content of each <text> to `RunningText`.

    Headers, and elements that hold alternatives, are gathered as trees first. All else streams by.
    """

    def __init__(
        self,
        path: Path,
        encoding: str,
        work: Heading,
        including: tuple[Path, ...] = (),
        is_in_text: bool = False,
        first_step: int = _STEP,
    ) -> None:
        """Prepare to read a file, whose text belongs to `work` unless it opens a work of its own.

        `including` are the files that take this one in, and `is_in_text` tells whether they do so in a <text>.
        `first_step` is the number of characters that are parsed at once in the first block of the file.
        """
        super().__init__(path, encoding)
        self._default_encoding = encoding
        self._including = (*including, path)
        self._first_step = first_step
        #: The open works, each inside the <teiCorpus> before it.
        self._works = [work]
        self._header: list[Element] = []
        self._elements: list[Element] = []
        self._text = RunningText(
            lambda paragraph: self._ready.append((self._works[-1], paragraph)),
            lambda: self._spaces_its_pages,
        )
        #: The finished paragraphs, and between them the readers of included files, in the order of the text.
        self._ready: list[tuple[Heading, Paragraph] | _TeiReader] = []
        self._open_texts = int(is_in_text)
        #: The depths of the element that is being passed over, and of the one that is being gathered. 0 is none.
        self._skipped_depth = 0
        self._gathered_depth = 0
        self._gathered_characters = 0
        #: The id of the element at which an open <delSpan> ends.
        self._deleted_until = ""

    @cached_property
    def _spaces_its_pages(self) -> bool:
        return spaces_its_pages(read_blocks(self.path, self.encoding))

    def source(self) -> Iterator[str]:
        step = self._first_step
        for block in ResolvedFile(self.path, self.encoding).blocks():
            for start in range(0, len(block), step):
                yield block[start : start + step]
            step = _STEP

    def feed(self, xml: str) -> None:
        """Parse the next piece of XML.

        A plain token that follows another in the running text goes straight to that, which takes half as long. An
        annotated edition consists of little else.
        """
        done = 0
        # The line that the last token was on, or 0 if that was none of the running text.
        line = 0
        for token in _PLAIN_TOKEN.finditer(xml):
            start, end = token.span()
            tag, lemma, join, form = token.groups("")
            space = xml[done:start]
            if line and not space.strip(" \t\n"):
                line += space.count("\n")
                self._text.plain_token(tag, join, lemma[1:-1], space + form, line)
            else:
                self._catch_up(line, xml[done:end])
                is_read = self._open_texts and not (self._skipped_depth or self._gathered_depth or self._deleted_until)
                line = self.line if is_read and self.has_just_closed(tag) else 0
            done = end
        self._catch_up(line, xml[done:])

    def _catch_up(self, line: int, xml: str) -> None:
        """Parse XML that starts on a line which the parser may not have reached, since it has not seen all tokens."""
        missed = line and line - self.line
        super().feed("<!--" + "\n" * missed + "-->" + xml if missed else xml)

    def paragraphs(self, cut_after: int = limits.FIELD) -> Iterator[tuple[Heading, Paragraph]]:
        """Yield each paragraph with its work. One of more than `cut_after` characters may come in parts."""
        for _ in self.blocks():
            if self._text.builder.length > cut_after:
                self._text.end_paragraph()
            for one in self._ready:
                if isinstance(one, _TeiReader):
                    yield from one.paragraphs(cut_after)
                else:
                    yield one
            self._ready.clear()

    def opened(self, tag: str, attributes: Mapping[str, str]) -> None:
        """Decide whether an element is passed over, gathered as a tree, or read as running text."""
        element = Element(tag, attributes, self.line)
        parent = self._elements[-1] if self._elements else _DOCUMENT
        self._elements.append(element)
        if self._deleted_until and self._deleted_until == element.get("id"):
            self._deleted_until = ""
        if self._skipped_depth:
            return
        if tag == "delSpan" and self._open_texts:
            self._deleted_until = element.get("spanTo").removeprefix("#")
        if self._gathered_depth:
            parent.content.append(element)
        elif (self._open_texts and tag in READ_WHOLE) or tag in ("teiHeader", "standOff"):
            self._gathered_depth = len(self._elements)
            self._gathered_characters = 0
        elif tag in _WORKS:
            self._open_work(element)
        elif tag == "include" and "href" in attributes:
            self._include(element)
        elif self._open_texts and not is_text(element, parent.tag):
            self._text.pass_over(element)
            self._skipped_depth = len(self._elements)
        elif self._open_texts or tag == "text":
            if not self._open_texts:
                self._date_work(element.get("lang"))
            self._open_texts += tag == "text"
            self._text.enter(element, parent.tag)
        elif parent.tag in _WORKS:  # such as <facsimile>
            self._skipped_depth = len(self._elements)

    def data(self, text: str) -> None:
        if self._skipped_depth or self._deleted_until:
            return
        if self._gathered_depth:
            self._elements[-1].content.append(Text(text, self.line))
            self._gathered_characters += len(text)
        elif self._open_texts:
            self._text.builder.add(text, self.line)
        if self._text.builder.length > limits.FIELD or self._gathered_characters > limits.FIELD:
            raise self.error(f"a paragraph is over the limit of {limits.FIELD:,} characters. Split it.")

    def closed(self, tag: str) -> None:
        """Finish passing over, gathering or reading the element, whichever `opened` began."""
        depth = len(self._elements)
        element = self._elements.pop()
        parent = self._elements[-1].tag if self._elements else ""
        if self._skipped_depth:
            if self._skipped_depth == depth:
                self._skipped_depth = 0
        elif self._gathered_depth == depth:
            self._gathered_depth = 0
            if tag in READ_WHOLE:
                self._text.read(element, parent)
            elif not self._open_texts:
                self._header.append(element)
        elif self._gathered_depth:
            return
        elif tag in _WORKS and depth > 1:
            self._header = []
            self._works.pop()
        elif self._open_texts:
            self._text.leave(element, parent)
            self._open_texts -= tag == "text"
        if depth == 1:
            self._text.end_paragraph()
            if self._deleted_until:
                raise self.error(f"a <delSpan> ends at #{self._deleted_until}, which never comes. Mend its spanTo.")

    def _open_work(self, work: Element) -> None:
        """Start a work inside a <teiCorpus> or an included file. It inherits the date of the one around it."""
        self._date_work("")
        outer = self._works[-1]
        if len(self._elements) > 1:
            self._works.append(Heading(self.line, work.get("id") or f"{outer.name}, line {self.line}", outer.date))
        elif len(self._including) > 1:
            self._works.append(Heading(self.line, work.get("id") or self.path.name, outer.date))

    def _date_work(self, language: str) -> None:
        """Date the open work by its header, once that is complete. Its corpus's date is better than an edition's."""
        if not self._header:
            return
        work = self._works[-1]
        date = date_of_work(self._header, language)
        if date and (date.is_of_text or not work.date):
            self._works[-1] = work._replace(date=date)
        author, title = author_and_title(self._header)
        self._works[-1] = self._works[-1]._replace(author=author, title=title)
        self._header = []

    def _include(self, include: Element) -> None:
        """Queue a reader for the file that an <xi:include> names."""
        href = include.get("href")
        file = included_file(self.path, href)
        is_circular = file in [one.resolve() for one in self._including]
        if not file or is_circular or include.get("xpointer") or include.get("parse") == "text":
            raise self.error(
                f"{href} cannot be included. Only a whole XML file in this file's folder or below it can be, and "
                "none in itself. Put it there, or remove the <xi:include>."
            )
        self._date_work("")
        self._text.end_paragraph()
        self._ready.append(
            _TeiReader(file, self._default_encoding, self._works[-1], self._including, bool(self._open_texts))
        )
        self._skipped_depth = len(self._elements)


class _UndatedReader(_TeiReader):
    """Reads a file's text without making sense of its headers, which takes as long in a short file."""

    def _date_work(self, language: str) -> None:
        self._header = []
