"""What the pipeline asks of a WSD model, and the loop over words and folds that the models share."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from senseshift.data.inventory import Inventory
from senseshift.data.types import Usage, digest_of
from senseshift.encoder.device import Hardware
from senseshift.encoder.inputs import Tokenised
from senseshift.encoder.training import Training
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint
from senseshift.task import Model
from senseshift.workspace import Workspace
from senseshift.wsd.splits import Split
from senseshift.wsd.tagging.forms import Forms, seen_forms


class Guess(NamedTuple):
    """A model's answer for one use."""

    sense: str
    probability: float | None = None
    document: str | None = None


@dataclass(frozen=True)
class Part(Split):
    """The share of a split that one fit sees."""

    #: Empty if one model serves all words.
    word: str
    fold: int


@dataclass(frozen=True)
class Study:
    """Everything that a model is given."""

    usages: Sequence[Usage]
    splits: Sequence[Split]
    workspace: Workspace
    hardware: Hardware
    training: Training = field(default_factory=Training)
    #: The data's dictionary of senses, if it has one.
    inventory: Inventory = field(default_factory=Inventory)

    def parts(self, joint: bool = False) -> Iterator[Part]:
        """Word by word, then fold by fold. Those with nothing to train on or to test are left out."""
        if joint:
            whole = (Part(split.train, split.dev, split.test, "", fold) for fold, split in enumerate(self.splits))
            return (part for part in whole if len(part.train) and len(part.test))
        return iter(self._parts)

    def refit_parts(self, joint: bool = False) -> list[Part]:
        """For each word, or for all together, every example as training data."""
        everything, nothing = np.arange(len(self.usages)), np.arange(0)
        by_word = {"": everything} if joint else self._rows
        return [Part(rows, nothing, nothing, word, -1) for word, rows in by_word.items()]

    def at(self, rows: np.ndarray) -> list[Usage]:
        return [self.usages[row] for row in np.asarray(rows).tolist()]

    def rows_of(self, word: str) -> np.ndarray:
        return self._rows.get(word, np.arange(0))

    def cached_fit(self, inputs: object, part: object, fit: Callable[[], Any]) -> Any:
        """What `fit` returns, as JSON. This is what lets an interrupted job go on from its last finished fit."""
        key = self.fit_key(inputs, part)
        folder = self.workspace.cache.entry("fits", key, lambda folder: _save(folder / "fit.json", fit()))
        return json.loads((folder / "fit.json").read_text())

    def fit_key(self, inputs: object, part: object) -> object:
        return inputs, part, self._digest, self.hardware, self.workspace.seed

    def seed_for(self, part: Part) -> int:
        """A fit's own seed, so that its result does not depend on which fits ran before it."""
        return int(fingerprint(self.workspace.seed, part.word, part.fold)[:7], 16)

    @cached_property
    def _rows(self) -> dict[str, np.ndarray]:
        return dict(sorted(self._by_word(np.arange(len(self.usages))).items()))

    @cached_property
    def _parts(self) -> list[Part]:
        parts, nothing = [], np.arange(0)
        for fold, split in enumerate(self.splits):
            train, dev, test = map(self._by_word, (split.train, split.dev, split.test))
            parts += [
                Part(train[word], dev.get(word, nothing), test[word], word, fold) for word in test if word in train
            ]
        return sorted(parts, key=lambda part: part.word)

    def _by_word(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        found = defaultdict(list)
        for row in rows.tolist():
            found[self.usages[row].lemma].append(row)
        return {word: np.array(own) for word, own in found.items()}

    @cached_property
    def _digest(self) -> str:
        return digest_of(self.usages)


@dataclass
class Outcome:
    """A model's answers for all splits."""

    #: By fold and by position among the usages. A test example without one counts as wrong.
    guesses: dict[tuple[int, int], Guess] = field(default_factory=dict)
    #: Rows of further tables, by the table's name.
    rows: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: defaultdict(list))

    def add(self, part: Part, guesses: Sequence[Sequence[Any] | None]) -> None:
        for row, guess in zip(part.test.tolist(), guesses, strict=True):
            if guess:
                self.guesses[part.fold, row] = Guess(*guess)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: pd.DataFrame(rows) for name, rows in self.rows.items()}


class WsdModel(Model):
    """Learns each word's senses from examples. Only `predict` must be written."""

    def tokenise(self, usages: Sequence[Usage], workspace: Workspace) -> Tokenised | None:
        """The encoder's view of the examples, for a model that has one."""
        return None

    def pretrained_for(self, inventory: Inventory) -> object:
        """All that it loads by name on data with this dictionary."""
        return self.pretrained

    def learns_from_dev(self) -> bool:
        """False if the dev part at most chooses among fits. Its examples are then guessed too, for a dev accuracy."""
        return True

    def knows_documents(self) -> bool:
        """Whether it is told the document of the use that it guesses."""
        return False

    def check(self, study: Study) -> int:
        """Refuse data that the model cannot learn from. Returns the number of fits ahead."""
        return sum(1 for _ in study.parts())

    def answerable(self, study: Study) -> int:
        """How many of the test examples it can answer."""
        return sum(len(part.test) for part in study.parts())

    def predict(self, study: Study) -> Outcome:
        """Guess every split's test examples, from its training and dev examples alone."""
        raise NotImplementedError

    def kept_bytes(self, study: Study) -> int:
        """About how much disk `keep` takes."""
        raise InputError("This model cannot be saved. Leave out save_model, or use ngram, hybrid or a bert_ model.")

    def keep(self, study: Study, outcome: Outcome, folder: Path) -> None:
        """Refit on all examples, with what the dev parts chose in `outcome`, and write the trained weights."""
        raise NotImplementedError

    def kept_forms(self, study: Study) -> Forms:
        """By which the kept model finds its words in new text."""
        return seen_forms(study.usages)

    def kept_inventory(self, folder: Path) -> Inventory:
        """The glosses that `keep` wrote."""
        return Inventory()

    def tag(self, study: Study, folder: Path) -> dict[int, Guess | None]:
        """Guess each example, by its position, with the weights that `keep` wrote."""
        raise NotImplementedError


def weights_file(folder: Path, word: str) -> Path:
    """Named by a digest, since a word may hold a slash, or differ from another only in case."""
    return folder / f"{hashlib.sha256(word.encode()).hexdigest()[:16]}.safetensors"


def _save(path: Path, value: object) -> None:
    path.write_text(json.dumps(value))
