"""The device and the precision at which an encoder runs, named as in Lightning."""

import functools
import os
import platform
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

from senseshift import host
from senseshift.encoder.pretrained import Encoder
from senseshift.errors import InputError
from senseshift.workspace import Workspace

Accelerator = Literal["auto", "cpu", "gpu", "cuda", "mps"]
Devices = int | Literal["auto"] | list[int]
Precision = Literal["auto", 32, "32", "32-true", 16, "16", "16-mixed", "bf16", "bf16-mixed", "int8"]

IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
#: The least width at which bfloat16 pays. In a narrower encoder, casting costs about what 16 bits save.
_WIDE_ENOUGH = 256
_INT8_ON_GPU = "trainer.precision=int8 is for a CPU. Use auto, or set trainer.accelerator=cpu."


@dataclass(frozen=True)
class Hardware:
    """The settings of the group `trainer` that every model with an encoder honours."""

    #: "auto" is a GPU if there is one.
    accelerator: Accelerator = "auto"
    #: The GPUs that jobs and their fits share out: all ("auto" or -1), the first so many, or those listed.
    devices: Devices = "auto"
    #: The precision of the matrix products. "auto" counts as float32 until `suited_to` has seen the encoder.
    precision: Precision = "auto"

    def __post_init__(self) -> None:
        if not self.devices or (isinstance(self.devices, int) and self.devices < -1):
            raise InputError(f"trainer.devices={self.devices} is no number of GPUs. The first GPU alone is [0].")
        if self.precision == "int8" and not IS_X86:
            raise InputError("trainer.precision=int8 needs an x86-64 CPU. Use auto.")
        if self.precision == "int8" and self.accelerator not in ("auto", "cpu"):
            raise InputError(_INT8_ON_GPU)

    @property
    def precision_name(self) -> str:
        """Return the precision under its one full name, such as "32-true" for 32."""
        name = str(self.precision)
        return {"auto": "32-true", "32": "32-true", "16": "16-mixed", "bf16": "bf16-mixed"}.get(name, name)

    @property
    def lightning_precision(self) -> Any:
        """Return the precision to train at. It is float32 under int8, which is for frozen layers alone."""
        return "32-true" if self.precision == "int8" else self.precision_name

    def suited_to(self, encoder: object) -> Self:
        """Return these settings with the precision "auto" settled for an encoder.

        It becomes bfloat16 for a wide encoder on a device that computes in it, and otherwise float32.
        """
        if self.precision != "auto":
            return self
        gains = isinstance(encoder, Encoder) and encoder.width() >= _WIDE_ENOUGH and self.has_bfloat16()
        return self.with_precision("bf16-mixed" if gains else "32-true")

    def with_precision(self, precision: Any) -> Self:
        """Return the same settings at another precision."""
        return replace(self, precision=precision)

    def in_float32(self) -> Self:
        """Return the same settings at full precision."""
        return self.with_precision("32-true")

    def nearest_to(self, precision: Any) -> Self:
        """Return these settings at a saved model's precision, or at float32 if the device lacks that precision."""
        exact = self.in_float32()
        is_cpu = exact.kind() == "cpu"
        serves = {"bf16-mixed": exact.has_bfloat16(), "16-mixed": not is_cpu, "int8": is_cpu and IS_X86}
        return self.with_precision(precision) if serves.get(precision) else exact

    def has_bfloat16(self) -> bool:
        """Tell whether the CPU or the CUDA device computes in bfloat16 itself, and does not merely imitate it."""
        if self.kind() != "cuda":
            return self.kind() == "cpu" and _cpu_has_bfloat16()
        import torch

        # Unlike `is_bf16_supported`, this does not count imitation, and asks about the job's own GPU.
        return torch.cuda.get_device_capability(self.device(0))[0] >= 8

    def fingerprint(self) -> tuple[str, str]:
        """Return the kind of device and the precision, which are all of the hardware that changes a result.

        Dropout draws other masks on each kind of device, so kinds share no result.
        """
        return self.kind(), self.precision_name

    def kind(self) -> str:
        """Return "cpu", "cuda" or "mps", and refuse a device that this machine lacks."""
        # Models without an encoder come this way, and need not wait for torch.
        if self.accelerator == "cpu" and self.lightning_precision != "16-mixed":
            return "cpu"
        return self.device(0).type

    def name(self, slot: int) -> str:
        """Return the product name of the GPU in a job's slot, or else the kind of device."""
        if self.kind() != "cuda":
            return self.kind()
        import torch

        return torch.cuda.get_device_name(self.device(slot))

    def claim(self, workspace: Workspace) -> Any:
        """Return the job's device, and set torch up for it: its share of the cores, and its kernels for attention."""
        import torch

        device = self.device(workspace.slot)
        host.change(torch.set_num_threads, workspace.threads, torch.get_num_threads())
        if device.type != "cpu":
            # From the H100 on, torch prefers cuDNN for 16-bit attention. That builds a plan for each new shape, and
            # here nearly every batch has one.
            host.change(torch.backends.cuda.enable_cudnn_sdp, False, torch.backends.cuda.cudnn_sdp_enabled())
        return device

    def device(self, slot: int) -> Any:
        """Return the torch device for a job's slot, and refuse one that is absent or lacks the precision."""
        import torch

        present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
        wanted = {"auto": list(present), "gpu": ["cuda", "mps"]}.get(self.accelerator, [self.accelerator])
        kind = next((kind for kind in wanted if present[kind]), None)
        if kind is None:
            raise InputError(
                f"trainer.accelerator={self.accelerator}, but torch finds no such device. Use auto or cpu."
            )
        if kind == "cpu" and self.lightning_precision == "16-mixed":
            raise InputError("A CPU cannot run trainer.precision=16-mixed. Use bf16-mixed or 32-true.")
        if kind != "cpu" and self.precision == "int8":
            raise InputError(_INT8_ON_GPU)
        if kind != "cuda":
            return torch.device(kind)
        allowed = self._gpus()
        return torch.device("cuda", allowed[slot % len(allowed)])

    def other_slots(self, workspace: Workspace) -> list[int]:
        """Return the slots of the further GPUs that a job may use, because no job beside it has them.

        They are all of the same product as its first, since another would give other numbers.
        """
        slots = range(workspace.slot, len(self._gpus()), workspace.slots) if self.kind() == "cuda" else ()
        return [slot for slot in slots[1:] if self.name(slot) == self.name(workspace.slot)]

    def _gpus(self) -> list[int]:
        """Return the numbers of the GPUs that `devices` allows, and refuse any that this machine lacks."""
        import torch

        available = allowed = list(range(torch.cuda.device_count()))
        if isinstance(self.devices, list):
            allowed = self.devices
        elif isinstance(self.devices, int) and self.devices > 0:
            allowed = list(range(self.devices))
        if not set(allowed) <= set(available):
            raise InputError(f"trainer.devices={self.devices}, but this machine's GPUs are {available}.")
        return allowed

    def dtype(self) -> Any:
        """Return the torch type in which matrices are multiplied."""
        import torch

        return {"bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}.get(self.lightning_precision, torch.float32)

    def autocast(self, device: Any) -> Any:
        """Return a context in which torch computes at this precision on a device."""
        import torch

        is_mixed = self.lightning_precision != "32-true"
        return torch.autocast(device.type, dtype=self.dtype() if is_mixed else None, enabled=is_mixed)


@functools.cache
def _cpu_has_bfloat16() -> bool:
    """Tell whether Linux lists bfloat16 instructions for this CPU, and oneDNN may use them.

    This does not ask torch, which a job whose vectors are cached need not wait for.
    """
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper()
    if limit.startswith(("SSE", "AVX2")) or limit in ("AVX", "AVX512_CORE", "AVX512_CORE_VNNI"):
        return False
    listing = Path("/proc/cpuinfo")
    return listing.exists() and "avx512_bf16" in listing.read_text()


#: The hardware of a model that has no group `trainer`.
CPU = Hardware("cpu", precision="32-true")
