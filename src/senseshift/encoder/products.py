"""Frozen linear layers, several side by side, with their weights cast and laid out once.

On a CPU they call oneDNN as torch's compiler does. On AMD's, it is twice as fast as the MKL behind `linear`.
"""

import torch
from torch import Tensor, nn

from senseshift.encoder.device import IS_X86

_OUTLIERS = 16


class Product:
    """In floating point."""

    def __init__(self, dtype: torch.dtype, *linears: nn.Linear) -> None:
        self._weight, self._bias = _joined(dtype, linears)
        has_onednn = self._weight.device.type == "cpu" and IS_X86 and torch.backends.mkldnn.is_available()
        if has_onednn and (dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()):
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, 1024)

    def __call__(self, rows: Tensor) -> Tensor:
        if self._weight.is_mkldnn:
            return torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, "none", [], "")
        return nn.functional.linear(rows, self._weight, self._bias)


class Int8Product:
    """Each token has its own scale, and the largest channels of the first call's input stay in float.

    With one scale for all, those few channels would round the others to nothing.
    """

    def __init__(self, dtype: torch.dtype, *linears: nn.Linear) -> None:
        self._weight, self._bias = _joined(dtype, linears)

    def __call__(self, rows: Tensor) -> Tensor:
        if not self._weight.is_mkldnn:
            self._quantise(rows.abs().amax(dim=0).topk(min(_OUTLIERS, rows.shape[1])).indices)
        rest = rows * self._is_ordinary
        steps = _steps(rest)
        # Unsigned around 128. The cast cuts off the fraction, so a half more rounds.
        codes = rest.div_(steps).add_(128.5).to(torch.uint8)
        sums = torch.ops.onednn.qlinear_pointwise(
            codes, 1.0, 128, self._weight, self._steps, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, sums, steps, out=sums).addmm_(rows[:, self._outliers], self._outlier_weight)

    def _quantise(self, outliers: Tensor) -> None:
        self._outliers, self._outlier_weight = outliers, self._weight[:, outliers].T.contiguous()
        self._is_ordinary = torch.ones(self._weight.shape[1]).index_fill(0, outliers, 0)
        rest = self._weight * self._is_ordinary
        self._steps, self._zeros = _steps(rest).flatten(), torch.zeros(len(rest), dtype=torch.int64)
        codes = (rest / self._steps[:, None]).round().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(codes, [1024, rest.shape[1]])


def _steps(rows: Tensor) -> Tensor:
    """What 1 stands for in each row, if its largest value is 127."""
    return torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True)).clamp_min(1e-12) / 127


def _joined(dtype: torch.dtype, linears: tuple[nn.Linear, ...]) -> tuple[Tensor, Tensor]:
    weights, biases = ([getattr(one, name).detach().to(dtype) for one in linears] for name in ("weight", "bias"))
    return torch.cat(weights), torch.cat(biases)
