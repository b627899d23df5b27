"""Where a WSD model went wrong: confusion matrices, and errors in context."""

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
    #: Most frequent first. Rarer ones may be pooled in a last row and column, which `senses` does not name.
    senses: list[str]
    #: By gold sense, then by predicted sense.
    counts: list[list[int]]
    right: int
    total: int


@dataclass(frozen=True)
class Mistake:
    """A test example that the model got wrong."""

    id: str
    lemma: str
    document: str | None
    context: Excerpt
    gold: tuple[str, ...]
    predicted: str
    probability: float | None


def confusions(result: WsdResult) -> list[Confusion]:
    """The matrices of the most tested words."""
    pairs: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for lemma, gold, predicted, count in result.tables["confusion"].itertuples(index=False):
        pairs[lemma][gold, predicted] = count
    most_tested = sorted(pairs, key=lambda lemma: -pairs[lemma].total())[:_MOST_WORDS]
    return [_confusion(lemma, pairs[lemma]) for lemma in sorted(most_tested)]


def _confusion(lemma: str, pairs: Counter[tuple[str, str]]) -> Confusion:
    frequency: Counter[str] = Counter()
    for (gold, predicted), count in pairs.items():
        frequency.update({gold: count})
        frequency.setdefault(predicted, 0)
    size = min(len(frequency), _MOST_SENSES)
    senses = [sense for sense, _ in frequency.most_common(size if size == len(frequency) else size - 1)]
    place = {sense: index for index, sense in enumerate(senses)}
    counts = [[0] * size for _ in range(size)]
    for (gold, predicted), count in pairs.items():
        counts[place.get(gold, -1)][place.get(predicted, -1)] += count
    right = sum(count for (gold, predicted), count in pairs.items() if gold == predicted)
    return Confusion(lemma, senses, counts, right, pairs.total())


def confident_mistakes(result: WsdResult) -> list[Mistake]:
    """The errors with the highest probability, each example once. Without probabilities, a fixed random sample."""
    wrong = result.predictions[result.predictions.correct == 0].sample(frac=1, random_state=0)
    wrong = wrong.astype({"probability": "float64"}).sort_values("probability", ascending=False, kind="stable")
    mistakes = []
    for row in wrong.drop_duplicates("id").head(_MOST_ERRORS).itertuples():
        usage = result.usages[row.id]
        mistakes.append(
            Mistake(
                id=usage.id,
                lemma=usage.lemma,
                document=usage.document,
                context=excerpt(usage),
                gold=usage.senses,
                predicted=row.predicted,
                probability=row.probability if row.probability == row.probability else None,
            )
        )
    return mistakes
