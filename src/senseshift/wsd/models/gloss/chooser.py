"""Chooses a use's lemma and part of speech among those that its form can have."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from senseshift.wsd.models.gloss.scorer import ABSENT

#: Where fitting starts, and stays without examples: the weights of an entry's features, in their order.
_PRIOR = (1.0, 0.5, 0.0)
#: How strongly the vectors of the parts of speech may be pulled towards 0.
_PENALTIES = (0.3, 0.1, 0.03, 0.01)
_MOST_STEPS = 100


class Rivals(NamedTuple):
    """The entries that some uses can belong to. All but `vectors` are uses × entries, filled up with zeros."""

    #: Each use's standardised vector.
    vectors: Tensor
    #: The logarithm of how often the entry had this form, how well its senses fit the use, and whether it is spelt so.
    features: Tensor
    #: The number of the entry's part of speech.
    pos: Tensor
    is_entry: Tensor

    @classmethod
    def of(cls, vectors: Tensor, features: Tensor, pos: Tensor, sizes: Sequence[int]) -> "Rivals":
        """Group the rows of `features` and `pos`, of which each use has as many as `sizes` says."""
        columns = features, pos, torch.ones(len(pos), dtype=torch.bool)
        return cls(vectors, *(pad_sequence(list(column.split(list(sizes))), batch_first=True) for column in columns))

    def rows(self, rows: slice) -> "Rivals":
        """Return the entries of some of the uses."""
        return Rivals(*(tensor[rows] for tensor in self))


class EntryChooser(nn.Module):
    """Scores each entry by its features, and by how much the use's vector looks like its part of speech.

    This is a conditional logit model. Saved models hold the names of this module's attributes, so those must stay.
    """

    def __init__(self, width: int, parts_of_speech: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.tensor(_PRIOR))
        self.pos_vectors = nn.Parameter(torch.zeros(width, parts_of_speech))

    def forward(self, rivals: Rivals) -> Tensor:
        """Return each use's scores for its entries."""
        of_pos = (rivals.vectors @ self.pos_vectors).gather(1, rivals.pos)
        return (rivals.features @ self.weights + of_pos).masked_fill(~rivals.is_entry, ABSENT)

    def fit(self, rivals: Rivals, right: Tensor) -> None:
        """Fit the weights to uses whose right entry is in the column `right`. The last fifth chooses the penalty."""
        cut = len(right) - len(right) // 5
        losses = []
        for penalty in _PENALTIES:
            self._minimise(rivals.rows(slice(cut)), right[:cut], penalty)
            losses.append(cross_entropy(self(rivals)[cut:], right[cut:], reduction="sum").item())
        self._minimise(rivals, right, _PENALTIES[losses.index(min(losses))])

    @torch.enable_grad()
    def _minimise(self, rivals: Rivals, right: Tensor, penalty: float) -> None:
        optimiser = torch.optim.LBFGS(self.parameters(), max_iter=_MOST_STEPS, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimiser.zero_grad()
            distance = (self.weights - torch.tensor(_PRIOR)).square().sum() + penalty * self.pos_vectors.square().sum()
            value = cross_entropy(self(rivals), right, reduction="sum") + distance
            value.backward()
            return value

        optimiser.step(loss)
