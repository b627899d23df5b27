"""The written forms by which a saved model finds its words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from senseshift.data.inventory import Inventory
from senseshift.data.types import Usage
from senseshift.wsd.tagging.finder import Finder, folded

Forms = dict[str, dict[str, int]]
#: An ending counts as regular once so many words have shown it.
_REGULAR = 5
#: Endings make other words out of shorter ones: hi, his.
_SHORTEST_STEM = 4
#: A form that stands so often in the training text, and is labelled in under this share, is a function word.
_OFTEN, _SELDOM = 10, 0.15


def seen_forms(usages: Iterable[Usage]) -> Forms:
    """For each lemma, how often each form was labelled."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for usage in usages:
        forms[usage.lemma][usage.text[usage.start : usage.end]] += 1
    return {lemma: dict(counts) for lemma, counts in forms.items()}


def with_unseen_forms(usages: Sequence[Usage], inventory: Inventory) -> Forms:
    """Those of the examples, and the dictionary's words with the regular endings that the examples show."""
    forms, endings = seen_forms(usages), _regular_endings(usages)
    words = sorted({(sense.lemma, sense.pos) for sense in inventory.senses})
    taken = {lemma.replace("_", " ") for lemma, _ in words} | {form.lower() for own in forms.values() for form in own}
    for lemma, pos in words:
        own, word = forms.setdefault(lemma, {}), lemma.replace("_", " ")
        if word != lemma:
            own.setdefault(word, 0)
        if len(word.rpartition(" ")[2]) >= _SHORTEST_STEM:
            made = (word[:-cut] + ending for cut in (1, 2, 3) for ending in endings.get((pos, word[-cut:]), ()))
            own.update((form, 0) for form in made if form not in taken)
    return forms


def _regular_endings(usages: Sequence[Usage]) -> dict[tuple[str, str], list[str]]:
    """By part of speech and the end of a lemma, what stands in its place: for a verb in -te, -ted and -ting."""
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
    """In text that is labelled throughout, the forms that people passed over. WordNet knows `in` only as an inch."""
    by_text = defaultdict(list)
    for usage in usages:
        by_text[usage.text].append(folded(usage.text[usage.start : usage.end]))
    if len(usages) < 2 * len(by_text):
        return []
    finder, found, labelled = Finder(forms, is_japanese), Counter[str](), Counter[str]()
    for text, own in by_text.items():
        # Half of SemCor has only its verbs labelled, which says nothing about its nouns.
        if 2 * len(own) >= len(spans := finder.find(text)):
            found.update(folded(span.word) for _, span in spans)
            labelled.update(own)
    return sorted(form for form, count in found.items() if count >= _OFTEN and labelled[form] < _SELDOM * count)
