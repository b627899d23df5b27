"""Lexical-sample XML: lexelt, instance, answer, context and head."""

import re
from collections.abc import Mapping
from pathlib import Path

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from senseshift.data import limits
from senseshift.data.selection import some
from senseshift.data.spans import Span
from senseshift.data.text import nfc, open_bytes, read_blocks
from senseshift.data.types import Usage
from senseshift.errors import InputError

_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)""")
# XML allows neither character, so they can mark the head while white space is tidied.
_OPEN, _CLOSE = "\x01", "\x02"


def read_instances(path: Path, encoding: str, notes: list[str]) -> list[Usage]:
    """Every instance, answered or not. `encoding` is for a file that declares none."""
    with open_bytes(path) as file:
        declared = _DECLARED.match(file.read(200))
    reader = _Reader(path)
    try:
        # Decoded here, since expat knows no Shift JIS or EUC.
        for block in read_blocks(path, declared[1].decode() if declared else encoding):
            reader.parser.feed(block)
        reader.parser.close()
    except ParseError as error:
        cause = str(error).partition(": line")[0]
        raise InputError(
            f"{path}, line {error.position[0]}: faulty XML, {cause}. Close every tag, and write & as &amp;."
        ) from error
    except DefusedXmlException as error:
        raise reader.error("XML entities are not expanded. Replace each with its text.") from error
    if not reader.usages:
        raise InputError(f"{path} has no <instance>. Is it a Senseval lexical sample?")
    if several := reader.with_several_heads:
        notes.append(f"{len(several)} instances have several heads, of which the first is used: {some(several, 3)}.")
    return reader.usages


class _Reader:
    """Receives the parser's events."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.parser = DefusedXMLParser(target=self)
        self.expat = self.parser.parser
        self.usages: list[Usage] = []
        self.with_several_heads: list[str] = []
        self.open_tags: list[str] = []
        self.lemma = ""
        self.instance: Mapping[str, str] = {}
        self.senses: list[str] = []
        self.context: list[str] = []
        self.size = 0

    def error(self, message: str) -> InputError:
        return InputError(f"{self.path}, line {self.expat.CurrentLineNumber}: {message}")

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        tag = tag.rpartition("}")[2]
        self.open_tags.append(tag)
        if len(self.open_tags) > limits.XML_DEPTH:
            raise self.error(f"elements are nested deeper than the limit of {limits.XML_DEPTH}. Close them.")
        attributes = {name: nfc(value.strip()) for name, value in attributes.items()}
        if tag == "lexelt":
            self.lemma = attributes.get("item", "")
        elif tag == "instance":
            if not (self.lemma and attributes.get("id")):
                raise self.error("an <instance> needs an id, and a <lexelt> with an item around it.")
            self.instance, self.senses, self.context, self.size = attributes, [], [], 0
        elif tag == "answer" and attributes.get("senseid"):
            self.senses.append(attributes["senseid"])
        elif tag == "head":
            self.data(_OPEN)

    def data(self, text: str) -> None:
        if "context" in self.open_tags:
            self.context.append(text)
            self.size += len(text)
            if self.size > limits.FIELD:
                raise self.error(f"a context is over the limit of {limits.FIELD:,} characters. Shorten it.")

    def end(self, _: str) -> None:
        tag = self.open_tags.pop()
        if tag == "head":
            self.data(_CLOSE)
        elif tag == "lexelt":
            self.lemma = ""
        elif tag == "instance":
            self.usages.append(self._usage())

    def _usage(self) -> Usage:
        id = self.instance["id"]
        left, _, rest = "".join(self.context).partition(_OPEN)
        head, _, right = rest.partition(_CLOSE)
        if not head.strip() or _OPEN in head:
            raise self.error(f"instance {id} has no word in a <head>. Mark its target: <head>word</head>.")
        if _OPEN in right:
            self.with_several_heads.append(id)
        left += " " * head[0].isspace()
        right = " " * head[-1].isspace() + right.replace(_OPEN, "").replace(_CLOSE, "")
        left, head, right = (re.sub(r"\s+", " ", part) for part in (left.lstrip(), head.strip(), right.rstrip()))
        senses = tuple(dict.fromkeys(self.senses))
        return Usage(id, self.lemma, *Span.between(left, head, right), senses, self.instance.get("docsrc") or None)
