"""Saves a trained model as JSON and safetensors, and loads it to tag new uses."""

import dataclasses
import json
import pkgutil
import shutil
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from senseshift.cache import Cache
from senseshift.data.corpus.tokenise import KANA
from senseshift.data.inventory import Inventory
from senseshift.data.labels.found_by import FoundBy
from senseshift.data.types import Usage
from senseshift.encoder.device import Hardware
from senseshift.encoder.pretrained import Encoder, TunedEncoder
from senseshift.errors import InputError
from senseshift.workspace import Workspace
from senseshift.wsd.calibration import Calibration
from senseshift.wsd.held_out import HeldOutResults
from senseshift.wsd.model import Guess, Study, WsdModel
from senseshift.wsd.models.counting import MostFrequentSense
from senseshift.wsd.models.encoded import TUNED_WEIGHTS, Encoded
from senseshift.wsd.models.gloss.model import Gloss
from senseshift.wsd.models.linear import Hybrid, Ngram
from senseshift.wsd.models.neural import Frozen, Joint, Multitask, Simple
from senseshift.wsd.tagging.finder import Finder
from senseshift.wsd.tagging.raw_text import Phrases, found_uses
from senseshift.wsd.tagging.ways import remembered_ways

#: The version of the saved files. Raise it, and convert older files on loading, when a model gains a field or when a
#: change to its features would misread them.
FORMAT = 3
_DESCRIPTION = "model.json"
#: The names under which saved models know the built-in classes, so that the classes may move.
_KINDS: dict[str, type[WsdModel]] = {
    "mfs": MostFrequentSense,
    "ngram": Ngram,
    "hybrid": Hybrid,
    "frozen": Frozen,
    "simple": Simple,
    "multitask": Multitask,
    "joint": Joint,
    "gloss": Gloss,
}


def save_model(model: WsdModel, study: Study, held_out: HeldOutResults, folder: Path) -> None:
    """Write a model's weights into a folder, with a description that holds every one of its settings."""
    model.keep(study, held_out.outcome, folder)
    own_class = f"{type(model).__module__}:{type(model).__name__}"
    kind = next((name for name, built_in in _KINDS.items() if type(model) is built_in), own_class)
    settings = dataclasses.asdict(model)  # type: ignore[call-overload]
    description: dict[str, Any] = {"format": FORMAT, "kind": kind, "settings": settings}
    if isinstance(model, Encoded):
        encoder = model.pretrained
        settings["encoder"] = encoder.pinned()
        settings["long_sentences"] = "window"  # a new sentence is never dropped for its length
        settings["dictionary"] = encoder.mecab_options().get("mecab_dic", settings["dictionary"])
        description["encoder_fingerprint"] = Encoder(encoder.base).digest()
        if isinstance(encoder.name, TunedEncoder):
            description["encoder_run"] = encoder.name.run_id
            # With its own copy, the model needs neither that run nor its store.
            if not (folder / TUNED_WEIGHTS).exists():
                shutil.copyfile(encoder.name.weights, folder / TUNED_WEIGHTS)
        description["precision"] = study.hardware.precision_name
    elif isinstance(tuned := getattr(model, "encoder", None), TunedEncoder):
        settings["encoder"] = str(tuned)
    forms = model.saved_forms(study)
    is_japanese = 2 * sum(bool(KANA.search(usage.text)) for usage in study.usages) > len(study.usages)
    description["forms"] = forms
    description["found_by"] = {word: str(way) for word, way in remembered_ways(study.usages).items()}
    description["is_japanese"] = is_japanese
    description["passed_over"] = model.forms_to_pass_over(study, forms, is_japanese)
    if split := model.raw_text_split(study):
        phrases = Phrases.of(study.at(split.train), forms)
        description["phrases"] = vars(phrases)
        description["passed_over"] += phrases.mostly_split()
        # Described without a calibration, the model gives its own probabilities.
        _write_description(description, folder)
        uncalibrated = SavedModel(folder, hardware=study.hardware, threads=study.workspace.threads)
        unseen = study.at(split.dev) + study.at(split.test)
        description["raw_text_calibration"] = vars(_raw_text_calibration(uncalibrated, unseen))
    if held_out.calibration:
        description["calibration"] = vars(held_out.calibration)
    _write_description(description, folder)


class SavedModel:
    """A model that `save_model` wrote, loaded and ready to tag.

    Args:
        folder: The folder that `save_model` filled.
        encoder: Where the model's encoder is now, if it was a local folder that has moved.
        hardware: The device to tag on. By default it is a GPU, if there is one.
        threads: How many cores to use.
    """

    def __init__(
        self, folder: Path, encoder: str | None = None, hardware: Hardware | None = None, threads: int = 1
    ) -> None:
        description = _read_description(folder)
        kind = _model_class(description["kind"])
        settings = description["settings"]
        self._hardware = (hardware or Hardware()).in_float32()
        if issubclass(kind, Encoded):
            if description["format"] == 1:
                settings |= {"dictionary": "unidic_lite", "keep_voicing": False}
            settings["encoder"] = encoder or settings["encoder"]
            require_encoder(settings["encoder"], description["encoder_fingerprint"])
            if (folder / TUNED_WEIGHTS).exists():
                settings["encoder"] = TunedEncoder("", settings["encoder"], folder / TUNED_WEIGHTS)
            self._hardware = self._hardware.nearest_to(description.get("precision", "32-true"))
        elif encoder:
            raise InputError("This model has no encoder. Leave out encoder=.")
        if kind is Gloss and description["format"] < 3:
            settings["gloss_pull"] = 0.0
        if description["kind"] in _KINDS:
            _require_all_settings(kind, settings)
        self._model = kind(**settings)
        self._folder = folder
        self._threads = threads
        self._calibration, self._raw_text_calibration = (
            Calibration(**description[key]) if key in description else None
            for key in ("calibration", "raw_text_calibration")
        )
        self._phrases = Phrases(**description.get("phrases", {"shares": {}, "unseen": 1}))
        self._is_japanese = description.get("is_japanese", False)
        self._passed_over = description.get("passed_over", ())
        #: The id of the run whose encoder the model started from, if any.
        self.encoder_run: str | None = description.get("encoder_run")
        #: For each word, how often training saw it in each form.
        self.forms: dict[str, dict[str, int]] = description["forms"]
        ways = (FoundBy.parse(word, text) for word, text in description.get("found_by", {}).items())
        #: How each word was found for training, as far as its table said. Before format 3, no model knew that.
        self.found_by = {way.target.name: way for way in ways if way}

    @property
    def tuned(self) -> TunedEncoder | None:
        """Return the encoder that the model tuned for all words, or None if it tuned no such encoder."""
        return self._model.tuned_encoder()

    @cached_property
    def finder(self) -> Finder:
        """Return what finds the model's words by the forms that training saw."""
        return Finder(self.forms, self._is_japanese, self._passed_over)

    @cached_property
    def inventory(self) -> Inventory:
        """Return the senses and glosses that were saved with the model."""
        return self._model.saved_inventory(self._folder)

    def tag(self, usages: Sequence[Usage]) -> list[Guess | None]:
        """Guess each use's sense, with a calibrated probability. A word that the model does not know gets None."""
        known = [row for row, usage in enumerate(usages) if usage.lemma in self.forms]
        if not known:
            return [None] * len(usages)
        # New text is seen once, so its vectors are not kept.
        with tempfile.TemporaryDirectory() as scratch:
            workspace = Workspace(Cache(Path(scratch)), 0, self._threads)
            study = Study([usages[row] for row in known], [], workspace, self._hardware)
            guesses = self._model.tag(study, self._folder)
        by_row = {row: self._calibrated(guesses[number], usages[row]) for number, row in enumerate(known)}
        return [by_row.get(row) for row in range(len(usages))]

    def _calibrated(self, guess: Guess | None, usage: Usage) -> Guess | None:
        """Return a guess with its probability calibrated, if it has one and the model has a calibration."""
        if not guess or guess.probability is None:
            return guess
        probability = guess.probability
        calibration = self._calibration
        if usage.is_lemma_guessed:
            probability *= self._phrases.share(usage)
            calibration = self._raw_text_calibration or calibration
        return guess._replace(probability=float(calibration(probability)) if calibration else probability)


def _raw_text_calibration(model: SavedModel, examples: Sequence[Usage]) -> Calibration:
    """Fit a calibration to a model's guesses where it must find the examples in their sentences by itself."""
    found = list(found_uses(model.finder, examples))
    guesses = model.tag([one.use for one in found])
    probabilities = []
    correct = []
    for one, guess in zip(found, guesses, strict=True):
        if guess and guess.probability is not None:
            probabilities.append(guess.probability)
            correct.append(one.accepts(guess))
    return Calibration.fit(probabilities, correct)


def _write_description(description: dict[str, Any], folder: Path) -> None:
    (folder / _DESCRIPTION).write_text(json.dumps(description, ensure_ascii=False, indent=1), encoding="utf-8")


def _read_description(folder: Path) -> dict[str, Any]:
    """Read a saved model's description, with its class under the key `kind` whatever its format."""
    description = json.loads((folder / _DESCRIPTION).read_text(encoding="utf-8"))
    if description["format"] > FORMAT:
        raise InputError(f"This model has format {description['format']}, from a newer senseshift. Upgrade to load it.")
    if description["format"] == 1:
        module, name = description["class"]
        built_in = module in ("senseshift.wsd.counting", "senseshift.wsd.linear", "senseshift.wsd.neural")
        description["kind"] = name.lower().replace("mostfrequentsense", "mfs") if built_in else f"{module}:{name}"
    return description


def _require_all_settings(kind: Any, settings: dict[str, Any]) -> None:
    """Refuse a saved model that lacks a setting. Today's default need not be what the model was trained with."""
    if missing := [field.name for field in dataclasses.fields(kind) if field.name not in settings]:
        raise InputError(f"This model's {_DESCRIPTION} lacks the setting {missing[0]}. Restore it, or train it again.")


def _model_class(kind: str) -> type[WsdModel]:
    """Return the class that a saved model names: a built-in one by its short name, or a user's as `module:Class`."""
    try:
        found = _KINDS.get(kind) or pkgutil.resolve_name(kind)
    except (ImportError, AttributeError) as error:
        raise InputError(f"This model needs your own class {kind}. Put its folder on PYTHONPATH.") from error
    if not (isinstance(found, type) and issubclass(found, WsdModel)):
        raise InputError(f"This model names {kind}, which is no WSD model. Train it again.")
    return found


def require_encoder(name: str, expected: str) -> None:
    """Refuse an encoder that is gone, or whose digest is not the `expected` one that a model was trained on."""
    gone = Path(name).is_absolute() and not Path(name).is_dir()
    if gone or Encoder(name).digest() != expected:
        state = "is gone" if gone else "is not the one that the model was trained on"
        raise InputError(f"The encoder {name} {state}. Restore it, or tell `predict` where it is with encoder=FOLDER.")
