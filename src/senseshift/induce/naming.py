"""Names each sense by the words that stand near it more than near the other senses, or anywhere else."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from senseshift.corpus.reference import words_in
from senseshift.data.types import Usage

#: How many words on each side of a use count as near it.
_WINDOW = 6
#: How many characters on each side of a use are searched for those words.
_WINDOW_CHARACTERS = 120
_WORDS_IN_A_NAME = 3
#: A word must be so many times commoner near a sense than expected. That keeps out the words of grammar.
_LEAST_LIFT = 2.5


def name_senses(uses: Sequence[Usage], labels: np.ndarray, sources: np.ndarray, usual: Counter[str]) -> list[str]:
    """Return a name for each of a word's senses, such as "2. chemin, fer, quai".

    The number keeps two names apart, even in a spreadsheet's Replace All.

    Args:
        uses: All of the word's uses.
        labels: The sense of each use.
        sources: A number for each use's document.
        usual: The counts of words in ordinary text.
    """
    forms = {use.text[use.start : use.end] for use in uses}
    own_words = {word for form in forms for word in _words(form)}
    near = [_words_near(use) - own_words for use in uses]
    near_any_sense = Counter(word for words in near for word in words)
    usual_total = usual.total()
    names = []
    for sense in range(labels.max() + 1):
        rows = np.flatnonzero(labels == sense).tolist()
        sources_by_word = defaultdict(list)
        for row in rows:
            for word in near[row]:
                sources_by_word[word].append(sources[row])
        other_uses = len(uses) - len(rows)
        words_near_sense = sum(len(near[row]) for row in rows)
        scores = {}
        for word, found in sources_by_word.items():
            by_other_senses = (near_any_sense[word] - len(found)) * len(rows) / max(other_uses, 1)
            by_ordinary_text = (usual[word] + 1) / usual_total * words_near_sense
            # One book counts twice at most, or its characters would name the sense.
            documents = Counter(found)
            seen = sum(min(count, 2) for count in documents.values())
            expected = max(by_other_senses, by_ordinary_text) * (seen / len(found))
            if len(documents) > 1 and seen > _LEAST_LIFT * expected:
                scores[word] = seen * math.log(seen / expected) - seen + expected  # Poisson deviance
        best = sorted(scores, key=lambda word: (-scores[word], word))[:_WORDS_IN_A_NAME]
        names.append(f"{sense + 1}. {', '.join(best) or uses[0].lemma}")
    return names


def _words_near(use: Usage) -> set[str]:
    """Return the words in the window around a use's target, without single ASCII letters."""
    before = _words(use.text[max(use.start - _WINDOW_CHARACTERS, 0) : use.start])[-_WINDOW:]
    after = _words(use.text[use.end : use.end + _WINDOW_CHARACTERS])[:_WINDOW]
    return {word for word in (*before, *after) if len(word) > 1 or not word.isascii()}


def _words(text: str) -> list[str]:
    return [word for word, _, _ in words_in(text)]
