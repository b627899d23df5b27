"""A synthetic WSD task on real text: two words merged into one made-up form, with the original as the sense."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping

from pydantic import PositiveInt

from senseshift.data.corpus.tokenise import split_sentences
from senseshift.data.io.files import find_files
from senseshift.data.io.text import read_passages
from senseshift.data.labels.selection import wsd_dataset
from senseshift.data.readers.sotu import speeches_folder
from senseshift.data.types import Usage, WsdDataset
from senseshift.data.years import YearSpan
from senseshift.errors import InputError

# Each pair agrees in number, so that no verb or determiner tells its words apart.
_PAIRS = ("money-peace", "treaty-tariff", "children-vessels")
_ERAS = (YearSpan(1790, 1849), YearSpan(1850, 1899), YearSpan(1900, 1949), YearSpan(1950, 2026))
_SENTENCE_WORDS = range(8, 51)


def read_sotu_pseudowords(
    pairs: list[str] | None = None,
    examples: PositiveInt = 300,
    words: list[str] | None = None,
    min_examples: PositiveInt = 1,
) -> WsdDataset:
    """Up to `examples` uses of each pair, as many of one word as of the other."""
    partners = _partners(pairs or list(_PAIRS))
    forms = {word: "".join(pair) for pair in partners for word in pair}
    # Ordered by a hash, so that the sample is the same everywhere and a smaller one is part of a larger.
    found = sorted(_usages(forms), key=lambda usage: hashlib.sha256(usage.id.encode()).digest())
    counts = Counter(usage.senses[0] for usage in found)
    chosen, notes = [], []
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
    return wsd_dataset(
        "sotu_pseudowords", chosen, words, min_examples, find_files(speeches_folder()).values(), {}, notes
    )


def speech_of(usage: Usage) -> str:
    """Return the name of the speech that a use is from, such as 1790-Washington-1."""
    return usage.id.partition(":")[0]


def _partners(pairs: list[str]) -> list[list[str]]:
    partners = [pair.lower().split("-") for pair in pairs]
    words = [word for pair in partners for word in pair]
    if any(len(pair) != 2 for pair in partners) or len(set(words)) < len(words) or not all(map(str.isalpha, words)):
        raise InputError("dataset.pairs takes pairs of words, each word once, as in [money-peace,army-navy].")
    return partners


def _usages(forms: Mapping[str, str]) -> Iterator[Usage]:
    """The sentences in which only the context shows the word."""
    # Also finds peaceful and Treaty: a sentence with a second hit would show a hidden word, here or in another pair.
    related = re.compile(rf"(?:{'|'.join(sorted(forms, key=len, reverse=True))})[\w'-]*", re.IGNORECASE)
    seen = set()
    for file in find_files(speeches_folder()).values():
        year = int(file.name[:4])
        era = next((str(era) for era in _ERAS if year in era), None)
        for line, paragraph in read_passages(file, "utf-8"):
            if era is None or not any(map(paragraph.__contains__, forms)):
                continue
            for number, sentence in enumerate(split_sentences(paragraph), 1):
                hits = list(related.finditer(sentence))
                if len(hits) != 1 or hits[0][0] not in forms or len(sentence.split()) not in _SENTENCE_WORDS:
                    continue
                word, left, right = hits[0][0], sentence[: hits[0].start()], sentence[hits[0].end() :]
                if not left.endswith(" ") or left.lower().endswith((" a ", " an ")) or left in ("A ", "An "):
                    continue
                form = forms[word]
                if (text := left + form + right) not in seen:
                    seen.add(text)
                    place = f"{file.stem}:{line}:{number}"
                    yield Usage(place, form, text, len(left), len(left) + len(form), (word,), era, year)
