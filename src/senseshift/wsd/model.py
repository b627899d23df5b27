"""The base class of WSD models, what a model is given, and what it returns."""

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
from senseshift.encoder.pretrained import TunedEncoder
from senseshift.fingerprint import fingerprint
from senseshift.task import Model
from senseshift.training.settings import Training
from senseshift.workspace import Workspace
from senseshift.wsd.splits import Split, inner_split
from senseshift.wsd.tagging.forms import Forms, seen_forms


class Guess(NamedTuple):
    """A model's answer for one use."""

    sense: str
    #: How sure the model is of that sense, from 0 to 1.
    probability: float | None = None
    #: The document that the model takes the use to come from, if it guesses that too.
    document: str | None = None
    #: The word that the sense belongs to, if the model chooses that too.
    lemma: str | None = None


@dataclass(frozen=True)
class Part(Split):
    """The rows of one split that one fit sees: those of one word, or of all words for a joint model."""

    #: The lemma, or an empty string if one fit serves all words.
    word: str
    #: The number of the split, or -1 for a refit on all examples.
    fold: int


@dataclass(frozen=True)
class Study:
    """The labelled uses, their splits and the job's resources: all that a WSD model is given.

    A model goes through `parts()`, and gets the uses of a part's `train`, `dev` or `test` with `at`.
    """

    #: All labelled uses. Splits and parts name them by their positions here, which are called rows.
    usages: Sequence[Usage]
    splits: Sequence[Split]
    workspace: Workspace
    hardware: Hardware
    training: Training = field(default_factory=Training)
    #: The data's dictionary of senses, if it has one.
    inventory: Inventory = field(default_factory=Inventory)

    def parts(self, joint: bool = False) -> Iterator[Part]:
        """Yield each word's share of each split, word by word, or with `joint` each split whole.

        A part that has nothing to train on, or nothing to test, is left out.
        """
        if joint:
            whole = (Part(split.train, split.dev, split.test, "", fold) for fold, split in enumerate(self.splits))
            return (part for part in whole if len(part.train) and len(part.test))
        return iter(self._parts)

    def refit_parts(self, joint: bool = False) -> list[Part]:
        """Return a part for each word, or with `joint` one for all words, in which every example trains."""
        everything = np.arange(len(self.usages))
        nothing = np.arange(0)
        by_word = {"": everything} if joint else self._rows
        return [Part(rows, nothing, nothing, word, -1) for word, rows in by_word.items()]

    def at(self, rows: np.ndarray) -> list[Usage]:
        """Return the uses at these positions."""
        return [self.usages[row] for row in np.asarray(rows).tolist()]

    def rows_of(self, word: str) -> np.ndarray:
        """Return the positions of all uses of a word."""
        return self._rows.get(word, np.arange(0))

    def cached_fit(self, inputs: object, part: object, fit: Callable[[], Any]) -> Any:
        """Return what `fit` returns, from the cache if these inputs were fitted on this part before.

        The value passes through JSON. The cache is what lets an interrupted job go on from its last finished fit.
        """

        def write(folder: Path) -> None:
            (folder / "fit.json").write_text(json.dumps(fit()))

        key = self.fit_key(inputs, part)
        folder = self.workspace.cache.entry("fits", key, write)
        return json.loads((folder / "fit.json").read_text())

    def fit_key(self, inputs: object, part: object) -> object:
        """Return all that identifies a fit in the cache: its inputs and part, the data, the hardware and the seed."""
        return inputs, part, self._digest, self.hardware, self.workspace.seed

    def seed_for(self, part: Part) -> int:
        """Return a part's own seed, so that its fit does not depend on which fits ran before it."""
        return int(fingerprint(self.workspace.seed, part.word, part.fold)[:7], 16)

    @cached_property
    def _rows(self) -> dict[str, np.ndarray]:
        """Return the positions of each word's uses, with the words in alphabetical order."""
        return dict(sorted(self._by_word(np.arange(len(self.usages))).items()))

    @cached_property
    def _parts(self) -> list[Part]:
        """Return the share of each split for each word that it both trains and tests."""
        parts = []
        nothing = np.arange(0)
        for fold, split in enumerate(self.splits):
            train, dev, test = map(self._by_word, (split.train, split.dev, split.test))
            parts += [
                Part(train[word], dev.get(word, nothing), test[word], word, fold) for word in test if word in train
            ]
        return sorted(parts, key=lambda part: part.word)

    def _by_word(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Group positions by the word of the use at each."""
        found = defaultdict(list)
        for row in rows.tolist():
            found[self.usages[row].lemma].append(row)
        return {word: np.array(own) for word, own in found.items()}

    @cached_property
    def _digest(self) -> str:
        """Return a digest of the uses' content, and of how the data divides it into tokens."""
        return fingerprint(digest_of(self.usages), repr([usage.token_starts for usage in self.usages]))


@dataclass
class Outcome:
    """A model's answers for all splits."""

    #: The guesses, by fold and by position among the usages. A test example without one counts as wrong.
    guesses: dict[tuple[int, int], Guess] = field(default_factory=dict)
    #: Rows of further tables, by the table's name.
    rows: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: defaultdict(list))

    def add(self, part: Part, guesses: Sequence[Sequence[Any] | None]) -> None:
        """Record a guess for each of a part's test examples, in their order. None stands for no answer."""
        for row, guess in zip(part.test.tolist(), guesses, strict=True):
            if guess:
                self.guesses[part.fold, row] = Guess(*guess)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the further tables as data frames, by name."""
        return {name: pd.DataFrame(rows) for name, rows in self.rows.items()}


class WsdModel(Model):
    """The base of the models that learn each word's senses from labelled examples.

    Derive a frozen dataclass, whose fields are its settings, and write `predict`. For `save_model=true`, also write
    `keep` and `tag`.

    Example:
        >>> @dataclass(frozen=True)
        ... class FirstSeen(WsdModel):
        ...     def predict(self, study):
        ...         outcome = Outcome()
        ...         for part in study.parts():
        ...             sense = study.at(part.train)[0].senses[0]
        ...             outcome.add(part, [Guess(sense)] * len(part.test))
        ...         return outcome
    """

    def tokenise(self, usages: Sequence[Usage], workspace: Workspace) -> Tokenised | None:
        """Return the uses as the model's encoder reads them, or None if it has no encoder."""
        return None

    def pretrained_for(self, inventory: Inventory) -> object:
        """Return all that the model loads by name, on data with this dictionary of senses."""
        return self.pretrained

    def learns_from_dev(self) -> bool:
        """Tell whether the model trains on the dev part.

        If the dev part at most chooses among fits, its examples are guessed too, which gives a dev accuracy.
        """
        return True

    def knows_documents(self) -> bool:
        """Tell whether the model is told the document of each use that it guesses."""
        return False

    def check(self, study: Study) -> int:
        """Refuse data that the model cannot learn from, and return the number of fits ahead."""
        return sum(1 for _ in study.parts())

    def answerable(self, study: Study) -> int:
        """Count the test examples, over all splits, for which the model can give an answer."""
        return sum(len(part.test) for part in study.parts())

    def predict(self, study: Study) -> Outcome:
        """Guess every split's test examples, from its training and dev examples alone."""
        raise NotImplementedError

    def calibration_split(self, study: Study) -> Split:
        """Return a split that tests training examples of the study's only split, to calibrate the probabilities on."""
        return inner_split(study.splits[0], study.usages, study.workspace.seed)

    @property
    def can_be_saved(self) -> bool:
        """Tell whether the model's class has written `keep`."""
        return type(self).keep is not WsdModel.keep

    def kept_bytes(self, study: Study) -> int | None:
        """Estimate how much disk `keep` takes, so that the user is told beforehand. None gives no estimate."""
        return None

    def keep(self, study: Study, outcome: Outcome, folder: Path) -> None:
        """Save the model: refit on all examples, with what the dev parts chose in `outcome`, and write the weights."""
        raise NotImplementedError

    def saved_forms(self, study: Study) -> Forms:
        """Return the forms by which the saved model finds each of its words in new text."""
        return seen_forms(study.usages)

    def forms_to_pass_over(self, study: Study, forms: Forms, is_japanese: bool) -> list[str]:
        """Return those of the saved model's forms that it should leave unlabelled in new text."""
        return []

    def raw_text_split(self, study: Study) -> Split | None:
        """Return the split that the saved weights trained on, if the rest of it is to calibrate them for raw text."""
        return None

    def tuned_encoder(self) -> TunedEncoder | None:
        """Return the encoder that a loaded model has tuned for all words, if other runs can start from it."""
        return None

    def saved_inventory(self, folder: Path) -> Inventory:
        """Return the senses and glosses that `keep` wrote into a folder. Most models write none."""
        return Inventory()

    def tag(self, study: Study, folder: Path) -> dict[int, Guess | None]:
        """Guess each example, by its position, with the weights that `keep` wrote."""
        raise NotImplementedError


def weights_file(folder: Path, word: str) -> Path:
    """Return the file for a word's weights in a saved model's folder.

    It is named by a digest, since a word may hold a slash, or differ from another only in case.
    """
    return folder / f"{hashlib.sha256(word.encode()).hexdigest()[:16]}.safetensors"
