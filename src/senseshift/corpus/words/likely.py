"""Forms that probably belong to a target and were not taken. The corpus itself shows them, in any language."""

import re
import shlex
import sys
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from senseshift.corpus.index import Index
from senseshift.data.labels.targets import Target
from senseshift.errors import first_few

COLUMNS = ["target", "form", "uses", "reason", "setting"]
#: The most forms that are named for a target, and the most targets that notes are written on.
_NAMED_FORMS = 8
_NAMED_TARGETS = 10

#: A part-of-speech tag or a homograph number at the end of a word, as in attack_nn or dico#2.
_TAG = re.compile(r"(?<=.)[_#]\w{1,5}$")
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
    left = Counter(vocabulary.counts)
    forms_of = defaultdict(list)
    for (name, form), count in taken.items():
        left[form] -= count
        forms_of[name].append(form)
    rows = []
    for target in targets:
        reasons = _candidates(vocabulary, target, forms_of[target.name])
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
    return "".join(letter for letter in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(letter))


def _setting(key: str, target: Target, forms: Sequence[str]) -> str:
    typed = target.typed_with(forms)
    return f'{key}=["{typed}"]' if re.search(r"[,\[\](){}]", typed) else f"{key}=[{typed}]"


def _candidates(vocabulary: "_Vocabulary", target: Target, taken: Sequence[str]) -> dict[str, str]:
    """Return the written forms that may belong to a target, each with the reason to think so."""
    known = list(dict.fromkeys([*target.forms, *taken]))
    reasons = dict.fromkeys(known, "another lemma")
    for form in known:
        for other in vocabulary.forms.get(skeleton(form), ()):
            reasons.setdefault(other, "case or accents")
    # A pattern's many words would bring more neighbours than anybody reads.
    commonest = sorted(known, key=lambda form: -vocabulary.counts.get(form, 0))[:_NAMED_FORMS]
    variants = [variant for form in commonest for variant in vocabulary.spellings(form, is_absent=not taken)]
    for form in target.forms:
        for other in vocabulary.inflections(form):
            reasons.setdefault(other, "inflection")
    for variant in variants:
        # The variant is only a guess, so no more than its plainest inflections go with it.
        for other in (variant, *(one for one in vocabulary.inflections(variant) if one.startswith(variant))):
            reasons.setdefault(other, "spelling")
    return reasons


def _starting_with(start: str, words: list[str]) -> list[str]:
    """Return those words of a sorted list that begin in a given way."""
    return words[bisect_left(words, start) : bisect_left(words, start + chr(sys.maxunicode))]


class _Vocabulary:
    """The written words of some texts, which tells which of them are related."""

    def __init__(self, texts: Sequence[Index]) -> None:
        self._texts = texts
        #: How often each word is used.
        self.counts: Counter[str] = Counter()
        for text in texts:
            self.counts.update(dict(zip(text.words, text.counts.tolist(), strict=True)))
        #: The words by their skeletons.
        self.forms: dict[str, list[str]] = {}
        for word in +self.counts:
            self.forms.setdefault(skeleton(word), []).append(word)
        self._skeletons = sorted(self.forms)
        self._reversed = sorted(word[::-1] for word in self.forms)
        self._stems = cache(self._find_stems)
        self._regularity = cache(self._find_regularity)

    def inflections(self, form: str) -> Iterator[str]:
        """Yield the words that differ from a form by an ending that many words of the corpus change in that way."""
        word = skeleton(form)
        for cut in range(max(len(word) - _LONGEST_ENDING, _SHORTEST_STEM), len(word) + 1):
            is_added = cut == len(word)
            for other in _starting_with(word[:cut], self._skeletons):
                is_other_ending = other[cut : cut + 1] != word[cut : cut + 1] and len(other) - cut <= _LONGEST_ENDING
                # A form that merely loses a long ending is mostly another word, as toile is beside toilette.
                if not is_other_ending or len(word) - len(other) == _LONGEST_ENDING:
                    continue
                # The last letters of a stem may decide which endings it takes, so they are also tried with them.
                starts = range(cut - 2, cut + is_added)
                share = _ADDED_SHARE if is_added else _REPLACED_SHARE
                if any(self._regularity(word[start:], other[start:]) >= share for start in starts):
                    yield from self.forms[other]

    def spellings(self, form: str, is_absent: bool) -> Iterator[str]:
        """Yield the words that differ from a form by one letter, and that are used where it is not, as thier is.

        If its whole word `is_absent` from the texts, any such word may be how they spell it.
        """
        word = skeleton(form)
        if len(word) < _SHORTEST_STEM or not (is_absent or self.counts[form]):
            return
        edits = {
            word[:at] + letter + word[at + dropped :]
            for at in range(len(word) + 1)
            for dropped in (0, 1)
            for letter in ("", *self._letters)
        }
        for edit in sorted(edits.intersection(self.forms) - {word}):
            # Few long words differ by one letter before their ending, so there the likeness itself is proof.
            is_alike = len(word) >= _TELLING_WORD and edit[-_LONGEST_ENDING:] == word[-_LONGEST_ENDING:]
            yield from (other for other in self.forms[edit] if is_absent or self._take_turns(form, other, is_alike))

    def _find_regularity(self, one: str, other: str) -> float:
        """Return the share of the stems with the rarer of two endings that also have the other, or 0 for too few."""
        stems = self._stems(one), self._stems(other)
        # The pair in question counts too, so that a small text, which shows no paradigms, hides no form.
        shared = len(stems[0] & stems[1]) + 1
        return shared / (min(map(len, stems)) + 1) if shared >= len(self.forms) / _WORDS_A_PAIR else 0

    def _find_stems(self, ending: str) -> set[str]:
        """Return the stems that stand before an ending. Short words are left out, since they agree by chance."""
        words = (word[::-1] for word in _starting_with(ending[::-1], self._reversed))
        return {word.removesuffix(ending) for word in words if len(word) >= _TELLING_WORD}

    def _take_turns(self, one: str, other: str, is_alike: bool) -> bool:
        """Tell whether two words are about as frequent as each other where they are used, but seldom in one text.

        A book keeps to one spelling, whereas two different words, such as tier and bier, meet in many books.
        """
        table, sizes = self._by_stretch
        rarer, commoner = sorted((table[[self._rows[word]]].toarray()[0] for word in (one, other)), key=np.sum)
        expected = np.minimum(rarer, sizes * commoner.sum() / sizes.sum()).sum()
        ratio = (rarer.sum() / sizes[rarer > 0].sum()) / (commoner.sum() / sizes[commoner > 0].sum())
        meetings = np.minimum(rarer, commoner).sum()
        is_as_frequent = 1 / _RATE_RATIO <= ratio <= _RATE_RATIO
        # A word that is rare anyway may miss the other's books by chance.
        is_telling = is_alike or expected >= _EXPECTED_MEETINGS * min(sizes.sum() / _STRETCH, 1)
        return bool(is_as_frequent and is_telling and meetings <= _MEETINGS * expected)

    @cached_property
    def _letters(self) -> list[str]:
        return [letter for letter, _ in Counter("".join(self._skeletons)).most_common(_LETTERS)]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.counts)}

    @cached_property
    def _by_stretch(self) -> tuple[sparse.csr_array, np.ndarray]:
        """How often each word is used in each stretch of text, and the stretches' sizes."""
        years = pd.concat([text.documents["year"] for text in self._texts]).astype(float).fillna(0).to_numpy()
        lengths = np.concatenate([np.diff(text.token_bounds) for text in self._texts])
        order = np.argsort(years, kind="stable")
        middles = (np.cumsum(lengths[order]) - lengths[order] / 2)[np.argsort(order)]
        _, stretches = np.unique(middles // min(_STRETCH, lengths.sum() / _STRETCHES), return_inverse=True)
        shape = len(self.counts), stretches.max() + 1
        table = sparse.csr_array(shape, dtype=np.int64)
        earlier = 0
        for text in self._texts:
            rows = text.rows(list(self.counts))
            for offset, tokens, _ in text.blocks():
                documents = text.documents_at(offset + np.arange(len(tokens)))
                cells = rows[tokens], stretches[earlier + documents]
                table += sparse.csr_array((np.ones(len(tokens), np.int64), cells), shape)
            earlier += len(text.documents)
        return table, table.sum(axis=0)
