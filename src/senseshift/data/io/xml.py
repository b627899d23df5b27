"""XML as a stream of events, in which the parser expands no entity and fetches nothing."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from operator import attrgetter
from pathlib import Path

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from senseshift.data.io import limits
from senseshift.data.io.text import nfc, open_bytes, read_blocks
from senseshift.errors import InputError

_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)""")


def declared_encoding(path: Path, otherwise: str) -> str:
    """Return the encoding that a file's XML declaration names, or `otherwise` if it names none."""
    with open_bytes(path) as file:
        declared = _DECLARED.match(file.read(200))
    return declared[1].decode() if declared else otherwise


class XmlReader:
    """Parses an XML file as a stream, and calls `opened`, `data` and `closed`, which a subclass writes.

    Tags and attributes come without their namespace.
    """

    def __init__(self, path: Path, encoding: str) -> None:
        """Prepare to parse `path`, in `encoding` if the file declares none."""
        self.path = path
        self.encoding = declared_encoding(path, encoding)
        #: The tags of the elements that enclose the parser's place, outermost first.
        self.open_tags: list[str] = []
        #: How many bytes the parser has been given, and where among them the last end tag starts.
        self._fed = 0
        self._last_end = -1
        self._parser = DefusedXMLParser(target=self)
        self._expat = self._parser.parser
        # expat calls these itself, since ElementTree's steps in between would take as long as all the rest.
        self._expat.ordered_attributes = False
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end

    def opened(self, tag: str, attributes: Mapping[str, str]) -> None:
        """Handle the start of an element, whose tag is already the last of `open_tags`."""
        raise NotImplementedError

    def data(self, text: str) -> None:
        """Handle a piece of text. The text between two tags may come in several pieces."""
        raise NotImplementedError

    def closed(self, tag: str) -> None:
        """Handle the end of an element, whose tag has already left `open_tags`."""
        raise NotImplementedError

    def source(self) -> Iterator[str]:
        """Yield the XML in blocks. It is decoded here, since expat knows no Shift JIS or EUC."""
        return read_blocks(self.path, self.encoding)

    def feed(self, xml: str) -> None:
        """Parse the next piece of XML."""
        self._fed += len(xml.encode())
        self._parser.feed(xml)

    def has_just_closed(self, tag: str) -> bool:
        """Tell whether the `</tag>` that the parser was last fed is a tag, and no part of a comment or the like."""
        return self._last_end == self._fed - len(tag) - len("</>")

    def parse(self) -> None:
        """Parse the whole file without pausing."""
        for _ in self.blocks():
            pass

    def blocks(self) -> Iterator[None]:
        """Parse the file, and yield after each block, so that the caller can take what has been read so far."""
        try:
            for block in self.source():
                self.feed(block)
                yield
            yield self._parser.close()
        except ParseError as error:
            cause = str(error).partition(": line")[0]
            fix = "Replace it with its text" if "entity" in cause else "Close every tag"
            raise InputError(
                f"{self.path}, line {error.position[0]}: faulty XML, {cause}. {fix}, and write & as &amp;."
            ) from error
        except DefusedXmlException as error:
            raise self.error("XML entities are not expanded. Replace each with its text.") from error

    #: The number of the line that the parser has reached, from 1. It is asked for too often to be a method.
    line = property(attrgetter("_expat.CurrentLineNumber"))

    def error(self, message: str) -> InputError:
        """Return an error that names the file and the line that the parser has reached."""
        return InputError(f"{self.path}, line {self.line}: {message}")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        """Take a start tag from the parser, check how deep it lies, and pass it on to `opened`."""
        tag = _local(tag)
        self.open_tags.append(tag)
        if len(self.open_tags) > limits.XML_DEPTH:
            raise self.error(f"elements are nested deeper than the limit of {limits.XML_DEPTH}. Close them.")
        plain = {}
        for name, value in attributes.items():
            plain[_local(name)] = value.strip() if value.isascii() else nfc(value.strip())
        self.opened(tag, plain)

    def _end(self, _: str) -> None:
        """Take an end tag from the parser, and pass it on to `closed`."""
        self._last_end = self._expat.CurrentByteIndex
        self.closed(self.open_tags.pop())


@lru_cache(1 << 10)
def _local(name: str) -> str:
    """Return a tag or an attribute's name without its namespace."""
    return name.rpartition("}")[2]
