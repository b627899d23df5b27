"""Where an encoder runs, in Lightning's terms."""

import ctypes
import functools
import platform
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

from senseshift import host
from senseshift.encoder.pretrained import Encoder
from senseshift.errors import InputError
from senseshift.workspace import Workspace

IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
#: In a narrower encoder, casting costs about what 16 bits save.
_WIDE_ENOUGH = 256
_INT8_ON_GPU = "trainer.precision=int8 is for a CPU. Use auto, or set trainer.accelerator=cpu."


@dataclass(frozen=True)
class Hardware:
    """The settings of the group `trainer` that every model with an encoder honours."""

    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"] = "auto"
    #: The GPUs that jobs and their fits share out: all ("auto" or -1), the first so many, or those listed.
    devices: int | Literal["auto"] | list[int] = "auto"
    #: "auto" counts as float32 until `suited_to` has seen the encoder.
    precision: Literal["auto", 32, "32", "32-true", 16, "16", "16-mixed", "bf16", "bf16-mixed", "int8"] = "auto"

    def __post_init__(self) -> None:
        if not self.devices or (isinstance(self.devices, int) and self.devices < -1):
            raise InputError(f"trainer.devices={self.devices} is no number of GPUs. The first GPU alone is [0].")
        if self.precision == "int8" and not IS_X86:
            raise InputError("trainer.precision=int8 needs an x86-64 CPU. Use auto.")
        if self.precision == "int8" and self.accelerator not in ("auto", "cpu"):
            raise InputError(_INT8_ON_GPU)

    @property
    def precision_name(self) -> str:
        """One spelling for each."""
        name = str(self.precision)
        return {"auto": "32-true", "32": "32-true", "16": "16-mixed", "bf16": "bf16-mixed"}.get(name, name)

    @property
    def lightning_precision(self) -> Any:
        """int8 is for frozen layers alone."""
        return "32-true" if self.precision == "int8" else self.precision_name

    def suited_to(self, encoder: object) -> Self:
        """With "auto" settled: bfloat16 for a wide encoder on a device that computes in it, and else float32."""
        if self.precision != "auto":
            return self
        gains = isinstance(encoder, Encoder) and encoder.width() >= _WIDE_ENOUGH and self._has_bfloat16()
        return replace(self, precision="bf16-mixed" if gains else "32-true")

    def in_float32(self) -> Self:
        return replace(self, precision="32-true")

    def keeping(self, precision: Any) -> Self:
        """At a saved model's precision, or at float32 on a device that would refuse or slowly imitate it."""
        exact = self.in_float32()
        is_cpu = exact.kind() == "cpu"
        serves = {"bf16-mixed": exact._has_bfloat16(), "16-mixed": not is_cpu, "int8": is_cpu and IS_X86}
        return replace(self, precision=precision) if serves.get(precision) else exact

    def _has_bfloat16(self) -> bool:
        if self.kind() != "cuda":
            return self.kind() == "cpu" and _cpu_has_bfloat16()
        import torch

        # Unlike `is_bf16_supported`, this does not count imitation, and asks about the job's own GPU.
        return torch.cuda.get_device_capability(self.device(0))[0] >= 8

    def fingerprint(self) -> tuple[str, str]:
        """Dropout draws other masks on each kind of device, so kinds share no result. Refuses one that is absent."""
        return self.kind(), self.precision_name

    def kind(self) -> str:
        # Reused jobs and models without an encoder come this way, and must not wait for torch.
        is_cpu = self.accelerator == "cpu" or (self.accelerator == "auto" and not _may_have_gpu())
        return "cpu" if is_cpu and self.lightning_precision != "16-mixed" else self.device(0).type

    def name(self, slot: int) -> str:
        """The model of a job's GPU, or else its kind of device."""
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
        """Those of a job's further GPUs, which no job beside it has. Another model of GPU would give other numbers."""
        slots = range(workspace.slot, len(self._gpus()), workspace.slots) if self.kind() == "cuda" else ()
        return [slot for slot in slots[1:] if self.name(slot) == self.name(workspace.slot)]

    def _gpus(self) -> list[int]:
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
        """Of the matrix products."""
        import torch

        return {"bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}.get(self.lightning_precision, torch.float32)

    def autocast(self, device: Any) -> Any:
        import torch

        is_mixed = self.lightning_precision != "32-true"
        return torch.autocast(device.type, dtype=self.dtype() if is_mixed else None, enabled=is_mixed)


def _may_have_gpu() -> bool:
    """On Linux, torch needs NVIDIA's driver library, or a device file of AMD's or WSL's."""
    if "torch" in sys.modules or sys.platform != "linux" or Path("/dev/kfd").exists() or Path("/dev/dxg").exists():
        return True
    with suppress(OSError):
        return bool(ctypes.CDLL("libcuda.so.1"))
    return False


@functools.cache
def _cpu_has_bfloat16() -> bool:
    """Asks Linux, since a job that is reused must not wait for torch."""
    listing = Path("/proc/cpuinfo")
    return listing.exists() and "avx512_bf16" in listing.read_text()


CPU = Hardware("cpu", precision="32-true")
