"""Reads files as blocks, lines or passages of text."""

import codecs
import io
import lzma
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
import webencodings

from senseshift.data.io import limits
from senseshift.data.io.files import COMPRESSED, require_file
from senseshift.errors import InputError
from senseshift.file_list import FileList

#: Returns a text in Unicode's composed form, NFC, in which all words are compared.
nfc = partial(unicodedata.normalize, "NFC")

#: A line's number, from 1, and its text.
Line = tuple[int, str]

#: A larger buffer would be mapped anew for each read, which takes longer than to read a short file.
_BLOCK_BYTES = 1 << 16
_SAMPLE_CHARACTERS = 20_000
#: Compressed text is about so many times smaller.
_COMPRESSION = 4


def plain_spaces(text: str) -> str:
    """Return the text with each no-break space replaced by a plain one."""
    return text if text.isascii() else text.replace("\xa0", " ").replace("\u202f", " ").replace("\u2007", " ")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, unpacking gz, bz2 and xz as it is read."""
    suffix = require_file(path).suffix.lower()
    if suffix in COMPRESSED:
        # Its package imports a client for every kind of remote storage, which plain files should not wait for.
        from smart_open.compression import compression_wrapper
    try:
        with path.open("rb") as file:
            yield compression_wrapper(file, "rb", suffix) if suffix in COMPRESSED else file
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path} cannot be read: {error}. Check that it is whole and readable.") from error


def read_blocks(path: Path, encoding: str, errors: str = "strict") -> Iterator[str]:
    """Yield a file's text in blocks of any length, with \\n for every line end.

    A byte-order mark overrules `encoding`. `errors` says what to do with bytes that cannot be decoded, as in `open`.
    """
    decoder = webencodings.IncrementalDecoder(_encoding(encoding), errors)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    ended = False
    at_line_start = True
    with open_bytes(path) as file:
        while not ended:
            data = file.read(_BLOCK_BYTES)
            ended = not data
            try:
                block = newlines.decode(decoder.decode(data, final=ended), final=ended)
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object.count(b"\n", 0, error.start)
                raise InputError(
                    f"{path}, line {line}: this is not {decoder.encoding.name} text. Save it as UTF-8, "
                    "or name its encoding, as in dataset.encoding=cp1252 or dataset.encoding=shift_jis."
                ) from error
            if "\0" in block:
                line += block.count("\n", 0, block.index("\0"))
                raise InputError(
                    f"{path}, line {line}: a NUL character, so this is not plain text. "
                    "If it is UTF-16 with no byte-order mark, set dataset.encoding=utf-16le."
                )
            line += block.count("\n")
            # Files that were joined end to end keep their byte-order marks, each of which would stick to a word.
            block = block.removeprefix("\ufeff") if at_line_start else block
            at_line_start = block.endswith("\n")
            yield block.replace("\n\ufeff", "\n")


@cache
def _encoding(name: str) -> webencodings.Encoding:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"{name} is not an encoding. Try utf-8, cp1252, shift_jis or another Python name.") from None
    codec = codecs.lookup(name)
    # The web's table widens latin-1 and shift_jis to what Windows writes under those names.
    return webencodings.lookup(codec.name) or webencodings.Encoding(codec.name, codec)


def read_lines(path: Path, encoding: str, errors: str = "strict") -> Iterator[str]:
    """Yield each line of a file without its line end.

    The text is not normalised, since offsets may count its characters.
    """
    return chain.from_iterable(read_line_blocks(path, encoding, errors))


def read_line_blocks(path: Path, encoding: str, errors: str = "strict") -> Iterator[list[str]]:
    """Yield the lines of `read_lines` in lists of many, and refuse a line that is over the limit."""
    rest = ""
    number = 1
    for block in read_blocks(path, encoding, errors):
        *lines, last = block.split("\n")
        if len(rest) + len(lines[0] if lines else last) > limits.LINE:
            raise InputError(f"{path}, line {number}: longer than the limit of {limits.LINE:,} characters. Split it.")
        if lines:
            lines[0] = rest + lines[0]
            rest = ""
        rest += last
        number += len(lines)
        yield lines
    if rest:
        yield [rest]


def read_passages(path: Path, encoding: str) -> Iterator[Line]:
    """Yield the number and the text of each line of running text, in NFC.

    A very long line comes in several parts with the same number, so that memory stays flat.
    """
    return _passages(path, read_blocks(path, encoding))


def sample_and_passages(path: Path, encoding: str) -> tuple[str, Iterator[Line]]:
    """Return both `read_sample` and `read_passages` of a file, which is opened only once."""
    blocks = read_blocks(path, encoding)
    start = _start_of(blocks)
    return start[:_SAMPLE_CHARACTERS], _passages(path, chain([start], blocks))


def _passages(path: Path, blocks: Iterable[str]) -> Iterator[Line]:
    rest = ""
    number = 1
    for block in blocks:
        lines = (rest + block).split("\n")
        while len(lines[0]) > limits.PASSAGE:
            cut = _cut(lines[0], f"{path}, line {number}")
            yield number, nfc(lines[0][:cut])
            lines[0] = lines[0][cut:]
        rest = lines.pop()
        yield from enumerate(map(nfc, lines), number)
        number += len(lines)
    if rest:
        yield number, nfc(rest)


def _cut(line: str, place: str) -> int:
    """Return where to cut a line that is too long: after its last sentence within the limit, or else its last word."""
    for mark in (". ", "。", " ", "\t", "\xa0", "\u3000", "、"):
        if (found := line.rfind(mark, 0, limits.PASSAGE)) >= 0:
            return found + len(mark)
    raise InputError(f"{place}: no space or full stop within the limit of {limits.PASSAGE:,} characters. Is it text?")


def read_sample(path: Path, encoding: str) -> str:
    """Return the first 20,000 characters of a file, from which its layout can be told."""
    return _start_of(read_blocks(path, encoding))[:_SAMPLE_CHARACTERS]


def _start_of(blocks: Iterator[str]) -> str:
    """Take as many blocks as a sample needs, and return them joined."""
    start = ""
    for block in blocks:
        start += block
        if len(start) >= _SAMPLE_CHARACTERS:
            break
    return start


def text_sizes(files: FileList) -> np.ndarray:
    """Estimate how many characters each file holds, without reading it."""
    is_packed = [path.lower().endswith((*COMPRESSED, ".parquet")) for path in files.paths()]
    return files.sizes * np.where(is_packed, _COMPRESSION, 1)
