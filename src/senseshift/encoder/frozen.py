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
from senseshift.encoder.products import frozen_product
from senseshift.encoder.tunable import BERT_LAYERS
from senseshift.errors import InputError

Sentences = Sequence[tuple[int, ...]]


class FrozenEncoder:
    """BERT and its kin skip padding and unwanted layers. Any other encoder runs whole, as transformers runs it."""

    def __init__(self, model: Any, hardware: Hardware, device: torch.device) -> None:
        self.depth: int = model.config.num_hidden_layers
        self.width: int = model.config.hidden_size
        #: A CPU is fastest on what fits its caches, and a GPU on what fills all its cores.
        #: Encoding lowers it when memory runs out.
        self.tokens_per_batch = 16384 if device.type == "cuda" else 1024
        self.device = device
        self._hardware = hardware
        self._padding = model.config.pad_token_id or 0
        layers = getattr(getattr(model, "encoder", None), "layer", ())
        if layers and type(layers[0]).__name__ in BERT_LAYERS and not model.config.is_decoder:
            self._model, self._embeddings = None, model.embeddings.to(device)
            self._layers = [_Layer(layer.to(device), hardware) for layer in layers]
            if hardware.precision == "int8":
                # The products find their outliers here, so that no sentence's vectors depend on another's.
                ids = np.linspace(0, model.config.vocab_size - 1, 256, dtype=int).reshape(16, 16)
                list(self.states(list(map(tuple, ids.tolist()))))
        elif hardware.precision == "int8":
            raise InputError(f"trainer.precision=int8 is for BERT and RoBERTa, not {type(model).__name__}. Use auto.")
        else:
            self._model = model.to(device)

    @torch.inference_mode()
    def states(self, sentences: Sentences) -> Iterator[Tensor]:
        """Each layer's tokens × dimensions in float32, from the embeddings up, with the sentences laid end to end.

        It is fastest where sentences of one length are neighbours.
        """
        lengths = np.array([len(ids) for ids in sentences])
        mask = np.arange(lengths.max()) < lengths[:, None]
        padded = np.full(mask.shape, self._padding)
        padded[mask] = list(itertools.chain(*sentences))
        # Indexing by the mask itself would make the host wait for a GPU.
        ids, real = self._sent(padded), self._sent(np.flatnonzero(mask))
        if self._model is not None:
            with self._hardware.autocast(self.device):
                output = self._model(input_ids=ids, attention_mask=self._sent(mask), output_hidden_states=True)
            yield from (hidden.flatten(0, 1)[real].float() for hidden in output.hidden_states)
            return
        runs = [(len(list(alike)), length) for length, alike in itertools.groupby(lengths.tolist())]
        hidden = self._embeddings(input_ids=ids).flatten(0, 1)[real]
        yield hidden
        for layer in self._layers:
            hidden = layer(hidden, runs)
            yield hidden

    def means(self, layers: Sequence[Tensor], spans: np.ndarray) -> np.ndarray:
        """Layers × spans × dimensions: the mean of the tokens from each span's start up to its end."""
        sizes = spans[:, 1] - spans[:, 0]
        starts = sizes.cumsum() - sizes
        tokens = np.arange(sizes.sum()) + np.repeat(spans[:, 0] - starts, sizes)
        # Apple's GPUs have no `embedding_bag` before torch 2.9.
        device = "cpu" if self.device.type == "mps" else self.device
        bags, offsets = torch.from_numpy(tokens).to(device), torch.from_numpy(starts).to(device)
        return torch.stack([embedding_bag(bags, hidden.to(device), offsets) for hidden in layers]).cpu().numpy()

    def _sent(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)


class _Layer:
    """A BERT layer. Only its products lose precision: the sums and norms that carry the outliers stay in float32."""

    def __init__(self, layer: Any, hardware: Hardware) -> None:
        attention = layer.attention.self
        self._heads, self._dtype = attention.num_attention_heads, hardware.dtype()
        product = functools.partial(frozen_product, hardware)
        self._project = product(attention.query, attention.key, attention.value)
        self._mix, self._mix_norm = product(layer.attention.output.dense), layer.attention.output.LayerNorm
        self._widen, self._activate = product(layer.intermediate.dense), layer.intermediate.intermediate_act_fn
        self._narrow, self._norm = product(layer.output.dense), layer.output.LayerNorm

    def __call__(self, hidden: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        """`runs` gives the number and the length of each run of equally long sentences."""
        parts = self._project(hidden.to(self._dtype)).split([count * length for count, length in runs])
        attended = []
        for part, (count, length) in zip(parts, runs, strict=True):
            query, key, value = part.view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            attended.append(scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(len(part), -1))
        hidden = self._mix_norm(hidden + self._mix(torch.cat(attended)))
        return self._norm(hidden + self._narrow(self._activate(self._widen(hidden.to(self._dtype)))))
