"""Finds pairs of words that are two spellings of one word, such as thier and tier.

A pair must be close in letters and alike in contexts, and one form must give way to the other. A change of letters
that many such pairs share, such as a final -oit to -ait, then also pairs words that are too rare to tell by themselves.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import OSA, Postfix, Prefix
from scipy import sparse, stats

from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.index.cooccurrence import count_pairs
from senseshift.index.period import pooled_counts
from senseshift.memory import return_freed_memory
from senseshift.threads import in_threads
from senseshift.workspace import Workspace

#: The columns of `spellings.tsv`. `dataset.spelling` reads the first two.
COLUMNS = ["variant", "standard", "variant_old", "variant_new", "standard_old", "standard_new", "basis"]
#: A word has shifted if it is so many times more frequent in one period than in the other.
_SHIFT = 3
#: It has all but gone from a period if it is so many times rarer there.
_GONE = 8
#: To be judged by their own uses, both forms need so many uses, and the one that shifted needs twice as many.
_LEAST_USES = 5
#: Two spellings differ by at most so many letters added, dropped, replaced or swapped.
_MOST_EDITS = 2
#: One form's gain and the other's loss may differ by this factor, since the word itself can become commoner or rarer.
_IMBALANCE = 4
#: The highest chance that the documents with one form lack the other by accident.
_BY_ACCIDENT = 0.01
#: By the number of edits: the commoner form must be among so many words that best fit the contexts of the rarer.
_BEST_FITS = {1: 5, 2: 1}
#: The same as a share of all words, which is enough where each form has all but gone from the other's period.
_BEST_FITS_IF_REPLACED = {1: 0.03, 2: 0.0005}
#: Unless the variant has died out, it must also fit those contexts at least this share as well as it fits its own.
_OF_OWN_FIT = 0.55
#: The contexts are so many of the most frequent words. Each word's are smoothed with so many of the corpus's own.
_CONTEXT_WORDS = 4000
_SMOOTHING = 200
#: A change of letters is a rule if so many pairs have it, and if it holds for this share of the words that it fits.
_LEAST_PAIRS = 5
_RELIABLE = 0.7
#: A period with fewer documents is cut into so many passages, and the documents of one with more are pooled.
_LEAST_DOCUMENTS = 5
_MOST_DOCUMENTS = 1000
#: So many words are compared with the vocabulary at once, which bounds the memory.
_AT_ONCE = 256
#: So many pairs have their documents compared at once, and so many words their fit to some contexts.
_PAIRS_AT_ONCE = 4096
_FITS_AT_ONCE = 4096


@dataclass(frozen=True)
class _Vocabulary:
    """The words of the first period and the last, with their counts. A pair names its forms by their positions."""

    ends: Sequence[Index]
    #: The words, most frequent first.
    words: pd.Index
    #: Each word's uses in the first period and in the last.
    old: np.ndarray
    new: np.ndarray
    #: How many threads may work on it.
    threads: int

    @classmethod
    def of(cls, ends: Sequence[Index], threads: int) -> "_Vocabulary":
        """Count the words of two periods."""
        words = pooled_counts([end.frequencies for end in ends], 1).index
        old, new = (end.frequencies.reindex(words, fill_value=0).to_numpy() for end in ends)
        return cls(ends, words, old, new, threads)

    @cached_property
    def uses(self) -> np.ndarray:
        """Each word's uses in both periods together."""
        return self.old + self.new

    @cached_property
    def growth(self) -> np.ndarray:
        """How many times more frequent each word is in the last period than in the first."""
        late_share = self.new.sum() / self.uses.sum()
        # The added use keeps the ratio finite, and modest for rare words.
        return (self.new / late_share + 1) / (self.old / (1 - late_share) + 1)

    @cached_property
    def has_shifted(self) -> np.ndarray:
        """Whether each word is far more frequent in one period than in the other."""
        return (self.growth >= _SHIFT) | (self.growth <= 1 / _SHIFT)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of tokens in each document, with the first period's documents first."""
        return np.concatenate([np.diff(_document_bounds(end)) for end in self.ends])

    @cached_property
    def in_period(self) -> np.ndarray:
        """A row for each document and a column for each period, which is 1 where the document belongs."""
        return np.repeat(np.eye(2), [len(_document_bounds(end)) - 1 for end in self.ends], axis=0)

    @cached_property
    def could_be_usual(self) -> np.ndarray:
        """Whether each word has enough uses to be the commoner form in `_gives_way_in_documents`."""
        return self.uses * (_SHIFT + 1) >= len(self.sizes)

    @cached_property
    def by_document(self) -> sparse.csr_array:
        """Each word's uses in each document."""

        def columns_of(end: Index) -> Iterator[sparse.csc_array]:
            rows = end.rows(self.words)
            for tokens in np.split(end.tokens, _document_bounds(end)[1:-1]):
                used, counts = np.unique_counts(tokens)
                end.release()
                cells = counts.astype(np.int32), rows[used], np.array([0, len(used)], np.int32)
                yield sparse.csc_array(cells, (len(self.words), 1))

        by_period = in_threads(lambda end: sparse.hstack(list(columns_of(end))).tocsr(), self.ends, self.threads)
        return_freed_memory()
        return sparse.hstack(by_period, format="csr")


def find_spellings(periods: Sequence[Period], workspace: Workspace, over_time: bool = True) -> pd.DataFrame:
    """Return the table of `spellings.tsv`: spellings of the first period, each with its form in the last.

    The most frequent come first. `basis` is "uses" for a pair that its own uses show, and otherwise the change of
    letters that it shares with such pairs. Without running text, the table is empty.
    Between groups, which are not `over_time`, neither form is the newer, and the commoner is the standard.
    """
    if not isinstance(periods[0], Index):
        return pd.DataFrame(columns=COLUMNS)
    ends = running_text([periods[0], periods[-1]])

    def build(folder: Path) -> None:
        _spellings(_Vocabulary.of(ends, workspace.threads), over_time).to_parquet(folder / "spellings.parquet")
        return_freed_memory()

    key = find_spellings, ends, [end.document_bounds for end in ends], over_time
    return pd.read_parquet(workspace.cache.entry("spellings", key, build) / "spellings.parquet")


def _spellings(vocabulary: _Vocabulary, over_time: bool) -> pd.DataFrame:
    """Work out the table of spellings."""
    pairs = _close_in_letters(vocabulary)
    gives_way = _gives_way_in_time(pairs, vocabulary)
    could = np.flatnonzero(~gives_way & vocabulary.could_be_usual[_commoner_and_rarer(pairs)[:, 0]])
    for batch in _batches(could[np.argsort(_commoner_and_rarer(pairs)[could, 0])], _PAIRS_AT_ONCE):
        gives_way[batch] = _gives_way_in_documents(pairs.iloc[batch], vocabulary)
    pairs = pairs[gives_way]
    pairs = _alike_in_contexts(pairs, vocabulary).assign(basis="uses")
    by_rules = _by_rules(pairs, vocabulary)
    # Where a rule and the uses give a variant different standards, the rule has more behind it.
    own = pairs.set_index("variant")["standard"]
    by_rules = by_rules[by_rules["standard"] != by_rules["variant"].map(own)]
    pairs = pd.concat([by_rules, pairs]).drop_duplicates("variant")
    if not over_time:
        commoner, rarer = _commoner_and_rarer(pairs).T
        pairs = pairs.assign(variant=rarer, standard=commoner).drop_duplicates("variant")
    # A form that is itself replaced is no standard. This also rules out cycles.
    pairs = pairs[~pairs["standard"].isin(pairs["variant"])].sort_values("variant")
    table = {"basis": pairs["basis"].tolist()}
    for form in ("variant", "standard"):
        rows = pairs[form].to_numpy(int)
        table[form] = vocabulary.words[rows]
        table[f"{form}_old"] = vocabulary.old[rows]
        table[f"{form}_new"] = vocabulary.new[rows]
    return pd.DataFrame(table, columns=COLUMNS)


def _document_bounds(index: Index) -> np.ndarray:
    """Return where a period's documents lie among its tokens, after cutting very few or pooling very many."""
    bounds = index.token_bounds
    if len(bounds) <= _LEAST_DOCUMENTS:
        return np.linspace(0, len(index.tokens), _LEAST_DOCUMENTS + 1).astype(int)
    return bounds[np.linspace(0, len(bounds) - 1, min(len(bounds), _MOST_DOCUMENTS + 1)).round().astype(int)]


def _close_in_letters(vocabulary: _Vocabulary) -> pd.DataFrame:
    """Pair each word that shifted with the words that are spelt nearly like it and that stayed or moved the other way.

    The columns are the `variant`, which lost ground, the `standard`, and the number of `edits` between them.
    """
    frequent = vocabulary.words[vocabulary.uses >= _LEAST_USES]
    # Numbers differ by one digit and give way to each other, and are no spellings.
    is_word = [any(map(str.isalpha, word)) and not any(map(str.isdigit, word)) for word in frequent]
    known = np.flatnonzero(is_word)
    shifted = known[vocabulary.has_shifted[known] & (vocabulary.uses[known] >= 2 * _LEAST_USES)]
    lengths = np.array([len(word) for word in frequent], int)
    growth = vocabulary.growth
    found = [np.empty((0, 3), int)]
    for length in np.unique(lengths[shifted]):
        of_like_length = known[abs(lengths[known] - length) <= _MOST_EDITS]
        own = shifted[lengths[shifted] == length]
        # Words with like counts have the same few partners to be compared with.
        for batch in _batches(own[np.lexsort([growth[own], vocabulary.could_be_usual[own]])]):
            near = of_like_length[_could_give_way(batch, of_like_length, vocabulary)]
            asked, spelt = frequent[batch].tolist(), frequent[near].tolist()
            edits = process.cdist(asked, spelt, scorer=OSA.distance, dtype=np.uint8, workers=vocabulary.threads)
            rows, columns = np.divmod(np.flatnonzero(edits <= _MOST_EDITS), max(len(near), 1))
            one, other, edits = batch[rows], near[columns], edits[rows, columns]
            variant = np.where(growth[one] < 1, one, other)
            standard = np.where(growth[one] < 1, other, one)
            keeps_half = 2 * edits <= np.maximum(lengths[one], lengths[other])
            move_apart = growth[standard] >= _SHIFT * growth[variant]
            found.append(np.column_stack([variant, standard, edits])[keeps_half & move_apart])
    return pd.DataFrame(np.vstack(found), columns=["variant", "standard", "edits"]).drop_duplicates()


def _could_give_way(words: np.ndarray, others: np.ndarray, vocabulary: _Vocabulary) -> np.ndarray:
    """Tell for each of the `others` whether its counts allow that it gives way to one of the `words`, or one to it.

    Comparing letters takes long in a large vocabulary, and this rules out most pairs beforehand.
    """
    growth = vocabulary.growth
    in_documents = vocabulary.could_be_usual[others] | vocabulary.could_be_usual[words].any()
    takes_over = (growth[others] >= _SHIFT / 2) & (growth[words].min() <= 1 / _GONE)
    goes = (growth[others] <= 1 / _GONE) & (growth[words].max() >= _SHIFT / 2)
    return in_documents | takes_over | goes


def _gives_way_in_time(pairs: pd.DataFrame, vocabulary: _Vocabulary) -> np.ndarray:
    """Tell for each pair whether the variant all but goes, and the standard gains about as many uses as it loses."""
    variant = pairs["variant"].to_numpy()
    standard = pairs["standard"].to_numpy()
    rise = vocabulary.new / vocabulary.new.sum() - vocabulary.old / vocabulary.old.sum()
    both_move = (vocabulary.growth[variant] <= 1 / _GONE) & (vocabulary.growth[standard] >= _SHIFT / 2)
    # The names in two books can look like this, so one book is not enough.
    is_spread = np.diff(vocabulary.by_document.indptr) > 2
    # Over a century, many words give way to a near-synonym that is two letters away and was there before.
    both_move &= (pairs["edits"] == 1).to_numpy() | _is_replaced(pairs, vocabulary)
    return both_move & is_spread[variant] & is_spread[standard] & _is_balanced(-rise[variant], rise[standard])


def _gives_way_in_documents(pairs: pd.DataFrame, vocabulary: _Vocabulary) -> np.ndarray:
    """Tell for each pair whether the documents that have its rarer form use that in place of the commoner one.

    A writer uses two inflections of a word side by side, but keeps to one spelling. So this finds a spelling that
    only some books of a period have.
    """
    commoner_rows, rarer_rows = _commoner_and_rarer(pairs).T
    distinct, of_pair = np.unique(commoner_rows, return_inverse=True)
    commoner = vocabulary.by_document[distinct]
    rarer = vocabulary.by_document[rarer_rows]
    has_rarer = rarer.sign()
    beside = rarer.copy()
    beside.data = commoner.toarray()[np.repeat(of_pair, np.diff(rarer.indptr)), rarer.indices]
    observed = beside.sum(axis=1)
    # Each period has its own expectation, or any word of the one would seem to displace any word of the other.
    tokens_inside = has_rarer @ (vocabulary.in_period * vocabulary.sizes[:, None])
    tokens_outside = np.maximum(vocabulary.sizes @ vocabulary.in_period - tokens_inside, 1)
    outside = (commoner @ vocabulary.in_period)[of_pair] - beside @ vocabulary.in_period
    expected = (outside * tokens_inside / tokens_outside).sum(axis=1)
    is_lacking = observed <= np.minimum(expected, rarer.sum(axis=1)) / _SHIFT
    is_lacking &= stats.poisson.cdf(observed, expected) <= _BY_ACCIDENT
    # A word of a few books is lacking from most others anyway, so the commoner form must be usual.
    is_usual = np.diff(commoner.indptr)[of_pair] >= (len(vocabulary.sizes) - np.diff(rarer.indptr)) / _SHIFT
    return is_lacking & is_usual & _is_balanced(rarer.sum(axis=1), expected - observed)


def _is_replaced(pairs: pd.DataFrame, vocabulary: _Vocabulary) -> np.ndarray:
    """Tell for each pair whether either form has all but gone from the other's period."""
    return (vocabulary.growth[pairs["variant"]] <= 1 / _GONE) & (vocabulary.growth[pairs["standard"]] >= _GONE)


def _commoner_and_rarer(pairs: pd.DataFrame) -> np.ndarray:
    """Return a row for each pair, with its commoner form first."""
    return np.sort(pairs[["variant", "standard"]].to_numpy(), axis=1)


def _is_balanced(gain: np.ndarray, loss: np.ndarray) -> np.ndarray:
    """Tell whether what one form gains is about what the other loses."""
    return (gain <= _IMBALANCE * loss) & (loss <= _IMBALANCE * gain)


def _alike_in_contexts(pairs: pd.DataFrame, vocabulary: _Vocabulary) -> pd.DataFrame:
    """Keep the pairs whose commoner form fits the contexts of the rarer better than other words do, one a variant.

    A word's fit is the likelihood of those contexts, given its own. That is sharper than a cosine where uses are few.
    """
    if pairs.empty:
        return pairs
    neighbours = _count_neighbours(vocabulary)
    usual = _SMOOTHING * (neighbours.sum(axis=0) + 1) / (neighbours.sum() + 1)
    # The log-likelihood of a context is a part for having seen it, plus a part that is the same for all contexts.
    gains = np.log1p(neighbours.data / usual[neighbours.indices])
    for_seen = sparse.csr_array((gains, neighbours.indices, neighbours.indptr), neighbours.shape)
    for_any = np.log(_SMOOTHING / (neighbours.sum(axis=1) + _SMOOTHING))
    commoner, rarer = _commoner_and_rarer(pairs).T
    # Each of the commoner form's own contexts is judged without itself.
    but_for_one = neighbours[commoner]
    but_for_one.data = np.log1p((but_for_one.data - 1) / usual[but_for_one.indices])
    fit_to_own = _mean_over(neighbours[commoner], but_for_one) + for_any[commoner]
    fit_to_other = _mean_over(neighbours[rarer], for_seen[commoner]) + for_any[commoner]
    # A fit of 0 is that of the corpus as a whole, which any word without telling contexts has.
    has_died_out = vocabulary.new[pairs["variant"]] == 0
    pairs = pairs[fit_to_other > np.maximum(_OF_OWN_FIT * fit_to_own * ~has_died_out, 0)]
    if_replaced = pairs["edits"].map(_BEST_FITS_IF_REPLACED) * len(for_any) * _is_replaced(pairs, vocabulary)
    allowed = np.maximum(pairs["edits"].map(_BEST_FITS), if_replaced).to_numpy()
    forms = _commoner_and_rarer(pairs)

    def rank(batch: np.ndarray) -> np.ndarray:
        commoner, rarer = forms[batch].T
        return _ranks_by_fit(for_seen, for_any, neighbours[rarer], commoner, rarer, allowed[batch])

    ranks = in_threads(rank, list(_batches(np.arange(len(pairs)))), vocabulary.threads)
    pairs = pairs.assign(rank=np.concatenate([np.empty(0, int), *ranks]))
    return pairs[pairs["rank"] <= allowed].sort_values(["edits", "rank", "standard"]).drop_duplicates("variant")


def _ranks_by_fit(
    for_seen: sparse.csr_array,
    for_any: np.ndarray,
    contexts: sparse.csr_array,
    commoner: np.ndarray,
    rarer: np.ndarray,
    allowed: np.ndarray,
) -> np.ndarray:
    """Return for each pair its commoner form's rank among all words, by their fit to the rarer form's `contexts`.

    A pair is given up once its rank is beyond what is `allowed`, so such a rank may be too low.
    """

    def fits_of(words: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        return for_seen[words] @ columns.take(pairs, axis=1) + np.outer(for_any[words], totals[pairs])

    columns = np.ascontiguousarray(contexts.toarray().T)
    totals = columns.sum(axis=0)
    left = np.arange(len(commoner))
    own_fits = fits_of(commoner, left).diagonal()
    ranks = np.ones(len(commoner), int)
    for words in _batches(np.arange(len(for_any)), _FITS_AT_ONCE):
        is_other = (words[:, None] != commoner[left]) & (words[:, None] != rarer[left])
        ranks[left] += ((fits_of(words, left) >= own_fits[left]) & is_other).sum(axis=0)
        if not len(left := left[ranks[left] <= allowed[left]]):
            break
    return ranks


def _mean_over(contexts: sparse.csr_array, values: sparse.csr_array) -> np.ndarray:
    """Return for each row the mean of its `values`, weighted by its counts of contexts."""
    return contexts.multiply(values).sum(axis=1) / np.maximum(contexts.sum(axis=1), 1)


def _count_neighbours(vocabulary: _Vocabulary) -> sparse.csr_array:
    """Count what stands right before and right after each word that has enough uses, in a row for each word."""
    frequent = vocabulary.words[vocabulary.uses >= _LEAST_USES]
    # Context words that shifted, old spellings among them, would make all words of one period alike.
    steady = frequent[~vocabulary.has_shifted[: len(frequent)]][:_CONTEXT_WORDS]
    sentence_end = len(steady)
    shape = len(frequent), 2 * (sentence_end + 1)

    def cells(end: Index) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        word_rows = end.rows(frequent)
        context_columns = end.rows(steady)
        for _, tokens, bounds in end.blocks():
            rows = word_rows.take(tokens)
            columns = context_columns.take(tokens)
            before = np.roll(columns, 1)
            after = np.roll(columns, -1)
            before[bounds[:-1] % len(tokens)] = sentence_end
            after[bounds[1:] - 1] = sentence_end
            yield rows, 2 * before
            yield rows, 2 * after + 1

    old, new = in_threads(lambda end: count_pairs(cells(end), shape, np.float32), vocabulary.ends, vocabulary.threads)
    return_freed_memory()
    return old + new


def _by_rules(pairs: pd.DataFrame, vocabulary: _Vocabulary) -> pd.DataFrame:
    """Return the pairs that follow from the changes of letters which many of these `pairs` share."""
    words = vocabulary.words
    rules = [_rules_of(words[variant], words[standard]) for variant, standard in pairs[["variant", "standard"]].values]
    # Spaces stand for the ends of a word.
    padded = pd.Series(" " + words + " ", dtype="str")
    found = [pairs[:0]]
    explained: set[int] = set()
    for (old, new), support in Counter(rule for own in rules for rule in own).most_common():
        if support < _LEAST_PAIRS:
            break
        matching = padded[padded.str.contains(old, regex=False)]
        # A word such as croyoit has the letters twice, and changes them once.
        respelt = [
            (row, f"{word[:at]}{new}{word[at + len(old) :]}"[1:-1])
            for row, word in matching.items()
            for at in range(len(word))
            if word.startswith(old, at)
        ]
        following = pd.DataFrame(respelt, columns=["variant", "standard"])
        following = following.assign(standard=words.get_indexer(following["standard"]))
        # A rule is judged by what it adds, or the -oit of verbs would vouch for any o after a t.
        following = following[(following["standard"] >= 0) & ~following["variant"].isin(explained)]
        holds = _follows_documents(following, pairs[[(old, new) in own for own in rules]], vocabulary)
        if holds.sum() >= max(_LEAST_PAIRS, _RELIABLE * len(holds)):
            explained.update(following["variant"][holds])
            found.append(following[holds].assign(basis=f"{old.strip()} → {new.strip()}"))
    return pd.concat(found)


def _rules_of(variant: str, standard: str) -> list[tuple[str, str]]:
    """Return the letters in which two words differ, once with the letter before them and once with the two after.

    Example:
        >>> _rules_of("muth", "mut")
        [('th', 't'), ('h ', ' ')]
    """
    start = Prefix.similarity(variant, standard)
    shared_end = Postfix.similarity(variant[start:], standard[start:])
    before = f" {variant}"[start]
    after = f"{variant} "[len(variant) - shared_end :][:2]
    old = variant[start : len(variant) - shared_end]
    new = standard[start : len(standard) - shared_end]
    return [(before + old, before + new), (old + after, new + after)]


def _follows_documents(candidates: pd.DataFrame, known: pd.DataFrame, vocabulary: _Vocabulary) -> np.ndarray:
    """Tell whether each candidate's variant keeps to the documents that spell the `known` pairs in the old way.

    Its standard must be rarer in those than in the others.
    """
    by_document = vocabulary.by_document
    lead = by_document[known["variant"].to_numpy()].sum(axis=0) - by_document[known["standard"].to_numpy()].sum(axis=0)
    # A document that has neither form of any pair goes by its period.
    is_old = np.where(lead == 0, vocabulary.in_period[:, 0] == 1, lead > 0)
    sides = np.column_stack([is_old, ~is_old])
    to_rates = sides / np.maximum(vocabulary.sizes @ sides, 1)
    variant_inside, variant_outside = (by_document[candidates["variant"].to_numpy()] @ to_rates).T
    standard_inside, standard_outside = (by_document[candidates["standard"].to_numpy()] @ to_rates).T
    return (variant_inside > _GONE * variant_outside) & (standard_outside > _SHIFT / 2 * standard_inside)


def _batches(rows: np.ndarray, size: int = _AT_ONCE) -> Iterator[np.ndarray]:
    """Yield an array in parts that are small enough to work on at once."""
    for start in range(0, len(rows), size):
        yield rows[start : start + size]
