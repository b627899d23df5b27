"""From a use's vector to a score for each of its senses."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.wsd.model import Guess
from senseshift.wsd.models.gloss.senses import Senses

#: Turns cosines into scores.
_SHARPNESS = 20
#: Where training starts: the weights of the logarithms of a sense's count and of its rank.
_PRIOR = (0.4, -1.2)
ABSENT = -1e9


class Scorer(nn.Module):
    """The cosine of the use and the sense, plus what the sense's count and rank say."""

    def __init__(self, width: int, gloss_width: int, learned: int) -> None:
        super().__init__()
        # A few huge dimensions would else decide every cosine.
        self.centre, self.scale = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))
        self.gloss_centre = nn.Buffer(torch.zeros(gloss_width))
        self.projection = nn.Parameter(nn.init.orthogonal_(torch.empty(gloss_width, width)))
        self.learned = nn.Parameter(torch.zeros(learned + 1, width))
        self.prior = nn.Parameter(torch.tensor(_PRIOR))

    def forward(self, vectors: Tensor, choices: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Uses × their candidates, and uses × all of the batch's senses."""
        with torch.autocast(vectors.device.type, enabled=False):  # 16 bits would make ties
            glosses = normalize((choices["glosses"] - self.gloss_centre) @ self.projection, dim=1)
            learned = nn.functional.embedding(choices["learned"], self.learned, padding_idx=0).sum(dim=1)
            uses = normalize((vectors.float() - self.centre) / self.scale, dim=1)
            likeness = _SHARPNESS * uses @ (glosses * choices["has_gloss"][:, None] + learned).T
            scores = likeness.gather(1, choices["columns"]) + choices["features"] @ self.prior
        return scores.masked_fill(~choices["is_candidate"], ABSENT), likeness


class Chooser:
    """Lays out the candidates of some uses for the scorer, and reads its answers."""

    def __init__(self, senses: Senses, gloss_vectors: np.ndarray) -> None:
        """`gloss_vectors` has a row for each of `senses.glosses`."""
        self.senses, self.gloss_vectors = senses, gloss_vectors
        self._counts = torch.tensor(senses.counts)
        self._ranks = torch.tensor([sense.rank or 1 for sense in senses.inventory.senses])

    def choices(self, usages: Sequence[Usage], training: bool = False) -> dict[str, Tensor]:
        """In training, senses of other parts of speech are candidates too, and a use does not count itself."""
        senses, names = self.senses, self.senses.inventory.senses
        candidates = [senses.candidates(use.lemma, None if training else use.pos) for use in usages]
        of_pos = [senses.candidates(use.lemma, use.pos) for use in usages]
        distinct = list(dict.fromkeys(senses.parts[number] for own in candidates for number in own))
        column = {parts: number for number, parts in enumerate(distinct)}
        parts, numbers = _padded(distinct), _padded(candidates)
        right = (use.senses[:1] if training else use.senses for use in usages)
        accepted = _padded([[names[n].name in gold for n in own] for own, gold in zip(candidates, right, strict=True)])
        counts = self._counts[numbers] - accepted.long() * training
        has_gloss = parts[:, 0] > 0
        glosses = np.zeros((len(parts), self.gloss_vectors.shape[1]), np.float32)
        glosses[has_gloss.numpy()] = self.gloss_vectors[parts[has_gloss, 0].numpy() - 1]
        return {
            "glosses": torch.from_numpy(glosses),
            "has_gloss": has_gloss,
            "learned": parts[:, 1:],
            "columns": _padded([[column[senses.parts[number]] for number in own] for own in candidates]),
            "features": torch.stack([(counts + 0.5).log(), self._ranks[numbers].log()], dim=-1),
            "is_candidate": _padded([[True] * len(own) for own in candidates]),
            "accepted": accepted,
            "has_pos": _padded([[n in fitting for n in own] for own, fitting in zip(candidates, of_pos, strict=True)]),
        }

    def guesses(self, usages: Sequence[Usage], scores: Tensor) -> list[Guess]:
        if not scores.isfinite().all():
            raise InputError("Training diverged. Lower model.learning_rate.")
        sure, best = (values.tolist() for values in scores.softmax(dim=1).max(dim=1))
        numbers = (self.senses.candidates(use.lemma, use.pos)[at] for use, at in zip(usages, best, strict=True))
        return [Guess(self.senses.inventory.senses[n].name, p) for n, p in zip(numbers, sure, strict=True)]


def _padded(rows: Sequence[Sequence[int]]) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
