"""The control that plants synthetic change in a corpus, so that the changed words and their years are known."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from senseshift.cache import Cache
from senseshift.change.controls.base import CONTROL_SHUFFLE, Control, Material, without_history
from senseshift.change.dating.sides import counts_around, middle_year, years_of_works
from senseshift.change.dating.years import year_between
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.corpus.rewriting import rewritten
from senseshift.corpus.source import Source, Written
from senseshift.data.types import Gold
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError
from senseshift.index.period import counts_side_by_side
from senseshift.stats.change_metrics import year_metrics
from senseshift.workspace import Workspace

#: Words are planted in sets of four: two that swap uses, and two of like frequency that stay as they are.
_SET = 4
#: The number of bands of log frequency from which the sets are drawn in turn.
_BANDS = 5
#: A random year leaves at least this share of the works on each side.
_LEAST_SIDE = 0.2


@dataclass(frozen=True)
class DatedGold(Gold):
    """The right answers for change that was planted at known years."""

    #: For each planted word, the first year of its second meaning.
    years: Mapping[str, int] = field(default_factory=dict)
    #: The years in which there is text, in rising order.
    years_with_text: Sequence[int] = ()


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/control/planted")
class Planted(Control):
    """Plants synthetic change: it shuffles the text, and in its later part lets pairs of words swap some of their uses.

    Args:
        words: How many words get a second meaning. As many again are targets that keep theirs.
        rates: The shares of a word's uses that go to its second meaning. The pairs take them in turn.
        min_uses: How many uses a word needs in the first and the last period to be drawn.
        year: The year from which the words have their second meaning. With None, they have it in the last period or,
            without periods, each pair from a random year that has a fifth of the works on each side.
    """

    words: Annotated[int, Field(ge=2, multiple_of=2)] = FROM_YAML
    rates: Annotated[list[Annotated[float, Field(gt=0, le=1)]], Field(min_length=1)] = FROM_YAML
    min_uses: PositiveInt = FROM_YAML
    year: int | None = FROM_YAML

    kind = "synthetic change"
    caution = (
        "The change is synthetic. The works were dealt out at random. In some of them, pairs of words then swapped "
        "some of their uses, which gives each a second meaning. Nothing on this page is a real finding, and the "
        "sentences may be altered: do not quote them."
    )

    def metrics(self, table: pd.DataFrame, gold: Gold) -> dict[str, float]:
        """Return the `recall` of the planted words, and the `false_discovery_rate` over the whole vocabulary.

        Change that was planted at a year also has the metrics of `year_metrics`, over the words that were found.
        """
        # Every word that was not planted is known to be unchanged, whether it is a target or not.
        planted = [word for word, label in gold.binary.items() if label]
        found = table[table.index.isin(planted) & table["changed"]]
        flagged = table["changed"].sum()
        metrics = {
            "recall": len(found) / len(planted),
            "false_discovery_rate": (flagged - len(found)) / max(flagged, 1),
        }
        if isinstance(gold, DatedGold) and "year" in found:
            metrics |= year_metrics(found.dropna(subset="year"), gold.years, gold.years_with_text)
        return metrics

    def summary(self, metrics: Mapping[str, float], gold: Gold) -> str:
        """Return sentences that say how many planted words were found and how well dated, and how many others."""
        planted = sum(gold.binary.values())
        found = round(metrics["recall"] * planted)
        summary = (
            f"Recall is {metrics['recall']:.2%}: {found} of the {planted} planted words were found. The realised "
            f"false discovery rate is {metrics['false_discovery_rate']:.2%}: that share of all words labelled as "
            "changed was not planted. The gold degree is the share of a word's uses that were swapped."
        )
        if "year_error" not in metrics:
            return summary
        return (
            f"{summary} For the planted words that were found, the median error of the year is "
            f"{metrics['year_error']:.1%} of the span. The interval holds the planted year for "
            f"{metrics['year_coverage']:.0%} of them, and its median width is {metrics['year_interval']:.1%}."
        )

    def prepare(self, real: Material, workspace: Workspace) -> Material:
        """Return shuffled text with change planted in its later part, the drawn words as targets, and their gold.

        Every word keeps its count, so frequency gives nothing away.
        """
        if not isinstance(real.periods[0], Index):
            raise InputError("control=planted needs running text, and this dataset holds only sampled uses.")
        texts = running_text(without_history(real.periods, CONTROL_SHUFFLE, workspace, by_work=True))
        rng = np.random.default_rng([workspace.seed, CONTROL_SHUFFLE, 1])
        if self.year is None and len(texts) > 1:
            sets = self._draw_sets(counts_side_by_side([texts[0], texts[-1]]), rng)
            planted, graded = self._plant(texts[-1:], sets, None, rng, workspace)
            return Material([*texts[:-1], *planted], tuple(graded), Gold(_as_labels(graded), graded))

        years = self._years_with_text(real.periods)
        if len(texts) == 1:
            split = middle_year(texts[0]) if self.year is None else self.year
            sides = counts_around(texts[0], pd.Series(split, texts[0].frequencies.index))
            sets = self._draw_sets(sides[["count_old", "count_new"]], rng)
        else:
            texts = list(map(_with_years_of, texts, running_text(real.periods)))
            sets = self._draw_sets(counts_side_by_side([texts[0], texts[-1]]), rng)
        starts = rng.choice(_inner_years(years) if self.year is None else [self.year], len(sets)).tolist()
        planted, graded = self._plant(texts, sets, starts, rng, workspace)
        by_word = {word: start for words, start in zip(sets, starts, strict=True) for word in words[:2]}
        gold = DatedGold(_as_labels(graded), graded, by_word, np.unique(years).tolist())
        return Material(planted, tuple(graded), gold)

    def _years_with_text(self, periods: Sequence[Period]) -> np.ndarray:
        """Return the sorted years of all works, or raise an `InputError` if nothing can be planted at `year`."""
        if len(periods) > 1 and year_between(periods) is None:
            raise InputError("control.year needs dated works in periods that follow each other in time. Leave it out.")
        years = np.concatenate([years_of_works(text) for text in running_text(periods)])
        if self.year is not None and not years[0] < self.year <= years[-1]:
            raise InputError(
                f"control.year={self.year} has no text on one side. Choose a year from {years[0] + 1} to {years[-1]}."
            )
        return years

    def _plant(
        self,
        texts: Sequence[Index],
        sets: Sequence[Sequence[str]],
        starts: Sequence[int] | None,
        rng: np.random.Generator,
        workspace: Workspace,
    ) -> tuple[list[Index], dict[str, float]]:
        """Let the first two words of each set swap some uses, from the set's year in `starts` on or else throughout.

        Return the altered texts, and for each word of the sets the share of those uses that were swapped.
        """
        swapped: Counter[str] = Counter()
        eligible: Counter[str] = Counter()
        planted = []
        for text in texts:
            positions = text.positions([word for words in sets for word in words[:2]])
            replaced: dict[int, str] = {}
            for number, (one, other, *_) in enumerate(sets):
                places = {word: positions.get(word, np.zeros(0, int)) for word in (one, other)}
                if starts:
                    places = {word: at[_years_at(text, at) >= starts[number]] for word, at in places.items()}
                fewer = min(map(len, places.values()))
                swaps = min(max(round(self.rates[number % len(self.rates)] * fewer), 1), fewer)
                for word, partner in ((one, other), (other, one)):
                    replaced |= dict.fromkeys(rng.choice(places[partner], swaps, replace=False).tolist(), word)
                    swapped[word] += swaps
                    eligible[word] += len(places[word])
            planted.append(_with_words(text, replaced, workspace.cache) if replaced else text)
        return planted, {word: swapped[word] / max(eligible[word], 1) for words in sets for word in words}

    def _draw_sets(self, counts: pd.DataFrame, rng: np.random.Generator) -> list[list[str]]:
        """Draw sets of four words that are next to each other in frequency, in turn from each band of log frequency.

        `counts` has each word's uses on the earlier side and on the later.
        """
        ranked = counts[counts.min(axis=1) >= self.min_uses].iloc[:, 1].sort_index().sort_values(kind="stable")
        # The very commonest words are function words, and swapping those would disturb every other word's contexts.
        ranked = ranked.iloc[: len(ranked) - len(ranked) // 50]
        sets = np.array(ranked.index[: len(ranked) // _SET * _SET]).reshape(-1, _SET)
        wanted = self.words // 2
        if len(sets) < wanted:
            raise InputError(
                f"Planting {self.words} words needs {2 * self.words} with {self.min_uses} uses on each side, and "
                f"the corpus has {len(ranked)}. Lower control.words or control.min_uses."
            )
        band = pd.cut(np.log(ranked[sets[:, 0]].to_numpy(dtype=float)), _BANDS, labels=False)
        order = rng.permutation(len(sets))
        turn = pd.Series(band[order]).groupby(band[order]).cumcount().to_numpy()
        chosen = np.sort(order[np.argsort(turn, kind="stable")[:wanted]])
        return rng.permuted(sets[chosen], axis=1).tolist()


def _as_labels(graded: Mapping[str, float]) -> dict[str, bool]:
    """Tell for each word whether any of its uses were swapped."""
    return {word: share > 0 for word, share in graded.items()}


def _inner_years(years: np.ndarray) -> np.ndarray:
    """Return those of the works' sorted years that leave a fifth of the works on each side, or come nearest to that."""
    later = years[years > years[0]]
    share_before = np.searchsorted(years, later) / len(years)
    thinner_side = np.minimum(share_before, 1 - share_before)
    return later[thinner_side >= min(_LEAST_SIDE, thinner_side.max())]


def _with_years_of(dealt: Index, real: Index) -> Index:
    """Return a shuffled period whose works, which stand in a random order, have the years of the real period's."""
    works, names = pd.factorize(dealt.documents["work"])
    years = years_of_works(real)
    spread = years[np.linspace(0, len(years) - 1, len(names)).round().astype(int)]
    return replace(dealt, documents=dealt.documents.assign(year=pd.array(spread[works], dtype="Int64")))


def _years_at(text: Index, places: np.ndarray) -> np.ndarray:
    """Return the year of the document in which each of some tokens stands."""
    return text.documents["year"].to_numpy(dtype=int)[text.documents_at(places)]


def _with_words(text: Index, words: Mapping[int, str], cache: Cache) -> Index:
    """Return a text with `words` in place of the tokens at their positions, both as counted and as quoted."""
    at = np.array(sorted(words))
    altered = rewritten(text, at, at, [words[place] for place in at.tolist()], cache)
    return replace(altered, name=f"{text.name}, planted", source=_substituted(text, words))


def _substituted(index: Index, words: Mapping[int, str]) -> Source:
    """Return an index's written text with `words` put in at their token positions. A capital letter is kept."""

    def written(sentence: int) -> Written:
        found = index.source(sentence)
        for number, at in enumerate(range(*index.bounds[sentence : sentence + 2])):
            if word := words.get(at):
                # The pieces are in turn what stands between two tokens, and a token.
                piece = 2 * number + 1
                has_capital = found.pieces[piece][:1].isupper() and index.words[index.tokens[at]].islower()
                found.pieces[piece] = word.capitalize() if has_capital else word
        return found

    return written
