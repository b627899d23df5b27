"""From uses of words to an encoder's input ids."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from senseshift.cache import Cache
from senseshift.data.types import Usage
from senseshift.encoder.folding import Folding
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.spans import Tokens, tokenise, tokens_of
from senseshift.errors import InputError
from senseshift.terminal import progress


@dataclass(frozen=True)
class Input:
    """Token ids with the special ones. The vector of the use is the mean over `ids[first:last]`."""

    ids: tuple[int, ...]
    first: int
    last: int


@dataclass(frozen=True)
class Tokenised:
    """Some uses as an encoder reads them."""

    #: One per use; None where cutting a long sentence removed the target.
    inputs: list[Input | None]
    #: `unk_rate`, `subword_rate` and `target_unk_rate`, and the unknown rates before folding.
    rates: dict[str, float]
    #: The encoder's number of layers.
    depth: int
    #: Sentences for the user about what the encoder cannot read.
    notes: list[str]


@dataclass(frozen=True)
class Tokenising:
    """The settings that turn uses into an encoder's input."""

    encoder: Encoder
    max_length: int
    fold_unknown: bool
    #: "window" keeps the tokens around the target; "cut" keeps the sentence's start, as Komiya et al. do.
    long_sentences: Literal["window", "cut"] = "window"
    #: Word-in-context encoders read a target between two markers, and average over the whole input.
    markers: tuple[str, str] | None = None
    #: Whether folding writes out the voicing of kana where the tokenizer would erase it.
    keep_voicing: bool = True

    def apply(self, usages: Sequence[Usage], cache: Cache) -> Tokenised:
        spans = [(usage.text, usage.start, usage.end) for usage in usages]
        folder = cache.entry("tokens", (self, spans), lambda folder: self._write(spans, folder))
        stored = json.loads((folder / "tokens.json").read_text())
        inputs = [row and Input(tuple(row[0]), row[1], row[2]) for row in stored["inputs"]]
        return Tokenised(inputs, stored["rates"], stored["depth"], stored["notes"])

    def _write(self, spans: list[tuple[str, int, int]], folder: Path) -> None:
        tokenizer, config = self.encoder.tokenizer(), self.encoder.config()
        before, after = _special_ids(tokenizer)
        room = min(self.max_length, _longest_input(tokenizer, config)) - len(before + after)
        marks = [tokenizer(mark, add_special_tokens=False)["input_ids"] for mark in self.markers or ()]
        if room <= sum(map(len, marks)):
            raise InputError(f"model.max_length={self.max_length} leaves no room for text. Raise it.")

        def fitted(span: tuple[str, int, int]) -> Tokens | None:
            return _marked(tokenizer, span, marks, room) if marks else self._fit(tokenise(tokenizer, *span), room)

        folding = Folding(tokenizer, self.keep_voicing)
        inputs: list[tuple[list[int], int, int] | None] = []
        counts: Counter[str] = Counter()
        unfolded: Counter[str] = Counter()
        with progress("Tokenising", len(spans)) as advance:
            for span in spans:
                advance(1)
                tokens = plain = fitted(span)
                if self.fold_unknown and (folded := folding.apply(*span)) != span:
                    tokens = fitted(folded)
                if plain:
                    unfolded.update(_count(plain, tokenizer.unk_token_id))
                if tokens is None:
                    inputs.append(None)
                    continue
                counts.update(_count(tokens, tokenizer.unk_token_id))
                ids = before + tokens.ids + after
                pooled = (0, len(ids)) if marks else (len(before) + tokens.first, len(before) + tokens.last)
                inputs.append((ids, *pooled))
        rates = _rates(counts)
        if self.fold_unknown:
            rates |= {f"{name}_unfolded": rate for name, rate in _rates(unfolded).items() if "unk" in name}
        notes = self._voicing_notes(folding, {character for text, _, _ in spans for character in text})
        if (unknown := rates.get("target_unk_rate", 0)) > 0.05:
            notes.append(f"The encoder does not know {unknown:.0%} of the targets. Try another one.")
        stored = {"inputs": inputs, "rates": rates, "depth": config.num_hidden_layers, "notes": notes}
        (folder / "tokens.json").write_text(json.dumps(stored))

    def _voicing_notes(self, folding: Folding, characters: set[str]) -> list[str]:
        for kana in sorted(characters):
            spelling = folding.apply(kana, 0, 1)[0] if self.fold_unknown else kana
            if folding.erases_voicing(kana, spelling):
                return [f"The encoder's tokenizer erases the voicing of kana such as {kana}. Try a cased encoder."]
            if folding.erases_voicing(kana, kana):
                return [f"The encoder's tokenizer erases the voicing of kana, so it is given {kana} as {spelling}."]
        return []

    def _fit(self, tokens: Tokens, room: int) -> Tokens | None:
        if self.long_sentences == "cut":
            if tokens.last > room:
                return None
            start = 0
        else:
            spare = max(room - (tokens.last - tokens.first), 0)
            start = max(min(tokens.first - spare // 2, len(tokens.ids) - room), 0)
        kept = slice(start, start + room)
        return Tokens(tokens.ids[kept], tokens.continues[kept], tokens.first - start, min(tokens.last - start, room))


def _marked(tokenizer: Any, span: tuple[str, int, int], marks: list[list[int]], room: int) -> Tokens:
    """XL-LEXEME's input. The parts are tokenised apart, and in a long sentence each side has half of the room."""
    text, start, end = span
    left, target, right = (tokens_of(tokenizer, part) for part in (text[:start], text[start:end], text[end:]))
    opening, closing = ([(token, False) for token in mark] for mark in marks)
    target = target[: room - len(opening + closing)] or [(tokenizer.unk_token_id, False)]
    spare = room - len(opening + target + closing)
    if len(left + right) > spare:
        left, right = left[max(len(left) - spare // 2, 0) :], right[: spare // 2]
    ids, continues = map(list, zip(*left, *opening, *target, *closing, *right, strict=True))
    return Tokens(ids, continues, len(left + opening), len(left + opening + target))


def _special_ids(tokenizer: Any) -> tuple[list[int], list[int]]:
    """The tokens that go before and after a sentence."""
    probe = tokenizer("a", return_special_tokens_mask=True)
    text = [i for i, special in enumerate(probe["special_tokens_mask"]) if not special]
    return probe["input_ids"][: text[0]], probe["input_ids"][text[-1] + 1 :]


def _longest_input(tokenizer: Any, config: Any) -> int:
    # RoBERTa and its kin number their positions from 2.
    unused = 2 if "roberta" in config.model_type or config.model_type in ("camembert", "mpnet") else 0
    return min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 1 << 30) - unused)


def _count(tokens: Tokens, unknown: int) -> dict[str, int]:
    return {
        "uses": 1,
        "tokens": len(tokens.ids),
        "unknown": tokens.ids.count(unknown),
        "subwords": sum(tokens.continues),
        "unknown_targets": unknown in tokens.ids[tokens.first : tokens.last],
    }


def _rates(counts: Counter[str]) -> dict[str, float]:
    if not counts:
        return {}
    return {
        "unk_rate": counts["unknown"] / counts["tokens"],
        "subword_rate": counts["subwords"] / counts["tokens"],
        "target_unk_rate": counts["unknown_targets"] / counts["uses"],
    }
