"""Senseval's lexical samples: XML instances, with their answers inside or in key files."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import PositiveInt

from senseshift.data.io import limits
from senseshift.data.io.files import find_files, kind_of
from senseshift.data.io.text import nfc, read_lines
from senseshift.data.io.xml import XmlReader
from senseshift.data.labels.selection import wsd_dataset
from senseshift.data.labels.spans import Span
from senseshift.data.types import Usage, WsdDataset
from senseshift.errors import InputError, first_few

_NOT_INSTANCES = (".key", ".dtd", ".sensemap", ".md", "")
# XML allows neither character, so they can mark the head while white space is tidied.
_OPEN = "\x01"
_CLOSE = "\x02"


def read_senseval(
    path: Path,
    test: Path | None = None,
    key: Path | list[Path] | None = None,
    words: list[str] | None = None,
    min_examples: PositiveInt = 1,
    encoding: str = "utf-8",
) -> WsdDataset:
    """Read a Senseval lexical sample.

    Args:
        path: The XML of the instances, as a file, a folder or a glob.
        test: The XML of test instances. `path` is then the training part.
        key: One or several files of answers. By default, the .key file beside each XML file is read. Answers inside the
            XML count too.
        words: The items to keep, such as "bank.n". By default, all are kept.
        min_examples: Words with fewer answered instances are left out.
        encoding: The encoding of the key files, and of XML that declares none.
    """
    parts: dict[str | None, Path] = {"train": path, "test": test} if test else {None: path}
    files = [(split, file) for split, part in parts.items() for file in _xml_files(part)]
    keys = [key] if isinstance(key, Path) else key
    keys = keys or list(dict.fromkeys(found for _, file in files for found in _key_beside(file)))
    notes: list[str] = []
    # The XML is read before the keys, which look faulty if the XML is of another kind.
    instances = [(split, file, read_instances(file, encoding, notes)) for split, file in files]
    answers = _read_keys(keys, encoding)
    usages: dict[tuple[str, str], Usage] = {}
    for split, file, own in instances:
        for usage in own:
            name = usage.lemma, usage.id
            if name in usages:
                raise InputError(f"{file}: instance {usage.id} of {usage.lemma} was already read. Keep one of the two.")
            senses = answers.pop(name, usage.senses)
            if usage.senses and set(senses) != set(usage.senses):
                raise InputError(f"{file}: instance {usage.id} has other answers than in the key. Mend one of them.")
            # U (unassignable) and P (proper name) count as right, but a real sense is the better one to train on.
            real_first = sorted(senses, key=lambda sense: sense in ("U", "P"))
            usages[name] = replace(usage, senses=tuple(real_first), split=split)
    for split, part in parts.items():
        if not any(usage.senses for usage in usages.values() if usage.split == split):
            raise InputError(f"No instance of {part} has an answer. Give its key file as dataset.key.")
    if answers:
        notes.append(f"{len(answers)} answers in the key have no instance: {first_few([id for _, id in answers], 3)}.")
    read = [*(file for _, file in files), *keys]
    return wsd_dataset(path.resolve().name, _unique_ids(list(usages.values())), words, min_examples, read, {}, notes)


def _xml_files(path: Path) -> list[Path]:
    files = [file for file in find_files(path).values() if file == path or kind_of(file) not in _NOT_INSTANCES]
    if not files:
        raise InputError(f"{path} holds no XML file. Give the file of instances as dataset.path.")
    return files


def _key_beside(file: Path) -> list[Path]:
    """Return a list of the file's key, if it has one: EnglishLS.test.key for EnglishLS.test or its .xml."""
    return [key for key in (file.with_name(f"{file.name}.key"), file.with_suffix(".key")) if key.is_file()][:1]


def _read_keys(files: Iterable[Path], encoding: str) -> dict[tuple[str, str], tuple[str, ...]]:
    """Return the right senses of each instance, by its word and its id."""
    answers: dict[tuple[str, str], tuple[str, ...]] = {}
    for file in files:
        for number, line in enumerate(read_lines(file, encoding), 1):
            cells = nfc(line).partition("!!")[0].split()
            if not cells:
                continue
            if len(cells) < 3:
                raise InputError(f"{file}, line {number}: expected a word, an instance's id and its senses.")
            senses = tuple(dict.fromkeys(cells[2:]))
            if set(answers.setdefault((cells[0], cells[1]), senses)) != set(senses):
                raise InputError(f"{file}, line {number}: {cells[1]} already has other answers. Put all on one line.")
    return answers


def _unique_ids(usages: list[Usage]) -> list[Usage]:
    """Put each use's lemma before its id if ids repeat, since some sets number each word's instances afresh."""
    if max(Counter(usage.id for usage in usages).values()) == 1:
        return usages
    return [replace(usage, id=f"{usage.lemma}:{usage.id}") for usage in usages]


def read_instances(path: Path, encoding: str, notes: list[str]) -> list[Usage]:
    """Return every instance of an XML file, answered or not. `encoding` is for a file that declares none."""
    reader = _InstanceReader(path, encoding)
    reader.parse()
    if not reader.usages:
        raise InputError(f"{path} has no <instance>. Is it a Senseval lexical sample?")
    if several := reader.with_several_heads:
        notes.append(
            f"{len(several)} instances have several heads, of which the first is used: {first_few(several, 3)}."
        )
    return reader.usages


class _InstanceReader(XmlReader):
    """Collects the instances of a lexical sample as uses."""

    def __init__(self, path: Path, encoding: str) -> None:
        super().__init__(path, encoding)
        self.usages: list[Usage] = []
        self.with_several_heads: list[str] = []
        self.lemma = ""
        self.instance: Mapping[str, str] = {}
        self.senses: list[str] = []
        self.context: list[str] = []
        self.size = 0

    def opened(self, tag: str, attributes: Mapping[str, str]) -> None:
        """Start a word or an instance, take an answer, or mark where the target begins."""
        if tag == "lexelt":
            self.lemma = attributes.get("item", "")
        elif tag == "instance":
            if "sentence" in self.open_tags and not self.lemma:
                raise self.error("this is all-words XML, and no lexical sample. Use dataset=all_words.")
            if not (self.lemma and attributes.get("id")):
                raise self.error("an <instance> needs an id, and a <lexelt> with an item around it.")
            self.instance = attributes
            self.senses = []
            self.context = []
            self.size = 0
        elif tag == "answer" and attributes.get("senseid"):
            self.senses.append(attributes["senseid"])
        elif tag == "head":
            self.data(_OPEN)

    def data(self, text: str) -> None:
        """Collect the text of an instance's context, and refuse a context that is too long."""
        if "context" in self.open_tags:
            self.context.append(text)
            self.size += len(text)
            if self.size > limits.FIELD:
                raise self.error(f"a context is over the limit of {limits.FIELD:,} characters. Shorten it.")

    def closed(self, tag: str) -> None:
        if tag == "head":
            self.data(_CLOSE)
        elif tag == "lexelt":
            self.lemma = ""
        elif tag == "instance":
            self.usages.append(self._usage())

    def _usage(self) -> Usage:
        """Make a use of the instance that has just ended, with its first head as the target."""
        id = self.instance["id"]
        left, _, rest = "".join(self.context).partition(_OPEN)
        head, _, right = rest.partition(_CLOSE)
        if not head.strip() or _OPEN in head:
            raise self.error(f"instance {id} has no word in a <head>. Mark its target: <head>word</head>.")
        if _OPEN in right:
            self.with_several_heads.append(id)
        left += " " * head[0].isspace()
        right = " " * head[-1].isspace() + right.replace(_OPEN, "").replace(_CLOSE, "")
        left, head, right = (re.sub(r"\s+", " ", part) for part in (left.lstrip(), head.strip(), right.rstrip()))
        senses = tuple(dict.fromkeys(self.senses))
        return Usage(id, self.lemma, *Span.between(left, head, right), senses, self.instance.get("docsrc") or None)
