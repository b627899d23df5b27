"""A synthetic word, and a person who labels it correctly."""

import numpy as np

from senseshift.annotate.classifier import Similarities
from senseshift.annotate.labels import Answer
from senseshift.annotate.pool import Pool
from senseshift.annotate.queue import Request
from senseshift.annotate.session import Session
from senseshift.annotate.storage.store import LabelStore
from senseshift.annotate.word import Word
from senseshift.data.types import Usage
from tests.samples import TOPICS


def bank_uses(count=120):
    """One use in twelve is `farm`. The others are `river` in the 1800s, and half `money` in the 1900s."""
    rng = np.random.default_rng(0)
    uses = []
    for number in range(count):
        year = 1800 + 200 * number // count
        sense = "farm" if number % 12 == 5 else "money" if year >= 1900 and number % 2 else "river"
        left, right = (" ".join(rng.choice(TOPICS[sense], 4)) for _ in range(2))
        span = len(left) + 1, len(left) + 5
        period = "1800-1899" if year < 1900 else "1900-1999"
        text = f"{left} bank {right}"
        uses.append(Usage(f"bank:{number}", "bank", text, *span, (sense,), f"book{year // 10}", year, period=period))
    return uses


class Person:
    """Works through a session of their own, as a server of their own would."""

    def __init__(self, file, name="", seed=1, uses=None):
        self.pool = Pool.of(uses or bank_uses(), seed)
        self.word = Word(self.pool, similarities=Similarities.of_ngrams(self.pool.uses))
        self.session = Session([self.word], LabelStore(file), name)
        self.session.start()

    def edit(self, action, *arguments):
        with self.session.editing("bank") as editor:
            return getattr(editor, action)(*arguments)

    def state(self, *request, **more):
        return self.session.state("bank", Request(*request, **more))

    def senses(self):
        return [(sense["name"], sense["definition"]) for sense in self.state()["senses"]]

    def truth(self, use):
        return self.pool.uses[self.pool.positions[use["key"]]].senses[0]

    def label(self, count=1, *request, **more):
        """Label the next uses, and return them as they were shown."""
        shown = []
        for _ in range(count):
            state = self.state(*request, **more)
            sense = self.truth(state["use"])
            if sense not in [one["name"] for one in state["senses"]]:
                self.edit("add_sense", sense, "")
            self.edit("answer", state["use"]["key"], Answer(sense))
            shown.append(state["use"])
        return shown

    def undo(self):
        self.edit("undo", self.state()["undo"]["id"])
