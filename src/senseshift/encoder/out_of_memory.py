"""Recognising that a device has run out of memory, and saying which settings would help."""

from senseshift.errors import InputError

# Only CUDA's allocator has an exception of its own. cuBLAS, Apple's GPUs and the CPU raise a plain RuntimeError.
_SIGNS = ("out of memory", "ALLOC_FAILED", "can't allocate memory", "not enough memory")

#: Each of these names the settings that would help, for one kind of work that ran out of memory.
FOR_LOADING = "Choose a smaller model.encoder."
FOR_ONE_SENTENCE = "Lower model.max_length, or choose a smaller model.encoder."
FOR_HEADS = "Only the heads train, which a CPU does quickly: set trainer.accelerator=cpu."
FOR_TUNING = (
    "Halve model.batch_size, and double trainer.accumulate_grad_batches to keep the size of a step. "
    "Or lower model.trainable_layers or model.max_length, or choose a smaller model.encoder."
)


def is_out_of_memory(error: BaseException) -> bool:
    """Tell whether an error means that an allocation failed, on any kind of device."""
    if isinstance(error, RuntimeError):
        return any(sign in str(error) for sign in _SIGNS)
    return isinstance(error, MemoryError)


def lack_of_memory(work: str, device: object, remedies: str) -> InputError:
    """Make the error for work that does not fit on a device."""
    return InputError(f"{work} ran out of memory on {device}. {remedies} Jobs that run side by side share its memory.")
