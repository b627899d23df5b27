"""Gathers each word's evidence from the texts and from the model's vectors."""

from collections.abc import Mapping, Sequence

from senseshift.change.evidence.company import company_of
from senseshift.change.evidence.contexts import contexts_of
from senseshift.change.evidence.neighbours import nearest_neighbours, picture_of
from senseshift.change.evidence.records import PeriodEvidence, WordEvidence
from senseshift.change.space import Space
from senseshift.corpus.period import Period

#: So many words get a picture, which takes more room on the page than all the rest of a word's evidence.
PICTURED = 100


def gather_evidence(
    words: Sequence[str],
    periods: Sequence[Period],
    spaces: Sequence[Space],
    min_uses: int,
    seed: int,
    split_years: Mapping[str, int] | None = None,
) -> list[WordEvidence]:
    """Return the evidence for each word, in the order given.

    Args:
        words: The words, the most important first.
        periods: The periods. A search over years has one, which holds all documents.
        spaces: The model's vectors in each period, or in a search before and after each word's year.
        min_uses: Words with fewer uses are mostly kept out of the neighbours.
        seed: The seed by which a frequent word's uses are sampled.
        split_years: In a search, each word's first year of the later side.
    """
    counts = [period.frequencies for period in periods]
    if split_years is not None:
        # On average, each side has half of a word's uses.
        counts = [counts[0] / 2] * 2
    neighbours = [nearest_neighbours(space, own, words, min_uses) for space, own in zip(spaces, counts, strict=True)]
    pictured = set(words[:PICTURED])
    vocabulary, contexts = contexts_of(words, periods, seed, split_years)
    evidence = {}
    for word, on_each_side in contexts:
        sides = []
        for own, near in zip(on_each_side, neighbours, strict=True):
            company = company_of(word, own, [other for other in on_each_side if other is not own], vocabulary)
            side = PeriodEvidence(
                neighbours=near.get(word, []),
                collocates=company.collocates,
                phrases=company.phrases,
                examples=company.examples,
                uses=own.uses,
                documents=own.documents,
                per_million=own.per_million,
            )
            sides.append(side)
        ends = [sides[0].neighbours, sides[-1].neighbours]
        picture = picture_of(word, [spaces[0], spaces[-1]], ends) if word in pictured else []
        evidence[word] = WordEvidence(word, sides, picture)
    return [evidence[word] for word in words]
