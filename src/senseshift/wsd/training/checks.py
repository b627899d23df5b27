"""What a user's trainer and callbacks need of a job."""

from collections.abc import Sequence

from senseshift.encoder.training import cut_short_by
from senseshift.errors import InputError
from senseshift.wsd.model import Part, Study


def check_training(study: Study, parts: Sequence[Part]) -> None:
    arguments = study.training.arguments
    if study.training.callbacks:
        from senseshift.wsd.training.callbacks import check_callbacks

        has_dev = any(len(part.dev) for part in parts) and arguments.get("limit_val_batches") != 0
        check_callbacks(study.training.callbacks, has_dev)
    elif idle := sorted(arguments.keys() & {"min_epochs", "min_steps"}):
        raise InputError(f"trainer.{idle[0]} only delays a stop. Add callbacks=early_stopping, or set model.epochs.")


def refuse_saving_a_trial(study: Study) -> None:
    if keys := cut_short_by(study.training.arguments):
        raise InputError(f"{keys[0]} makes this run a trial, whose model is not kept. Leave out save_model.")
