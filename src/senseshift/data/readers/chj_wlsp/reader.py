"""CHJ-WLSP: the Corpus of Historical Japanese, tagged with the senses of the Word List by Semantic Principles."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import PositiveInt

from senseshift.data.io.files import find_files
from senseshift.data.labels.selection import UNLABELLED, requested, wsd_dataset
from senseshift.data.labels.spans import Span
from senseshift.data.readers.chj_wlsp.chunagon import Hit, read_hits, restore
from senseshift.data.readers.chj_wlsp.tokens import Token, read_samples, sentences, token_starts, wlsp_number, work_of
from senseshift.data.types import Usage, WsdDataset
from senseshift.errors import InputError, first_few

WORKS = ("竹取", "土佐", "方丈", "徒然", "虎明", "今昔", "宇治", "十訓", "太陽", "小読")


def read_chj_wlsp(
    path: Path,
    chunagon: Path | None = None,
    words: list[str] | None = None,
    works: list[str] | None = None,
    min_examples: PositiveInt = 1,
    encoding: str = "utf-8",
) -> WsdDataset:
    """Read CHJ-WLSP, with a use for each word that has a sense and its work as the document.

    Args:
        path: The corpus as txt or xlsx, in a file, a folder or a glob.
        chunagon: Chunagon search exports, which restore the words that the public release masks.
        words: The lemmas (語彙素) to keep. By default, all are kept.
        works: The works to keep, by the names in `WORKS`. By default, all are kept.
        min_examples: Words with fewer labelled uses are left out.
        encoding: The encoding of the text files.
    """
    files = list(find_files(path).values())
    exports = list(find_files(chunagon).values()) if chunagon else []
    samples = read_samples(files, encoding)
    notes: list[str] = []
    chosen = _choose_works(requested(works), {work_of(sample) for sample in samples}, notes)
    dropped: Counter[str] = Counter()
    for sample in [sample for sample in samples if work_of(sample) not in chosen]:
        dropped["work not in dataset.works"] += sum(bool(token.wlsp) for token in samples.pop(sample))

    # The real text has a 〓 here and there, for a character that Unicode lacks.
    masked = [name for name, tokens in samples.items() if 2 * sum(token.is_masked for token in tokens) > len(tokens)]
    if masked and not exports:
        raise InputError(
            f"{path} is the public release, whose words are masked with 〓 (as in {masked[0]}).\nWith a CHJ licence, "
            "export these works' words from Chunagon (中納言), and give the files' folder as dataset.chunagon."
        )
    if exports and not masked:
        raise InputError(f"dataset.chunagon has no effect, since {path} is not masked. Leave it out.")
    hits = read_hits(exports, encoding)
    samples |= {sample: restore(sample, samples[sample], hits) for sample in masked}
    notes += _report_restoring({sample: samples[sample] for sample in masked})

    usages = [
        usage
        for sample, tokens in samples.items()
        for usage in _usages(sample, tokens, hits if sample in masked else None, dropped)
    ]
    lemmas = {usage.lemma for usage in usages}
    wanted = requested(words)
    present = [word for word in wanted if word in lemmas]
    if wanted and not present:
        raise InputError(f"{path} has none of dataset.words ({first_few(wanted)}). Spell them as its lemmas (語彙素).")
    if absent := [word for word in wanted if word not in lemmas]:
        notes.append(f"{len(absent)} of the {len(wanted)} words have no example here: {first_few(absent, 60)}.")
    targets = set(present) or lemmas
    dropped[UNLABELLED] = sum(not t.wlsp and t.lemma in targets for tokens in samples.values() for t in tokens)
    return wsd_dataset(path.resolve().name, _unique_ids(usages), present, min_examples, files + exports, dropped, notes)


def _choose_works(works: Sequence[str], present: set[str], notes: list[str]) -> set[str]:
    """Return the requested works, or else all that are present. A known work that is absent gets a note."""
    unknown = [work for work in works if work not in present and work not in WORKS]
    absent = [work for work in works if work not in present]
    if unknown or (works and absent == works):
        raise InputError(
            f"dataset.works: there is no {first_few(unknown or absent)}. Choose from {first_few(sorted(present), 30)}."
        )
    if absent:
        notes.append(f"{len(absent)} of the {len(works)} works are not in this release: {first_few(absent)}.")
    return set(works) or present


def _report_restoring(samples: Mapping[str, Sequence[Token]]) -> list[str]:
    """Return a note on how many sense-tagged words were restored, and refuse exports that restored none."""
    if not samples:
        return []
    masks = [(work_of(sample), token.is_masked) for sample, tokens in samples.items() for token in tokens if token.wlsp]
    unmatched = Counter(work for work, is_masked in masks if is_masked)
    if masks and unmatched.total() == len(masks):
        raise InputError(
            "No row of dataset.chunagon matches a sense-tagged word by サンプル ID and 開始位置. "
            "Export the same works, from the same version of the corpus."
        )
    note = f"Restored {len(masks) - unmatched.total()} of {len(masks)} sense-tagged words from Chunagon."
    by_work = ", ".join(f"{work} {count}" for work, count in unmatched.items())
    return [f"{note} Unmatched: {by_work}." if unmatched else note]


def _usages(
    sample: str, tokens: Sequence[Token], hits: Mapping[tuple[str, int], Hit] | None, dropped: Counter[str]
) -> Iterator[Usage]:
    """Yield the uses of one sample, and count in `dropped` the sense-tagged words that give none.

    `hits` is given for a restored sample, whose sentences with gaps are taken from the exports.
    """
    work = work_of(sample)
    year = int(sample[5:9])
    for sentence in sentences(tokens, work):
        text = "".join(token.surface for token in sentence)
        has_gaps = any(token.is_masked for token in sentence)
        starts = token_starts(sentence)
        for token, start in zip(sentence, starts, strict=True):
            if not token.wlsp:
                continue
            sense = wlsp_number(token.wlsp)
            context: tuple[Span, tuple[int, ...]] | None = Span(text, start, start + len(token.surface)), starts
            if hits is not None and has_gaps:
                hit = hits.get((sample, token.position))
                context = hit.in_context(sample) if hit else None
            if token.is_masked:
                dropped["word is masked" if hits is None else "word not matched in the Chunagon exports"] += 1
            elif sense is None:
                dropped["sense is not one WLSP number"] += 1
            elif not (token.lemma and token.surface.strip()):
                dropped["no lemma or surface form"] += 1
            elif context is None:
                dropped["sentence not in the Chunagon exports"] += 1
            else:
                span, own_starts = context
                name = f"{sample}:{token.position}"
                yield Usage(name, token.lemma, *span, (sense,), work, year, token_starts=own_starts)


def _unique_ids(usages: Sequence[Usage]) -> list[Usage]:
    """Number the ids of different words that share a position, and refuse a word that was read twice."""
    counts: Counter[str] = Counter()
    seen = set()
    unique = []
    for usage in usages:
        if (usage.id, usage.lemma, usage.senses) in seen:
            raise InputError(f"dataset.path has {usage.lemma} at {usage.id} twice. Give the txt or the xlsx, not both.")
        seen.add((usage.id, usage.lemma, usage.senses))
        counts[usage.id] += 1
        unique.append(usage if counts[usage.id] == 1 else replace(usage, id=f"{usage.id}:{counts[usage.id]}"))
    return unique
