"""The settings of `model=gloss`, and how it is fitted, cached and saved.

torch is imported late, so that a job whose fits are cached need not wait for it.
"""

import functools
import json
import math
import shutil
import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from safetensors.numpy import load_file, save_file

from senseshift.cache import Cache
from senseshift.data.inventory import Inventory, Sense
from senseshift.data.types import Usage
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.encoder.checks import check_encoder
from senseshift.encoder.inputs import Input, Tokenising
from senseshift.encoder.pretrained import Encoder, TunedEncoder
from senseshift.encoder.vectors import Encoding
from senseshift.errors import InputError
from senseshift.terminal import progress
from senseshift.training.checks import check_training
from senseshift.training.optimisation import Optimisation
from senseshift.wsd.fit_results import FitResult, curve_rows, report_curves
from senseshift.wsd.model import Guess, Outcome, Part, Study
from senseshift.wsd.models.encoded import TUNED_WEIGHTS, Encoded
from senseshift.wsd.models.gloss.lexicon import Lexicon
from senseshift.wsd.models.gloss.senses import SenseTable
from senseshift.wsd.splits import Split
from senseshift.wsd.tagging.forms import Forms, seldom_labelled, with_unseen_forms

if TYPE_CHECKING:
    from senseshift.wsd.models.gloss.tagger import Tagger

_FIT = "fit.json"
_SENSES = "senses.json"
_GLOSSES = "glosses.safetensors"
#: A gloss is cut off after so many tokens.
_GLOSS_TOKENS = 48
#: The choice of lemma and part of speech is learned from at most so many training sentences.
_CHOOSER_SENTENCES = 3000


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/model/gloss")
class Gloss(Encoded):
    """`model=gloss`: tunes one encoder for all words, so that a use's vector points to that of its sense.

    A sense's vector comes from its gloss, or is learned if it has none.

    Example:
        >>> Gloss(epochs=1, leave_out=["plane"]).trainable_layers
        'auto'
    """

    #: How many of the top layers train. "auto" is the top third. The embeddings never train.
    trainable_layers: PositiveInt | Literal["auto", "all"] = FROM_YAML
    #: The sentence encoder that reads the glosses. It stays frozen, and is loaded only if there are glosses.
    gloss_encoder: str = FROM_YAML
    #: The sign between the levels of a sense's code, as "/" in plant/tree, or None. "auto" recognises WLSP's codes.
    hierarchy: Annotated[str, Field(min_length=1)] | None = FROM_YAML
    #: Lemmas whose examples never train.
    leave_out: list[str] = FROM_YAML
    #: The weight of pulling each use towards its gloss, even where no other sense competes.
    gloss_pull: NonNegativeFloat = FROM_YAML
    epochs: PositiveInt = FROM_YAML
    learning_rate: PositiveFloat = FROM_YAML
    #: The senses' vectors learn this many times faster than the encoder.
    head_rate_factor: PositiveFloat = FROM_YAML
    weight_decay: NonNegativeFloat = FROM_YAML
    dropout: Annotated[float, Field(ge=0, lt=1)] = FROM_YAML
    #: The number of sentences in a batch.
    batch_size: PositiveInt = FROM_YAML

    uses: ClassVar[tuple[str, ...]] = ("trainer", "callbacks")  # type: ignore[assignment]

    def pretrained_for(self, inventory: Inventory) -> object:
        """Return the encoder of uses, and that of glosses if the dictionary has any."""
        return self.pretrained, Encoder(self.gloss_encoder) if inventory.has_glosses else None

    def check(self, study: Study) -> int:
        """Refuse encoders and settings that cannot work on this data, and return the number of fits ahead."""
        check_encoder(self.pretrained, study.workspace.cache, self._top_layers())
        if study.inventory.has_glosses:
            check_encoder(Encoder(self.gloss_encoder), study.workspace.cache)
        parts = self._parts(study)
        if not all(len(part.train) for part in parts):
            raise InputError("model.leave_out leaves no example to train on. List fewer words.")
        check_training(study.training, has_dev=any(len(part.dev) for part in parts))
        return len(parts)

    def answerable(self, study: Study) -> int:
        """Count the test examples whose word has senses to choose from, whether from training or the dictionary."""
        parts = (self._without_left_out(study, part) for part in study.parts(joint=True))
        tests = ((self._senses(study, part), study.at(part.test)) for part in parts)
        return sum(bool(senses.candidates(use.lemma)) for senses, uses in tests for use in uses)

    def predict(self, study: Study) -> Outcome:
        """Tune one encoder on each split, and guess that split's test examples."""
        outcome = Outcome()
        parts = self._parts(study)
        for number, part in enumerate(parts, 1):
            title = f"Training: fit {number} of {len(parts)}" if parts[1:] else "Training"
            folder = self._fitted(study, part, title, saves_weights=len(parts) == 1)
            fit = FitResult(**json.loads((folder / _FIT).read_text()))
            outcome.add(part, fit.guesses or ())
            outcome.rows["curves"] += curve_rows(part, self.learning_rate, fit)
        report_curves(outcome.rows["curves"], study.workspace)
        return outcome

    def keep(self, study: Study, outcome: Outcome, folder: Path) -> None:
        """Save the tuned layers, the scorer, the whole dictionary with its vectors and its lexicon in a folder."""
        from senseshift.wsd.models.gloss.tuning import SCORER_WEIGHTS

        part = self._saved_part(study)
        fitted = self._fitted(study, part, "Refitting on all labelled data", saves_weights=True)
        for name in (TUNED_WEIGHTS, SCORER_WEIGHTS):
            shutil.copyfile(fitted / name, folder / name)
        senses = self._senses(study, part, whole=True)
        senses.save(folder / _SENSES)
        save_file({"glosses": self._gloss_vectors(study, senses.glosses)}, folder / _GLOSSES)
        self._keep_entries(study, part, folder)

    def saved_forms(self, study: Study) -> Forms:
        """Return the forms that training saw, and the likely forms of the dictionary's other words."""
        part = self._saved_part(study)
        known = self._senses(study, part, whole=True).inventory
        listed = (sense for sense in study.inventory.senses if known.of(sense.lemma))
        uses = [use for use in _seen_uses(study, part) if known.of(use.lemma)]
        return with_unseen_forms(uses, Inventory(listed, study.inventory.irregular_forms))

    def raw_text_split(self, study: Study) -> Split | None:
        """Return the split of a lone fit, if the model tags a dictionary's words."""
        part = self._saved_part(study)
        return study.splits[part.fold] if len(part.test) and study.inventory else None

    def forms_to_pass_over(self, study: Study, forms: Forms, is_japanese: bool) -> list[str]:
        """Return the forms that the training text mostly leaves unlabelled, such as `in`."""
        return seldom_labelled(_seen_uses(study, self._saved_part(study)), forms, is_japanese)

    def tuned_encoder(self) -> TunedEncoder | None:
        """Return the encoder with its tuned layers, once the model has been loaded from a folder."""
        name = self.pretrained.name
        return name if isinstance(name, TunedEncoder) else None

    def saved_inventory(self, folder: Path) -> Inventory:
        """Return the senses and glosses that are saved in a folder."""
        return self._loaded(folder).inventory

    def tag(self, study: Study, folder: Path) -> dict[int, Guess | None]:
        """Guess each use's sense, by its position, with the model that is saved in a folder."""
        vectors = self.encoding(study).target_vectors([-1], study.workspace)
        return dict(enumerate(self._loaded(folder).guess(study.usages, vectors)))

    @functools.cached_property
    def _loaded(self) -> "Callable[[Path], Tagger]":
        """Return a function that reads a saved model's senses and weights, once for each folder.

        A dictionary takes seconds to read, and `tag` is called for each piece of a long text.
        """
        return functools.cache(_load_tagger)

    def _keep_entries(self, study: Study, part: Part, folder: Path) -> None:
        """Teach the model in a folder to choose the lemma and the part of speech, from some of its training uses."""
        tagger = _load_tagger(folder)
        known = Inventory(tagger.inventory.senses, study.inventory.irregular_forms)
        lexicon = Lexicon.of(_seen_uses(study, part), known)
        doubtful = lexicon.doubtful(study.at(part.train), _CHOOSER_SENTENCES)
        vectors = np.zeros((0, 0), np.float32)
        if doubtful:
            tuned = TunedEncoder("", self.pretrained.base, folder / TUNED_WEIGHTS)
            # An encoder without a run has no name by which the job's cache could tell it from another.
            with tempfile.TemporaryDirectory() as scratch:
                workspace = replace(study.workspace, cache=Cache(Path(scratch)))
                sample = Study(doubtful, [], workspace, study.hardware)
                vectors = replace(self, encoder=tuned).encoding(sample).target_vectors([-1], workspace)  # type: ignore[arg-type]
        tagger.learn_entries(lexicon, doubtful, vectors)

    def _top_layers(self) -> int:
        """Return the number of layers that train, and refuse more than the encoder has."""
        depth = self.pretrained.config().num_hidden_layers
        if isinstance(layers := self.trainable_layers, str):
            return depth if layers == "all" else math.ceil(depth / 3)
        if layers > depth:
            raise InputError(f"model.trainable_layers={layers}, but the encoder has {depth}. Lower it.")
        return layers

    def _parts(self, study: Study) -> list[Part]:
        """Return one part for each split. Its dev examples are guessed too, so that `keep` finds the same fit."""
        parts = (replace(part, test=np.union1d(part.test, part.dev)) for part in study.parts(joint=True))
        return [self._without_left_out(study, part) for part in parts]

    def _without_left_out(self, study: Study, part: Part) -> Part:
        """Return a part without the training examples of the words in `leave_out`."""
        left_out = set(self.leave_out)
        return replace(part, train=part.train[[use.lemma not in left_out for use in study.at(part.train)]])

    def _saved_part(self, study: Study) -> Part:
        """Return the part that the saved model trains on, which has all examples if there are several splits.

        A lone fit is saved as it was tested, so that its test examples, and their licences, stay out of it.
        """
        tested = self._parts(study)
        return tested[0] if len(tested) == 1 else self._without_left_out(study, study.refit_parts(joint=True)[0])

    def _senses(self, study: Study, part: Part, whole: bool = False) -> SenseTable:
        """Return the senses of a part's examples and of the dictionary: the `whole` one, or only the study's words."""
        dictionary = study.inventory.senses if whole else _senses_of_words(study)
        return SenseTable.of(dictionary, study.at(part.train), self.hierarchy)

    def _fitted(self, study: Study, part: Part, title: str, saves_weights: bool) -> Path:
        """Return the cache's folder for a part's fit, after training or resuming it if it is not finished."""

        def build(folder: Path) -> None:
            from senseshift.wsd.models.gloss.loss import SenseLoss
            from senseshift.wsd.models.gloss.scorer import Candidates
            from senseshift.wsd.models.gloss.tuning import train_and_test

            senses = self._senses(study, part)
            candidates = Candidates(senses, self._gloss_vectors(study, senses.glosses))
            loss = SenseLoss(self.gloss_pull, has_codes=bool(senses.hierarchy))
            optimisation = Optimisation(
                optimizer="adamw",
                schedule="linear",
                epochs=self.epochs,
                batch_size=self.batch_size,
                learning_rate=self.learning_rate,
                weight_decay=self.weight_decay,
                head_rate_factor=self.head_rate_factor,
            )
            encoding = self.encoding(study)
            layers = self._top_layers()
            with progress(title, 1) as advance:
                found = train_and_test(
                    study, part, candidates, encoding, layers, loss, optimisation, self.dropout, folder, advance
                )
            for file in list(folder.iterdir()):
                if not (saves_weights and file.suffix == ".safetensors"):
                    file.unlink()
            (folder / _FIT).write_text(json.dumps(vars(found)))

        tags = [use.pos for use in study.usages]
        # The key holds the profiler too, so that it has a fit to watch.
        training = study.training.arguments, study.training.callbacks
        key = self, self.pretrained_for(study.inventory), training, study.inventory, tags, saves_weights
        return study.workspace.cache.entry("long_fits", study.fit_key(key, part), build, resumes=True)

    def _gloss_vectors(self, study: Study, glosses: Collection[str]) -> np.ndarray:
        """Return a vector for each gloss.

        The glosses of the study's words are encoded and cached apart from the rest, which only a saved model needs.
        """
        if not glosses:
            return np.zeros((0, 1), np.float16)
        encoder = Encoder(self.gloss_encoder)
        near = {sense.gloss for sense in _senses_of_words(study)}
        vectors: dict[str, np.ndarray] = {}
        for texts in ([one for one in glosses if one in near], [one for one in glosses if one not in near]):
            if texts:
                uses = [Usage("", "", text, 0, 1) for text in texts]
                tokenised = Tokenising(encoder, _GLOSS_TOKENS, self.fold_unknown).apply(uses, study.workspace.cache)
                inputs = [Input(use.ids, 0, len(use.ids)) for use in filter(None, tokenised.inputs)]
                encoding = Encoding(encoder, inputs, study.hardware, subject="glosses")
                found = encoding.target_vectors([-1], study.workspace)
                vectors |= dict(zip(texts, found.astype(np.float16), strict=True))
        return np.array([vectors[gloss] for gloss in glosses])


def _load_tagger(folder: Path) -> "Tagger":
    """Read the senses and the weights above the encoder from a saved model's folder."""
    from senseshift.wsd.models.gloss.scorer import Candidates
    from senseshift.wsd.models.gloss.tagger import Tagger
    from senseshift.wsd.models.gloss.tuning import SCORER_WEIGHTS

    candidates = Candidates(SenseTable.load(folder / _SENSES), load_file(folder / _GLOSSES)["glosses"])
    return Tagger(candidates, folder / SCORER_WEIGHTS)


def _seen_uses(study: Study, part: Part) -> Sequence[Usage]:
    """Return the uses from which a saved model learns its forms. They include those of the words that are left out."""
    return study.at(study.splits[part.fold].train) if len(part.test) else study.usages


def _senses_of_words(study: Study) -> list[Sense]:
    """Return the dictionary's senses of the words that occur in a study."""
    return [sense for lemma in {use.lemma for use in study.usages} for sense in study.inventory.of(lemma)]
