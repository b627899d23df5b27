"""Reads the target words and their gold, and joins them by word."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from senseshift.data.corpus.typography import plain_marks
from senseshift.data.labels.gold_file import Value, parse_binary, parse_graded, read_gold
from senseshift.data.labels.selection import requested
from senseshift.data.labels.targets import name_of
from senseshift.data.labels.word_lists import read_word_list
from senseshift.data.types import ChangeDataset, Gold, Texts, UsageSample
from senseshift.errors import InputError, first_few
from senseshift.file_list import joined

#: A file with one word a line, or the words themselves.
Targets = Path | list[str] | None


@dataclass(frozen=True)
class TargetsAndGold:
    """The words that are asked about, with what people have judged about their change."""

    targets: tuple[str, ...] = ()
    gold: Gold = field(default_factory=Gold)
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    #: The targets by their spelling in the list or the gold.
    as_listed: Mapping[str, str] = field(default_factory=dict)

    def dataset(
        self, name: str, periods: tuple[Texts, ...] | tuple[UsageSample, ...], files: Iterable[Path], *notes: str
    ) -> ChangeDataset:
        """Return a dataset of these targets in the given periods, with the reader's files and notes added."""
        all_files = joined(files, self.files)
        all_notes = (*notes, *self.notes)
        return ChangeDataset(name, periods, self.targets, self.gold, all_files, all_notes, as_listed=self.as_listed)


def read_targets_and_gold(
    targets: Targets,
    gold_binary: Path | None,
    gold_graded: Path | None,
    encoding: str,
    spell: Callable[[str], str] = str,
    included: Gold | None = None,
) -> TargetsAndGold:
    """Read the target words and the two kinds of gold, and keep the gold of the targets only.

    Args:
        targets: A file or a list of words. Without it, the gold's words are the targets.
        gold_binary: A file that says whether each word changed.
        gold_graded: A file that says how much each word changed.
        encoding: The encoding of these files.
        spell: Turns a word into its spelling in the corpus, such as its lower case.
        included: Gold that came with the data, which counts where no file is given.
    """
    notes: list[str] = []
    words = read_word_list(targets, encoding) if isinstance(targets, Path) else requested(targets)
    included = included or Gold()
    binary = read_gold(gold_binary, encoding, parse_binary, notes, words) if gold_binary else included.binary
    graded = read_gold(gold_graded, encoding, parse_graded, notes, words) if gold_graded else included.graded

    if respelled := [word for word in dict.fromkeys([*words, *binary, *graded]) if spell(word) != word]:
        notes.append(
            f"Targets are spelled as the text is read: {first_few([f'{w} as {spell(w)}' for w in respelled], 4)}."
        )
    listed = words or _words_of(binary, graded)
    chosen = list(_respell(dict.fromkeys(listed, True), spell))
    gold = Gold(
        _of_targets(_respell(binary, spell), chosen, gold_binary or "The binary gold", notes),
        _of_targets(_respell(graded, spell), chosen, gold_graded or "The graded gold", notes),
    )
    files = tuple(file for file in (targets, gold_binary, gold_graded) if isinstance(file, Path))
    return TargetsAndGold(tuple(chosen), gold, files, tuple(notes), {word: spell(word) for word in listed})


def _words_of(binary: Mapping[str, bool], graded: Mapping[str, float]) -> list[str]:
    """Return the words of both kinds of gold. Where one lists a word's forms, the other may give only its name."""
    with_forms = {name_of(word) for word in binary.keys() ^ graded.keys() if name_of(word) != word}
    return [word for word in (*binary, *graded) if word not in with_forms or (word in binary and word in graded)]


def _respell(values: Mapping[str, Value], spell: Callable[[str], str]) -> dict[str, Value]:
    """Return the values under the words' spellings in the corpus, and refuse two words that become one."""
    originals: dict[str, str] = {}
    for word in values:
        other = originals.setdefault(spell(word), word)
        # A list may well name a word in each of its typographies.
        if plain_marks(other) != plain_marks(word) or values[other] != values[word]:
            raise InputError(
                f"The targets {other} and {word} are one word as the text is read. "
                "Remove one, or keep case with dataset.lowercase=false."
            )
    return {spelling: values[word] for spelling, word in originals.items()}


def _of_targets(gold: dict[str, Value], targets: list[str], source: Path | str, notes: list[str]) -> dict[str, Value]:
    """Return the gold of the targets, and add notes on the words that only one of the two has.

    A target and its gold need only have the same name, so either may list the forms.
    """
    listed = set(targets)
    by_name = {name_of(word): word for word in targets if word not in gold}
    gold = {word if word in listed else by_name.pop(name_of(word), word): value for word, value in gold.items()}
    kept = {word: gold[word] for word in targets if word in gold}
    if gold and not kept:
        raise InputError(
            f"{source} matches no target: it has {first_few(list(gold), 3)}, and the targets are "
            f"{first_few(targets, 3)}. Spell them alike."
        )
    name = source.name if isinstance(source, Path) else source
    if extra := [word for word in gold if word not in kept]:
        notes.append(f"{name} has {len(extra)} words that are not targets and are not evaluated: {first_few(extra)}.")
    if gold and (lacking := [word for word in targets if word not in gold]):
        notes.append(f"{name} has no value for {len(lacking)} of the targets: {first_few(lacking)}.")
    return kept
