"""Reads a user's own word vectors, in word2vec's text or binary format."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from senseshift.data.io.files import kind_of
from senseshift.data.io.text import nfc, open_bytes, plain_spaces, read_lines
from senseshift.errors import InputError, first_few

_HEADER = re.compile(r"\s*(\d{1,12})\s+([1-9]\d{0,5})\s*")
_PICKLE_STARTS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_FASTTEXT_START = (793712314).to_bytes(4, "little")
_UTF_16_STARTS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_UNDECODED = re.compile("[\udc80-\udcff]")
_LONGEST_WORD = 10_000

#: An entry's place in the file, such as "line 3", its word, and its vector.
_Entry = tuple[str, str, np.ndarray]


def read_vectors(path: Path, encoding: str = "utf-8", notes: list[str] | None = None) -> tuple[list[str], np.ndarray]:
    """Read a word2vec file, and return its words in NFC and a float32 matrix with a row for each.

    A text file may lack the header line, as GloVe's do. Vectors of zeros, repeated words and words that were cut inside
    a character are left out, and `notes` gets a sentence on each kind.
    """
    with open_bytes(path) as file:
        start = file.read(4096)
    if start.startswith((*_PICKLE_STARTS, _FASTTEXT_START, b"\x93NUMPY", b"PK\x03\x04")):
        raise InputError(
            f"{path} is a saved model or array, not a word2vec file; pickles can run code, so none is opened. "
            "Export it in gensim with model.wv.save_word2vec_format('vectors.bin', binary=True)."
        )
    is_binary = _is_binary(path, start)
    is_wide_text = bool(re.search("16|32", encoding)) or start.startswith(_UTF_16_STARTS)
    if b"\0" in start and not is_binary and not is_wide_text:
        raise InputError(
            f"{path} is no word2vec file, in text or binary. If it is a fastText model, use its .vec file. "
            "If it is UTF-16 text with no byte-order mark, set model.encoding=utf-16le."
        )
    vectors: dict[str, np.ndarray] = {}
    left_out: dict[str, list[str]] = defaultdict(list)
    read_entries = _binary_entries if is_binary else _text_entries
    for place, word, vector in read_entries(path, encoding):
        word = nfc(plain_spaces(word).strip(" ") or word)
        if undecoded := _UNDECODED.search(word):
            if not _is_cut(word[undecoded.start() :], encoding):
                raise InputError(f"{path}, {place}: the word is not {encoding} text. Name it with model.encoding.")
            left_out["words that are cut inside a character"].append(f"{word[: undecoded.start()]}…")
            continue
        if not np.isfinite(vector).all():
            raise InputError(f"{path}, {place}: the vector of {word} is not finite. Remove it, or train again.")
        if not vector.any():
            left_out["words whose vector is all zeros"].append(word)
        elif word in vectors:
            left_out["later vectors of a repeated word"].append(word)
        else:
            vectors[word] = vector
    if notes is not None:
        notes += (
            f"{path.name}: left out {len(words)} {why}: {first_few(words, 3)}." for why, words in left_out.items()
        )
    if not vectors:
        raise InputError(f"{path} holds no vectors. Check the path.")
    return list(vectors), np.stack(list(vectors.values()))


def _is_cut(end: str, encoding: str) -> bool:
    """Say whether a word ends in the first bytes of a character, as when word2vec shortened it."""
    try:
        return not codecs.getincrementaldecoder(encoding)().decode(end.encode(encoding, "surrogateescape"))
    except UnicodeError:
        return False


def _is_binary(path: Path, start: bytes) -> bool:
    """Say whether a file that begins with the bytes `start` is in word2vec's binary format."""
    header, _, body = start.partition(b"\n")
    if not _HEADER.fullmatch(header.decode("latin-1")):
        return False
    numbers = body.partition(b"\n")[0].split()[-1:]
    has_controls = re.search(rb"[\x00-\x08\x0e-\x1f]", body)
    return bool(has_controls) or (kind_of(path) == ".bin" and not re.fullmatch(rb"[-+.\deE]+", b"".join(numbers)))


def _text_entries(path: Path, encoding: str) -> Iterator[_Entry]:
    """Yield the entries of a file in text format, and check their number against any header."""
    promised = None
    size = 0
    count = 0
    for number, line in enumerate(read_lines(path, encoding, "surrogateescape"), 1):
        if not line.strip():
            continue
        if not size and (header := _HEADER.fullmatch(line)):
            promised = int(header[1])
            size = int(header[2])
            continue
        # Not split(): a word may be an ideographic space. One that is a no-break space stands first.
        cells = [cell for cell in (line[0] + plain_spaces(line[1:])).replace("\t", " ").split(" ") if cell]
        size = size or len(cells) - 1
        word = " ".join(cells[:-size])
        extra = cells[1:-size]
        try:
            # A word may hold spaces, but a number after one is more likely a dimension too many.
            if not word or (extra and re.fullmatch(r"-?\d+\.\d\S*", extra[-1])):
                raise ValueError
            vector = np.array(cells[-size:], dtype=np.float32)
        except ValueError:
            raise InputError(
                f"{path}, line {number}: expected a word and {size or 'its'} numbers. Is it a word2vec file?"
            ) from None
        count += 1
        yield f"line {number}", word, vector
    if promised not in (None, count):
        raise InputError(f"{path} has {count} vectors, but its first line promises {promised}. Export it again.")


def _binary_entries(path: Path, encoding: str) -> Iterator[_Entry]:
    """Yield the entries of a file in binary format, and check their number against its header."""
    with open_bytes(path) as file:
        count, size = map(int, file.readline().split())
        for number in range(1, count + 1):
            word = bytearray()
            while (byte := file.read(1)) not in (b" ", b"") and len(word) < _LONGEST_WORD:
                word += byte
            data = file.read(4 * size)
            if byte != b" " or len(data) < 4 * size:
                raise InputError(f"{path} breaks off at vector {number} of {count}. Copy or export it again.")
            try:
                yield (
                    f"vector {number}",
                    word.lstrip(b"\n").decode(encoding, "surrogateescape"),
                    np.frombuffer(data, "<f4"),
                )
            except (UnicodeError, LookupError):
                raise InputError(
                    f"{path}, vector {number}: the word is not {encoding} text. Name its encoding."
                ) from None
        if file.read(16).strip():
            raise InputError(f"{path} has more than the {count} vectors that its first line promises. Export it again.")
