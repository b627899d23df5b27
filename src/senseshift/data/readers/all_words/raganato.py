"""The all-words XML of Raganato et al. (2017), with its key file, and their framework of such files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from senseshift.data.io import limits
from senseshift.data.io.files import COMPRESSED
from senseshift.data.io.text import nfc, read_lines
from senseshift.data.io.xml import XmlReader
from senseshift.data.labels.spans import join_tokens
from senseshift.data.types import Usage
from senseshift.errors import InputError, first_few

ADDRESSES = {"raganato": "http://lcl.uniroma1.it/wsdeval/data/WSD_Evaluation_Framework.zip"}
#: Where the framework keeps the usual training, dev and test sets.
_USUAL_PARTS = {
    "path": "Training_Corpora/SemCor/semcor.data.xml",
    "dev": "Evaluation_Datasets/semeval2007/semeval2007.data.xml",
    "test": "Evaluation_Datasets/ALL/ALL.data.xml",
}


def usual_part(framework: Path, key: str) -> Path:
    """Return the file in the framework's folder that usually serves as the dataset's `path`, `dev` or `test`."""
    file = framework / _USUAL_PARTS[key]
    if not file.is_file():
        raise InputError(
            f"{framework} has no {_USUAL_PARTS[key]}. As dataset.path, name one file of examples, or the folder "
            "WSD_Evaluation_Framework of Raganato et al."
        )
    return file


def key_file(path: Path) -> Path:
    """Return the file of answers beside an XML file: NAME.gold.key.txt for NAME.data.xml.

    Either may be compressed. A missing key is an error.
    """
    plain = path.with_suffix("") if path.suffix.lower() in COMPRESSED else path
    name = f"{plain.stem.removesuffix('.data')}.gold.key.txt"
    for ending in ("", *COMPRESSED):
        if (key := path.with_name(name + ending)).is_file():
            return key
    raise InputError(f"{path} needs its answers beside it, as {name}: on each line an id, then every right sense.")


def read_xml(path: Path, encoding: str, notes: list[str]) -> list[Usage]:
    """Return every instance of an all-words XML file as a use, with the senses that its key file gives it, if any."""
    reader = _InstanceReader(path, encoding)
    reader.parse()
    if not reader.usages:
        raise InputError(f"{path} has no <instance> in a <sentence>. For a lexical sample, use dataset=senseval.")
    key = key_file(path)
    answers = _read_key(key, encoding)
    if strays := sorted(answers.keys() - reader.usages.keys()):
        notes.append(f"{len(strays)} answers in {key.name} have no instance: {first_few(strays, 3)}.")
    return [replace(usage, senses=answers.get(usage.id, ())) for usage in reader.usages.values()]


def _read_key(file: Path, encoding: str) -> dict[str, tuple[str, ...]]:
    """Return the right senses of each instance, by its id."""
    answers: dict[str, tuple[str, ...]] = {}
    for number, line in enumerate(read_lines(file, encoding), 1):
        if not (cells := nfc(line).split()):
            continue
        if not (senses := tuple(dict.fromkeys(cells[1:]))):
            raise InputError(f"{file}, line {number}: expected an instance's id and its senses.")
        if set(answers.setdefault(cells[0], senses)) != set(senses):
            raise InputError(f"{file}, line {number}: {cells[0]} already has other answers. Put all on one line.")
    return answers


class _InstanceReader(XmlReader):
    """Collects the instances of all-words XML as uses, by their ids."""

    def __init__(self, path: Path, encoding: str) -> None:
        super().__init__(path, encoding)
        self.usages: dict[str, Usage] = {}
        self._document = ""
        self._tokens: list[str] = []
        #: The attributes of the current sentence's instances, by their place among its tokens.
        self._instances: dict[int, Mapping[str, str]] = {}

    def opened(self, tag: str, attributes: Mapping[str, str]) -> None:
        """Start a text, a sentence or a token, and refuse an instance that lacks its id or lemma."""
        if tag == "lexelt":
            raise self.error("this is a lexical sample. Use dataset=senseval.")
        if tag == "text":
            self._document = attributes.get("id", "")
        elif tag == "sentence":
            self._tokens = []
            self._instances = {}
        elif tag == "instance":
            if not (attributes.get("id") and attributes.get("lemma") and "sentence" in self.open_tags):
                raise self.error("an <instance> needs an id, a lemma, and a <sentence> around it.")
            self._instances[len(self._tokens)] = attributes
        if tag in ("wf", "instance"):
            self._tokens.append("")

    def data(self, text: str) -> None:
        if self.open_tags[-1] in ("wf", "instance"):
            self._tokens[-1] += text
            if len(self._tokens[-1]) > limits.WORD:
                raise self.error(f"a word is over the limit of {limits.WORD:,} characters. Split it.")

    def closed(self, tag: str) -> None:
        """At a sentence's end, join its tokens, and make a use of each instance among them."""
        if tag != "sentence":
            return
        spans = join_tokens([nfc(" ".join(token.split())) for token in self._tokens])
        # Every set has a text d000. Where several share a file, it is called senseval2.d000.
        subset, _, text = self._document.rpartition(".")
        subset = subset or self.path.name.partition(".")[0]
        for place, instance in self._instances.items():
            name = instance["id"]
            pos = instance.get("pos") or None
            if name in self.usages:
                raise self.error(f"instance {name} was already read. Make the ids unique.")
            if not spans[place].word:
                raise self.error(f"instance {name} holds no word.")
            document = f"{subset}.{text}" if text else None
            self.usages[name] = Usage(name, instance["lemma"], *spans[place], (), document, pos=pos, subset=subset)
