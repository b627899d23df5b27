"""TEI files that take in other files by XInclude."""

import re
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote

from senseshift.data.io.files import kind_of
from senseshift.data.io.text import open_bytes
from senseshift.file_list import NamedFiles

#: The extensions of the files that may take in others.
XML = (".xml", ".tei")
_INCLUDE = re.compile(rb"""(?s)<!--.*?-->|<(?:\w+:)?include\s[^>]*?\bhref\s*=\s*["']([^"']+)""")
_OWN_TEXT = re.compile(rb"<(?:\w+:)?text[\s>]")
_BLOCK_BYTES = 1 << 16


def included_file(file: Path, href: str) -> Path | None:
    """Return the file that an <xi:include> names, or None if there is none in or below this file's folder."""
    folder = file.parent.resolve()
    included = (folder / unquote(href)).resolve()
    return included if included.is_relative_to(folder) and included.is_file() else None


def included_files(file: Path) -> tuple[Path, ...]:
    """Return all files that this one takes in, directly or through another."""
    # This dictionary serves as an ordered set.
    found = {file.resolve(): None}
    waiting = [file]
    while waiting:
        including = waiting.pop()
        for href in _INCLUDE.findall(_xml_with_includes(including)):
            # A comment matches with no address.
            included = included_file(including, href.decode(errors="replace")) if href else None
            if included and included not in found:
                found[included] = None
                waiting.append(included)
    return tuple(found)[1:]


def has_includes(file: Path) -> bool:
    """Tell whether a file has an <xi:include>."""
    return any(_INCLUDE.findall(_xml_with_includes(file)))


def each_text_once(files: NamedFiles, including: Collection[Path]) -> NamedFiles:
    """Return the files without those whose text would be read twice, since one takes in another.

    Of a corpus's root that only lists files that are all given, the root is left out, so each text keeps its name.
    `including` are the files for which `has_includes` holds.
    """
    if not including:
        return files
    given = {file.resolve() for file in files.files}
    left_out: set[Path] = set()
    for file in including:
        if included := included_files(file):
            texts = {part for part in included if _is_whole_text(part)}
            only_lists = texts and given.issuperset(included) and not _OWN_TEXT.search(_xml_with_includes(file))
            left_out |= ({file.resolve(), *included} - texts) if only_lists else set(included)
    return files.where(file.resolve() not in left_out for file in files.files) or files


def _is_whole_text(file: Path) -> bool:
    """Say whether a file is a TEI text with a header of its own, and not a fragment."""
    with open_bytes(file) as stream:
        return b"teiHeader" in stream.read(20_000)


def _xml_with_includes(file: Path) -> bytes:
    """Return the bytes of an XML file that uses XInclude, and none for any other file."""
    if kind_of(file) not in XML:
        return b""
    with open_bytes(file) as stream:
        end = b""
        while block := stream.read(_BLOCK_BYTES):
            if b"/XInclude" in end + block:
                stream.seek(0)
                return stream.read()
            end = block[-10:]
    return b""
