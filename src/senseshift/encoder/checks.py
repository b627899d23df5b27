"""Checks that an encoder suits a job, made before it is used."""

from collections.abc import Sequence
from pathlib import Path

from senseshift.cache import Cache
from senseshift.encoder.pretrained import Encoder
from senseshift.errors import InputError


def check_encoder(encoder: Encoder, cache: Cache, top_layers: int | None = 0) -> None:
    """Try an encoder on a few tokens, and refuse a decoder or a model whose top layers cannot train alone.

    `top_layers` is how many layers will train, or None for all. The cache remembers an encoder that passed.
    """

    def probe(folder: Path) -> None:
        import torch

        from senseshift.encoder.tunable import TunableEncoder

        model = encoder.model()
        with torch.no_grad():
            one, other = model(input_ids=torch.tensor([[3, 4, 5, 6], [3, 4, 7, 8]])).last_hidden_state[:, 1]
        if torch.allclose(one, other, rtol=0, atol=1e-5):
            raise InputError(
                f"{encoder.name} is a decoder: it sees nothing after the target. Set model.encoder to a BERT-like one."
            )
        if top_layers != 0:
            TunableEncoder(model, top_layers)

    cache.entry("encoders", (check_encoder, encoder, top_layers), probe)


def check_layers(layers: Sequence[int], depth: int) -> None:
    """Refuse an empty list of layers, or one that names a layer which an encoder of this depth lacks."""
    if not layers or not all(-depth - 1 <= layer <= depth for layer in layers):
        raise InputError(
            f"model.layer={list(layers)} does not fit an encoder with layers 0 to {depth}. -1 is the last."
        )
