"""The change model that has a cross-encoder read two uses of a word together."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import PositiveInt

from senseshift.change.model import PairModel
from senseshift.change.pairs.judging import PairScorer
from senseshift.corpus.period import Period
from senseshift.data.types import Usage
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.encoder.device import CPU, Hardware
from senseshift.encoder.inputs import longest_input
from senseshift.encoder.out_of_memory import FOR_ONE_SENTENCE, is_out_of_memory, lack_of_memory
from senseshift.encoder.pretrained import Encoder
from senseshift.errors import InputError
from senseshift.workspace import Workspace

_BATCH_SIZE = 32


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/model/cross_encoder")
class CrossEncoder(PairModel):
    """Scores pairs of uses with a Hugging Face model for sequence classification, which reads both texts at once.

    Args:
        encoder: A Hugging Face name or a folder. It should have been trained to compare two uses of a word.
        label: The class whose probability is the similarity. A model with one output needs none.
        max_length: The most tokens of a pair. Each use gets half of them, around its target.
        markers: The two strings that the model expects around each target, or None.
    """

    encoder: str
    label: str | None = FROM_YAML
    max_length: PositiveInt = FROM_YAML
    markers: tuple[str, str] | None = FROM_YAML

    uses = (*PairModel.uses, "trainer")

    @cached_property
    def pretrained(self) -> Encoder:
        """Return the model that the setting `encoder` names."""
        return Encoder(self.encoder)

    def check(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[str]:
        """Refuse a model that has no trained head, a label that it lacks, or a length that it cannot read."""
        if groups["trainer"].precision == "int8":
            raise InputError("A cross-encoder cannot run at trainer.precision=int8. Use auto.")
        self._column()
        self._room()
        key = (CrossEncoder, self.pretrained)
        workspace.cache.entry("encoders", key, lambda folder: self._classifier)
        return super().check(periods, targets, workspace, **groups)

    def similarities(self, first: list[Usage], second: list[Usage]) -> np.ndarray:
        """Return the model's probability for each pair, computed on the CPU."""
        return self._probabilities(CPU, CPU.device(0), first, second)

    def scorer(self, workspace: Workspace, **groups: Any) -> PairScorer:
        """Return `similarities` as it runs on the job's device."""
        return functools.partial(self._probabilities, groups["trainer"], groups["trainer"].claim(workspace))

    def _probabilities(self, hardware: Hardware, device: Any, first: list[Usage], second: list[Usage]) -> np.ndarray:
        """Return the probability of the label for each pair, or the sigmoid of the model's only output."""
        import torch

        texts = {use: self._window(use) for use in {*first, *second}}
        half = {"bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}.get(hardware.precision_name)
        outputs = []
        try:
            model = self._classifier.to(device)
            for start in range(0, len(first), _BATCH_SIZE):
                sides = ([texts[use] for use in side[start : start + _BATCH_SIZE]] for side in (first, second))
                batch = self._tokenizer(
                    *sides, padding=True, truncation=True, max_length=self._length, return_tensors="pt"
                )
                with torch.no_grad(), torch.autocast(device.type, half, enabled=half is not None):
                    outputs.append(model(**batch.to(device)).logits.cpu().double())
        except Exception as error:
            if is_out_of_memory(error):
                raise lack_of_memory("Scoring pairs", device, FOR_ONE_SENTENCE) from error
            raise
        logits = torch.cat(outputs)
        probabilities = logits.sigmoid() if logits.shape[1] == 1 else logits.softmax(dim=1)
        return probabilities[:, self._column()].numpy()

    def _window(self, use: Usage) -> str:
        """Return as much of a use's text around its marked target as fits into half of the model's input."""
        opening, closing = self.markers or ("", "")
        left = use.text[: use.start]
        target = opening + use.text[use.start : use.end] + closing
        right = use.text[use.end :]
        parts = self._tokenizer([left, target, right], add_special_tokens=False, return_offsets_mapping=True)
        before, own, after = parts["offset_mapping"]
        spare = max(self._room() - len(own), 0)
        kept_before = min(len(before), max(spare // 2, spare - len(after)))
        kept_after = spare - kept_before
        if kept_before < len(before):
            left = left[before[-kept_before][0] :] if kept_before else ""
        if kept_after < len(after):
            right = right[: after[kept_after][0]]
        return left + target + right

    def _column(self) -> int:
        """Return the position of the label among the model's outputs."""
        labels = {name: number for number, name in self._config.id2label.items()}
        if self.label is None and len(labels) == 1:
            return 0
        if self.label not in labels:
            raise InputError(
                f"Set model.label to the class of {self.encoder} that means a shared sense: {', '.join(labels)}."
            )
        return labels[self.label]

    def _room(self) -> int:
        """Return how many tokens each of a pair's two uses may have."""
        room = (self._length - self._tokenizer.num_special_tokens_to_add(pair=True)) // 2
        if room <= len(self._tokenizer.tokenize(" ".join(self.markers or ()))):
            raise InputError(f"model.max_length={self.max_length} leaves no room for text. Raise it.")
        return room

    @cached_property
    def _length(self) -> int:
        return min(self.max_length, longest_input(self._tokenizer, self._config))

    @cached_property
    def _config(self) -> Any:
        return self.pretrained.config()

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = self.pretrained.tokenizer()
        if not tokenizer.is_fast:
            raise InputError(f"The tokenizer of {self.encoder} gives no offsets, by which a long use is cut to size.")
        return tokenizer

    @cached_property
    def _classifier(self) -> Any:
        return self.pretrained.classifier()
