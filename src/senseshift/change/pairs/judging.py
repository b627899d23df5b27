"""Has a pair scorer judge a sample of each word's uses, and turns its answers into a space for each period."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from senseshift.change.pairs.memory import Pair, PairMemory
from senseshift.change.space import Space, UseSample, documents_of, ids_of
from senseshift.corpus.source import Quotation
from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint
from senseshift.terminal import progress

#: A scorer gets so many pairs in one call. A run that is stopped loses the answers of that call alone.
PAIRS_AT_ONCE = 128

PairScorer = Callable[[list[Usage], list[Usage]], Sequence[float] | np.ndarray]


@dataclass(frozen=True)
class PairSpace(Space):
    """One period's sampled uses, with a scorer's similarities in place of cosines. Its `vectors` serve for pictures."""

    #: For each word, the similarities among its sampled uses of all periods. A pair that was not scored is NaN.
    scored: Mapping[str, np.ndarray] = field(default_factory=dict)
    #: For each word, the rows of that matrix that are this period's uses.
    rows: Mapping[str, np.ndarray] = field(default_factory=dict)
    #: For each word, this period's uses.
    usages: UseSample = field(default_factory=dict)

    def similarities(self, word: str, other: Space) -> np.ndarray:
        """Return the scorer's similarity between each of a word's uses here and each of its uses in another period."""
        assert isinstance(other, PairSpace)
        return self.scored[word][np.ix_(self.rows[word], other.rows[word])]

    def is_copy(self, word: str) -> np.ndarray:
        """Tell for each of a word's uses whether it has the text of an earlier one."""
        digests = np.array([use.digest for use in self.usages[word]])
        return np.tril(digests[:, None] == digests, -1).any(axis=1)


def uses_within(max_pairs: int) -> int:
    """Return the most uses that each of two periods can give, if all pairs among them are at most `max_pairs`."""
    # 2n uses make n (2n - 1) pairs.
    return (1 + math.isqrt(1 + 8 * max_pairs)) // 4


def pairs_to_score(samples: Sequence[UseSample], word: str) -> np.ndarray:
    """Return a matrix over a word's sampled uses of all periods, which is true for each pair that is scored.

    Those are the pairs within a period, between neighbouring periods, and between the first and the last.
    """
    periods = _periods_of(samples, word)
    apart = np.abs(periods[:, None] - periods)
    return np.triu((apart <= 1) | (apart == len(samples) - 1), 1)


def judge(samples: Sequence[UseSample], words: Sequence[str], scorer: PairScorer, memory: PairMemory) -> list[Space]:
    """Score the pairs of these words' sampled uses, as far as `memory` lacks them, and return each period's space."""
    scored = {}
    with progress("Scoring pairs of uses", sum(pairs_to_score(samples, word).sum() for word in words)) as advance:
        for word in words:
            scored[word] = _similarities(samples, word, scorer, memory, advance)
    spaces: list[Space] = []
    for period, sample in enumerate(samples):
        own = {word: sample[word] for word in words if word in sample}
        periods = {word: _periods_of(samples, word) for word in own}
        rows = {word: np.flatnonzero(periods[word] == period) for word in own}
        profiles = (_profiles(scored[word], np.isin(periods[word], [0, len(samples) - 1]))[rows[word]] for word in own)
        vectors = np.fromiter(profiles, dtype=object)
        space = PairSpace(
            list(own), vectors, documents=documents_of(own), ids=ids_of(own), scored=scored, rows=rows, usages=own
        )
        spaces.append(space)
    return spaces


def _periods_of(samples: Sequence[UseSample], word: str) -> np.ndarray:
    """Return the number of the period of each of a word's sampled uses."""
    return np.repeat(np.arange(len(samples)), [len(sample.get(word, ())) for sample in samples])


def _similarities(
    samples: Sequence[UseSample], word: str, scorer: PairScorer, memory: PairMemory, advance: Callable[[float], None]
) -> np.ndarray:
    """Return the symmetric matrix of similarities among a word's sampled uses, with NaN where a pair is not scored."""
    uses = [use for sample in samples for use in sample.get(word, ())]
    digests = list(map(_digest, uses))
    by_digest = dict(zip(digests, uses, strict=True))
    rows, columns = np.nonzero(pairs_to_score(samples, word))
    # A pair's order must not follow the periods, or a scorer that minds the order would find change everywhere.
    ends = ((digests[row], digests[column]) for row, column in zip(rows, columns, strict=True))
    pairs: list[Pair] = [(min(both), max(both)) for both in ends]
    known = memory.read(word)
    missing = [pair for pair in dict.fromkeys(pairs) if pair not in known]
    advance(len(pairs) - len(missing))
    for start in range(0, len(missing), PAIRS_AT_ONCE):
        batch = missing[start : start + PAIRS_AT_ONCE]
        first = [by_digest[one] for one, _ in batch]
        second = [by_digest[other] for _, other in batch]
        answers = _as_numbers(scorer(first, second), len(batch))
        sound = dict(itertools.compress(zip(batch, answers.tolist(), strict=True), np.isfinite(answers)))
        memory.add(word, sound)
        if len(sound) < len(batch):
            bad = np.flatnonzero(~np.isfinite(answers))[0]
            raise InputError(
                f"The model's similarities gave {answers[bad]} for the uses {first[bad].id} and {second[bad].id}. "
                "Each pair needs a finite number. The other answers are kept for the next run."
            )
        known |= sound
        advance(len(batch))
    matrix = np.full((len(uses), len(uses)), np.nan)
    matrix[rows, columns] = matrix[columns, rows] = [known[pair] for pair in pairs]
    return matrix


def _digest(use: Usage) -> str:
    """Return a digest of all of a use that a scorer's answer may depend on."""
    # In a corpus, the same text has other neighbours under another spelling, layer or case.
    counted = (use.before, use.after) if isinstance(use, Quotation) else ()
    return fingerprint(use.text, use.start, use.end, use.year, *counted)[:16]


def _as_numbers(answers: object, count: int) -> np.ndarray:
    """Return a scorer's answers as an array, and refuse anything but one number for each of `count` pairs."""
    try:
        numbers = np.asarray(answers, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The model's similarities must return a list of numbers: {error}") from error
    if numbers.shape != (count,):
        raise InputError(
            f"The model's similarities must return one number for each pair. For {count} pairs it gave the shape "
            f"{numbers.shape}."
        )
    return numbers


def _profiles(similarities: np.ndarray, is_pictured: np.ndarray) -> np.ndarray:
    """Return for each use its centred similarities to the pictured ones, so that like uses get like vectors."""
    known = similarities[np.isfinite(similarities)]
    filled = np.nan_to_num(similarities, nan=known.mean() if len(known) else 0)
    np.fill_diagonal(filled, filled.max(axis=1))
    profiles = filled[:, is_pictured]
    return profiles - profiles.mean(axis=1, keepdims=True) if is_pictured.any() else profiles
