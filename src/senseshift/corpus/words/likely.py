"""Forms that probably belong to a target and were not taken. The corpus itself shows them, in any language."""

import itertools
import re
import shlex
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
import regex
from scipy import sparse

from senseshift.corpus.index import Index
from senseshift.data.labels.targets import Target
from senseshift.data.types import Sentence
from senseshift.errors import first_few

COLUMNS = ["target", "form", "uses", "reason", "setting"]
#: The most forms that are named for a target, and the most targets that notes are written on.
_NAMED_FORMS = 8
_NAMED_TARGETS = 10

#: A part-of-speech tag or a homograph number at the end of a word, as in attack_nn or dico#2.
_TAG = re.compile(r"[_#](?<=[^\0].)\w{1,5}(?![^\0])")
_ACCENT = regex.compile(r"\P{Canonical_Combining_Class=0}")
_SHORTEST_STEM = 3
_LONGEST_ENDING = 3
#: Only words of so many letters show which endings are regular.
_TELLING_WORD = 6
#: Two endings belong to one paradigm if this share of the words with the rarer of them also have the other. An ending
#: that is only added needs less proof than one that replaces another.
_ADDED_SHARE = 0.12
_REPLACED_SHARE = 0.3
#: There must also be one such pair of words in so many words of the vocabulary.
_WORDS_A_PAIR = 4000
#: Another spelling is tried with so many of the corpus's commonest letters.
_LETTERS = 60
#: Short documents are pooled, in the order of time, into stretches of so many tokens, or into so many stretches.
_STRETCH = 30_000
_STRETCHES = 30
#: Two spellings meet in one stretch at most this share as often as two different words would.
_MEETINGS = 0.35
#: Two words must be expected to meet so often before their failing to means anything. Less is asked of a short text.
_EXPECTED_MEETINGS = 5
#: Where it is used, one spelling is at most so many times as frequent as the other.
_RATE_RATIO = 4


def likely_forms(
    written: Sequence[Index], targets: Sequence[Target], taken: Mapping[tuple[str, str], int], key: str
) -> pd.DataFrame:
    """Return the forms that probably belong to a target but were not taken, each with the setting that takes it.

    Args:
        written: The texts, with their words as they are written.
        targets: The words that were sought.
        taken: How many uses were found, by the target's name and the written form.
        key: The setting by which the user names targets.
    """
    vocabulary = _Vocabulary(written)
    claimed: Counter[str] = Counter()
    forms_of = defaultdict(list)
    for (name, form), count in taken.items():
        claimed[form] += count
        forms_of[name].append(form)
    commonest = {target.name: _commonest(vocabulary, target, forms_of[target.name]) for target in targets}
    spellings = vocabulary.spellings([form for name in commonest if forms_of[name] for form in commonest[name]])
    rows = []
    for target in targets:
        own = forms_of[target.name]
        # Where the whole word is absent, any similar word may be how the texts spell it.
        similar = (spellings[form] if own else vocabulary.near(form) for form in commonest[target.name])
        reasons = _candidates(vocabulary, target, own, list(itertools.chain.from_iterable(similar)))
        left = {form: vocabulary.count(form) - claimed[form] for form in reasons}
        forms = sorted((form for form in reasons if left[form] > 0), key=lambda form: (-left[form], form))
        for form in forms[:_NAMED_FORMS]:
            rows.append((target.name, form, left[form], reasons[form], _setting(key, target, [form])))
    return pd.DataFrame(rows, columns=COLUMNS)


def notes_on_likely(likely: pd.DataFrame, targets: Sequence[Target], key: str) -> list[str]:
    """Return a sentence for each target that names its likely forms, and the setting that takes them all."""
    by_name = {target.name: target for target in targets}
    groups = [(str(name), rows) for name, rows in likely.groupby("target", sort=False)]
    notes = []
    for name, rows in groups[:_NAMED_TARGETS]:
        listed = ", ".join(f"{form} ×{uses:,}" for form, uses in zip(rows["form"], rows["uses"], strict=True))
        setting = _setting(key, by_name[name], rows["form"].tolist())
        notes.append(f"Not counted as {name}: {listed}. List those that are its forms, as in {shlex.quote(setting)}.")
    if further := [name for name, _ in groups[_NAMED_TARGETS:]]:
        notes.append(f"Likely forms were also left out of {first_few(further)}.")
    return notes


def skeleton(word: str) -> str:
    """Return a word in lower case, without its tag, accents, ligatures, hyphens, spaces and curly apostrophes."""
    if word.isascii() and word.isalpha():
        return word.lower()
    plain = _TAG.sub("", word).casefold().replace("’", "'").replace("-", "").replace(" ", "")
    # Unicode takes these two for letters of their own.
    plain = plain.replace("œ", "oe").replace("æ", "ae")
    return _ACCENT.sub("", unicodedata.normalize("NFKD", plain), concurrent=False)


def skeletons(words: Sequence[str]) -> list[str]:
    """Return the `skeleton` of each word. They are made as one text, which is several times quicker."""
    return skeleton(Sentence.MARK.join(words)).split(Sentence.MARK) if len(words) else []


def _setting(key: str, target: Target, forms: Sequence[str]) -> str:
    typed = target.typed_with(forms)
    return f'{key}=["{typed}"]' if re.search(r"[,\[\](){}]", typed) else f"{key}=[{typed}]"


def _commonest(vocabulary: "_Vocabulary", target: Target, taken: Sequence[str]) -> list[str]:
    """Return a target's commonest forms. A pattern's many words would bring more neighbours than anybody reads."""
    return sorted(dict.fromkeys([*target.forms, *taken]), key=lambda form: -vocabulary.count(form))[:_NAMED_FORMS]


def _candidates(
    vocabulary: "_Vocabulary", target: Target, taken: Sequence[str], variants: Sequence[str]
) -> dict[str, str]:
    """Return the written forms that may belong to a target, each with the reason to think so.

    `variants` are the words that may be other spellings of its forms.
    """
    known = list(dict.fromkeys([*target.forms, *taken]))
    reasons = dict.fromkeys(known, "another lemma")
    for form in known:
        for other in vocabulary.forms(skeleton(form)):
            reasons.setdefault(other, "case or accents")
    for form in target.forms:
        for other in vocabulary.inflections(form):
            reasons.setdefault(other, "inflection")
    for variant in variants:
        # The variant is only a guess, so no more than its plainest inflections go with it.
        for other in (variant, *(one for one in vocabulary.inflections(variant) if one.startswith(variant))):
            reasons.setdefault(other, "spelling")
    return reasons


class _Vocabulary:
    """The written words of some texts, which tells which of them are related.

    There may be millions, so they are kept in arrays, and only those that resemble a target are looked at singly.
    """

    def __init__(self, texts: Sequence[Index]) -> None:
        # Like the readers of tables, this imports it late so that the models run without it.
        import pyarrow as pa

        self._texts = texts
        frequencies = pd.concat([text.frequencies[text.counts > 0] for text in texts])
        numbers, self._words = frequencies.index.factorize()
        self._counts = np.bincount(numbers, frequencies.to_numpy()).astype(int)
        of_words, self._skeletons = pd.Index(skeletons(self._words.tolist()), dtype=object).factorize()
        #: The words of skeleton i are those at `_by_skeleton[_firsts[i] : _firsts[i + 1]]`.
        self._by_skeleton = np.argsort(of_words, kind="stable")
        self._firsts = np.append(0, np.cumsum(np.bincount(of_words)))
        self._array = pa.array(self._skeletons.to_numpy(), pa.large_string())
        self._starting_with = cache(self._find_starting_with)
        self._stem_array = cache(self._find_stems)
        self._stems = cache(lambda ending: set(self._stem_array(ending).to_pylist()))
        self._regularity = cache(self._find_regularity)

    def count(self, word: str) -> int:
        """Return how often a word is used."""
        return int(self._counts[self._words.get_loc(word)]) if word in self._words else 0

    def forms(self, bare: str) -> list[str]:
        """Return the words that have a skeleton."""
        if bare not in self._skeletons:
            return []
        number = self._skeletons.get_loc(bare)
        return [self._words[one] for one in self._by_skeleton[self._firsts[number] : self._firsts[number + 1]]]

    def inflections(self, form: str) -> Iterator[str]:
        """Yield the words that differ from a form by an ending that many words of the corpus change in that way."""
        word = skeleton(form)
        for cut in range(max(len(word) - _LONGEST_ENDING, _SHORTEST_STEM), len(word) + 1):
            is_added = cut == len(word)
            for other in self._starting_with(word[:cut]).to_pylist():
                is_other_ending = other[cut : cut + 1] != word[cut : cut + 1] and len(other) - cut <= _LONGEST_ENDING
                # A form that merely loses a long ending is mostly another word, as toile is beside toilette.
                if not is_other_ending or len(word) - len(other) == _LONGEST_ENDING:
                    continue
                # The last letters of a stem may decide which endings it takes, so they are also tried with them.
                starts = range(cut - 2, cut + is_added)
                share = _ADDED_SHARE if is_added else _REPLACED_SHARE
                if any(self._regularity(word[start:], other[start:]) >= share for start in starts):
                    yield from self.forms(other)

    def near(self, form: str) -> list[str]:
        """Return the words that differ from a form by one letter."""
        word = skeleton(form)
        if len(word) < _SHORTEST_STEM:
            return []
        edits = {
            word[:at] + letter + word[at + dropped :]
            for at in range(len(word) + 1)
            for dropped in (0, 1)
            for letter in ("", *self._letters)
        }
        numbers = self._skeletons.get_indexer(pd.Index(list(edits - {word}), dtype=object))
        return [other for edit in sorted(self._skeletons[numbers[numbers >= 0]]) for other in self.forms(edit)]

    def spellings(self, forms: Sequence[str]) -> dict[str, list[str]]:
        """Return for each form the words that are `near` it, and that are used where it is not, as thier is."""
        near = {form: self.near(form) if self.count(form) else [] for form in forms}
        words = list({word: None for form, others in near.items() if others for word in (form, *others)})
        if not words:
            return near
        table, sizes = self._by_stretch(words)
        rows = {word: row for row, word in enumerate(words)}

        def uses(word: str) -> np.ndarray:
            own = slice(*table.indptr[rows[word] : rows[word] + 2])
            return np.bincount(table.indices[own], table.data[own], len(sizes))

        return {
            form: [other for other in others if _take_turns(uses(form), uses(other), sizes, _are_alike(form, other))]
            for form, others in near.items()
        }

    def _find_regularity(self, one: str, other: str) -> float:
        """Return the share of the stems with the rarer of two endings that also have the other, or 0 for too few."""
        least = len(self._skeletons) / _WORDS_A_PAIR
        rarer = min(len(self._stem_array(one)), len(self._stem_array(other)))
        if rarer + 1 < least:
            return 0
        # The pair in question counts too, so that a small text, which shows no paradigms, hides no form.
        shared = len(self._stems(one) & self._stems(other)) + 1
        return shared / (rarer + 1) if shared >= least else 0

    def _find_starting_with(self, start: str) -> Any:
        """Return the skeletons that begin in a given way."""
        import pyarrow.compute as pc

        wider = self._starting_with(start[:-1]) if len(start) > 1 else self._array
        return wider.filter(pc.starts_with(wider, start))

    def _find_stems(self, ending: str) -> Any:
        """Return the stems that stand before an ending. Short words are left out, since they agree by chance."""
        import pyarrow.compute as pc

        if not ending:
            return self._array.filter(pc.greater_equal(pc.utf8_length(self._array), _TELLING_WORD))
        longer = self._stem_array(ending[1:])
        return pc.utf8_slice_codeunits(longer.filter(pc.ends_with(longer, ending[0])), 0, -1)

    @cached_property
    def _letters(self) -> list[str]:
        points = np.frombuffer("".join(self._skeletons.tolist()).encode("utf-32-le"), np.uint32)
        counts = np.bincount(points)
        return [chr(point) for point in np.argsort(-counts, kind="stable")[:_LETTERS] if counts[point]]

    def _by_stretch(self, words: Sequence[str]) -> tuple[sparse.csr_array, np.ndarray]:
        """Return how often each of some words is used in each stretch of text, and the stretches' sizes."""
        years = pd.concat([text.documents["year"] for text in self._texts]).astype(float).fillna(0).to_numpy()
        lengths = np.concatenate([np.diff(text.token_bounds) for text in self._texts])
        order = np.argsort(years, kind="stable")
        middles = (np.cumsum(lengths[order]) - lengths[order] / 2)[np.argsort(order)]
        _, stretches = np.unique(middles // min(_STRETCH, lengths.sum() / _STRETCHES), return_inverse=True)
        sizes = np.bincount(stretches, lengths)
        found = []
        earlier = 0
        for text in self._texts:
            rows = text.rows(words).astype(np.int64)
            is_wanted = rows >= 0
            for offset, tokens, _ in text.blocks():
                places = np.flatnonzero(is_wanted.take(tokens))
                own = stretches[earlier + text.documents_at(offset + places)]
                found.append(np.unique(rows[tokens[places]] * len(sizes) + own, return_counts=True))
            earlier += len(text.documents)
        cells, counts = np.hstack(found)
        return sparse.csr_array((counts, np.divmod(cells, len(sizes))), (len(words), len(sizes))), sizes


def _are_alike(one: str, other: str) -> bool:
    """Tell whether two words are long and have one ending. Such words seldom differ by one letter by chance."""
    word = skeleton(one)
    return len(word) >= _TELLING_WORD and skeleton(other)[-_LONGEST_ENDING:] == word[-_LONGEST_ENDING:]


def _take_turns(one: np.ndarray, other: np.ndarray, sizes: np.ndarray, are_alike: bool) -> bool:
    """Tell whether two words are about as frequent as each other where they are used, but seldom in one text.

    A book keeps to one spelling, whereas two different words, such as tier and bier, meet in many books. The arrays
    have the words' uses in each stretch of text, and the stretches' sizes.
    """
    rarer, commoner = sorted((one, other), key=np.sum)
    expected = np.minimum(rarer, sizes * commoner.sum() / sizes.sum()).sum()
    ratio = (rarer.sum() / sizes[rarer > 0].sum()) / (commoner.sum() / sizes[commoner > 0].sum())
    meetings = np.minimum(rarer, commoner).sum()
    is_as_frequent = 1 / _RATE_RATIO <= ratio <= _RATE_RATIO
    # A word that is rare anyway may miss the other's books by chance.
    is_telling = are_alike or expected >= _EXPECTED_MEETINGS * min(sizes.sum() / _STRETCH, 1)
    return bool(is_as_frequent and is_telling and meetings <= _MEETINGS * expected)
