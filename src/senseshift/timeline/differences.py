"""Senses that are commoner or rarer in one group, such as a genre, than in the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from senseshift.timeline.contrast import FALSE_DISCOVERY_RATE, Contrast, Findings, testable_senses
from senseshift.timeline.word import Word

_COLUMNS = [
    *("lemma", "sense", "difference", "group", "count_in_group", "uses_in_group", "count_elsewhere", "uses_elsewhere"),
    *("p_value", "q_value", "share_in_group", "share_elsewhere", "documents_in_group", "documents_elsewhere"),
]


@dataclass(frozen=True)
class _Hypothesis:
    """The hypothesis that one sense is commoner (direction 1) or rarer (direction -1) in a group than in the rest."""

    contrast: Contrast
    sense: int
    direction: int

    def row(self) -> dict[str, object]:
        """Describe it as a row of the table of differences, without its p-value."""
        word = self.contrast.word
        return {
            "lemma": word.lemma,
            "sense": word.senses[self.sense],
            "difference": "commoner" if self.direction == 1 else "rarer",
            "group": word.periods[self.contrast.second[0]],
            **self.contrast.counts_of(self.sense, ("elsewhere", "in_group")),
        }


def differences_of(words: Sequence[Word], min_uses: int) -> Findings:
    """Return the differences that hold at a false discovery rate of 5%, by Benjamini and Hochberg's rule.

    The words' periods are the groups. Each group is tested against all the others together.
    """
    hypotheses = []
    untold = []
    for word in words:
        contrasts = [contrast for contrast in _contrasts(word) if not contrast.has_too_few_documents]
        if word.has_documents and not contrasts:
            untold.append(word.lemma)
        # Of two groups, a sense is rarer in one just if it is commoner in the other.
        directions = (1,) if np.count_nonzero(word.totals) == 2 else (1, -1)
        hypotheses += [
            _Hypothesis(contrast, sense, direction)
            for sense in testable_senses(word)
            for contrast in contrasts
            for direction in directions
            if contrast.fewest_uses >= min_uses
        ]
    p_values = [one.contrast.p_value(one.sense, one.direction) for one in hypotheses]
    q_values = scipy.stats.false_discovery_control(p_values) if hypotheses else []
    rows = [
        one.row() | {"p_value": p, "q_value": q}
        for one, p, q in zip(hypotheses, p_values, q_values, strict=True)
        if q < FALSE_DISCOVERY_RATE and one.contrast.holds(one.sense)
    ]
    whole = dict.fromkeys(("documents_in_group", "documents_elsewhere"), "Int64")
    return Findings(pd.DataFrame(rows, columns=_COLUMNS).astype(whole), untold)


def _contrasts(word: Word) -> Iterator[Contrast]:
    """Test each group that uses the word against the rest, if there is a rest."""
    groups = np.flatnonzero(word.totals).tolist()
    for group in groups if len(groups) > 1 else ():
        yield Contrast.test(word, [other for other in groups if other != group], [group])
