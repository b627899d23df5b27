"""The base class of controls, and the control that shuffles the text."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from senseshift.corpus.period import Period, running_text
from senseshift.corpus.shuffling import shuffled, with_shuffled_years
from senseshift.data.types import Gold
from senseshift.workspace import Workspace

#: The number of the shuffle that controls use. `threshold=calibrated` takes those from 1 on, so this one is new to it.
CONTROL_SHUFFLE = 0


class Material(NamedTuple):
    """What a job scores, and the right answers as far as they are known."""

    #: The periods to compare, oldest first, or the one span whose years are searched.
    periods: Sequence[Period]
    #: The words that are asked about.
    targets: Sequence[str]
    #: Whether and how much each word has really changed.
    gold: Gold


def without_history(
    periods: Sequence[Period], number: int, workspace: Workspace, by_work: bool = False
) -> list[Period]:
    """Return the nth shuffle of some text: its periods dealt out anew or, if it is one span, its works' years.

    With `by_work`, periods receive single works and not whole authors, unless the user asked for authors.
    """
    if len(periods) > 1:
        return shuffled(periods, number, workspace, by_work)
    (span,) = running_text(periods)
    return [with_shuffled_years(span, np.random.default_rng([workspace.seed, number]))]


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
        "The text is shuffled. Its works were dealt out at random, so nothing on this page is a real finding. "
        "Every word that is labelled as changed is a false alarm, and its evidence shows what noise looks like."
    )

    def rescore(self, real: Material, workspace: Workspace) -> Material:
        """Return the text shuffled between its periods or its years, the same targets, and no gold."""
        return Material(without_history(real.periods, CONTROL_SHUFFLE, workspace), real.targets, Gold())

    def metrics(self, table: pd.DataFrame, gold: Gold) -> dict[str, float]:
        """Return the share of words that are labelled as changed, as `false_alarm_rate`."""
        return {"false_alarm_rate": table["changed"].mean()}

    def summary(self, metrics: Mapping[str, float], gold: Gold) -> str:
        """Return two sentences that state the false-alarm rate and say how to read it."""
        return (
            f"The false-alarm rate is {metrics['false_alarm_rate']:.2%}: this share of words passes the real run's "
            "threshold where nothing has changed. Set it beside the real run's changed_share."
        )
