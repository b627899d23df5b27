"""A name for each sense: the words that stand near it more than near the other senses, or anywhere."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from senseshift.corpus.reference import words_in
from senseshift.data.types import Usage

_NEAR, _CHARACTERS = 6, 120
_NAMING = 3
#: Keeps out the words of grammar, which stand near everything.
_LEAST_LIFT = 2.5


def name_senses(uses: Sequence[Usage], labels: np.ndarray, sources: np.ndarray, usual: Counter[str]) -> list[str]:
    """Such as "2. chemin, fer, quai". The number keeps two names apart, even in a spreadsheet's Replace All."""
    own = {word for form in {use.text[use.start : use.end] for use in uses} for word, _, _ in words_in(form)}
    near = [_neighbours(use) - own for use in uses]
    everywhere, size, names = Counter(word for words in near for word in words), usual.total(), []
    for sense in range(labels.max() + 1):
        rows = np.flatnonzero(labels == sense).tolist()
        witnesses = defaultdict(list)
        for row in rows:
            for word in near[row]:
                witnesses[word].append(sources[row])
        others, slots, scores = len(uses) - len(rows), sum(len(near[row]) for row in rows), {}
        for word, found in witnesses.items():
            elsewhere = (everywhere[word] - len(found)) * len(rows) / max(others, 1)
            expected = max(elsewhere, (usual[word] + 1) / size * slots)
            # One book counts twice at most, or its characters would name the sense.
            documents = Counter(found)
            seen = sum(min(count, 2) for count in documents.values())
            expected *= seen / len(found)
            if len(documents) > 1 and seen > _LEAST_LIFT * expected:
                scores[word] = seen * math.log(seen / expected) - seen + expected  # Poisson deviance
        best = sorted(scores, key=lambda word: (-scores[word], word))[:_NAMING]
        names.append(f"{sense + 1}. {', '.join(best) or uses[0].lemma}")
    return names


def _neighbours(use: Usage) -> set[str]:
    before = [word for word, _, _ in words_in(use.text[max(use.start - _CHARACTERS, 0) : use.start])][-_NEAR:]
    after = [word for word, _, _ in words_in(use.text[use.end : use.end + _CHARACTERS])][:_NEAR]
    return {word for word in (*before, *after) if len(word) > 1 or not word.isascii()}
