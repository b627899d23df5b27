"""Finds the tokens of a sentence that cover a span of its characters."""

import functools
import unicodedata
from dataclasses import dataclass
from typing import Any

from senseshift.errors import InputError

#: The tokens with which SentencePiece and byte-level tokenizers mark the start of a word.
_WORD_MARKS = ("▁", "Ġ")


@dataclass(frozen=True)
class Tokens:
    """A sentence's tokens, without the special ones. The target is `ids[first:last]`, which is never empty."""

    ids: list[int]
    #: Whether each token continues a word, as WordPiece's "##" tokens do.
    continues: list[bool]
    first: int
    last: int


class Splitter:
    """Tokenises sentences and finds targets in them. It remembers the last few, since one may hold many targets."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self._split = functools.lru_cache(16)(functools.partial(_with_offsets, tokenizer))

    def tokens_of(self, text: str) -> list[tuple[int, bool]]:
        """Return the id of each token of a text, and whether the token continues a word."""
        ids, continues, _ = self._split(text)
        return list(zip(ids, continues, strict=True))

    def tokenise(self, text: str, start: int, end: int) -> Tokens:
        """Return a sentence's tokens, and which of them cover the characters from `start` to `end`.

        The whole sentence is tokenised, since a target on its own may fall into other pieces.
        """
        tokenizer = self.tokenizer
        (ids, continues, offsets) = self._split(text)
        if not tokenizer.is_fast:
            end = len(_as_split(tokenizer, text[:end]))
            start = min(len(_as_split(tokenizer, text[:start])), end - 1)
        inside = [i for i, (left, right) in enumerate(offsets) if left < end and right > start]
        # SentencePiece gives a bare word mark the offsets of the character after it.
        while len(inside) > 1 and tokenizer.convert_ids_to_tokens(ids[inside[0]]) in _WORD_MARKS:
            del inside[0]
        if inside:
            return Tokens(ids, continues, inside[0], inside[-1] + 1)
        # The tokenizer discarded every character of the target, so it counts as unknown.
        at = sum(right <= start for _, right in offsets)
        ids = [*ids[:at], tokenizer.unk_token_id, *ids[at:]]
        continues = [*continues[:at], False, *continues[at:]]
        return Tokens(ids, continues, at, at + 1)


def _with_offsets(tokenizer: Any, text: str) -> tuple[list[int], list[bool], list[tuple[int, int]]]:
    """Return a text's token ids, whether each continues a word, and the span of characters that each covers."""
    text = text.replace("\0", " ")  # MeCab stops at a NUL
    if tokenizer.is_fast:
        return _fast_offsets(tokenizer, text)
    from transformers import BertJapaneseTokenizer

    if isinstance(tokenizer, BertJapaneseTokenizer) and tokenizer.subword_tokenizer_type in ("wordpiece", "character"):
        return _japanese_offsets(tokenizer, text)
    raise InputError(
        f"{type(tokenizer).__name__} gives no character offsets, so targets cannot be found among its tokens. "
        "Use an encoder with a fast tokenizer or a BertJapaneseTokenizer."
    )


def _fast_offsets(tokenizer: Any, text: str) -> tuple[list[int], list[bool], list[tuple[int, int]]]:
    """Do what `_with_offsets` does, for a fast tokenizer, which knows its offsets."""
    # A "[SEP]" or "</s>" in a user's sentence is text.
    encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True)
    words = encoded.word_ids()
    continues = [i > 0 and word == words[i - 1] for i, word in enumerate(words)]
    return encoded["input_ids"], continues, encoded["offset_mapping"]


def _japanese_offsets(tokenizer: Any, text: str) -> tuple[list[int], list[bool], list[tuple[int, int]]]:
    """Do what `_with_offsets` does, for a BertJapaneseTokenizer, by finding its words and their pieces in order."""
    normal = _as_split(tokenizer, text)
    ids = []
    continues = []
    offsets = []
    position = 0
    for word in " ".join(tokenizer.word_tokenizer.tokenize(text)).split():
        position = normal.find(word.replace("ς", "σ"), position)
        if position < 0:
            raise InputError(
                f"The encoder's word splitter turned part of {text[:40]!r} into {word!r}: offsets are lost."
            )
        pieces = tokenizer.subword_tokenizer.tokenize(word)
        for i, piece in enumerate(pieces):
            if len(pieces) == 1:
                width = len(word)
            elif piece == tokenizer.unk_token:
                width = 1
            else:
                width = len(piece.removeprefix("##") if i else piece)
            ids.append(tokenizer.convert_tokens_to_ids(piece))
            continues.append(i > 0)
            offsets.append((position, position + width))
            position += width
    return ids, continues, offsets


def _as_split(tokenizer: Any, text: str) -> str:
    """Return a text as a BertJapaneseTokenizer's word splitter sees it, which may be longer or shorter."""
    if tokenizer.word_tokenizer_type != "basic" and tokenizer.word_tokenizer.normalize_text:
        text = unicodedata.normalize("NFKC", text)
    # How Σ is lower-cased depends on where the splitter cut.
    return (text.lower() if tokenizer.do_lower_case else text).replace("ς", "σ")
