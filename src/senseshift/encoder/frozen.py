"""A frozen encoder's forward pass, with the work left out that no caller reads."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, linear, scaled_dot_product_attention

from senseshift.encoder.device import Hardware
from senseshift.encoder.tunable import BERT_LAYERS

Sentences = Sequence[tuple[int, ...]]


class FrozenEncoder:
    """BERT and its kin skip padding and unwanted layers. Any other encoder runs whole, as transformers runs it."""

    def __init__(self, model: Any, hardware: Hardware, device: torch.device) -> None:
        self.depth: int = model.config.num_hidden_layers
        self.width: int = model.config.hidden_size
        #: A CPU is fastest on what fits its caches, and a GPU on what fills all its cores.
        self.tokens_per_batch = 16384 if device.type == "cuda" else 1024
        self._hardware, self._device, self._padding = hardware, device, model.config.pad_token_id or 0
        layers = getattr(getattr(model, "encoder", None), "layer", ())
        if layers and type(layers[0]).__name__ in BERT_LAYERS and not model.config.is_decoder:
            self._model, self._embeddings = None, model.embeddings.to(device)
            self._layers = [_Layer(layer.to(device), hardware.dtype()) for layer in layers]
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
            with self._hardware.autocast(self._device):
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
        device = "cpu" if self._device.type == "mps" else self._device
        bags, offsets = torch.from_numpy(tokens).to(device), torch.from_numpy(starts).to(device)
        return torch.stack([embedding_bag(bags, hidden.to(device), offsets) for hidden in layers]).cpu().numpy()

    def _sent(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device)


class _Layer:
    """A BERT layer. Only its products are in `dtype`: the sums and norms that carry the outliers stay in float32."""

    def __init__(self, layer: Any, dtype: torch.dtype) -> None:
        attention = layer.attention.self
        self._heads, self._dtype = attention.num_attention_heads, dtype
        self._project = _Product(dtype, attention.query, attention.key, attention.value)
        self._mix, self._mix_norm = _Product(dtype, layer.attention.output.dense), layer.attention.output.LayerNorm
        self._widen, self._activate = _Product(dtype, layer.intermediate.dense), layer.intermediate.intermediate_act_fn
        self._narrow, self._norm = _Product(dtype, layer.output.dense), layer.output.LayerNorm

    def __call__(self, hidden: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        """`runs` gives the number and the length of each run of equally long sentences."""
        parts = self._project(hidden.to(self._dtype)).split([count * length for count, length in runs])
        attended = []
        for part, (count, length) in zip(parts, runs, strict=True):
            query, key, value = part.view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            attended.append(scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(len(part), -1))
        hidden = self._mix_norm(hidden + self._mix(torch.cat(attended)))
        return self._norm(hidden + self._narrow(self._activate(self._widen(hidden.to(self._dtype)))))


class _Product:
    """Linear layers side by side, with their weights cast and laid out once."""

    def __init__(self, dtype: torch.dtype, *linears: Any) -> None:
        self._weight = torch.cat([one.weight.detach().to(dtype) for one in linears])
        self._bias = torch.cat([one.bias.detach().to(dtype) for one in linears])
        # As torch's compiler does. On AMD's CPUs, oneDNN is twice as fast as the MKL behind `linear`.
        on_cpu = self._weight.device.type == "cpu" and torch.backends.mkldnn.is_available()
        if on_cpu and (dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()):
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, 1024)

    def __call__(self, rows: Tensor) -> Tensor:
        if self._weight.is_mkldnn:
            return torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, "none", [], "")
        return linear(rows, self._weight, self._bias)
