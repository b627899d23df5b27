"""Models that Lightning trains. torch is imported late, so that a job whose fits are all cached need not wait."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from senseshift.encoder.checks import check_encoder, check_layers
from senseshift.encoder.training import ARGUMENTS, WATCHING
from senseshift.errors import InputError
from senseshift.workers import OnStep
from senseshift.wsd.fits import Fits
from senseshift.wsd.model import Guess, Outcome, Part, Study, weights_file
from senseshift.wsd.models.encoded import Encoded
from senseshift.wsd.splits import with_dev
from senseshift.wsd.training.checks import check_training, refuse_saving_a_trial
from senseshift.wsd.training.fit import Fit, choose, curve_rows, report_curves, usual_choices
from senseshift.wsd.training.optimisation import Optimisation

#: The parts of one Lightning fit, and its learning rate.
Task = tuple[list[Part], float]
# Bounds the memory of one fit of many heads.
_EXAMPLES_AT_ONCE = 50_000
# Under any other argument of the trainer, and under callbacks, each frozen head gets a Lightning fit of its own.
_SIDE_BY_SIDE = WATCHING | {
    "gradient_clip_val",
    "gradient_clip_algorithm",
    "accumulate_grad_batches",
    "deterministic",
    "benchmark",
}


@dataclass(frozen=True)
class Neural(Encoded):
    """A linear head on the target's vector, trained by Lightning."""

    optimizer: Literal["adamw", "sgd"]
    schedule: Literal["linear", "constant"]
    epochs: PositiveInt
    #: Each is fitted once, and the dev part picks the rate and the epoch.
    learning_rates: Annotated[list[PositiveFloat], Field(min_length=1)]
    weight_decay: NonNegativeFloat
    batch_size: PositiveInt
    standardise: bool

    joint: ClassVar[bool] = False
    uses: ClassVar[tuple[str, ...]] = ("trainer", "callbacks")  # type: ignore[assignment]
    trainer_arguments = ARGUMENTS

    def check(self, study: Study) -> int:
        check_encoder(self.pretrained, study.workspace.cache, self._tuning()[0])
        parts = self._parts(study)
        check_training(study, parts)
        return len(parts) * len(self.learning_rates)

    def predict(self, study: Study) -> Outcome:
        outcome, parts = Outcome(), self._parts(study)
        groups, fits = self._groups(study, parts), self._fits(study)
        tasks = [(group, rate) for group in groups for rate in self.learning_rates]
        by_part: dict[tuple[str, int], dict[float, Fit]] = {(part.word, part.fold): {} for part in parts}
        for (group, rate), found in zip(tasks, fits.cached(tasks, len(parts) * len(self.learning_rates)), strict=True):
            for part, fit in zip(group, found, strict=True):
                by_part[part.word, part.fold][rate] = Fit(**fit)
        for part, by_rate in zip(parts, by_part.values(), strict=True):
            choose(by_rate, part, outcome)
            outcome.rows["curves"] += [row for rate, fit in by_rate.items() for row in curve_rows(part, rate, fit)]
        report_curves(outcome.rows["curves"], study.workspace)
        return outcome

    def kept_bytes(self, study: Study) -> int:
        refuse_saving_a_trial(study)
        width, (top_layers, _) = self.pretrained.config().hidden_size, self._tuning()
        tokenised, weights = self.tokenise(study.usages, study.workspace), 0
        for part in study.refit_parts(self.joint):
            senses = {(usage.lemma, usage.senses[0]) for usage in study.at(part.train)}
            weights += width * (len(senses) + 2 * len({word for word, _ in senses}))
            weights += 12 * width**2 * (tokenised.depth if top_layers is None else top_layers)
            if top_layers is None:
                inputs = filter(None, (tokenised.inputs[row] for row in part.train))
                weights += width * (512 + len({token for use in inputs for token in use.ids}))
        return 4 * weights

    def keep(self, study: Study, outcome: Outcome, folder: Path) -> None:
        parts = study.refit_parts(self.joint)
        choices = usual_choices(outcome, [part.word for part in parts])
        tasks = [(part, *choices[part.word], weights_file(folder, part.word)) for part in parts]
        replace(self._fits(study), fit=self._save).refit(tasks)

    def tag(self, study: Study, folder: Path) -> dict[int, Guess | None]:
        from senseshift.wsd.training.fitting import guess_with_saved

        features, optimisation = self._features(study), self._optimisation(self.learning_rates[0])
        guesses: dict[int, Guess | None] = {}
        for part in study.refit_parts(self.joint):
            found = guess_with_saved(study, part.train, features, optimisation, weights_file(folder, part.word))
            guesses |= dict(zip(part.train.tolist(), found, strict=True))
        return guesses

    def _parts(self, study: Study) -> list[Part]:
        if len(self.learning_rates) > 1:
            study = replace(
                study, splits=[with_dev(split, study.usages, study.workspace.seed) for split in study.splits]
            )
        return list(study.parts(self.joint))

    def _tuning(self) -> tuple[int | None, list[int]]:
        """How many top layers train (None for all), and the layers whose frozen vectors are averaged."""
        raise NotImplementedError

    def _features(self, study: Study) -> Any:
        from senseshift.wsd.training.batches import Features

        return Features(self.encoding(study), *self._tuning(), study.workspace)

    def _optimisation(self, rate: float) -> Optimisation:
        training = self.optimizer, self.schedule, self.epochs, self.batch_size, self.standardise
        return Optimisation(*training, rate, self.weight_decay)

    def _groups(self, study: Study, parts: Sequence[Part]) -> list[list[Part]]:
        """The parts that train in one Lightning fit."""
        return [[part] for part in parts]

    def _fits(self, study: Study) -> Fits:
        # The rate is the task's, so that a longer list of rates reuses the fits of a shorter one.
        inputs = replace(self, learning_rates=[]), self.pretrained, study.training
        return Fits(study, inputs, self._features, self._fit, on_device=True)

    def _fit(self, study: Study, features: Any, task: Task, on_step: OnStep) -> list[dict[str, Any]]:
        from senseshift.wsd.training.fitting import fit

        (part,), rate = task
        return [vars(fit(study, part, features, self._optimisation(rate), on_step))]

    def _save(self, study: Study, features: Any, task: tuple[Part, float, int, Path], on_step: OnStep) -> None:
        from senseshift.wsd.training.fitting import fit_and_save

        part, rate, epoch, file = task
        fit_and_save(study, part, features, self._optimisation(rate), on_step, epoch, file)


@dataclass(frozen=True)
class Frozen(Neural):
    """Only the head trains."""

    #: The layers whose vectors are averaged.
    layer: list[int]

    def check(self, study: Study) -> int:
        check_layers(self.layer, self.tokenise(study.usages, study.workspace).depth)
        return super().check(study)

    def _tuning(self) -> tuple[int | None, list[int]]:
        return 0, self.layer

    def _groups(self, study: Study, parts: Sequence[Part]) -> list[list[Part]]:
        if not _side_by_side(study):
            return super()._groups(study, parts)
        steps, groups = np.array([math.ceil(len(part.train) / self.batch_size) for part in parts]), []
        for count in np.unique(steps):
            alike = np.flatnonzero(steps == count)
            needed = min(math.ceil(len(alike) * count * self.batch_size / _EXAMPLES_AT_ONCE), len(alike))
            groups += [[parts[number] for number in group] for group in np.array_split(alike, needed)]
        return groups

    def _fit(self, study: Study, features: Any, task: Task, on_step: OnStep) -> list[dict[str, Any]]:
        if not _side_by_side(study):
            return super()._fit(study, features, task, on_step)
        from senseshift.wsd.training.heads import fit_heads

        parts, rate = task
        return list(map(vars, fit_heads(study, parts, features.vectors, self._optimisation(rate), on_step)))


def _side_by_side(study: Study) -> bool:
    return not (study.training.callbacks or study.training.arguments.keys() - _SIDE_BY_SIDE)


@dataclass(frozen=True)
class Simple(Neural):
    """The encoder trains too, once for each word (Komiya et al. 2022)."""

    #: "all" includes the embeddings.
    trainable_layers: NonNegativeInt | Literal["all"]
    #: The heads start from nothing, and may learn this many times faster than the encoder.
    head_rate_factor: PositiveFloat

    def check(self, study: Study) -> int:
        depth = self.tokenise(study.usages, study.workspace).depth
        if self.trainable_layers != "all" and self.trainable_layers > depth:
            raise InputError(f"model.trainable_layers={self.trainable_layers}, but the encoder has {depth}. Lower it.")
        return super().check(study)

    def _tuning(self) -> tuple[int | None, list[int]]:
        return None if self.trainable_layers == "all" else self.trainable_layers, [-1]

    def _optimisation(self, rate: float) -> Optimisation:
        return replace(super()._optimisation(rate), head_rate_factor=self.head_rate_factor)


@dataclass(frozen=True)
class Multitask(Simple):
    """A second head names the document (Komiya et al. 2022)."""

    #: The weight of the document head's loss. 0 leaves the head out.
    document_weight: NonNegativeFloat

    def check(self, study: Study) -> int:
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

    def _optimisation(self, rate: float) -> Optimisation:
        return replace(super()._optimisation(rate), document_weight=self.document_weight)


@dataclass(frozen=True)
class Joint(Multitask):
    """One encoder for all words, each limited to its own senses."""

    joint = True
