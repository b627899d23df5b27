"""`model=gloss`. torch is imported late, so that a job whose fits are cached need not wait."""

import functools
import json
import math
import shutil
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from safetensors.numpy import load_file, save_file

from senseshift.data.inventory import Inventory, Sense
from senseshift.data.types import Usage
from senseshift.encoder.checks import check_encoder
from senseshift.encoder.inputs import Input, Tokenising
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.training import ARGUMENTS
from senseshift.encoder.vectors import Encoding
from senseshift.errors import InputError
from senseshift.terminal import progress
from senseshift.wsd.model import Guess, Outcome, Part, Study
from senseshift.wsd.models.encoded import TUNED_WEIGHTS, Encoded
from senseshift.wsd.models.gloss.senses import Senses
from senseshift.wsd.tagging.forms import Forms, with_unseen_forms
from senseshift.wsd.training.checks import check_training, refuse_saving_a_trial
from senseshift.wsd.training.fit import Fit, curve_rows, report_curves
from senseshift.wsd.training.optimisation import Optimisation

if TYPE_CHECKING:
    from senseshift.wsd.models.gloss.scorer import Chooser

_FIT, _SENSES, _GLOSSES = "fit.json", "senses.json", "glosses.safetensors"
_GLOSS_TOKENS = 48


@dataclass(frozen=True)
class Gloss(Encoded):
    """Tunes one encoder for all words, so that a use's vector points to its sense's gloss or to a learned vector."""

    #: "auto" is the top third. The embeddings never train.
    trainable_layers: PositiveInt | Literal["auto", "all"]
    #: A sentence encoder, which stays frozen. It is loaded only if there are glosses.
    gloss_encoder: str
    #: "auto" recognises WLSP's codes. Otherwise the sign that parts a code's levels.
    hierarchy: Annotated[str, Field(min_length=1)] | None
    #: Lemmas whose examples never train.
    leave_out: list[str]
    epochs: PositiveInt
    learning_rate: PositiveFloat
    head_rate_factor: PositiveFloat
    weight_decay: NonNegativeFloat
    dropout: Annotated[float, Field(ge=0, lt=1)]
    #: In sentences.
    batch_size: PositiveInt

    uses: ClassVar[tuple[str, ...]] = ("trainer", "callbacks")  # type: ignore[assignment]
    trainer_arguments = ARGUMENTS

    def pretrained_for(self, inventory: Inventory) -> object:
        return self.pretrained, Encoder(self.gloss_encoder) if inventory.has_glosses else None

    def check(self, study: Study) -> int:
        check_encoder(self.pretrained, study.workspace.cache, self._top_layers())
        if study.inventory.has_glosses:
            check_encoder(Encoder(self.gloss_encoder), study.workspace.cache)
        parts = self._parts(study)
        if not all(len(part.train) for part in parts):
            raise InputError("model.leave_out leaves no example to train on. List fewer words.")
        check_training(study, parts)
        return len(parts)

    def answerable(self, study: Study) -> int:
        parts = (self._without_left_out(study, part) for part in study.parts(joint=True))
        tests = ((self._senses(study, part), study.at(part.test)) for part in parts)
        return sum(bool(senses.candidates(use.lemma)) for senses, uses in tests for use in uses)

    def predict(self, study: Study) -> Outcome:
        outcome, parts = Outcome(), self._parts(study)
        for number, part in enumerate(parts, 1):
            title = f"Training: fit {number} of {len(parts)}" if parts[1:] else "Training"
            fit = Fit(**json.loads((self._fitted(study, part, title, len(parts) == 1) / _FIT).read_text()))
            outcome.add(part, fit.guesses or ())
            outcome.rows["curves"] += curve_rows(part, self.learning_rate, fit)
        report_curves(outcome.rows["curves"], study.workspace)
        return outcome

    def kept_bytes(self, study: Study) -> int:
        refuse_saving_a_trial(study)
        senses, width = self._senses(study, self._kept_part(study), whole=True), self.pretrained.config().hidden_size
        gloss_width = Encoder(self.gloss_encoder).config().hidden_size if senses.glosses else 0
        weights = width * (12 * width * self._top_layers() + len(senses.learned) + gloss_width)
        return 4 * weights + 2 * gloss_width * len(senses.glosses) + 200 * len(senses.inventory)

    def keep(self, study: Study, outcome: Outcome, folder: Path) -> None:
        from senseshift.wsd.models.gloss.fitting import SCORER

        part = self._kept_part(study)
        fitted = self._fitted(study, part, "Refitting on all labelled data", True)
        for name in (TUNED_WEIGHTS, SCORER):
            shutil.copyfile(fitted / name, folder / name)
        senses = self._senses(study, part, whole=True)
        senses.save(folder / _SENSES)
        save_file({"glosses": self._gloss_vectors(study, senses.glosses)}, folder / _GLOSSES)

    def kept_forms(self, study: Study) -> Forms:
        part = self._kept_part(study)
        known = self._senses(study, part, whole=True).inventory
        uses = study.at(study.splits[part.fold].train) if len(part.test) else study.usages
        listed = Inventory(sense for sense in study.inventory.senses if known.of(sense.lemma))
        return with_unseen_forms([use for use in uses if known.of(use.lemma)], listed)

    def kept_inventory(self, folder: Path) -> Inventory:
        return self._loaded(folder).senses.inventory

    def tag(self, study: Study, folder: Path) -> dict[int, Guess | None]:
        from senseshift.wsd.models.gloss.fitting import guess_with_saved

        vectors = self.encoding(study).target_vectors([-1], study.workspace)
        return dict(enumerate(guess_with_saved(study.usages, vectors, self._loaded(folder), folder)))

    @functools.cached_property
    def _loaded(self) -> "Callable[[Path], Chooser]":
        """A dictionary takes seconds to read, and `tag` is called for each piece of a long text."""
        from senseshift.wsd.models.gloss.scorer import Chooser

        return functools.cache(lambda at: Chooser(Senses.load(at / _SENSES), load_file(at / _GLOSSES)["glosses"]))

    def _top_layers(self) -> int:
        depth = self.pretrained.config().num_hidden_layers
        if isinstance(layers := self.trainable_layers, str):
            return depth if layers == "all" else math.ceil(depth / 3)
        if layers > depth:
            raise InputError(f"model.trainable_layers={layers}, but the encoder has {depth}. Lower it.")
        return layers

    def _parts(self, study: Study) -> list[Part]:
        """The dev examples are always guessed too, so that `keep` finds the very fit that `predict` made."""
        parts = (replace(part, test=np.union1d(part.test, part.dev)) for part in study.parts(joint=True))
        return [self._without_left_out(study, part) for part in parts]

    def _without_left_out(self, study: Study, part: Part) -> Part:
        left_out = set(self.leave_out)
        return replace(part, train=part.train[[use.lemma not in left_out for use in study.at(part.train)]])

    def _kept_part(self, study: Study) -> Part:
        """A lone fit is kept as it was tested, so that its test examples, and their licences, stay out of it."""
        tested = self._parts(study)
        return tested[0] if len(tested) == 1 else self._without_left_out(study, study.refit_parts(joint=True)[0])

    def _senses(self, study: Study, part: Part, whole: bool = False) -> Senses:
        """Unless it is `whole`, the dictionary is cut down to the study's words."""
        dictionary = study.inventory.senses if whole else _senses_of_words(study)
        return Senses.of(dictionary, study.at(part.train), self.hierarchy)

    def _fitted(self, study: Study, part: Part, title: str, keeps_weights: bool) -> Path:
        """The cache entry of a fit. An unfinished one holds its checkpoint."""

        def build(folder: Path) -> None:
            from senseshift.wsd.models.gloss.fitting import fit
            from senseshift.wsd.models.gloss.scorer import Chooser

            senses = self._senses(study, part)
            chooser = Chooser(senses, self._gloss_vectors(study, senses.glosses))
            rates = self.learning_rate, self.weight_decay, self.head_rate_factor
            optimisation = Optimisation("adamw", "linear", self.epochs, self.batch_size, True, *rates)
            encoding, layers = self.encoding(study), self._top_layers()
            with progress(title, 1) as advance:
                found = fit(study, part, chooser, encoding, layers, optimisation, self.dropout, folder, advance)
            for file in list(folder.iterdir()):
                if not (keeps_weights and file.suffix == ".safetensors"):
                    file.unlink()
            (folder / _FIT).write_text(json.dumps(vars(found)))

        tags = [use.pos for use in study.usages]
        # With the arguments that only watch, so that a profiler has a fit to watch.
        training = study.training.arguments, study.training.callbacks
        key = self, self.pretrained_for(study.inventory), training, study.inventory, tags, keeps_weights
        return study.workspace.cache.entry("long_fits", study.fit_key(key, part), build, resumes=True)

    def _gloss_vectors(self, study: Study, glosses: Collection[str]) -> np.ndarray:
        """Those of the study's words are encoded apart from the rest, which only a saved model needs."""
        if not glosses:
            return np.zeros((0, 1), np.float16)
        encoder, near = Encoder(self.gloss_encoder), {sense.gloss for sense in _senses_of_words(study)}
        vectors: dict[str, np.ndarray] = {}
        for texts in ([one for one in glosses if one in near], [one for one in glosses if one not in near]):
            if texts:
                uses = [Usage("", "", text, 0, 1) for text in texts]
                tokenised = Tokenising(encoder, _GLOSS_TOKENS, self.fold_unknown).apply(uses, study.workspace.cache)
                inputs = [Input(use.ids, 0, len(use.ids)) for use in filter(None, tokenised.inputs)]
                found = Encoding(encoder, inputs, study.hardware, subject="glosses").target_vectors(
                    [-1], study.workspace
                )
                vectors |= dict(zip(texts, found.astype(np.float16), strict=True))
        return np.array([vectors[gloss] for gloss in glosses])


def _senses_of_words(study: Study) -> list[Sense]:
    return [sense for lemma in {use.lemma for use in study.usages} for sense in study.inventory.of(lemma)]
