"""Turns uses of words into an encoder's token ids."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from senseshift.cache import Cache
from senseshift.data.types import Usage
from senseshift.encoder.folding import Folding
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.spans import Splitter, Tokens
from senseshift.errors import InputError
from senseshift.terminal import progress


@dataclass(frozen=True)
class Input:
    """One use as token ids, with the special ones. The use's vector is the mean over `ids[first:last]`."""

    ids: tuple[int, ...]
    first: int
    last: int


@dataclass(frozen=True)
class Tokenised:
    """Some uses as an encoder reads them."""

    #: One input for each use, or None where cutting a long sentence removed the target.
    inputs: list[Input | None]
    #: The metrics `unk_rate`, `subword_rate` and `target_unk_rate`, and the two rates of unknowns before folding.
    rates: dict[str, float]
    #: The encoder's number of layers.
    depth: int
    #: Sentences for the user about what the encoder cannot read.
    notes: list[str]


@dataclass(frozen=True)
class Tokenising:
    """The settings that turn uses into an encoder's input."""

    encoder: Encoder
    #: The most tokens in an input, with the special ones.
    max_length: int
    #: Whether characters that the tokenizer does not know are replaced by the nearest ones that it does.
    fold_unknown: bool
    #: "window" keeps the tokens around the target; "cut" keeps the sentence's start, as Komiya et al. do.
    long_sentences: Literal["window", "cut"] = "window"
    #: Two marks to put around the target, for a word-in-context encoder. The vector is then that of the whole input.
    markers: tuple[str, str] | None = None
    #: Whether folding writes out the voicing of kana where the tokenizer would erase it.
    keep_voicing: bool = True

    def apply(self, usages: Sequence[Usage], cache: Cache) -> Tokenised:
        """Tokenise some uses, through the cache. Uses of one sentence share their `ids` where their windows agree."""
        numbers: dict[str, int] = {}
        spans = np.array([(numbers.setdefault(use.text, len(numbers)), use.start, use.end) for use in usages], np.int64)
        texts = list(numbers)
        spans = spans.reshape(-1, 3)
        folder = cache.entry("tokens", (self, texts, spans), lambda folder: self._write(texts, spans, folder))
        stored = json.loads((folder / "tokens.json").read_text())
        sentences = list(map(tuple, stored["sentences"]))
        inputs = [row and Input(sentences[row[0]], row[1], row[2]) for row in stored["inputs"]]
        return Tokenised(inputs, stored["rates"], stored["depth"], stored["notes"])

    def _write(self, texts: list[str], spans: np.ndarray, folder: Path) -> None:
        """Tokenise the targets, and write the result into a cache folder.

        A row of `spans` is the number of a text, and where a target starts and ends in it.
        """
        tokenizer = self.encoder.tokenizer()
        config = self.encoder.config()
        before, after = _special_ids(tokenizer)
        room = min(self.max_length, longest_input(tokenizer, config)) - len(before + after)
        marks = [tokenizer(mark, add_special_tokens=False)["input_ids"] for mark in self.markers or ()]
        if room <= sum(map(len, marks)):
            raise InputError(f"model.max_length={self.max_length} leaves no room for text. Raise it.")
        splitter = Splitter(tokenizer)
        folding = Folding(tokenizer, self.keep_voicing)
        unknown = tokenizer.unk_token_id

        def tokens_of(span: tuple[str, int, int]) -> Tokens | None:
            if marks:
                return _marked(splitter, span, marks, room)
            return self._shortened(splitter.tokenise(*span), room)

        sentences: dict[tuple[int, ...], int] = {}
        inputs: list[tuple[int, int, int] | None] = [None] * len(spans)
        counts: Counter[str] = Counter()
        unfolded: Counter[str] = Counter()
        order = spans[:, 0].argsort(kind="stable")
        with progress("Tokenising", len(spans)) as advance:
            for row, (number, start, end) in zip(order.tolist(), spans[order].tolist(), strict=True):
                advance(1)
                span = texts[number], start, end
                tokens = plain = tokens_of(span)
                if self.fold_unknown and (folded := folding.apply(*span)) != span:
                    tokens = tokens_of(folded)
                if plain:
                    unfolded.update(_count(plain, unknown))
                if tokens:
                    counts.update(_count(tokens, unknown))
                    ids = (*before, *tokens.ids, *after)
                    pooled = (0, len(ids)) if marks else (len(before) + tokens.first, len(before) + tokens.last)
                    inputs[row] = (sentences.setdefault(ids, len(sentences)), *pooled)
        rates = _rates(counts)
        if self.fold_unknown:
            rates |= {f"{name}_unfolded": rate for name, rate in _rates(unfolded).items() if "unk" in name}
        notes = self._voicing_notes(folding, set().union(*texts))
        if (share := rates.get("target_unk_rate", 0)) > 0.05:
            notes.append(f"The encoder does not know {share:.0%} of the targets. Try another one.")
        stored = {"sentences": list(sentences), "inputs": inputs, "rates": rates, "notes": notes}
        (folder / "tokens.json").write_text(json.dumps(stored | {"depth": config.num_hidden_layers}))

    def _voicing_notes(self, folding: Folding, characters: set[str]) -> list[str]:
        """Return a note for the user if the tokenizer erases the voicing of a kana among these characters."""
        for kana in sorted(characters):
            spelling = folding.apply(kana, 0, 1)[0] if self.fold_unknown else kana
            if folding.erases_voicing(kana, spelling):
                return [f"The encoder's tokenizer erases the voicing of kana such as {kana}. Try a cased encoder."]
            if folding.erases_voicing(kana, kana):
                return [f"The encoder's tokenizer erases the voicing of kana, so it is given {kana} as {spelling}."]
        return []

    def _shortened(self, tokens: Tokens, room: int) -> Tokens | None:
        """Cut a sentence down to `room` tokens, or return None if that removes the target."""
        if self.long_sentences == "cut":
            if tokens.last > room:
                return None
            start = 0
        else:
            spare = max(room - (tokens.last - tokens.first), 0)
            start = max(min(tokens.first - spare // 2, len(tokens.ids) - room), 0)
        kept = slice(start, start + room)
        return Tokens(tokens.ids[kept], tokens.continues[kept], tokens.first - start, min(tokens.last - start, room))


def _marked(splitter: Splitter, span: tuple[str, int, int], marks: list[list[int]], room: int) -> Tokens:
    """Return a sentence's tokens with the target between two marks, as XL-LEXEME reads it.

    The parts are tokenised apart, and in a long sentence each side has half of the room.
    """
    text, start, end = span
    left, target, right = (splitter.tokens_of(part) for part in (text[:start], text[start:end], text[end:]))
    opening, closing = ([(token, False) for token in mark] for mark in marks)
    target = target[: room - len(opening + closing)] or [(splitter.tokenizer.unk_token_id, False)]
    spare = room - len(opening + target + closing)
    if len(left + right) > spare:
        left = left[max(len(left) - spare // 2, 0) :]
        right = right[: spare // 2]
    ids, continues = map(list, zip(*left, *opening, *target, *closing, *right, strict=True))
    return Tokens(ids, continues, len(left + opening), len(left + opening + target))


def _special_ids(tokenizer: Any) -> tuple[list[int], list[int]]:
    """Return the ids of the tokens that go before and after a sentence."""
    probe = tokenizer("a", return_special_tokens_mask=True)
    text = [i for i, special in enumerate(probe["special_tokens_mask"]) if not special]
    return probe["input_ids"][: text[0]], probe["input_ids"][text[-1] + 1 :]


def longest_input(tokenizer: Any, config: Any) -> int:
    """Return the most tokens that an encoder can read at once."""
    # RoBERTa and its kin number their positions from 2.
    unused = 2 if "roberta" in config.model_type or config.model_type in ("camembert", "mpnet") else 0
    return min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 1 << 30) - unused)


def _count(tokens: Tokens, unknown: int) -> dict[str, int]:
    """Count one use's tokens, unknown tokens and subwords, and whether its target is unknown."""
    return {
        "uses": 1,
        "tokens": len(tokens.ids),
        "unknown": tokens.ids.count(unknown),
        "subwords": sum(tokens.continues),
        "unknown_targets": unknown in tokens.ids[tokens.first : tokens.last],
    }


def _rates(counts: Counter[str]) -> dict[str, float]:
    """Turn the sums of `_count` into the rates that a run reports."""
    if not counts:
        return {}
    return {
        "unk_rate": counts["unknown"] / counts["tokens"],
        "subword_rate": counts["subwords"] / counts["tokens"],
        "target_unk_rate": counts["unknown_targets"] / counts["uses"],
    }
