"""A dataset's periods with its spellings applied, and with each target's forms as one word."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import pandas as pd

from senseshift.cache import Cache
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.corpus.words.likely import COLUMNS, likely_forms, notes_on_likely
from senseshift.corpus.words.search import Search, tie_error
from senseshift.corpus.words.spelling import Spelling
from senseshift.data.corpus.selection import Selection
from senseshift.data.corpus.sentences import Layout
from senseshift.data.labels.spellings import read_spellings
from senseshift.data.labels.targets import Target, matching
from senseshift.data.types import ChangeDataset, Gold, UsageSample
from senseshift.errors import InputError, first_few

Value = TypeVar("Value")

#: A pattern is refused if it matches more than this share of the vocabulary, and more than so many words.
_WIDEST_SHARE = 0.25
_MANY_WORDS = 100
#: So many of a word's forms are named in the terminal.
_NAMED_FORMS = 20


@dataclass(frozen=True, eq=False)
class FoundWords:
    """The targets of a dataset as they were found in its periods. `find_words` makes one."""

    #: The periods in the standard spellings.
    texts: Sequence[Period]
    #: Each target by what was typed for it.
    typed: Mapping[str, Target]
    spelling: Spelling
    cache: Cache
    #: What people have judged about the targets, by their names.
    gold: Gold
    #: The setting by which the user names targets, for advice.
    key: str = "dataset.targets"

    @property
    def targets(self) -> tuple[str, ...]:
        """The targets' names."""
        return tuple(target.name for target in self.typed.values())

    @property
    def as_typed(self) -> dict[str, str]:
        """What was typed for each target, by its name. A command that is to find the same uses needs that."""
        return {target.name: text for text, target in self.typed.items()}

    @cached_property
    def periods(self) -> list[Period]:
        """The periods with each use of a target as one token, its name. Their `uses` still quotes as written."""
        return [search.merged() for search in self._searches] or self._samples

    @cached_property
    def unmerged(self) -> list[Period]:
        """The periods with a token for each written word, to quote or to shuffle. Their `uses` knows the targets."""
        return [search.quotable() for search in self._searches] or self._samples

    def merged(self, periods: Sequence[Period], names: Sequence[str]) -> list[Period]:
        """Return periods that a control has made from `unmerged`, with each use of these targets as one token."""
        if list(map(id, periods)) == list(map(id, self.unmerged)) and tuple(names) == self.targets:
            return self.periods
        known = {target.name: target for target in self.typed.values()}
        targets = [known.get(name) or Target(name, (name,)) for name in dict.fromkeys(names)]
        texts = [replace(one.unmerged or one, found={}) for one in periods if isinstance(one, Index)]
        return [Search(text, targets, self.spelling, self.cache).merged() for text in texts] or list(periods)

    @cached_property
    def forms(self) -> pd.DataFrame:
        """The table of forms.tsv: each `target`'s written forms, with their `uses` in all and in each period."""
        order = {name: position for position, name in enumerate(self.targets)}
        total = sum(self._counts, Counter())
        pairs = sorted(total, key=lambda pair: (order[pair[0]], -total[pair], pair[1]))
        rows = [(*pair, total[pair], *(counts[pair] for counts in self._counts)) for pair in pairs]
        by_period = [f"uses in {period.name or 'no period'}" for period in self.texts]
        return pd.DataFrame(rows, columns=["target", "form", "uses", *by_period])

    @cached_property
    def likely(self) -> pd.DataFrame:
        """The forms that probably belong to a `target` and were not taken, each with the `setting` that takes it."""
        if not (self.typed and self._searches):
            return pd.DataFrame(columns=COLUMNS)
        written = [search.written for search in self._searches]
        return likely_forms(written, list(self.typed.values()), sum(self._counts, Counter()), self.key)

    @cached_property
    def per_million(self) -> dict[str, dict[str, float]]:
        """How often each target is used in a million words of running text, by its name and then by period."""
        return {
            name: {
                one.index.name: 1e6 * len(one.places.get(name, ())) / len(one.index.tokens) for one in self._searches
            }
            for name in self.targets
        }

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Sentences for the user on the spellings, on forms that two targets claim, and on forms left out."""
        notes = []
        if self.spelling.standards:
            pairs = [f"{variant} as {standard}" for variant, standard in self.spelling.standards.items()]
            notes.append(f"Variants are counted in their standard spelling: {first_few(pairs, 3)}.")
        if not self.typed:
            return tuple(notes)
        for target in self.typed.values():
            if empty := [pattern for pattern in target.patterns if not self._matches_any(pattern)]:
                notes.append(f"No word matches {first_few(empty)}.")
        if contested := sorted({one for search in self._searches for one in search.contested()}):
            listed = [f"{form} as {winner} and not as {loser}" for form, winner, loser in contested]
            notes.append(f"Two targets claim some forms, and the more exact one gets each: {first_few(listed, 4)}.")
        return (*notes, *notes_on_likely(self.likely, list(self.typed.values()), self.key))

    def _matches_any(self, pattern: str) -> bool:
        if not self._searches:
            return any(matching(pattern, period.frequencies.index) for period in self.texts)
        alone = [Target(pattern, (), (pattern,))]
        return any(Search(search.index, alone, self.spelling, self.cache).places for search in self._searches)

    @cached_property
    def _searches(self) -> list[Search]:
        """The search in each period, if the periods are running text."""
        targets = list(self.typed.values())
        return [Search(text, targets, self.spelling, self.cache) for text in self.texts if isinstance(text, Index)]

    @cached_property
    def _samples(self) -> list[Period]:
        """The periods, if they are ready uses, with the name of its target as each use's lemma."""
        samples = [period for period in self.texts if isinstance(period, UsageSample)]
        names = _names_of({lemma for one in samples for lemma in one.frequencies.index}, list(self.typed.values()))
        if all(lemma == name for lemma, name in names.items()):
            return list(samples)
        return [
            replace(one, usages=tuple(replace(use, lemma=names.get(use.lemma, use.lemma)) for use in one.usages))
            for one in samples
        ]

    @cached_property
    def _counts(self) -> list[Counter[tuple[str, str]]]:
        """For each period, the number of uses by their target's name and their written form."""
        names = set(self.targets)
        return [search.forms() for search in self._searches] or [
            Counter((use.lemma, use.text[use.start : use.end].lower()) for use in one.usages if use.lemma in names)
            for one in self._samples
            if isinstance(one, UsageSample)
        ]


def find_words(dataset: ChangeDataset, periods: Sequence[Period], cache: Cache) -> FoundWords:
    """Apply a dataset's spellings to its opened periods, and find its targets in them.

    Example:
        >>> words = find_words(dataset, open_periods(dataset.periods, cache), cache)
        >>> words.periods[0].uses(words.targets, limit=10, seed=1)
    """
    texts = dataset.periods[0]
    corpus = texts.corpus if isinstance(texts, Selection) else texts
    # The words of a user's own reader are taken as they come.
    layout = getattr(corpus, "layout", None)
    spelling = Spelling(layout if isinstance(layout, Layout) else Layout("tokenised"))
    if dataset.spelling:
        spelling = replace(spelling, standards=read_spellings(dataset.spelling, spelling.layout.spell))
    indexes = spelling.apply([period for period in periods if isinstance(period, Index)], cache)
    found = find_targets(indexes or periods, dataset.targets, spelling, cache)

    def by_name(values: Mapping[str, Value]) -> dict[str, Value]:
        return {found.typed[word].name if word in found.typed else word: value for word, value in values.items()}

    return replace(found, gold=Gold(by_name(dataset.gold.binary), by_name(dataset.gold.graded)))


def find_targets(periods: Sequence[Period], typed: Sequence[str], spelling: Spelling, cache: Cache) -> FoundWords:
    """Read typed targets against the words of periods that are in the standard spellings, and find them there."""
    vocabulary = {word for period in periods for word in period.frequencies.index[period.frequencies > 0].tolist()}
    # A dataset without any text has its words in ready vectors, where they are looked up as they were typed.
    targets = {text: Target.parse(text, vocabulary or typed) for text in typed}
    for text, target in targets.items():
        # A word that is no lemma can only have been meant as it is written.
        if spelling.layout.layer == "lemma" and target.forms == (text,) and spelling.standard(text) not in vocabulary:
            targets[text] = replace(target, as_written=True)
        for pattern in target.patterns:
            _refuse_wide(pattern, vocabulary)
    require_distinct(targets, spelling)
    return FoundWords(periods, targets, spelling, cache, Gold())


def describe_forms(name: str, forms: Iterable[str], uses: Iterable[int]) -> str:
    """Return a sentence that says how often a word was found, and in which forms."""
    counts = Counter(dict(zip(forms, uses, strict=True)))
    listed = [f"{form} ×{count:,}" for form, count in counts.most_common()]
    total = "1 use" if counts.total() == 1 else f"{counts.total():,} uses"
    return f"{name}: {total}, as {first_few(listed, _NAMED_FORMS)}."


def require_distinct(targets: Mapping[str, Target], spelling: Spelling) -> None:
    """Refuse two targets that have one name or list one form. They are given by what was typed for each."""
    owners: dict[str, str] = {}
    for text, target in targets.items():
        for form in map(spelling.standard, (target.name, *target.forms, *target.patterns)):
            if owners.setdefault(form, text) != text:
                raise InputError(
                    f"The targets {owners[form]} and {text} both claim {form}. A use can be of one word only, so "
                    "keep the form in one of them."
                )


def _refuse_wide(pattern: str, vocabulary: set[str]) -> None:
    """Refuse a pattern that would make one word of a great part of the language."""
    count = len(matching(pattern, vocabulary))
    if count > max(_MANY_WORDS, _WIDEST_SHARE * len(vocabulary)):
        raise InputError(
            f"The target {pattern} matches {count:,} of the corpus's {len(vocabulary):,} words, which would all count "
            "as one. Give it more letters."
        )


def _names_of(lemmas: set[str], targets: Sequence[Target]) -> dict[str, str]:
    """Return the name of the target that gets each of a table's lemmas, by the same rule as in running text."""
    listed = {form: target.name for target in targets for form in target.forms if form in lemmas}
    claims: dict[str, dict[str, int]] = {}
    for target in targets:
        for pattern in sorted(target.patterns, key=len):
            for lemma in matching(pattern, lemmas - listed.keys()):
                claims.setdefault(lemma, {})[target.name] = len(pattern.replace("*", ""))
    for lemma, ranks in sorted(claims.items()):
        best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
        if len(best) > 1:
            raise tie_error(best, [lemma])
        listed[lemma] = best[0]
    return listed
