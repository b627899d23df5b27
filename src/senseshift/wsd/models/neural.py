"""The `bert_*` models: linear heads on an encoder, trained by Lightning.

torch is imported late, so that a job whose fits are all cached need not wait for it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.encoder.checks import check_encoder, check_layers
from senseshift.errors import InputError
from senseshift.training.checks import check_training
from senseshift.training.optimisation import Optimisation
from senseshift.training.settings import cut_short_by
from senseshift.workers.process import OnStep
from senseshift.wsd.fit_results import FitResult, add_best_fit, curve_rows, report_curves, usual_choices
from senseshift.wsd.fits import FitScheduler
from senseshift.wsd.model import Guess, Outcome, Part, Study, weights_file
from senseshift.wsd.models.encoded import Encoded
from senseshift.wsd.splits import with_dev

if TYPE_CHECKING:
    from senseshift.wsd.classifiers.batches import Features

#: The parts that train in one Lightning fit, and its learning rate.
FitTask = tuple[list[Part], float]
#: The most training examples in one fit of many heads, which bounds its memory.
_EXAMPLES_AT_ONCE = 50_000


@dataclass(frozen=True, kw_only=True)
class Neural(Encoded):
    """The base of the models that put a linear head on the target's vector, and train it with Lightning."""

    optimizer: Literal["adamw", "sgd"] = FROM_YAML
    #: A "linear" learning rate warms up and then falls to 0.
    schedule: Literal["linear", "constant"] = FROM_YAML
    epochs: PositiveInt = FROM_YAML
    #: Each rate is fitted once, and the dev part picks the rate and the epoch.
    learning_rates: Annotated[list[PositiveFloat], Field(min_length=1)] = FROM_YAML
    weight_decay: NonNegativeFloat = FROM_YAML
    batch_size: PositiveInt = FROM_YAML
    #: Whether the target's vector is scaled by the training part's mean and spread.
    standardise: bool = FROM_YAML

    #: Whether one fit serves all words.
    joint: ClassVar[bool] = False
    uses: ClassVar[tuple[str, ...]] = ("trainer", "callbacks")  # type: ignore[assignment]

    def check(self, study: Study) -> int:
        """Refuse an encoder or Lightning settings that cannot work, and return the number of fits ahead."""
        check_encoder(self.pretrained, study.workspace.cache, self._trained_layers())
        parts = self._parts(study)
        check_training(study.training, has_dev=any(len(part.dev) for part in parts))
        return len(parts) * len(self.learning_rates)

    def predict(self, study: Study) -> Outcome:
        """Train on each part at each learning rate, and answer with the fit that did best on its dev part."""
        parts = self._parts(study)
        tasks = [(group, rate) for group in self._groups(study, parts) for rate in self.learning_rates]
        finished = self._scheduler(study).cached(tasks, len(parts) * len(self.learning_rates))
        by_part: dict[tuple[str, int], dict[float, FitResult]] = {(part.word, part.fold): {} for part in parts}
        for (group, rate), results in zip(tasks, finished, strict=True):
            for part, result in zip(group, results, strict=True):
                by_part[part.word, part.fold][rate] = FitResult(**result)
        outcome = Outcome()
        for part, by_rate in zip(parts, by_part.values(), strict=True):
            add_best_fit(by_rate, part, outcome)
            for rate, result in by_rate.items():
                outcome.rows["curves"] += curve_rows(part, rate, result)
        report_curves(outcome.rows["curves"], study.workspace)
        return outcome

    def kept_bytes(self, study: Study) -> int:
        """Estimate the size of the saved weights, which may hold a whole encoder for each word."""
        width = self.pretrained.config().hidden_size
        tokenised = self.tokenise(study.usages, study.workspace)
        top_layers = self._trained_layers()
        weights = 0
        for part in study.refit_parts(self.joint):
            senses = {(usage.lemma, usage.senses[0]) for usage in study.at(part.train)}
            words = {word for word, _ in senses}
            weights += width * (len(senses) + 2 * len(words))  # the head, and each word's centre and scale
            weights += 12 * width**2 * (tokenised.depth if top_layers is None else top_layers)
            if top_layers is None:  # the embeddings of the positions, and of the tokens that occur
                inputs = filter(None, (tokenised.inputs[row] for row in part.train))
                weights += width * (512 + len({token for use in inputs for token in use.ids}))
        return 4 * weights

    def keep(self, study: Study, outcome: Outcome, folder: Path) -> None:
        """Refit each word on all its examples, at the rate and epoch that its folds chose, and save the weights."""
        parts = study.refit_parts(self.joint)
        choices = usual_choices(outcome, [part.word for part in parts])
        tasks = [(part, *choices[part.word], weights_file(folder, part.word)) for part in parts]
        replace(self._scheduler(study), fit=self._train_and_save).refit(tasks)

    def tag(self, study: Study, folder: Path) -> dict[int, Guess | None]:
        """Guess each use's sense, by its position, with the weights that are saved in a folder."""
        from senseshift.wsd.classifiers.fine_tuning import guess_with_saved

        features = self.features(study)
        optimisation = self.optimisation(self.learning_rates[0])
        guesses: dict[int, Guess | None] = {}
        for part in study.refit_parts(self.joint):
            found = guess_with_saved(study, part.train, features, optimisation, weights_file(folder, part.word))
            guesses.update(zip(part.train.tolist(), found, strict=True))
        return guesses

    def features(self, study: Study) -> "Features":
        """Load the encoder and compute what stays frozen, once for all fits of a study."""
        from senseshift.wsd.classifiers.batches import Features

        return Features(self.encoding(study), self._trained_layers(), self._averaged_layers(), study.workspace)

    def optimisation(self, rate: float) -> Optimisation:
        """Return the settings of one fit at a learning rate."""
        return Optimisation(
            optimizer=self.optimizer,
            schedule=self.schedule,
            epochs=self.epochs,
            batch_size=self.batch_size,
            learning_rate=rate,
            weight_decay=self.weight_decay,
            standardise=self.standardise,
        )

    def _trained_layers(self) -> int | None:
        """Return how many of the top layers train, or None if all do, with the embeddings."""
        raise NotImplementedError

    def _averaged_layers(self) -> list[int]:
        """Return the layers whose frozen vectors are averaged into a target's vector."""
        return [-1]

    def _parts(self, study: Study) -> list[Part]:
        """Return the parts to train on. If there are several rates to choose from, each gets a dev part."""
        if len(self.learning_rates) > 1:
            splits = [with_dev(split, study.usages, study.workspace.seed) for split in study.splits]
            study = replace(study, splits=splits)
        return list(study.parts(self.joint))

    def _groups(self, study: Study, parts: Sequence[Part]) -> list[list[Part]]:
        """Divide the parts into groups, each of which trains in one Lightning fit."""
        return [[part] for part in parts]

    def _scheduler(self, study: Study) -> FitScheduler:
        """Return what caches this model's fits and spreads them over the machine."""
        # The rate is the task's, so that a longer list of rates reuses the fits of a shorter one.
        inputs = replace(self, learning_rates=[]), self.pretrained, study.training
        return FitScheduler(study, inputs, self.features, self._train_and_test, on_device=True)

    def _train_and_test(
        self, study: Study, features: "Features", task: FitTask, on_step: OnStep
    ) -> list[dict[str, Any]]:
        """Make one Lightning fit, and return the fields of a `FitResult` for each of its parts."""
        from senseshift.wsd.classifiers.fine_tuning import train_and_test

        (part,), rate = task
        return [vars(train_and_test(study, part, features, self.optimisation(rate), on_step))]

    def _train_and_save(
        self, study: Study, features: "Features", task: tuple[Part, float, int, Path], on_step: OnStep
    ) -> None:
        """Train on the task's part, at its rate and up to its epoch, and write the weights into its file."""
        from senseshift.wsd.classifiers.fine_tuning import train_and_save

        part, rate, epoch, file = task
        train_and_save(study, part, features, self.optimisation(rate), on_step, epoch, file)


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/model/bert_frozen")
class Frozen(Neural):
    """`model=bert_frozen`: trains a linear head for each word on the vectors of a frozen encoder.

    Example:
        >>> Frozen(encoder="google-bert/bert-base-cased", layer=[-2, -1]).epochs
        40
    """

    #: The layers whose vectors are averaged. -1 is the last.
    layer: list[int] = FROM_YAML

    def check(self, study: Study) -> int:
        """Refuse layers that the encoder lacks, and return the number of fits ahead."""
        check_layers(self.layer, self.tokenise(study.usages, study.workspace).depth)
        return super().check(study)

    def _trained_layers(self) -> int:
        return 0

    def _averaged_layers(self) -> list[int]:
        return self.layer

    def _groups(self, study: Study, parts: Sequence[Part]) -> list[list[Part]]:
        """Put the parts that have the same number of steps to an epoch together, as far as memory allows."""
        if not _trains_side_by_side(study):
            return super()._groups(study, parts)
        steps = np.array([math.ceil(len(part.train) / self.batch_size) for part in parts])
        groups = []
        for count in np.unique(steps):
            alike = np.flatnonzero(steps == count)
            needed = min(math.ceil(len(alike) * count * self.batch_size / _EXAMPLES_AT_ONCE), len(alike))
            groups += [[parts[number] for number in group] for group in np.array_split(alike, needed)]
        return groups

    def _train_and_test(
        self, study: Study, features: "Features", task: FitTask, on_step: OnStep
    ) -> list[dict[str, Any]]:
        if not _trains_side_by_side(study):
            return super()._train_and_test(study, features, task, on_step)
        from senseshift.wsd.classifiers.heads import train_and_test_heads

        parts, rate = task
        return list(map(vars, train_and_test_heads(study, parts, features.vectors, self.optimisation(rate), on_step)))


def _trains_side_by_side(study: Study) -> bool:
    """Tell whether frozen heads may share a Lightning fit. Callbacks and limits on batches need a fit for each."""
    return not (study.training.callbacks or cut_short_by(study.training.arguments))


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/model/bert_simple")
class Simple(Neural):
    """`model=bert_simple`: fine-tunes an encoder and a linear head for each word (Komiya et al. 2022).

    Example:
        >>> Simple(trainable_layers=2, learning_rates=[1e-5, 1e-4]).epochs
        8
    """

    #: How many of the top layers train. "all" includes the embeddings.
    trainable_layers: NonNegativeInt | Literal["all"] = FROM_YAML
    #: The heads start from nothing, and learn this many times faster than the encoder.
    head_rate_factor: PositiveFloat = FROM_YAML

    def check(self, study: Study) -> int:
        """Refuse more trainable layers than the encoder has, and return the number of fits ahead."""
        depth = self.tokenise(study.usages, study.workspace).depth
        if self.trainable_layers != "all" and self.trainable_layers > depth:
            raise InputError(f"model.trainable_layers={self.trainable_layers}, but the encoder has {depth}. Lower it.")
        return super().check(study)

    def optimisation(self, rate: float) -> Optimisation:
        """Return the settings of one fit, in which `rate` is the encoder's and the heads learn faster."""
        return replace(super().optimisation(rate), head_rate_factor=self.head_rate_factor)

    def _trained_layers(self) -> int | None:
        return None if self.trainable_layers == "all" else self.trainable_layers


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/model/bert_multitask")
class Multitask(Simple):
    """`model=bert_multitask`: like `Simple`, with a second head that names the document (Komiya et al. 2022)."""

    #: The weight of the document head's loss. 0 leaves the head out.
    document_weight: NonNegativeFloat = FROM_YAML

    def check(self, study: Study) -> int:
        """Refuse a document head that could learn or change nothing, and return the number of fits ahead."""
        if self.document_weight and self.trainable_layers == 0:
            raise InputError(
                "On a frozen encoder the two heads share no trained weight, so the document head would change nothing. "
                "Set model.trainable_layers to 1 or more."
            )
        documents = {usage.document for usage in study.usages}
        if self.document_weight and (None in documents or len(documents) < 2):
            cause = "an example has none" if None in documents else "there is only one"
            raise InputError(
                f"The document head needs the examples' documents, and {cause}. "
                "Name the column with dataset.columns.document, or use model=bert_simple."
            )
        return super().check(study)

    def optimisation(self, rate: float) -> Optimisation:
        """Return the settings of one fit at a learning rate, with the weight of the document head."""
        return replace(super().optimisation(rate), document_weight=self.document_weight)


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/model/bert_joint")
class Joint(Multitask):
    """`model=bert_joint`: fine-tunes one encoder for all words, each of which is limited to its own senses."""

    joint = True
