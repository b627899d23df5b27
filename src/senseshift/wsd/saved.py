"""A model that was refitted on all labelled data, on disk as JSON and safetensors."""

import dataclasses
import json
import pkgutil
import shutil
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import cast

from senseshift.cache import Cache
from senseshift.data.corpus.tokenise import KANA
from senseshift.data.inventory import Inventory
from senseshift.data.types import Usage
from senseshift.encoder.device import Hardware
from senseshift.encoder.pretrained import RUN, Encoder, TunedName
from senseshift.errors import InputError
from senseshift.workspace import Workspace
from senseshift.wsd.calibration import Calibration
from senseshift.wsd.model import Guess, Study, WsdModel
from senseshift.wsd.models.counting import MostFrequentSense
from senseshift.wsd.models.encoded import TUNED_WEIGHTS, Encoded
from senseshift.wsd.models.gloss.model import Gloss
from senseshift.wsd.models.linear import Hybrid, Ngram
from senseshift.wsd.models.neural import Frozen, Joint, Multitask, Simple
from senseshift.wsd.tagging.finder import Finder
from senseshift.wsd.tagging.forms import seldom_labelled
from senseshift.wsd.testing import Tested

#: Raise it, and migrate in `SavedModel`, when a change to a model's fields or features would misread older files.
FORMAT = 2
_DESCRIPTION = "model.json"
#: A saved model names a built-in class by these, so that the class may move.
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


def save_model(model: WsdModel, study: Study, tested: Tested, folder: Path) -> None:
    model.keep(study, tested.outcome, folder)
    settings = dataclasses.asdict(model)  # type: ignore[call-overload]
    own = f"{type(model).__module__}:{type(model).__name__}"
    kind = next((name for name, built_in in _KINDS.items() if type(model) is built_in), own)
    description = {"format": FORMAT, "kind": kind, "settings": settings}
    if tested.calibration:
        description["calibration"] = vars(tested.calibration)
    if isinstance(model, Encoded):
        encoder = model.pretrained
        # A new sentence is never dropped for its length.
        settings |= {"encoder": encoder.pinned(), "long_sentences": "window"}
        settings["dictionary"] = encoder.mecab_options().get("mecab_dic", settings["dictionary"])
        description["encoder_fingerprint"] = Encoder(encoder.base).digest()
        if isinstance(encoder.name, TunedName):
            description["encoder_run"] = encoder.name.removeprefix(RUN)
            # With its own copy, the model needs neither that run nor its store.
            if not (folder / TUNED_WEIGHTS).exists():
                shutil.copyfile(encoder.name.weights, folder / TUNED_WEIGHTS)
        description["precision"] = study.hardware.precision_name
    description["forms"] = forms = model.kept_forms(study)
    is_japanese = 2 * sum(bool(KANA.search(usage.text)) for usage in study.usages) > len(study.usages)
    description["is_japanese"] = is_japanese
    if isinstance(model, Gloss):
        description["passed_over"] = seldom_labelled(study.usages, forms, is_japanese)
    (folder / _DESCRIPTION).write_text(json.dumps(description, ensure_ascii=False, indent=1), encoding="utf-8")


class SavedModel:
    """A model that `save_model` wrote, ready to tag."""

    def __init__(
        self, folder: Path, encoder: str | None = None, hardware: Hardware | None = None, threads: int = 1
    ) -> None:
        """`encoder` is for a local one that has moved since."""
        description = json.loads((folder / _DESCRIPTION).read_text(encoding="utf-8"))
        if description["format"] > FORMAT:
            raise InputError(
                f"This model has format {description['format']}, from a newer senseshift. Upgrade to load it."
            )
        if description["format"] == 1:
            module, name = description["class"]
            built_in = module in ("senseshift.wsd.counting", "senseshift.wsd.linear", "senseshift.wsd.neural")
            description["kind"] = name.lower().replace("mostfrequentsense", "mfs") if built_in else f"{module}:{name}"
        kind, settings = _model_class(description["kind"]), description["settings"]
        #: The id of the run whose encoder it started from.
        self.encoder_run: str | None = description.get("encoder_run")
        if issubclass(kind, Encoded):
            if description["format"] == 1:
                settings |= {"dictionary": "unidic_lite", "keep_voicing": False}
            settings["encoder"] = encoder or settings["encoder"]
            require_encoder(settings["encoder"], description["encoder_fingerprint"])
            if (folder / TUNED_WEIGHTS).exists():
                settings["encoder"] = TunedName.of("", settings["encoder"], folder / TUNED_WEIGHTS)
        elif encoder:
            raise InputError("This model has no encoder. Leave out encoder=.")
        self._model, self._folder = kind(**settings), folder
        self._hardware = (hardware or Hardware()).keeping(description.get("precision", "32-true"))
        self._threads = threads
        self._calibration = Calibration(**description["calibration"]) if "calibration" in description else None
        #: For each word, how often training saw it in each form.
        self.forms: dict[str, dict[str, int]] = description["forms"]
        self._is_japanese, self._passed_over = description.get("is_japanese", False), description.get("passed_over", ())

    @property
    def tuned(self) -> TunedName | None:
        """The encoder for all words that it trained."""
        return cast(TunedName, self._model.encoder) if isinstance(self._model, Gloss) else None

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.forms, self._is_japanese, self._passed_over)

    @cached_property
    def inventory(self) -> Inventory:
        return self._model.kept_inventory(self._folder)

    def tag(self, usages: Sequence[Usage]) -> list[Guess | None]:
        """None for a word that the model does not know."""
        known = [row for row, usage in enumerate(usages) if usage.lemma in self.forms]
        if not known:
            return [None] * len(usages)
        # New text is seen once, so its vectors are not kept.
        with tempfile.TemporaryDirectory() as scratch:
            workspace = Workspace(Cache(Path(scratch)), 0, self._threads)
            guesses = self._model.tag(
                Study([usages[row] for row in known], [], workspace, self._hardware), self._folder
            )
        by_row = {row: self._calibrated(guesses[number]) for number, row in enumerate(known)}
        return [by_row.get(row) for row in range(len(usages))]

    def _calibrated(self, guess: Guess | None) -> Guess | None:
        if not (guess and self._calibration) or guess.probability is None:
            return guess
        return guess._replace(probability=float(self._calibration(guess.probability)))


def _model_class(kind: str) -> type[WsdModel]:
    try:
        found = _KINDS.get(kind) or pkgutil.resolve_name(kind)
    except (ImportError, AttributeError) as error:
        raise InputError(f"This model needs your own class {kind}. Put its folder on PYTHONPATH.") from error
    if not (isinstance(found, type) and issubclass(found, WsdModel)):
        raise InputError(f"This model names {kind}, which is no WSD model. Train it again.")
    return found


def require_encoder(name: str, expected: str) -> None:
    gone = Path(name).is_absolute() and not Path(name).is_dir()
    if gone or Encoder(name).digest() != expected:
        state = "is gone" if gone else "is not the one that the model was trained on"
        raise InputError(f"The encoder {name} {state}. Restore it, or tell `predict` where it is with encoder=FOLDER.")
