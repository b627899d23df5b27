"""BERT's layers on their own weights, without the work that cannot affect a target's vector."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

BERT_LAYERS = ("BertLayer", "RobertaLayer", "XLMRobertaLayer", "CamembertLayer")


def without_padding(layers: Sequence[Any], hidden: Tensor, mask: Tensor) -> Tensor:
    """Run the layers on the real tokens alone, laid end to end. In a random batch, half are often padding."""
    if not layers:
        return hidden
    packed, lengths = hidden[mask], mask.sum(dim=1).tolist()
    for layer in layers:
        attention = layer.attention.self
        heads = (attention.num_attention_heads, attention.attention_head_size)
        projections = (
            project(packed).unflatten(-1, heads).transpose(0, 1)[None].split(lengths, dim=2)
            for project in (attention.query, attention.key, attention.value)
        )
        dropout = attention.dropout.p if attention.training else 0.0
        mixed = [scaled_dot_product_attention(q, k, v, dropout_p=dropout) for q, k, v in zip(*projections, strict=True)]
        packed = _rest_of_layer(layer, torch.cat([one[0].transpose(0, 1) for one in mixed]), packed)
    return packed.new_zeros(hidden.shape).index_put((mask,), packed)


def layer_at_targets(layer: Any, hidden: Tensor, mask: Tensor, at_targets: Tensor) -> Tensor:
    """A BERT layer's output at the targets alone.

    With so few queries it is far cheaper to carry them back through the key matrix, and to apply the value matrix
    after the weighted sum, than to project every token. The key bias shifts all scores alike, so it drops out.
    """
    attention = layer.attention.self
    heads = (attention.num_attention_heads, attention.attention_head_size)
    queries = attention.query(at_targets).unflatten(-1, heads) / heads[1] ** 0.5
    probes = torch.einsum("bqhd,hdm->bqhm", queries, attention.key.weight.unflatten(0, heads))
    scores = torch.einsum("bqhm,btm->bqht", probes, hidden).masked_fill(~mask[:, None, None], -torch.inf)
    weights = attention.dropout(scores.softmax(dim=-1))
    mixed = torch.einsum("bqht,btm->bqhm", weights, hidden)
    values = torch.einsum("bqhm,hdm->bqhd", mixed, attention.value.weight.unflatten(0, heads))
    values = values + weights.sum(dim=-1, keepdim=True) * attention.value.bias.view(heads)
    return _rest_of_layer(layer, values, at_targets)


def _rest_of_layer(layer: Any, by_head: Tensor, given: Tensor) -> Tensor:
    attended = layer.attention.output(by_head.flatten(-2), given)
    return layer.output(layer.intermediate(attended), attended)
