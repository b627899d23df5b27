"""Where an encoder runs, in Lightning's terms."""

from dataclasses import dataclass
from typing import Any, Literal

from senseshift.errors import InputError


@dataclass(frozen=True)
class Hardware:
    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"] = "auto"
    #: One fit uses one device: 1 or "auto" lets the job's slot pick it, and a list names those to pick from.
    devices: Literal[1, "auto"] | list[int] = 1
    precision: Literal[32, "32", "32-true", 16, "16", "16-mixed", "bf16", "bf16-mixed"] = "32-true"

    @property
    def lightning_precision(self) -> Any:
        name = str(self.precision)
        return name if "-" in name else "32-true" if name == "32" else f"{name}-mixed"

    def fingerprint(self) -> str:
        # Which device ran a stage moves only the last digits, so results may be shared between them.
        return self.lightning_precision

    def check(self) -> None:
        """Refuse a device that is not there. The defaults always fit, which spares importing torch."""
        if self != Hardware():
            self.device(0)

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
        if kind != "cuda":
            return torch.device(kind)
        available = range(torch.cuda.device_count())
        allowed = self.devices if isinstance(self.devices, list) else available
        if not allowed or not set(allowed) <= set(available):
            raise InputError(f"trainer.devices={self.devices}, but this machine's GPUs are {list(available)}.")
        return torch.device("cuda", allowed[slot % len(allowed)])

    def autocast(self, device: Any) -> Any:
        import torch

        dtype = {"bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}.get(self.lightning_precision)
        return torch.autocast(device.type, dtype=dtype, enabled=dtype is not None)
