"""Checks of a user's trainer arguments and callbacks, made before any training."""

from senseshift.errors import InputError
from senseshift.training.settings import Training


def check_training(training: Training, has_dev: bool) -> None:
    """Refuse arguments and callbacks that Lightning would reject or ignore, given whether the job has a dev part."""
    arguments = training.arguments
    if arguments:
        from senseshift.training.trainer import check_arguments

        check_arguments(arguments)
    if training.callbacks:
        from senseshift.training.callbacks import check_callbacks

        check_callbacks(training.callbacks, has_dev and arguments.get("limit_val_batches") != 0)
    elif idle := sorted(arguments.keys() & {"min_epochs", "min_steps"}):
        raise InputError(f"trainer.{idle[0]} only delays a stop. Add callbacks=early_stopping, or set model.epochs.")
