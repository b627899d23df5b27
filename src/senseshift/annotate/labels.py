"""What people say of uses, and the senses that they choose from."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from senseshift.data.labels.annotations import NOT_THIS_WORD, UNCLEAR


class Answer(NamedTuple):
    """What one person says of one use: a sense, or why it has none."""

    sense: str = ""
    #: `UNCLEAR` or `NOT_THIS_WORD`, in place of a sense.
    status: str = ""
    #: What the person had said before seeing another's answer, if that was something else.
    first_answer: str = ""

    @property
    def name(self) -> str:
        """The sense, or else the status."""
        return self.status or self.sense


class Label(NamedTuple):
    """One person's answer for one use."""

    #: The use's position in its word's pool.
    position: int
    annotator: str
    answer: Answer


class Sense(NamedTuple):
    """A sense of a word, as the people who label it have named and defined it."""

    name: str
    definition: str = ""


#: The answers that are no sense.
STATUSES = (UNCLEAR, NOT_THIS_WORD)


def answer_of(sense: str, status: str, first_answer: str) -> Answer | None:
    """Return the answer that these cells of a table's row hold, or None if they hold none."""
    status = status.lower().replace(" ", "_").replace("-", "_")
    if status in STATUSES:
        return Answer("", status, first_answer)
    return Answer(sense, "", first_answer) if sense else None


def answers_by_use(labels: Iterable[Label]) -> dict[int, set[str]]:
    """Return the different answers that each labelled use has, by the use's position."""
    answers = defaultdict(set)
    for label in labels:
        answers[label.position].add(label.answer.name)
    return dict(answers)


def agreed_answers(labels: Iterable[Label]) -> dict[int, str]:
    """Return the answers that a model can learn from, by position: those that nobody disputes or finds unclear."""
    return {
        position: next(iter(answers))
        for position, answers in answers_by_use(labels).items()
        if len(answers) == 1 and UNCLEAR not in answers
    }
