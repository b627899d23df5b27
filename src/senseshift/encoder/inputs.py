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
from senseshift.encoder.spans import Tokens, tokenise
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
    #: One per use; None where cutting a long sentence removed the target.
    inputs: list[Input | None]
    #: `unk_rate`, `subword_rate` and `target_unk_rate`, and the unknown rates before folding.
    rates: dict[str, float]
    #: The encoder's number of layers.
    depth: int


@dataclass(frozen=True)
class Tokenising:
    encoder: Encoder
    max_length: int
    fold_unknown: bool
    #: "window" keeps the tokens around the target; "cut" keeps the sentence's start, as Komiya et al. do.
    long_sentences: Literal["window", "cut"] = "window"
    #: Word-in-context encoders read a target between two markers, and average over the whole input.
    markers: tuple[str, str] | None = None

    def apply(self, usages: Sequence[Usage], cache: Cache) -> Tokenised:
        spans = [(usage.text, usage.start, usage.end) for usage in usages]
        folder = cache.entry("tokens", (self, spans), lambda folder: self._write(spans, folder))
        stored = json.loads((folder / "tokens.json").read_text())
        inputs = [row and Input(tuple(row[0]), row[1], row[2]) for row in stored["inputs"]]
        return Tokenised(inputs, stored["rates"], stored["depth"])

    def _write(self, spans: list[tuple[str, int, int]], folder: Path) -> None:
        tokenizer, config = self.encoder.tokenizer(), self.encoder.config()
        before, after = _special_ids(tokenizer)
        opening, closing = (tokenizer(mark, add_special_tokens=False)["input_ids"] for mark in self.markers or ("", ""))
        room = min(self.max_length, _longest_input(tokenizer, config)) - len(before + after + opening + closing)
        if room < 1:
            raise InputError(f"model.max_length={self.max_length} leaves no room for text. Raise it.")
        folding = Folding(tokenizer)
        inputs: list[tuple[list[int], int, int] | None] = []
        counts: Counter[str] = Counter()
        unfolded: Counter[str] = Counter()
        with progress("Tokenising", len(spans)) as advance:
            for span in spans:
                advance(1)
                tokens = plain = self._fit(tokenise(tokenizer, *span), room)
                if self.fold_unknown and (folded := folding.apply(*span)) != span:
                    tokens = self._fit(tokenise(tokenizer, *folded), room)
                if plain:
                    unfolded.update(_count(plain, tokenizer.unk_token_id))
                if tokens is None:
                    inputs.append(None)
                    continue
                counts.update(_count(tokens, tokenizer.unk_token_id))
                left, right = before + tokens.ids[: tokens.first], tokens.ids[tokens.last :] + after
                ids = left + opening + tokens.ids[tokens.first : tokens.last] + closing + right
                inputs.append((ids, 0, len(ids)) if self.markers else (ids, len(left), len(ids) - len(right)))
        rates = _rates(counts)
        if self.fold_unknown:
            rates |= {f"{name}_unfolded": rate for name, rate in _rates(unfolded).items() if "unk" in name}
        stored = {"inputs": inputs, "rates": rates, "depth": config.num_hidden_layers}
        (folder / "tokens.json").write_text(json.dumps(stored))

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
