"""The written forms by which a saved model finds its words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from senseshift.data.inventory import Inventory
from senseshift.data.types import Usage
from senseshift.wsd.tagging.finder import Finder, folded

#: For each lemma, how often each of its written forms was labelled.
Forms = dict[str, dict[str, int]]
#: An ending counts as regular once so many words have shown it.
_REGULAR = 5
#: Shorter words get no endings, which would make other words of them, such as "his" of "hi".
_SHORTEST_STEM = 3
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
    """Return the examples' forms, and with a count of 0 the other forms of the dictionary's words."""
    forms = seen_forms(usages)
    for form, lemma, _ in dictionary_forms(usages, inventory):
        own = forms.setdefault(lemma, {})
        if form != lemma:
            own.setdefault(form, 0)
    return forms


def dictionary_forms(usages: Sequence[Usage], inventory: Inventory) -> Iterator[tuple[str, str, str]]:
    """Yield each form that a dictionary's word can have, with its lemma and part of speech.

    These are the word itself, the irregular forms that the dictionary lists, and the regular ones, whose endings are
    learnt from the examples. A phrase inflects its last word, or its first if it is a verb, and may have hyphens.
    """
    endings = _regular_endings(usages)
    irregular = inventory.irregular_forms
    for lemma, pos in sorted({(sense.lemma, sense.pos) for sense in inventory.senses}):
        words = lemma.split("_")
        at = 0 if pos == "v" else len(words) - 1
        head = words[at]
        inflected = list(irregular.get((head, pos), ()))
        if len(head) >= _SHORTEST_STEM:
            inflected += (head[:-cut] + ending for cut in (1, 2, 3) for ending in endings.get((pos, head[-cut:]), ()))
        forms = [" ".join([*words[:at], one, *words[at + 1 :]]) for one in (head, *inflected)]
        forms.append("-".join(words))
        forms += (form.replace("_", " ") for form in irregular.get((lemma, pos), ()))
        yield from ((form, lemma, pos) for form in dict.fromkeys(forms))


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
