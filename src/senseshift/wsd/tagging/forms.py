"""The written forms by which a saved model finds its words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from senseshift.data.inventory import Inventory
from senseshift.data.types import Usage
from senseshift.wsd.tagging.finder import Finder, folded

#: For each lemma, how often each of its written forms was labelled.
Forms = dict[str, dict[str, int]]
#: An ending counts as regular once so many words have shown it.
_REGULAR = 5
#: Shorter words get no endings, which would make other words of them, such as "his" of "hi".
_SHORTEST_STEM = 4
#: A form is a function word if the training text has it `_OFTEN` times, and under the share `_SELDOM` is labelled.
_OFTEN = 10
_SELDOM = 0.15


def seen_forms(usages: Iterable[Usage]) -> Forms:
    """Count, for each lemma, how often each of its written forms occurs among the examples."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for usage in usages:
        forms[usage.lemma][usage.text[usage.start : usage.end]] += 1
    return {lemma: dict(counts) for lemma, counts in forms.items()}


def with_unseen_forms(usages: Sequence[Usage], inventory: Inventory) -> Forms:
    """Return the examples' forms, and with a count of 0 the dictionary's words and their regular forms.

    The regular endings are learnt from the examples.
    """
    forms = seen_forms(usages)
    endings = _regular_endings(usages)
    words = sorted({(sense.lemma, sense.pos) for sense in inventory.senses})
    taken = {lemma.replace("_", " ") for lemma, _ in words} | {form.lower() for own in forms.values() for form in own}
    for lemma, pos in words:
        own = forms.setdefault(lemma, {})
        word = lemma.replace("_", " ")
        if word != lemma:
            own.setdefault(word, 0)
        if len(word.rpartition(" ")[2]) >= _SHORTEST_STEM:
            made = (word[:-cut] + ending for cut in (1, 2, 3) for ending in endings.get((pos, word[-cut:]), ()))
            own.update((form, 0) for form in made if form not in taken)
    return forms


def _regular_endings(usages: Sequence[Usage]) -> dict[tuple[str, str], list[str]]:
    """Return the endings that replace a lemma's last letters, by part of speech and those letters.

    For a verb in "te", they are "ted" and "ting".
    """
    shown: Counter[tuple[str, str, str]] = Counter()
    for lemma, pos, form in {(use.lemma, use.pos or "", use.text[use.start : use.end].lower()) for use in usages}:
        shared = max(length for length in range(len(lemma) + 1) if form.startswith(lemma[:length]))
        if form != lemma and form.isalpha() and shared > 1:
            shown[pos, lemma[shared - 1 :], form[shared - 1 :]] += 1
    endings = defaultdict(list)
    for (pos, old, new), count in sorted(shown.items()):
        if count >= _REGULAR:
            endings[pos, old].append(new)
    return endings


def seldom_labelled(usages: Sequence[Usage], forms: Mapping[str, Mapping[str, int]], is_japanese: bool) -> list[str]:
    """Return the forms that are frequent in text labelled throughout, but that were seldom labelled.

    They are mostly function words: WordNet knows "in" only as an inch. Text with under two labels a sentence gives
    none.
    """
    by_text = defaultdict(list)
    for usage in usages:
        by_text[usage.text].append(folded(usage.text[usage.start : usage.end]))
    if len(usages) < 2 * len(by_text):
        return []
    finder = Finder(forms, is_japanese)
    found = Counter[str]()
    labelled = Counter[str]()
    for text, own in by_text.items():
        # Half of SemCor has only its verbs labelled, which says nothing about its nouns.
        spans = finder.find(text)
        if 2 * len(own) >= len(spans):
            found.update(folded(span.word) for _, span in spans)
            labelled.update(own)
    return sorted(form for form, count in found.items() if count >= _OFTEN and labelled[form] < _SELDOM * count)
