"""From a table of uses to counted words, with each model's guesses corrected."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from senseshift.stats.document_counts import DocumentCounts, number_documents
from senseshift.stats.leaning import estimate_leanings
from senseshift.timeline.correction import ModelErrors, corrected_shares, to_shares
from senseshift.timeline.word import Guesses, NumberedUses, Word


@dataclass(frozen=True)
class _GuessedUses:
    """The uses of one word that one model gave their senses."""

    lemma: str
    #: For each of the word's uses, whether it is one of them.
    is_guessed: np.ndarray
    #: The model's tests of the word, with the right sense in the place of the period.
    tests: DocumentCounts


def count_words(
    uses: pd.DataFrame, tests: Mapping[str, pd.DataFrame], picked: pd.DataFrame | None = None
) -> list[Word]:
    """Count each word's senses by period and unit, in the order of the lemmas.

    Args:
        uses: A table with the categorical columns `lemma`, `period`, `unit`, `sense`, `label` and `run`, and with
            `year` and `is_unseen`. `label` repeats the senses that are taken as right. Elsewhere `run` is a key of
            `tests`.
        tests: The held-out predictions of each run's model, counted by `lemma`, `unit`, `gold` and `predicted`.
        picked: The `lemma` and `sense` of uses that are not counted. Their senses get a share even if it is 0.
    """
    periods = list(uses["period"].cat.categories)
    further = _further_senses(tests, picked)
    names = pd.Index(sorted({*uses["sense"].unique(), *further["sense"]}), dtype=object)
    given = uses["sense"].cat.set_categories(names).cat.codes.to_numpy(int)
    period = uses["period"].cat.codes.to_numpy(int)
    unit = uses["unit"].cat.codes.to_numpy(int)
    year = uses["year"].to_numpy(float)
    is_guess = uses["label"].isna().to_numpy()
    runs, run_names = pd.factorize(uses["run"])
    tests_of = {run: dict(list(table.groupby("lemma"))) for run, table in tests.items()}
    further_of = dict(list(further.groupby("lemma")))

    rows_of = uses.groupby("lemma", observed=True).indices
    words = {}
    guessed = []
    for lemma, rows in sorted(rows_of.items()):
        own_runs = runs[rows]
        is_label = ~is_guess[rows]
        guessers = sorted(run_names[np.unique(own_runs[~is_label])])
        senses = np.unique(given[rows])
        if (more := further_of.get(lemma)) is not None:
            senses = np.union1d(senses, names.get_indexer(more["sense"][more["run"].isin(["", *guessers])]))
        units = number_documents(unit[rows], year[rows])
        own = NumberedUses(period[rows], units, senses.searchsorted(given[rows]), year[rows])
        words[lemma] = Word(
            lemma,
            periods,
            names[senses].tolist(),
            own,
            labelled=own.where(is_label).by_period(len(periods), len(senses)),
            leaning=np.zeros(len(senses)),
            has_documents=bool((unit[rows] >= 0).any()),
        )
        for run in guessers:
            own_tests = _counted_tests(tests_of[run].get(lemma, tests[run][:0]), names[senses])
            guessed.append(_GuessedUses(lemma, ~is_label & (own_runs == run_names.get_loc(run)), own_tests))

    leanings = estimate_leanings([word.by_document for word in words.values()])
    words = {word.lemma: replace(word, leaning=leaning) for word, leaning in zip(words.values(), leanings, strict=True)}
    is_unseen = uses["is_unseen"].to_numpy()
    for one, leaning in zip(guessed, estimate_leanings([one.tests for one in guessed]), strict=True):
        errors = ModelErrors.of(one.tests, leaning)
        words[one.lemma] = _with_guesses(words[one.lemma], one.is_guessed, is_unseen[rows_of[one.lemma]], errors)
    return list(words.values())


def _further_senses(tests: Mapping[str, pd.DataFrame], picked: pd.DataFrame | None) -> pd.DataFrame:
    """List the senses that the counted uses may lack, by `lemma`, and by the `run` whose tests have them, or ""."""
    found = {
        (lemma, sense, run)
        for run, table in tests.items()
        for column in ("gold", "predicted")
        for lemma, sense in zip(table["lemma"], table[column], strict=True)
    }
    if picked is not None:
        found |= {(lemma, sense, "") for lemma, sense in picked[["lemma", "sense"]].dropna().to_numpy(object)}
    return pd.DataFrame(sorted(found), columns=["lemma", "sense", "run"], dtype=object)


def _counted_tests(confusion: pd.DataFrame, senses: pd.Index) -> DocumentCounts:
    """Count a word's tests by unit, with the right sense in the place of the period."""
    tests = confusion.iloc[np.repeat(np.arange(len(confusion)), confusion["count"])]
    units = np.where(tests["unit"] == "", len(tests) + np.arange(len(tests)), pd.factorize(tests["unit"])[0])
    gold = senses.get_indexer(tests["gold"])
    predicted = senses.get_indexer(tests["predicted"])
    return DocumentCounts.tally(gold, units, predicted, len(senses), len(senses))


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
        errors.confused,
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
