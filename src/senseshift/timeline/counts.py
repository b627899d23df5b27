"""From a table of uses to counted words, with each model's guesses corrected."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from senseshift.stats.document_counts import DocumentCounts, number_documents
from senseshift.stats.leaning import estimate_leanings
from senseshift.timeline.correction import ModelErrors, corrected_shares, to_shares
from senseshift.timeline.labels import TestedModel
from senseshift.timeline.word import Guesses, NumberedUses, Word


@dataclass(frozen=True)
class _GuessedUses:
    """The uses of one word that one model gave their senses."""

    lemma: str
    #: For each of the word's uses, whether it is one of them.
    is_guessed: np.ndarray
    #: The model's tests of the word, with the right sense in the place of the period.
    tests: DocumentCounts


def count_words(uses: pd.DataFrame, models: Mapping[str, TestedModel]) -> list[Word]:
    """Count each word's senses by period and document, in the order of the lemmas.

    `uses` has the columns `lemma`, `period` (a categorical), `document`, `year`, `sense`, `label`, `run` and
    `is_unseen`. `label` repeats the senses that are taken as right. Elsewhere `run` is a key of `models`.
    """
    confusions = {run: model.confusion for run, model in models.items()}
    periods = list(uses["period"].cat.categories)
    names, given = _numbered_senses(uses, confusions)
    period, document = (uses[column].cat.codes.to_numpy(int) for column in ("period", "document"))
    year = uses["year"].to_numpy(float)
    is_guess = uses["label"].isna().to_numpy()
    runs = uses["run"].to_numpy(object)
    tests_of = {run: dict(list(confusion.groupby("lemma"))) for run, confusion in confusions.items()}

    rows_of = uses.groupby("lemma", observed=True).indices
    words = {}
    guessed = []
    for lemma, rows in sorted(rows_of.items()):
        own_runs = runs[rows]
        tests = {run: tests_of[run].get(lemma, confusions[run][:0]) for run in sorted(set(own_runs[is_guess[rows]]))}
        tested = [names.get_indexer(table[column]) for table in tests.values() for column in ("gold", "predicted")]
        senses = np.unique(np.concatenate([given[rows], *tested]))
        documents = number_documents(document[rows], year[rows])
        own = NumberedUses(period[rows], documents, senses.searchsorted(given[rows]), year[rows])
        shape = len(periods), len(senses)
        is_label = ~is_guess[rows]
        words[lemma] = Word(
            lemma,
            periods,
            names[senses].tolist(),
            own,
            raw=_by_period(own.period, own.sense, shape),
            labelled=_by_period(own.period[is_label], own.sense[is_label], shape),
            leaning=np.zeros(len(senses)),
            has_documents=bool((document[rows] >= 0).any()),
        )
        for run, table in tests.items():
            guessed.append(_GuessedUses(lemma, ~is_label & (own_runs == run), _counted_tests(table, names[senses])))

    leanings = estimate_leanings([word.by_document for word in words.values()])
    words = {word.lemma: replace(word, leaning=leaning) for word, leaning in zip(words.values(), leanings, strict=True)}
    is_unseen = uses["is_unseen"].to_numpy()
    for one, leaning in zip(guessed, estimate_leanings([one.tests for one in guessed]), strict=True):
        errors = ModelErrors.of(one.tests, leaning)
        words[one.lemma] = _with_guesses(words[one.lemma], one.is_guessed, is_unseen[rows_of[one.lemma]], errors)
    return list(words.values())


def _numbered_senses(uses: pd.DataFrame, confusions: Mapping[str, pd.DataFrame]) -> tuple[pd.Index, np.ndarray]:
    """Return the names of all senses in order, those of the models' tests too, and each use's place among them."""
    tested = [confusion[column] for confusion in confusions.values() for column in ("gold", "predicted")]
    names = pd.Index(sorted({name for column in (uses["sense"], *tested) for name in column.unique()}), dtype=object)
    return names, uses["sense"].cat.set_categories(names).cat.codes.to_numpy(int)


def _by_period(period: np.ndarray, sense: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return np.bincount(period * shape[1] + sense, minlength=shape[0] * shape[1]).reshape(shape)


def _counted_tests(confusion: pd.DataFrame, senses: pd.Index) -> DocumentCounts:
    """Count a word's tests by document, with the right sense in the place of the period."""
    tests = confusion.iloc[np.repeat(np.arange(len(confusion)), confusion["count"])]
    documents = np.where(
        tests["document"] == "", len(tests) + np.arange(len(tests)), pd.factorize(tests["document"])[0]
    )
    gold, predicted = (senses.get_indexer(tests[column]) for column in ("gold", "predicted"))
    return DocumentCounts.tally(gold, documents, predicted, len(senses), len(senses))


def _with_guesses(word: Word, is_guessed: np.ndarray, is_unseen: np.ndarray, errors: ModelErrors) -> Word:
    """Add one model's corrected guesses to a word. The two arrays have a value for each of the word's uses."""
    documents = word.uses.where(is_guessed).tally(*word.raw.shape)
    counts = documents.by_period(documents.counts)
    totals = counts.sum(axis=1, keepdims=True)
    leaning = to_shares(counts.sum(axis=0)) @ word.leaning
    unseen = np.bincount(word.uses.period[is_guessed & is_unseen], minlength=len(totals)) / totals[:, 0].clip(1)
    effective_uses = documents.effective_uses(np.array([leaning]))[:, 0]
    shares = corrected_shares(errors, counts, effective_uses, unseen, leaning)
    guesses = Guesses(
        shares.estimate * totals,
        shares.draws * totals.astype(np.float32),
        errors.confused(),
        errors.tests.sum(axis=(0, 2)).astype(int),
    )
    if earlier := word.guesses:
        guesses = Guesses(
            earlier.estimate + guesses.estimate,
            earlier.draws + guesses.draws,
            earlier.confused | guesses.confused,
            np.minimum(earlier.examples, guesses.examples),
        )
    return replace(word, guesses=guesses)
