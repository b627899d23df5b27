"""Where a WSD model went wrong: confusion matrices, and errors in context."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from senseshift.report.render.page import Excerpt, excerpt
from senseshift.wsd.result import WsdResult

_MOST_WORDS = 100
_MOST_SENSES = 12
_MOST_ERRORS = 30


@dataclass(frozen=True)
class Confusion:
    """One word's confusion matrix."""

    lemma: str
    #: The senses, most frequent first. Rarer ones may be pooled in a last row and column, which has no name here.
    senses: list[str]
    #: The number of tests, with a row for each gold sense and a column for each predicted one.
    counts: list[list[int]]
    right: int
    total: int


@dataclass(frozen=True)
class Mistake:
    """A test example that the model got wrong."""

    id: str
    lemma: str
    #: Its author, title, year and line, as far as they are known.
    citation: str
    context: Excerpt
    gold: tuple[str, ...]
    predicted: str
    probability: float | None


def confusions(result: WsdResult) -> list[Confusion]:
    """Return the confusion matrices of the most tested words, in alphabetical order."""
    pairs: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for lemma, gold, predicted, count in result.tables["confusion"].itertuples(index=False):
        pairs[lemma][gold, predicted] = count
    most_tested = sorted(pairs, key=lambda lemma: -pairs[lemma].total())[:_MOST_WORDS]
    return [_confusion(lemma, pairs[lemma]) for lemma in sorted(most_tested)]


def _confusion(lemma: str, pairs: Counter[tuple[str, str]]) -> Confusion:
    """Build a word's matrix from the counts of its pairs of gold and predicted sense."""
    frequency: Counter[str] = Counter()
    for (gold, predicted), count in pairs.items():
        frequency.update({gold: count})
        frequency.setdefault(predicted, 0)
    size = min(len(frequency), _MOST_SENSES)
    # Where the senses are too many, the last row and column pool the rest.
    named = size if size == len(frequency) else size - 1
    senses = [sense for sense, _ in frequency.most_common(named)]
    place = {sense: index for index, sense in enumerate(senses)}
    counts = [[0] * size for _ in range(size)]
    for (gold, predicted), count in pairs.items():
        counts[place.get(gold, -1)][place.get(predicted, -1)] += count
    right = sum(count for (gold, predicted), count in pairs.items() if gold == predicted)
    return Confusion(lemma, senses, counts, right, pairs.total())


def confident_mistakes(result: WsdResult) -> list[Mistake]:
    """Return the errors that the model was surest of, each example once.

    For a model without probabilities, they are a fixed random sample.
    """
    wrong = result.predictions[result.predictions.correct == 0].sample(frac=1, random_state=0)
    wrong = wrong.astype({"probability": "float64"}).sort_values("probability", ascending=False, kind="stable")
    mistakes = []
    for row in wrong.drop_duplicates("id").head(_MOST_ERRORS).itertuples():
        usage = result.usages[row.id]
        mistakes.append(
            Mistake(
                id=usage.id,
                lemma=usage.lemma,
                citation=usage.citation,
                context=excerpt(usage),
                gold=usage.senses,
                predicted=row.predicted,
                probability=None if math.isnan(row.probability) else row.probability,
            )
        )
    return mistakes
