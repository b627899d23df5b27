"""A synthetic WSD task on real text: two words merged into one made-up form, with the original as the sense."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from pydantic import PositiveInt

from senseshift.data.corpus.tokenise import split_sentences
from senseshift.data.io.files import find_files
from senseshift.data.io.text import read_passages
from senseshift.data.labels.selection import wsd_dataset
from senseshift.data.periods import YearSpan
from senseshift.data.readers.sotu import speeches_folder
from senseshift.data.types import Usage, WsdDataset
from senseshift.errors import InputError

# Each pair agrees in number, so that no verb or determiner tells its words apart.
_PAIRS = ("money-peace", "treaty-tariff", "children-vessels")
_ERAS = (YearSpan(1790, 1849), YearSpan(1850, 1899), YearSpan(1900, 1949), YearSpan(1950, 2026))
_SENTENCE_WORDS = range(8, 51)
_DESCRIPTION = (
    "These words are made up, so that the right answers are known without an annotator. In sentences of the State of "
    "the Union addresses, “{0}” and “{1}” were both replaced by “{2}”, whose two senses are the words that stood "
    "there. Any other word here was made in the same way. The results show how the method works, and are no findings "
    "about English."
)


def read_sotu_pseudowords(
    pairs: list[str] | None = None,
    examples: PositiveInt = 300,
    words: list[str] | None = None,
    min_examples: PositiveInt = 1,
) -> WsdDataset:
    """Make a synthetic WSD dataset from the State of the Union addresses.

    Both words of a pair are replaced by one made-up form, such as "moneypeace", and the original word is the sense.

    Args:
        pairs: The pairs of words to merge, as in "money-peace".
        examples: The most uses of a pair, half of them from each of its words.
        words: The made-up forms to keep. By default, all are kept.
        min_examples: Forms with fewer uses are left out.
    """
    partners = _partners(pairs or list(_PAIRS))
    forms = {word: "".join(pair) for pair in partners for word in pair}
    # They are ordered by a hash, so that the sample is the same everywhere and a smaller one is part of a larger.
    found = sorted(_usages(forms), key=lambda usage: hashlib.sha256(usage.id.encode()).digest())
    counts = Counter(usage.senses[0] for usage in found)
    chosen = []
    notes = []
    for pair in partners:
        rarer = min(pair, key=counts.__getitem__)
        if not counts[rarer]:
            raise InputError(f"dataset.pairs: the addresses have no usable sentence with {rarer}. Choose another word.")
        size = min(max(examples // 2, 1), counts[rarer])
        if size < examples // 2:
            notes.append(f"{forms[rarer]} has {2 * size} examples, since {rarer} has only {size} usable sentences.")
        for word in pair:
            chosen += [usage for usage in found if usage.senses == (word,)][:size]
    chosen.sort(key=lambda usage: (usage.lemma, usage.id))
    files = find_files(speeches_folder()).values()
    dataset = wsd_dataset("sotu_pseudowords", chosen, words, min_examples, files, notes=notes)
    shown = next(pair for pair in partners if "".join(pair) == dataset.usages[0].lemma)
    return replace(dataset, description=_DESCRIPTION.format(*shown, "".join(shown)))


def speech_of(usage: Usage) -> str:
    """Return the name of the speech that a use is from, such as 1790-Washington-1."""
    return usage.id.partition(":")[0]


def _partners(pairs: list[str]) -> list[list[str]]:
    """Split each typed pair into its two words, and refuse a word that is given twice."""
    partners = [pair.lower().split("-") for pair in pairs]
    words = [word for pair in partners for word in pair]
    if any(len(pair) != 2 for pair in partners) or len(set(words)) < len(words) or not all(map(str.isalpha, words)):
        raise InputError("dataset.pairs takes pairs of words, each word once, as in [money-peace,army-navy].")
    return partners


def _usages(forms: Mapping[str, str]) -> Iterator[Usage]:
    """Yield the sentences in which only the context shows which word stood there, with its form from `forms`."""
    # This also finds "peaceful" and "Treaty", since a second hit would show a hidden word, of this pair or another.
    related = re.compile(rf"(?:{'|'.join(sorted(forms, key=len, reverse=True))})[\w'-]*", re.IGNORECASE)
    seen = set()
    for file in find_files(speeches_folder()).values():
        year = int(file.name[:4])
        era = next((str(era) for era in _ERAS if year in era), None)
        source = {"title": file.stem}
        for line, paragraph in read_passages(file, "utf-8"):
            if era is None or not any(map(paragraph.__contains__, forms)):
                continue
            for number, sentence in enumerate(split_sentences(paragraph), 1):
                hits = list(related.finditer(sentence))
                if len(hits) != 1 or hits[0][0] not in forms or len(sentence.split()) not in _SENTENCE_WORDS:
                    continue
                word = hits[0][0]
                left = sentence[: hits[0].start()]
                right = sentence[hits[0].end() :]
                # The article "a" or "an" would give away the word's first sound.
                if not left.endswith(" ") or left.lower().endswith((" a ", " an ")) or left in ("A ", "An "):
                    continue
                form = forms[word]
                if (text := left + form + right) not in seen:
                    seen.add(text)
                    place = f"{file.stem}:{line}:{number}"
                    span = len(left), len(left) + len(form)
                    yield Usage(place, form, text, *span, (word,), era, year, line=line, metadata=source)
