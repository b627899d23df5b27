"""A frozen encoder's forward pass, with the work left out that no caller reads."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, scaled_dot_product_attention

from senseshift.encoder.device import Hardware
from senseshift.encoder.linear_layers import frozen_linear
from senseshift.encoder.tunable import BERT_LAYERS
from senseshift.errors import InputError

#: Some sentences, each given as its token ids.
Sentences = Sequence[tuple[int, ...]]


class FrozenEncoder:
    """Runs an encoder without training it.

    BERT and its kin skip padding and unwanted layers. Any other encoder runs whole, as transformers runs it.
    """

    def __init__(self, model: Any, hardware: Hardware, device: torch.device) -> None:
        self.depth: int = model.config.num_hidden_layers
        self.width: int = model.config.hidden_size
        #: The size of a batch, which `Encoding` lowers when memory runs out.
        #: A CPU is fastest on what fits its caches, and a GPU on what fills all its cores.
        self.tokens_per_batch = 16384 if device.type == "cuda" else 1024
        self.device = device
        self._hardware = hardware
        self._padding = model.config.pad_token_id or 0
        layers = getattr(getattr(model, "encoder", None), "layer", ())
        if layers and type(layers[0]).__name__ in BERT_LAYERS and not model.config.is_decoder:
            self._model = None
            self._embeddings = model.embeddings.to(device)
            self._layers = [_PackedLayer(layer.to(device), hardware) for layer in layers]
            if hardware.precision == "int8":
                # The int8 layers find their outlying channels here, so that no sentence's vectors depend on another's.
                ids = np.linspace(0, model.config.vocab_size - 1, 256, dtype=int).reshape(16, 16)
                list(self.states(list(map(tuple, ids.tolist())), self.depth))
        elif hardware.precision == "int8":
            raise InputError(f"trainer.precision=int8 is for BERT and RoBERTa, not {type(model).__name__}. Use auto.")
        else:
            self._model = model.to(device)

    @torch.inference_mode()
    def states(self, sentences: Sentences, top: int, spans: np.ndarray | None = None) -> Iterator[Tensor]:
        """Yield each layer's output, from the embeddings up to layer `top`, as tokens × dimensions in float32.

        The sentences are laid end to end, without padding. It is fastest where sentences of one length are neighbours.
        With `spans`, the last output may be 0 at the tokens outside them.
        """
        lengths = np.array([len(ids) for ids in sentences])
        mask = np.arange(lengths.max()) < lengths[:, None]
        padded = np.full(mask.shape, self._padding)
        padded[mask] = list(itertools.chain(*sentences))
        # Indexing by the mask itself would make the host wait for a GPU.
        ids = self._on_device(padded)
        real = self._on_device(np.flatnonzero(mask))
        if self._model is not None:
            with self._hardware.autocast(self.device):
                output = self._model(input_ids=ids, attention_mask=self._on_device(mask), output_hidden_states=True)
            yield from (hidden.flatten(0, 1)[real].float() for hidden in output.hidden_states[: top + 1])
            return
        runs = [(len(list(alike)), length) for length, alike in itertools.groupby(lengths.tolist())]
        hidden = self._embeddings(input_ids=ids).flatten(0, 1)[real]
        yield hidden
        for number, layer in enumerate(self._layers[:top], 1):
            wanted = self._on_device(np.unique(_tokens_in(spans))) if number == top and spans is not None else None
            hidden = layer(hidden, runs, wanted)
            yield hidden

    def means(self, layers: Sequence[Tensor], spans: np.ndarray) -> np.ndarray:
        """Return the mean of the tokens from each span's start up to its end, as layers × spans × dimensions."""
        sizes = spans[:, 1] - spans[:, 0]
        # Apple's GPUs have no `embedding_bag` before torch 2.9.
        device = "cpu" if self.device.type == "mps" else self.device
        bags = torch.from_numpy(_tokens_in(spans)).to(device)
        offsets = torch.from_numpy(sizes.cumsum() - sizes).to(device)
        return torch.stack([embedding_bag(bags, hidden.to(device), offsets) for hidden in layers]).cpu().numpy()

    def _on_device(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)


def _tokens_in(spans: np.ndarray) -> np.ndarray:
    """Return the positions from each span's start up to its end, span after span."""
    sizes = spans[:, 1] - spans[:, 0]
    return np.arange(sizes.sum()) + np.repeat(spans[:, 1] - sizes.cumsum(), sizes)


class _PackedLayer:
    """A frozen BERT layer that reads sentences laid end to end.

    Only its matrix products lose precision. The sums and norms that carry the outlying channels stay in float32.
    """

    def __init__(self, layer: Any, hardware: Hardware) -> None:
        attention = layer.attention.self
        self._heads = attention.num_attention_heads
        self._dtype = hardware.dtype()
        linear = functools.partial(frozen_linear, hardware)
        self._project = linear(attention.query, attention.key, attention.value)
        self._mix = linear(layer.attention.output.dense)
        self._mix_norm = layer.attention.output.LayerNorm
        self._widen = linear(layer.intermediate.dense)
        self._activate = layer.intermediate.intermediate_act_fn
        self._narrow = linear(layer.output.dense)
        self._norm = layer.output.LayerNorm

    def __call__(self, hidden: Tensor, runs: list[tuple[int, int]], wanted: Tensor | None = None) -> Tensor:
        """Return the layer's output, which is 0 outside the `wanted` tokens, if those are given.

        `runs` gives the number and the length of each run of equally long sentences.
        """
        parts = self._project(hidden.to(self._dtype)).split([count * length for count, length in runs])
        attended = []
        for part, (count, length) in zip(parts, runs, strict=True):
            query, key, value = part.view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            attended.append(scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(len(part), -1))
        if wanted is None:
            return self._after_attention(hidden, torch.cat(attended))
        outputs = self._after_attention(hidden[wanted], torch.cat(attended)[wanted])
        return torch.zeros_like(hidden).index_copy_(0, wanted, outputs)

    def _after_attention(self, hidden: Tensor, attended: Tensor) -> Tensor:
        """Do the three quarters of the layer's work in which no token sees another."""
        hidden = self._mix_norm(hidden + self._mix(attended))
        return self._norm(hidden + self._narrow(self._activate(self._widen(hidden.to(self._dtype)))))
