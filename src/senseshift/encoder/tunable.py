"""An encoder to fine-tune, with the work left out that cannot affect the targets' vectors."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence

from senseshift.encoder.inputs import Input
from senseshift.errors import InputError

#: transformers' classes of layer that are built like BERT's, and so allow the shortcuts.
BERT_LAYERS = ("BertLayer", "RobertaLayer", "XLMRobertaLayer", "CamembertLayer")


class TunableEncoder(nn.Module):
    """The trainable part of an encoder, which maps a batch to one vector for each use.

    Saved models hold the names of this module's attributes, so those must stay.

    Args:
        model: A model of transformers. It is taken apart, and cannot be used afterwards.
        top_layers: How many layers to hold, which then read the cached output of those below in place of token ids.
            None holds the whole encoder.
        shares_sentences: Whether the uses of one sentence share a row of the batch.
    """

    def __init__(self, model: Any, top_layers: int | None, shares_sentences: bool = False) -> None:
        super().__init__()
        self.shares_sentences = shares_sentences
        names = {weight: name for name, weight in model.named_parameters()}
        self.reads_states = top_layers is not None
        self.padding = 0 if self.reads_states else (model.config.pad_token_id or 0)
        probe = Input(tuple(range(3, 8)), 1, 3)
        with torch.no_grad():
            expected = model(input_ids=torch.tensor([probe.ids]), output_hidden_states=True)
        depth = model.config.num_hidden_layers
        layers = next((m for m in model.modules() if isinstance(m, nn.ModuleList) and len(m) == depth), nn.ModuleList())
        refusal = InputError(f"{type(model).__name__} cannot be run in parts. Use model.trainable_layers=all.")
        if top_layers is not None:
            if not layers:  # ALBERT has one set of weights for all of them
                raise refusal
            del layers[: depth - top_layers]
            model.embeddings = _AlreadyEmbedded()
            # ELECTRA widens its embeddings, and the cached states are wide already.
            model.embeddings_project = nn.Identity()
        in_layers = set(layers.parameters())
        self.is_bert = bool(layers) and type(layers[-1]).__name__ in BERT_LAYERS
        self.last_layer = layers.pop(-1) if self.is_bert and not shares_sentences else None
        self.model = model
        #: For each weight of the layers that it holds, its name in the whole model.
        self.layer_names = {name: names[weight] for name, weight in self.named_parameters() if weight in in_layers}
        # The model that was taken apart must still give the whole one's vector.
        states = None if top_layers is None else [expected.hidden_states[depth - top_layers][0].numpy()]
        try:
            with torch.no_grad():
                found = self(**self.collate([probe], states))
        except (RuntimeError, TypeError, AttributeError) as error:
            raise refusal from error
        if not torch.allclose(found, expected.last_hidden_state[:, probe.first : probe.last].mean(dim=1), atol=1e-3):
            raise refusal

    def fresh_copy(self, inputs: Iterable[Input]) -> "TunableEncoder":
        """Return a copy for one fit. It has only the embedding rows that `inputs` use, often under a tenth of them."""
        if self.reads_states:
            return copy.deepcopy(self)
        embedding = self.model.get_input_embeddings()
        used = sorted({self.padding, *(token for use in inputs for token in use.ids)})
        return copy.deepcopy(self, {id(embedding): _UsedRows(embedding, torch.tensor(used))})

    def completed(self, trained: dict[str, Tensor]) -> dict[str, Tensor]:
        """Return a whole state for this copy from another copy's trained one.

        Embedding rows that the other copy never used stay as they were pretrained.
        """
        state = self.state_dict()
        for name in (name.removesuffix("used") for name in trained if name.endswith(".used")):
            own = state[f"{name}used"]
            other = trained[f"{name}used"]
            rows = state[f"{name}weight"].clone()
            rows[torch.isin(own, other)] = trained[f"{name}weight"][torch.isin(other, own)]
            trained = trained | {f"{name}used": own, f"{name}weight": rows}
        return state | trained

    def collate(self, inputs: Sequence[Input], states: Sequence[np.ndarray] | None) -> dict[str, Tensor]:
        """Pad some uses into the arguments of `forward`. `states` has the cached array of each row, if any."""
        keys = [use.ids if self.shares_sentences else number for number, use in enumerate(inputs)]
        distinct = dict(zip(keys, inputs, strict=True))
        place = {key: number for number, key in enumerate(distinct)}
        rows = [torch.tensor(row) for row in states or (use.ids for use in distinct.values())]
        return {
            "sentences": torch.tensor([place[key] for key in keys]),
            "tokens": pad_sequence(rows, batch_first=True, padding_value=self.padding),
            "lengths": torch.tensor([len(row) for row in rows]),
            "targets": pad_sequence([torch.arange(use.first, use.last) for use in inputs], True, -1),
        }

    def forward(self, tokens: Tensor, lengths: Tensor, sentences: Tensor, targets: Tensor) -> Tensor:
        """Return each use's vector, which is the last layer's mean over the target's tokens.

        Args:
            tokens: The padded rows, as token ids or as cached states.
            lengths: The number of real tokens in each row.
            sentences: The row of each use.
            targets: The positions of each use's target in its row, padded with -1.
        """
        mask = torch.arange(tokens.shape[1], device=tokens.device) < lengths[:, None]
        given = "inputs_embeds" if self.reads_states else "input_ids"
        # On a GPU padding costs little, and a loop over sentences much.
        if self.is_bert and tokens.device.type == "cpu":
            read = mask
            if self.last_layer is None:
                read = mask & torch.zeros_like(mask).index_put((sentences[:, None], targets), torch.tensor(True))
            hidden = without_padding(self.model.encoder.layer, self.model.embeddings(**{given: tokens}), mask, read)
        else:
            # transformers reads a flat mask on the host, which then waits for the GPU. It passes a finished one on.
            ready = torch.where(mask, 0.0, -torch.inf)[:, None, None] if self.is_bert else mask
            hidden = self.model(**{given: tokens}, attention_mask=ready).last_hidden_state
        vectors = hidden[sentences[:, None], targets]
        if self.last_layer is not None:
            vectors = layer_at_targets(self.last_layer, hidden, mask, vectors)
        real = (targets >= 0)[..., None]
        return (vectors * real).sum(dim=1) / real.sum(dim=1)


class _AlreadyEmbedded(nn.Module):
    """Takes the place of an encoder's embeddings, when its input is the cached output of lower layers."""

    def forward(self, input_ids: Any = None, inputs_embeds: Any = None, *positions: Any, **others: Any) -> Tensor:
        """Return the cached states as they are."""
        return inputs_embeds


class _UsedRows(nn.Module):
    """An embedding that holds only the rows of the sorted token ids `used`."""

    def __init__(self, embedding: nn.Embedding, used: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(embedding.weight.detach()[used])
        self.used = nn.Buffer(used)

    def forward(self, ids: Tensor) -> Tensor:
        """Look up the vectors of token ids, all of which must be among those used."""
        return nn.functional.embedding(torch.searchsorted(self.used, ids), self.weight)


def without_padding(layers: Sequence[Any], hidden: Tensor, mask: Tensor, read: Tensor) -> Tensor:
    """Run BERT layers on the real tokens alone, and return their output padded again.

    In a random batch, half of the tokens are often padding. The last layer's output is computed only where `read` is
    true, and is 0 elsewhere.
    """
    if not layers:
        return hidden
    packed = hidden[mask]
    for layer in layers:
        wanted = read if layer is layers[-1] else mask
        asking = packed if wanted is mask else packed[wanted[mask]]
        attention = layer.attention.self
        queries = _by_sentence(attention.query(asking), wanted, attention.num_attention_heads)
        keys = _by_sentence(attention.key(packed), mask, attention.num_attention_heads)
        values = _by_sentence(attention.value(packed), mask, attention.num_attention_heads)
        dropout = attention.dropout.p if attention.training else 0.0
        # On a CPU, the gradient of attention takes five times as long in bfloat16.
        with torch.autocast("cpu", enabled=False):
            mixed = [
                scaled_dot_product_attention(*sentence, dropout_p=dropout)[0].transpose(0, 1)
                for sentence in zip(queries, keys, values, strict=True)
            ]
        packed = _rest_of_layer(layer, torch.cat(mixed), asking)
    return packed.new_zeros(hidden.shape).index_put((read,), packed)


def _by_sentence(packed: Tensor, mask: Tensor, heads: int) -> Sequence[Tensor]:
    """Split the rows of the tokens that `mask` marks into sentences, each as 1 × heads × tokens × size in float32."""
    return packed.float().unflatten(-1, (heads, -1)).transpose(0, 1)[None].split(mask.sum(dim=1).tolist(), dim=2)


def layer_at_targets(layer: Any, hidden: Tensor, mask: Tensor, at_targets: Tensor) -> Tensor:
    """Return a BERT layer's output at the targets alone, given its input at all tokens and at the targets.

    With so few queries it is far cheaper to carry them back through the key matrix, and to apply the value matrix after
    the weighted sum, than to project every token. The key bias shifts all scores alike, so it drops out.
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
    """Finish a BERT layer, from its attention heads' outputs and the input that it was given."""
    attended = layer.attention.output(by_head.flatten(-2), given)
    return layer.output(layer.intermediate(attended), attended)
