"""Synthetic words whose true shares are known, as people or a model that errs would label them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from senseshift.timeline.counts import count_words
from senseshift.timeline.events import events_of

#: The concentration of the documents' shares, where they lean weakly and strongly to one sense.
WEAK, STRONG = 10, 0.5


def counted(uses, tests=None):
    """Count a table with `lemma`, `period`, `sense`, and perhaps `document`, `year`, `label` and `is_unseen`.

    With `tests`, which has `lemma`, `document`, `gold` and `predicted`, the senses are that model's guesses.
    """
    defaults = {"document": None, "year": np.nan, "is_unseen": False, "run": None, "label": uses["sense"]}
    models = {}
    if tests is not None:
        defaults |= {"run": "run", "label": None}
        tests = tests.assign(unit=tests["document"])
        models["run"] = tests[["lemma", "unit", "gold", "predicted"]].value_counts().reset_index()
    uses = uses.assign(**{name: cell for name, cell in defaults.items() if name not in uses}).reset_index(drop=True)
    uses = uses.astype(dict.fromkeys(("lemma", "period", "sense", "document", "label", "run"), "category"))
    return count_words(uses.assign(unit=uses["document"]), models)


def events(uses, tests=None):
    return events_of(counted(uses, tests), 10, {}).table


def leaning_uses(rng, shares, documents, concentration, words=1):
    """Return uses in so many documents a period, whose lengths differ widely. `shares` is periods × senses."""
    shares = np.array(shares, float)
    own = np.tile(shares.repeat(documents, axis=0), (words, 1, 1))
    own = rng.gamma(concentration * own) + 1e-300 * own
    sizes = rng.lognormal(1.8, 1, own.shape[:2]).astype(int) + 1
    counts = rng.multinomial(sizes, own / own.sum(axis=2, keepdims=True))
    word, document, sense = np.indices(counts.shape).reshape(3, -1).repeat(counts.ravel(), axis=1)
    names = np.array([f"w{number:04}" for number in range(words)], object)
    columns = {"lemma": names[word], "period": document // documents, "sense": sense.astype(str)}
    return pd.DataFrame(columns | {"document": document.astype(str), "year": 1800 + 50 * document // documents})


def error_rates(rng, recalls):
    """Return a confusion matrix of chances, in which each sense's errors fall unevenly on the others."""
    others = len(recalls) - 1
    return np.array([np.insert((1 - one) * rng.dirichlet([2] * others), n, one) for n, one in enumerate(recalls)])


def guessed(rng, senses, rates):
    """Return a model's guess for each right sense."""
    chances = rates[np.asarray(senses).astype(int)].cumsum(axis=1)
    return (rng.random((len(chances), 1)) > chances[:, :-1]).sum(axis=1).astype(str).astype(object)


def model_tests(rng, lemma, shares, rates, size):
    """Return a model's held-out predictions of so many labels."""
    gold = rng.choice(len(rates), size, p=shares).astype(str).astype(object)
    return pd.DataFrame({"lemma": lemma, "document": "", "gold": gold, "predicted": guessed(rng, gold, rates)})


def guessed_words(rng, words, senses, labels, recalls, uses, steadiness=6):
    """Return guesses for words of six periods, the tests, and the true shares. Rarer senses have the lower recall.

    `steadiness` is the concentration of the periods' shares around the word's usual ones.
    """
    tables, tests, truth = [], [], []
    for word in range(words):
        usual = np.sort(rng.dirichlet([2] * senses))[::-1]
        rates = error_rates(rng, np.linspace(*recalls[::-1], senses))
        truth.append(rng.dirichlet(steadiness * usual + 0.05, 6))
        right = np.concatenate([rng.choice(senses, uses, p=shares) for shares in truth[-1]])
        table = {"lemma": f"w{word:04}", "period": np.arange(6).repeat(uses), "sense": guessed(rng, right, rates)}
        tables.append(pd.DataFrame(table))
        tests.append(model_tests(rng, f"w{word:04}", usual, rates, labels))
    return pd.concat(tables), pd.concat(tests), truth


def guesses_of_authors(rng, words, concentration, is_unseen):
    """Return guesses in 15 documents a period by a model that is 85% right in its tests, and the true shares.

    Its errors differ from author to author. On authors that it never saw, it is only 75% right on average.
    """
    shares = np.array([[0.8, 0.2], [0.5, 0.5], [0.2, 0.8]])
    uses = leaning_uses(rng, shares, 15, concentration, words)
    author = uses.groupby(["lemma", "document", "sense"]).ngroup()

    def guesses(recall):
        is_right = rng.random(len(uses)) < rng.beta(10 * recall, 10 * (1 - recall), author.max() + 1)[author]
        return uses["sense"].where(is_right, uses["sense"].map({"0": "1", "1": "0"}))

    tests = uses.assign(gold=uses["sense"], predicted=guesses(0.85)).groupby("lemma").sample(100, random_state=0)
    return uses.assign(sense=guesses(0.75 if is_unseen else 0.85), is_unseen=is_unseen), tests, [shares] * words


@dataclass
class Accuracy:
    """How near some words' shares are to the truth. An error is half the summed difference in shares."""

    error: float
    raw_error: float
    #: The share of periods whose error is over 20 points more than the raw shares'.
    harmed: float
    coverage: float
    #: The intervals' mean width, over that which the spread of the estimates around the truth needs.
    width: float


def accuracy(words, truth):
    """Judge words whose senses are numbers against their true shares. A withheld share counts as raw."""
    errors, raw_errors, misses, covered, widths = [], [], [], [], []
    for word, shares in zip(words, truth, strict=True):
        shares = np.asarray(shares)
        own = shares[:, list(map(int, word.senses))]
        unknown = 1 - own.sum(axis=1)
        raw = word.raw / word.totals[:, None]
        low, high = word.intervals
        errors.append((abs(np.where(word.is_withheld, raw, word.shares) - own).sum(axis=1) + unknown) / 2)
        raw_errors.append((abs(raw - own).sum(axis=1) + unknown) / 2)
        misses.append((word.shares - own).ravel())
        covered.append(((low <= own + 1e-9) & (own <= high + 1e-9)).ravel())
        widths.append((high - low).ravel())
    errors, raw_errors, misses, covered, widths = map(np.concatenate, (errors, raw_errors, misses, covered, widths))
    needed = 2 * 1.96 * np.sqrt((misses**2).mean())
    harmed = (errors > raw_errors + 0.2).mean()
    return Accuracy(errors.mean(), raw_errors.mean(), harmed, covered.mean(), widths.mean() / needed)
