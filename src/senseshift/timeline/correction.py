"""The true shares of senses that lie behind a model's guesses, judged by how it erred on held-out examples.

The guesses and the tests are both samples. So both are drawn anew many times, and each draw is solved for the shares
that would give such guesses. Where the tests say little, the solution stays near the raw shares.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from senseshift.stats.document_counts import DocumentCounts

DRAWS = 800
_STEPS = 25
#: The raw shares weigh as much as so many uses of each sense.
_PRIOR_USES = 3
#: Each draw scatters that prior, as a Dirichlet distribution would: with this weight a sense on the raw shares,
#: and a little on every sense, since a model may never guess one that is there.
_PRIOR_AGREEMENT = 0.7
_PRIOR_FLOOR = 0.2
#: On works that it never saw, a model may guess blindly for this part of the uses, and for more where works lean.
_LEAST_BLINDNESS = 0.1
_MOST_BLINDNESS = 0.6
#: How closely such blind guesses follow the model's usual ones, as a number of uses.
_BLIND_AGREEMENT = 10
#: The weight of the overall error rates, which decide where the tested documents hardly differ in their senses.
_POOLED_WEIGHT = 0.05
#: Two senses are told apart if the guesses for their examples differ in at least this share of cases.
_LEAST_DIFFERENCE = 0.45
#: A sense that the model finds less often than this is confused with the one that it is mostly taken for.
_LEAST_RECALL = 0.3
#: A sense's examples must outweigh so many that say nothing.
_DOUBT = 2
#: A sense is not blurred by another that has under this part as many examples.
_NEGLIGIBLE = 0.25


@dataclass(frozen=True)
class ModelErrors:
    """How a model erred on one word in its tests."""

    #: The held-out examples, by document, right sense and predicted sense.
    tests: np.ndarray
    #: For each right sense, how many independent examples one of its examples is worth.
    worth: np.ndarray

    @classmethod
    def of(cls, tests: DocumentCounts, leaning: np.ndarray) -> "ModelErrors":
        """Build it from counts of predicted senses, in which the right sense takes the place of the period."""
        by_document = np.zeros((tests.document.max(initial=0) + 1, tests.periods, tests.periods))
        by_document[tests.document, tests.period] = tests.counts
        effective = tests.effective_uses(leaning).mean(axis=1)
        return cls(by_document, effective / by_document.sum(axis=(0, 2)).clip(1))

    def rates(self, unseen: float) -> np.ndarray:
        """Return the chance of each guess for each right sense, where this part of the uses is from unseen works.

        In works that it knows, a model leans towards the sense that prevails there. It so blurs a period less than its
        overall errors say, and undoing those would make a rare sense absent. For such works, the rates are fitted to
        how the guesses follow the senses from document to document.
        """
        overall = self.tests.sum(axis=0)
        right = self.tests.sum(axis=2)
        mixes = to_shares(right).T
        senses = mixes @ right + _POOLED_WEIGHT * np.diag(right.sum(axis=0))
        guesses = mixes @ self.tests.sum(axis=1) + _POOLED_WEIGHT * overall
        between_documents = to_shares(np.linalg.lstsq(senses, guesses)[0].clip(0))
        return unseen * to_shares(overall) + (1 - unseen) * between_documents

    @cached_property
    def confused(self) -> np.ndarray:
        """Whether the tests fail to tell each sense (a row) from each other sense (a column)."""
        confusion = self.tests.sum(axis=0)
        examples = confusion.sum(axis=1)
        # A sense with very few examples is taken to be guessed much as all uses are.
        rates = to_shares(confusion + _DOUBT * to_shares(confusion.sum(axis=0)))
        difference = np.abs(rates[:, None] - rates).sum(axis=2) / 2
        is_other = ~np.eye(len(examples), dtype=bool)
        confused = (difference < _LEAST_DIFFERENCE) & (examples >= _NEGLIGIBLE * examples[:, None])
        missed = np.flatnonzero(rates.diagonal() < _LEAST_RECALL)
        confused[missed, np.where(is_other, rates, -1)[missed].argmax(axis=1)] = True
        return confused & is_other


@dataclass(frozen=True)
class CorrectedShares:
    """The shares behind some guesses, by period and sense."""

    estimate: np.ndarray
    #: Plausible shares, with the draws on a first axis.
    draws: np.ndarray


def corrected_shares(
    errors: ModelErrors, guesses: np.ndarray, effective_uses: np.ndarray, unseen: np.ndarray, leaning: float
) -> CorrectedShares:
    """Estimate the true shares behind the guesses that a model made in each period.

    `guesses` has counts by period and sense. For each period, `effective_uses` says how many independent uses they
    are worth, and `unseen` which part of them is from works that the tests do not stand for. `leaning` is how
    strongly the documents lean to one sense.
    """
    rng = np.random.default_rng(0)
    senses = guesses.shape[1]
    raw = to_shares(guesses)
    is_confused = errors.confused.sum(axis=1) > 0
    examples = errors.tests.sum(axis=(0, 2)) * errors.worth
    confusion = errors.rates(np.average(unseen, weights=guesses.sum(axis=1))) * examples[:, None]
    # Half a right guess for each sense leaves one without examples as it was guessed.
    rates = draw_shares(confusion + 1 / senses + np.eye(senses) / 2, rng)
    guessed = draw_shares(raw * effective_uses[:, None] + 0.5 / senses, rng)
    prior = draw_shares(_PRIOR_AGREEMENT * senses * raw + _PRIOR_FLOOR, rng)
    # A period's guesses tell no more than the fewer of its uses and the tests.
    evidence = 1 / (1 / effective_uses.clip(1e-9) + 1 / (examples.sum() + 1))

    # Half of the draws also doubt what nothing measures. They widen the intervals, and leave the estimate alone.
    is_doubting = np.tile([False, True], DRAWS // 2).reshape(-1, 1, 1)
    prior[1::2] = _dealt_anew(prior, is_confused, rng)[1::2]
    most_blindness = min(_LEAST_BLINDNESS + leaning, _MOST_BLINDNESS)
    blindness = is_doubting * rng.uniform(0, most_blindness, (DRAWS, 1, 1)) * unseen[:, None]
    usual_guesses = _BLIND_AGREEMENT * to_shares(confusion.sum(axis=0)) + _PRIOR_FLOOR
    model = _DrawnErrors(rates, blindness, draw_shares(np.broadcast_to(usual_guesses, raw.shape), rng))

    shares = model.solve(guessed, prior, evidence / (_PRIOR_USES * senses))
    # A sense that the model can tell, and never guessed, has no share.
    estimate = to_shares(np.median(shares[::2], axis=0) * ((guesses > 0) | is_confused))
    # The more senses a model confuses, the less sure is the correction of the others. Up to half of it is given up.
    estimate += is_confused.mean() / 2 * (raw - estimate)
    # The prior keeps every share above 0. Yet a sense may be absent wherever errors alone would give its guesses.
    is_present = (guessed > model.false_guesses(shares)) | is_doubting & is_confused
    return CorrectedShares(estimate, to_shares(shares * is_present).astype(np.float32))


@dataclass(frozen=True)
class _DrawnErrors:
    """Ways in which a model may err, with the draws on the first axis of each array."""

    #: The chance of each guess for each right sense.
    rates: np.ndarray
    #: In each period, the part of the uses that the model guesses blindly, and what it then guesses.
    blindness: np.ndarray
    blind_guesses: np.ndarray

    def solve(self, guessed: np.ndarray, prior: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the shares that best explain the guessed ones, which in each period weigh so much beside the prior.

        This is expectation maximisation: each guess is split among the senses that could have caused it.
        """
        sight = 1 - self.blindness
        blind = self.blindness * self.blind_guesses
        shares = (guessed + prior) / 2
        for _ in range(_STEPS):
            surprise = guessed / (sight * (shares @ self.rates) + blind + 1e-12)
            support = sight * (surprise @ self.rates.transpose(0, 2, 1)) + _sum_of_senses(surprise * blind)
            shares = to_shares(weights[:, None] * shares * support + prior)
        return shares

    def false_guesses(self, shares: np.ndarray) -> np.ndarray:
        """Return how often each sense would be guessed if it were absent, and the others kept their proportions."""
        recalls = self.rates.diagonal(axis1=1, axis2=2)[:, None]
        by_others = (shares @ self.rates - shares * recalls) / (1 - shares).clip(1e-9)
        return (1 - self.blindness) * by_others + self.blindness * self.blind_guesses


def _dealt_anew(shares: np.ndarray, is_confused: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Share out at random what the confused senses hold between them, since their guesses do not say whose it is."""
    parts = draw_shares(np.broadcast_to(is_confused / 2, shares.shape[1:]), rng)
    return np.where(is_confused, parts * _sum_of_senses(shares * is_confused), shares)


def draw_shares(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw shares from the Dirichlet distribution of each row of weights, with the draws on a new first axis."""
    return to_shares(rng.standard_gamma(weights, (DRAWS, *weights.shape)))


def to_shares(counts: np.ndarray) -> np.ndarray:
    """Scale counts along their last axis so that they sum to 1. Rows of zeros stay as they are."""
    totals = _sum_of_senses(counts)
    return counts / np.where(totals > 0, totals, 1)


def _sum_of_senses(values: np.ndarray) -> np.ndarray:
    # Over so short an axis, a product is several times as fast as `sum`.
    return values @ np.ones((values.shape[-1], 1))
