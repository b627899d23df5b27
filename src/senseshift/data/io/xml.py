"""XML as a stream of events, in which the parser expands no entity and fetches nothing."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from senseshift.data.io import limits
from senseshift.data.io.text import nfc, open_bytes, read_blocks
from senseshift.errors import InputError

_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)""")


def declared_encoding(path: Path, otherwise: str) -> str:
    with open_bytes(path) as file:
        declared = _DECLARED.match(file.read(200))
    return declared[1].decode() if declared else otherwise


class XmlReader:
    """A subclass writes `opened`, `data` and `closed`. Names come without their namespace."""

    def __init__(self, path: Path, encoding: str) -> None:
        """`encoding` is for a file that declares none."""
        self.path = path
        self.encoding = declared_encoding(path, encoding)
        self.open_tags: list[str] = []
        self._parser = DefusedXMLParser(target=self)
        self._expat = self._parser.parser

    def opened(self, tag: str, attributes: Mapping[str, str]) -> None:
        raise NotImplementedError

    def data(self, text: str) -> None:
        raise NotImplementedError

    def closed(self, tag: str) -> None:
        raise NotImplementedError

    def source(self) -> Iterator[str]:
        """Yield the XML in blocks. It is decoded here, since expat knows no Shift JIS or EUC."""
        return read_blocks(self.path, self.encoding)

    def parse(self) -> None:
        """The whole file, without pausing."""
        for _ in self.blocks():
            pass

    def blocks(self) -> Iterator[None]:
        """Parses the file, and pauses after each block."""
        try:
            for block in self.source():
                yield self._parser.feed(block)
            yield self._parser.close()
        except ParseError as error:
            cause = str(error).partition(": line")[0]
            fix = "Replace it with its text" if "entity" in cause else "Close every tag"
            raise InputError(
                f"{self.path}, line {error.position[0]}: faulty XML, {cause}. {fix}, and write & as &amp;."
            ) from error
        except DefusedXmlException as error:
            raise self.error("XML entities are not expanded. Replace each with its text.") from error

    @property
    def line(self) -> int:
        return self._expat.CurrentLineNumber

    def error(self, message: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {message}")

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.open_tags.append(tag.rpartition("}")[2])
        if len(self.open_tags) > limits.XML_DEPTH:
            raise self.error(f"elements are nested deeper than the limit of {limits.XML_DEPTH}. Close them.")
        plain = {name.rpartition("}")[2]: nfc(value.strip()) for name, value in attributes.items()}
        self.opened(self.open_tags[-1], plain)

    def end(self, _: str) -> None:
        self.closed(self.open_tags.pop())
