"""Adjusted counts: the true shares that would have given a model's guesses, by how it erred on held-out examples."""

import numpy as np
import scipy

DRAWS = 4000
_SIGNIFICANT = 0.05
# A period's share of the senses that the model cannot see is known about as well as from so many uses.
_PRIOR_USES = 5
# Of the overall error rates, which decide where the documents hardly differ in their senses.
_POOLED_WEIGHT = 0.05


class Correction:
    """Undoes one model's errors on one word. Counts are arrays of periods × senses.

    The senses that the model did not learn to recognise form one class, within which nothing can be corrected.
    """

    def __init__(self, tests: np.ndarray) -> None:
        """`tests` counts the held-out examples by document, right sense and predicted sense."""
        self.recognised = _recognised_in(tests.sum(axis=0))
        classes = np.eye(tests.shape[1])[:, self.recognised]
        self._classes = classes if self.recognised.all() else np.column_stack([classes, ~self.recognised])
        by_document, self._tests = self._classes.T @ tests @ self._classes, tests.sum(axis=(0, 2))
        self._confusion = confusion = by_document.sum(axis=0)
        #: How many classes the guesses tell of: all, or all but the last.
        self._solved = len(confusion) - int(not (self.recognised.any() and _recognised_in(confusion)[-1]))
        self._correlation = _correlation_within(by_document)
        if self._correlation:
            sizes = by_document.sum(axis=(1, 2))
            worth = self._worth(sizes.sum(), (sizes * (sizes - 1)).sum())
            self._confusion = _rates_between(by_document) * confusion.sum(axis=1, keepdims=True) * worth

    def adjusted(self, counts: np.ndarray) -> np.ndarray:
        """The counts without errors: none negative, and with each period's total."""
        guessed, solved = counts @ self._classes, self._solved
        rates = _rows_to_one(self._confusion)
        found = guessed.copy()
        for seen, own in zip(guessed, found, strict=True):
            if solved and (total := seen[:solved].sum()):
                weights = 1 / np.sqrt(seen + 1)
                fit = scipy.optimize.nnls(
                    (rates[:solved] * weights).T, (seen - seen[solved:] @ rates[solved:]) * weights
                )[0]
                own[:solved] = total * fit / fit.sum() if fit.any() else seen[:solved]
        within = _rows_to_one((counts + 1e-9 * self._tests) * ~self.recognised) + self.recognised
        return (found @ self._classes.T * within).round(6)

    def draws(self, counts: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """Draws × periods × senses of plausible counts, given the chance in the guesses and in the tests.

        `pairs` counts each period's ordered pairs of uses from one document. A sense that is not recognised has the
        count of its whole class.
        """
        rng, solved = np.random.default_rng(0), self._solved
        guessed, totals = counts @ self._classes, counts.sum(axis=1, keepdims=True)
        if not solved:
            return np.broadcast_to(totals, (DRAWS, *counts.shape))
        rates = _plausible_shares(self._confusion, rng)
        seen = _plausible_shares(guessed * self._worth(totals, pairs[:, None]), rng)
        unseen = np.zeros((DRAWS, len(counts), 0))
        if solved < len(self._confusion):
            usual = np.maximum(_rows_to_one(guessed)[:, -1:], self._confusion[-1].sum() / self._confusion.sum())
            usual = usual.clip(1e-6, 1 - 1e-6)
            unseen = rng.beta(_PRIOR_USES * usual, _PRIOR_USES * (1 - usual), (DRAWS, *usual.shape))
        ridge = 1e-9 * np.eye(solved)  # a class may draw no right guess at all
        shares = (seen - unseen @ rates[:, solved:])[..., :solved] @ np.linalg.inv(rates[:, :solved, :solved] + ridge)
        return np.concatenate([shares, unseen], axis=2).clip(0, 1) @ self._classes.T * totals

    def _worth(self, uses: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """Of one use, in independent ones: the inverse of Kish's design effect."""
        return 1 / (1 + self._correlation * pairs / np.maximum(uses, 1))


def _correlation_within(tests: np.ndarray) -> float:
    """Of the errors on two uses of one document. 0 unless the documents differ by more than chance."""
    right, guessed, rates = tests.sum(axis=2), tests.sum(axis=1), _rows_to_one(tests.sum(axis=0))
    sizes, misfit = right.sum(axis=1), ((guessed - right @ rates) ** 2).sum(axis=1)
    by_chance = right @ (rates * (1 - rates)).sum(axis=1)
    can_vary = by_chance > 0
    if not scipy.stats.chi2.sf((misfit[can_vary] / by_chance[can_vary]).sum(), can_vary.sum() - 1) < _SIGNIFICANT:
        return 0
    if_alike = (1 - (_rows_to_one(guessed.sum(axis=0)) ** 2).sum()) * (sizes - 1).sum()
    return float(np.clip(((misfit - by_chance) / sizes).sum() / if_alike, 0, 1)) if if_alike else 0


def _rates_between(tests: np.ndarray) -> np.ndarray:
    """How the guesses follow the right senses from document to document, by least squares.

    A model leans towards the sense that prevails in a work. It so blurs a period less than its overall errors say,
    and undoing those would make a rare sense absent.
    """
    right, guessed = tests.sum(axis=2), tests.sum(axis=1)
    mixes = _rows_to_one(right).T
    inputs = mixes @ right + _POOLED_WEIGHT * np.diag(right.sum(axis=0))
    return _rows_to_one(np.linalg.lstsq(inputs, mixes @ guessed + _POOLED_WEIGHT * tests.sum(axis=0))[0].clip(0))


def _recognised_in(confusion: np.ndarray) -> np.ndarray:
    """Whether each sense was guessed for its own examples more often than for the others, by Fisher's exact test."""
    tests, guesses = confusion.sum(axis=1), confusion.sum(axis=0)
    is_only = (tests > 0) & (confusion.diagonal() == tests.sum())
    return is_only | (scipy.stats.hypergeom.sf(confusion.diagonal() - 1, tests.sum(), tests, guesses) < _SIGNIFICANT)


def _plausible_shares(counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Dirichlet draws of each row. Each adds one use of a random class, as a mid-p interval does."""
    added = np.eye(counts.shape[1])[rng.integers(counts.shape[1], size=(DRAWS, len(counts)))]
    return _rows_to_one(rng.standard_gamma(counts + added))


def _rows_to_one(values: np.ndarray) -> np.ndarray:
    totals = values.sum(axis=-1, keepdims=True)
    return values / np.where(totals > 0, totals, 1)
