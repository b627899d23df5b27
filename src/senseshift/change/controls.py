"""The options of `control`: ways to alter any corpus so that the right answer is known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.corpus.rewriting import rewritten
from senseshift.corpus.shuffling import shuffled
from senseshift.corpus.source import Source, Written
from senseshift.data.types import Gold
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError
from senseshift.workspace import Workspace

#: The number of the shuffle that controls use. `threshold=calibrated` takes those from 1 on, so this one is new to it.
CONTROL_SHUFFLE = 0
#: Words are planted in sets of four: two that swap uses, and two of like frequency that stay as they are.
_SET = 4
#: The number of bands of log frequency from which the sets are drawn in turn.
_BANDS = 5


class Material(NamedTuple):
    """What a job scores, and the right answers as far as they are known."""

    #: The periods to compare, oldest first.
    periods: Sequence[Period]
    #: The words that are asked about.
    targets: Sequence[str]
    #: Whether and how much each word has really changed.
    gold: Gold


class Control:
    """Alters a job's material so that the right answer is known. A subclass writes `prepare` or `rescore`.

    Example::

        class Backwards(Control):
            kind = "reversed time"

            def prepare(self, real, workspace):
                return Material(real.periods[::-1], real.targets, real.gold)
    """

    #: A few words for what is scored in place of the real periods. Every page and figure carries them.
    kind: ClassVar[str] = "altered text"
    #: The warning that opens the page and the terminal's summary.
    caution: ClassVar[str] = "These are not the real periods, so nothing on this page is a historical change."

    def prepare(self, real: Material, workspace: Workspace) -> Material:
        """Return the material that is scored and sets the threshold. By default it is the real one.

        Args:
            real: The dataset's own periods, targets and gold.
            workspace: The job's cache, seed and threads.
        """
        return real

    def rescore(self, real: Material, workspace: Workspace) -> Material | None:
        """Return other material to be scored and then judged by the threshold that `prepare`'s material set, or None.

        Args:
            real: The dataset's own periods, targets and gold.
            workspace: The job's cache, seed and threads.
        """
        return None

    def metrics(self, table: pd.DataFrame, gold: Gold) -> dict[str, float]:
        """Return the control's own metrics, by name.

        Args:
            table: A row for each scored word, with its `score` and `changed`.
            gold: The right answers for the material that was judged.
        """
        return {}

    def summary(self, metrics: Mapping[str, float], gold: Gold) -> str:
        """Return a few sentences for the page that explain the control's metrics."""
        return ""


class NoControl(Control):
    """Alters nothing, so that the real periods are scored."""

    kind = ""


class Shuffled(Control):
    """Judges shuffled periods by the real run's threshold. Whatever passes is a false alarm."""

    kind = "shuffled text"
    caution = (
        "The text is shuffled. It was dealt out to the periods at random, so nothing on this page is a historical "
        "change. Every word that is labelled as changed is a false alarm, and its evidence shows what noise looks like."
    )

    def rescore(self, real: Material, workspace: Workspace) -> Material:
        """Return the periods with their text shuffled between them, the same targets, and no gold."""
        return Material(shuffled(real.periods, CONTROL_SHUFFLE, workspace), real.targets, Gold())

    def metrics(self, table: pd.DataFrame, gold: Gold) -> dict[str, float]:
        """Return the share of words that are labelled as changed, as `false_alarm_rate`."""
        return {"false_alarm_rate": table["changed"].mean()}

    def summary(self, metrics: Mapping[str, float], gold: Gold) -> str:
        """Return two sentences that state the false-alarm rate and say how to read it."""
        return (
            f"The false-alarm rate is {metrics['false_alarm_rate']:.2%}: this share of words passes the real run's "
            "threshold where nothing has changed. Set it beside the real run's changed_share."
        )


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/control/planted")
class Planted(Control):
    """Plants synthetic change: it shuffles the periods, and in the last lets pairs of words swap some of their uses.

    Args:
        words: How many words get a second meaning. As many again are targets that keep theirs.
        rates: The shares of a word's uses that go to its second meaning. The pairs take them in turn.
        min_uses: How many uses a word needs in the first and the last period to be drawn.
    """

    words: Annotated[int, Field(ge=2, multiple_of=2)] = FROM_YAML
    rates: Annotated[list[Annotated[float, Field(gt=0, le=1)]], Field(min_length=1)] = FROM_YAML
    min_uses: PositiveInt = FROM_YAML

    kind = "synthetic change"
    caution = (
        "The change is synthetic. The text was dealt out to the periods at random. In the last one, pairs of words "
        "then swapped some of their uses, which gives each a second meaning. Nothing on this page is a historical "
        "change, and sentences from that period may be altered: do not quote them."
    )

    def metrics(self, table: pd.DataFrame, gold: Gold) -> dict[str, float]:
        """Return the `recall` of the planted words, and the `false_discovery_rate` over the whole vocabulary."""
        # Every word that was not planted is known to be unchanged, whether it is a target or not.
        planted = [word for word, label in gold.binary.items() if label]
        found = table["changed"][table.index.isin(planted)].sum()
        flagged = table["changed"].sum()
        return {"recall": found / len(planted), "false_discovery_rate": (flagged - found) / max(flagged, 1)}

    def summary(self, metrics: Mapping[str, float], gold: Gold) -> str:
        """Return sentences that state how many planted words were found, and how many others were flagged."""
        planted = sum(gold.binary.values())
        found = round(metrics["recall"] * planted)
        return (
            f"Recall is {metrics['recall']:.2%}: {found} of the {planted} planted words were found. The realised "
            f"false discovery rate is {metrics['false_discovery_rate']:.2%}: that share of all words labelled as "
            "changed was not planted. The gold degree is the share of a word's uses that were swapped."
        )

    def prepare(self, real: Material, workspace: Workspace) -> Material:
        """Return shuffled periods with change planted in the last, the drawn words as targets, and their gold.

        Every word keeps its count, so frequency gives nothing away.
        """
        if not isinstance(real.periods[0], Index):
            raise InputError("control=planted needs running text, and this dataset holds only sampled uses.")
        *earlier, last = running_text(shuffled(real.periods, CONTROL_SHUFFLE, workspace))
        rng = np.random.default_rng([workspace.seed, CONTROL_SHUFFLE, 1])
        sets = self._draw_sets(earlier[0], last, rng)
        places = last.positions([word for words in sets for word in words[:2]])
        replaced: dict[int, str] = {}
        graded = dict.fromkeys((word for words in sets for word in words), 0.0)
        for number, (one, other, *_) in enumerate(sets):
            rate = self.rates[number % len(self.rates)]
            swaps = max(round(rate * min(len(places[one]), len(places[other]))), 1)
            for word, partner in ((one, other), (other, one)):
                taken = rng.choice(places[partner], swaps, replace=False)
                replaced |= dict.fromkeys(taken.tolist(), word)
                graded[word] = swaps / len(places[word])
        at = np.array(sorted(replaced))
        added = [replaced[place] for place in sorted(replaced)]
        planted = rewritten(last, at, at, added, workspace.cache)
        planted = replace(planted, name=f"{last.name}, planted", source=_substituted(last, replaced))
        gold = Gold({word: rate > 0 for word, rate in graded.items()}, graded)
        return Material([*earlier, planted], tuple(graded), gold)

    def _draw_sets(self, first: Index, last: Index, rng: np.random.Generator) -> list[list[str]]:
        """Draw sets of four words that are next to each other in frequency, in turn from each band of log frequency."""
        counts = pd.concat([first.frequencies, last.frequencies], axis=1, keys=["first", "last"])
        ranked = counts[counts.min(axis=1) >= self.min_uses]["last"].sort_index().sort_values(kind="stable")
        # The very commonest words are function words, and swapping those would disturb every other word's contexts.
        ranked = ranked.iloc[: len(ranked) - len(ranked) // 50]
        sets = np.array(ranked.index[: len(ranked) // _SET * _SET]).reshape(-1, _SET)
        wanted = self.words // 2
        if len(sets) < wanted:
            raise InputError(
                f"Planting {self.words} words needs {2 * self.words} with {self.min_uses} uses in both periods, and "
                f"the corpus has {len(ranked)}. Lower control.words or control.min_uses."
            )
        band = pd.cut(np.log(ranked[sets[:, 0]].to_numpy(dtype=float)), _BANDS, labels=False)
        order = rng.permutation(len(sets))
        turn = pd.Series(band[order]).groupby(band[order]).cumcount().to_numpy()
        chosen = np.sort(order[np.argsort(turn, kind="stable")[:wanted]])
        return rng.permuted(sets[chosen], axis=1).tolist()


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
