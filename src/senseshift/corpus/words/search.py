"""Finding the uses of targets in a text, by all of their forms."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from senseshift.cache import Cache
from senseshift.corpus.index import Found, Index
from senseshift.corpus.rewriting import rewritten
from senseshift.corpus.words.spelling import Spelling
from senseshift.corpus.words.written import as_written, renamed
from senseshift.data.corpus.tokenise import on_one_line, pieces, word_spans
from senseshift.data.labels.found_by import FoundBy
from senseshift.data.labels.targets import Target, matching
from senseshift.errors import InputError, first_few

#: Of two targets that claim one word of the text, the one whose claim has the higher rank gets it. The rank of a
#: pattern is its number of letters, which is below both of these.
_AS_WRITTEN = 2_000_000
_AS_COUNTED = 1_000_000


@dataclass(frozen=True, eq=False)
class Search:
    """Finds the uses of some targets in one period's text."""

    #: The text, in the standard spellings.
    index: Index
    targets: Sequence[Target]
    spelling: Spelling
    cache: Cache

    @cached_property
    def written(self) -> Index:
        """The same text with its words as they are written, in lower case if the corpus is read so."""
        layout = self.spelling.layout
        if layout.layer == "token" and not self.spelling.standards:
            return self.index
        return renamed(as_written(self.index, self.cache), layout.spell, self.cache)

    @cached_property
    def places(self) -> dict[str, np.ndarray]:
        """The start and the end among the tokens of each use, in the order of the text, by the target's name."""
        claims = self._claims[self._claims["is_won"]].sort_values(["start", "end"], ascending=[True, False])
        places = {}
        for name, own in claims.groupby("target", sort=False):
            # A form that lies inside another form of the same word is no further use.
            is_further = own["end"] > own["end"].cummax().shift(fill_value=0)
            places[str(name)] = own.loc[is_further, ["start", "end"]].to_numpy()
        return places

    def quotable(self) -> Index:
        """Return the text as it is, except that its `uses` finds each target by its name."""
        layout = self.spelling.layout
        found = {}
        for target in self.targets:
            versions = " ".join(layout.tool_versions)
            spellings = self.spelling.bearing_on(target)
            found_by = FoundBy(target, layout.layer, layout.lowercase, layout.language, versions, spellings)
            found[target.name] = Found(self.places.get(target.name, np.zeros((0, 2), int)), str(found_by))
        return replace(self.index, found=found)

    def merged(self) -> Index:
        """Return the text with each use of a target as one token, its name, so that models can learn it.

        A target that stands inside a phrase stays too, and so keeps its count.
        """
        index = self.quotable()
        changed = []
        unchanged = [np.zeros(0, int)]
        for name, places in self.places.items():
            number = index.frequencies.index.get_indexer([name])[0]
            is_named = (index.tokens[places[:, 0]] == number) & (places[:, 1] == places[:, 0] + 1)
            unchanged.append(places[is_named, 0])
            changed += [(start, end, name) for start, end in places[~is_named].tolist()]
        if not changed:
            return index
        covered = [at for start, end, _ in changed for at in range(start, end)]
        starts, _, added = zip(*sorted(changed), strict=True)
        dropped = np.setdiff1d(covered, np.concatenate(unchanged))
        return replace(rewritten(index, dropped, np.array(starts), added, self.cache), unmerged=index)

    def forms(self) -> Counter[tuple[str, str]]:
        """Count the uses by their target's name and their written form."""
        counts: Counter[tuple[str, str]] = Counter()
        for name, places in self.places.items():
            is_single = places[:, 1] == places[:, 0] + 1
            numbers, sizes = np.unique(self.written.tokens[places[is_single, 0]], return_counts=True)
            for number, size in zip(numbers.tolist(), sizes.tolist(), strict=True):
                # The second word of a contraction, as in French du, has no text of its own.
                counts[name, self.written.words[number] or name] += size
            counts.update((name, self._written_at(start, end)) for start, end in places[~is_single].tolist())
        return counts

    def contested(self) -> set[tuple[str, str, str]]:
        """Return each written form that two targets claim, with the target that gets it and the one that does not."""
        claims = self._claims[~self._claims["is_phrase"]]
        lost = claims[~claims["is_won"]]
        pairs = lost.merge(claims[claims["is_won"]], on="start", suffixes=("_lost", "")).query("target != target_lost")
        return set(zip(self._forms_at(pairs["start"]), pairs["target"], pairs["target_lost"], strict=True))

    @cached_property
    def _claims(self) -> pd.DataFrame:
        """A row for each place that a form of a target matches, which says whether that target gets it."""
        sought: dict[Index, list[tuple[str, str, int]]] = {}
        for target in self.targets:
            for layer, form, rank in self._sought(target):
                sought.setdefault(layer, []).append((form, target.name, rank))
        places = [np.zeros((0, 2), int)]
        owners = [("", 0, False)]
        for layer, forms in sought.items():
            found = layer.places(list(dict.fromkeys(form for form, _, _ in forms)))
            places += [found[form] for form, _, _ in forms if form in found]
            owners += [(name, rank, layer.is_phrase(form)) for form, name, rank in forms if form in found]
        claims = pd.DataFrame(owners, columns=["target", "rank", "is_phrase"])
        claims = claims.loc[claims.index.repeat(list(map(len, places)))].reset_index(drop=True)
        claims[["start", "end"]] = np.vstack(places)
        # Phrases may overlap each other and single words, so only single words are contested.
        best = claims["rank"].mask(claims["is_phrase"], 0).groupby(claims["start"]).transform("max")
        claims["is_won"] = claims["is_phrase"] | (claims["rank"] == best)
        self._refuse_ties(claims[claims["is_won"] & ~claims["is_phrase"]])
        return claims

    def _refuse_ties(self, won: pd.DataFrame) -> None:
        """Refuse targets that claim one word with the same right."""
        won = won.drop_duplicates(["start", "target"])
        tied = won[won.duplicated("start", keep=False)]
        if len(tied):
            names = tied.loc[tied["start"] == tied["start"].iloc[0], "target"]
            raise tie_error(names.tolist(), list(dict.fromkeys(self._forms_at(tied["start"]))))

    def _sought(self, target: Target) -> Iterator[tuple[Index, str, int]]:
        """Yield what to look up for a target: the layer of the text, the word or phrase, and the claim's rank."""
        has_lemmas = self.spelling.layout.layer == "lemma"
        for form in map(self._standard, target.forms):
            yield self.index, form, _AS_COUNTED
            if has_lemmas and (target.as_written or self.index.is_phrase(form)):
                yield self._written_in_standard, form, _AS_WRITTEN
        for pattern in target.patterns:
            letters = len(pattern.replace("*", ""))
            for layer in dict.fromkeys([self.index, self._written_in_standard, self.written]):
                yield from ((layer, form, letters) for form in _expanded(pattern, layer))

    @cached_property
    def _written_in_standard(self) -> Index:
        """The text with its words inflected as they are written, but in the standard spellings."""
        if self.spelling.layout.layer == "token":
            return self.index
        return renamed(self.written, self.spelling.standard, self.cache)

    def _standard(self, form: str) -> str:
        """Return a word or a phrase in the standard spelling."""
        if (standard := self.spelling.standard(form)) != form:
            return standard
        return "".join(map(self.spelling.standard, pieces(form)))

    def _forms_at(self, starts: pd.Series) -> list[str]:
        return [self.written.words[number] for number in self.written.tokens[starts.to_numpy()].tolist()]

    def _written_at(self, start: int, end: int) -> str:
        """Return the phrase at `tokens[start:end]` as it is written."""
        sentence = int(np.searchsorted(self.index.bounds, start, side="right")) - 1
        first = self.index.bounds[sentence]
        written = self.index.source(sentence).pieces[2 * (start - first) + 1 : 2 * (end - first)]
        return self.spelling.layout.spell(on_one_line("".join(written)))


def tie_error(names: Sequence[str], forms: Sequence[str]) -> InputError:
    """Return the error for targets that claim some forms with the same right."""
    return InputError(
        f"The targets {' and '.join(names)} both claim {first_few(forms, 4)}. A use can be of one word only, so list "
        f"each such form under the target that is to get it, as in {names[0]}|{forms[0]}."
    )


def _expanded(pattern: str, index: Index) -> list[str]:
    """Return the words or phrases of a text that a pattern matches."""
    # A vowel stands in for the star, so that the pattern is cut into words as the text was, after l' too.
    spans = word_spans(pieces(pattern.replace("*", "a")))
    words = matching(pattern, index.words)
    if len(spans) < 2:
        return words
    numbers = [index.frequencies.index.get_indexer(matching(pattern[start:end], index.words)) for start, end in spans]
    runs = set()
    for _, tokens, _ in index.blocks():
        starts = np.arange(len(tokens) - len(spans) + 1)
        for step, allowed in enumerate(numbers):
            starts = starts[np.isin(tokens[starts + step], allowed)]
        runs |= set(map(tuple, tokens[starts[:, None] + np.arange(len(spans))].tolist()))
    phrases = []
    for run in sorted(runs):
        phrase = pattern
        for (start, end), number in reversed(list(zip(spans, run, strict=True))):
            phrase = phrase[:start] + index.words[number] + phrase[end:]
        phrases.append(phrase)
    return words + phrases
