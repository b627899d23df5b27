"""Scores each candidate sense of a use from the use's vector."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.wsd.model import Guess
from senseshift.wsd.models.gloss.senses import SenseTable

#: Cosines are multiplied by this to become scores.
_SHARPNESS = 20
#: Where training starts: the weights of the logarithms of a sense's count and of its rank.
_PRIOR = (0.4, -1.2)
#: The score of a sense that is no candidate.
ABSENT = -1e9


class SenseScorer(nn.Module):
    """Scores a sense by its cosine with the use, plus what its count in training and its rank in the dictionary say.

    `learned` is the number of vectors that are learned for codes and for senses without a gloss. Saved models hold the
    names of this module's attributes, so those must stay.
    """

    def __init__(self, width: int, gloss_width: int, learned: int) -> None:
        super().__init__()
        # A few huge dimensions would otherwise decide every cosine.
        self.centre = nn.Buffer(torch.zeros(width))
        self.scale = nn.Buffer(torch.ones(width))
        self.gloss_centre = nn.Buffer(torch.zeros(gloss_width))
        self.projection = nn.Parameter(nn.init.orthogonal_(torch.empty(gloss_width, width)))
        self.learned = nn.Parameter(torch.zeros(learned + 1, width))
        self.prior = nn.Parameter(torch.tensor(_PRIOR))

    def forward(self, vectors: Tensor, choices: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Return each use's scores for its own candidate senses, and its likeness to all senses in the batch."""
        with torch.autocast(vectors.device.type, enabled=False):  # 16 bits would make ties
            uses = self.standardised(vectors)
            likeness = _SHARPNESS * uses @ self.sense_vectors(choices).T
            scores = likeness.gather(1, choices["columns"]) + choices["features"] @ self.prior
        return scores.masked_fill(~choices["is_candidate"], ABSENT), likeness

    def sense_vectors(self, choices: dict[str, Tensor]) -> Tensor:
        """Return the vector of each distinct sense in a batch, in the space of the standardised uses."""
        glosses = normalize((choices["glosses"] - self.gloss_centre) @ self.projection, dim=1)
        learned = nn.functional.embedding(choices["learned"], self.learned, padding_idx=0).sum(dim=1)
        return glosses * choices["has_gloss"][:, None] + learned

    def standardised(self, vectors: Tensor) -> Tensor:
        """Return the uses' vectors with each dimension standardised, at length 1."""
        return normalize((vectors.float() - self.centre) / self.scale, dim=1)


class Candidates:
    """Lays out the candidate senses of uses as tensors for the scorer, and turns its scores into guesses."""

    def __init__(self, senses: SenseTable, gloss_vectors: np.ndarray) -> None:
        self.senses = senses
        #: A row for each of `senses.glosses`.
        self.gloss_vectors = gloss_vectors
        self._counts = torch.tensor(senses.counts)
        self._ranks = torch.tensor([sense.rank or 1 for sense in senses.inventory.senses])

    def choices(self, usages: Sequence[Usage], training: bool = False) -> dict[str, Tensor]:
        """Return the padded tensors that describe each use's candidate senses, and mark the right ones.

        In training, senses of other parts of speech are candidates too, and a use does not count towards its sense's
        frequency.
        """
        senses = self.senses
        names = self.senses.inventory.senses
        candidates = [senses.candidates(use.lemma, None if training else use.pos) for use in usages]
        of_pos = [senses.candidates(use.lemma, use.pos) for use in usages]
        distinct = list(dict.fromkeys(senses.parts[number] for own in candidates for number in own))
        column = {parts: number for number, parts in enumerate(distinct)}
        parts = _padded(distinct)
        numbers = _padded(candidates)
        right = (use.senses[:1] if training else use.senses for use in usages)
        accepted = _padded([[names[n].name in gold for n in own] for own, gold in zip(candidates, right, strict=True)])
        counts = self._counts[numbers] - accepted.long() * training
        has_gloss = parts[:, 0] > 0
        glosses = np.zeros((len(parts), self.gloss_vectors.shape[1]), np.float32)
        glosses[has_gloss.numpy()] = self.gloss_vectors[parts[has_gloss, 0].numpy() - 1]
        return {
            # These three have a row for each distinct sense in the batch.
            "glosses": torch.from_numpy(glosses),
            "has_gloss": has_gloss,
            "learned": parts[:, 1:],
            # These are uses × candidates. `columns` gives each candidate's row among the distinct senses.
            "columns": _padded([[column[senses.parts[number]] for number in own] for own in candidates]),
            "features": torch.stack([(counts + 0.5).log(), self._ranks[numbers].log()], dim=-1),
            "is_candidate": _padded([[True] * len(own) for own in candidates]),
            "accepted": accepted,
            "has_pos": _padded([[n in fitting for n in own] for own, fitting in zip(candidates, of_pos, strict=True)]),
        }

    def guesses(self, usages: Sequence[Usage], scores: Tensor) -> list[Guess]:
        """Return each use's best-scored sense, with its probability among the candidates."""
        if not scores.isfinite().all():
            raise InputError("Training diverged. Lower model.learning_rate.")
        best = scores.softmax(dim=1).max(dim=1)
        guesses = []
        for use, column, probability in zip(usages, best.indices.tolist(), best.values.tolist(), strict=True):
            number = self.senses.candidates(use.lemma, use.pos)[column]
            guesses.append(Guess(self.senses.inventory.senses[number].name, probability))
        return guesses


def _padded(rows: Sequence[Sequence[int]]) -> Tensor:
    """Stack rows of different lengths into a tensor, filled up with zeros."""
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
