"""The loss on which the bi-encoder trains."""

from dataclasses import dataclass

from torch import Tensor
from torch.nn.functional import cosine_similarity, cross_entropy, layer_norm

from senseshift.wsd.models.gloss.scorer import ABSENT, SenseScorer

#: The weight of telling a use's code from all in its batch, which is how a word without senses of its own gets one.
_OTHER_CODES = 0.5
#: The weight of the loss in which all parts of speech compete, as they must in new text, which has no tags.
_OTHER_POS = 0.1


@dataclass(frozen=True)
class SenseLoss:
    """Sets a use's sense against its rivals, mostly those of its part of speech, and pulls the use to its gloss.

    Args:
        gloss_pull: The weight of the cosine distance between a use and its gloss.
        has_codes: Whether the senses are codes of a hierarchy that all words share.
    """

    gloss_pull: float
    has_codes: bool

    def __call__(self, scorer: SenseScorer, vectors: Tensor, choices: dict[str, Tensor]) -> Tensor:
        """Return the loss of a batch of uses, given their vectors and their candidate senses."""
        scores, likeness = scorer(vectors, choices)
        right = choices["accepted"].long().argmax(dim=1)
        sense = choices["columns"].gather(1, right[:, None])[:, 0]
        of_pos = scores.masked_fill(~(choices["has_pos"] | choices["accepted"]), ABSENT)
        loss = cross_entropy(of_pos, right).lerp(cross_entropy(scores, right), _OTHER_POS)
        if self.has_codes:
            loss = loss + _OTHER_CODES * cross_entropy(likeness, sense)
        if self.gloss_pull:
            distances = _distances(vectors, scorer.sense_vectors(choices)[sense])
            loss = loss + self.gloss_pull * (distances * choices["has_gloss"][sense]).mean()
        return loss


def _distances(vectors: Tensor, senses: Tensor) -> Tensor:
    """Return each use's cosine distance to its sense, after standardising each dimension over the batch's uses.

    With a fixed centre, all uses and senses could come close by drifting in one direction.
    """
    standardised = layer_norm(vectors.float().T, [len(vectors)], eps=1e-8).T
    return 1 - cosine_similarity(standardised, senses.float(), dim=1)
