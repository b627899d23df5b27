"""Frozen linear layers, several side by side, with their weights cast and laid out once.

On a CPU they call oneDNN as torch's compiler does. On AMD's, it is twice as fast as the MKL behind `linear`.
Those operators are private, so only this file names them, and a torch that lacks them gets the public `linear`.
"""

import torch
from torch import Tensor, nn

from senseshift.encoder.device import IS_X86, Hardware

#: So many input channels, those with the largest values, stay in floating point under int8.
_OUTLIERS = 16
_FLOAT_OPERATORS = ("_is_mkldnn_bf16_supported", "_reorder_linear_weight", "_linear_pointwise")
_INT8_OPERATORS = ("qlinear_prepack", "qlinear_pointwise")


def frozen_linear(hardware: Hardware, *linears: nn.Linear) -> "FloatLinear | Int8Linear":
    """Join linear layers that read the same input into one, which computes at the hardware's precision."""
    if hardware.precision == "int8" and _has_onednn(torch.ops.onednn, _INT8_OPERATORS):
        return Int8Linear(hardware.dtype(), *linears)
    return FloatLinear(hardware.dtype(), *linears)


class FloatLinear:
    """Applies frozen linear layers in floating point."""

    def __init__(self, dtype: torch.dtype, *linears: nn.Linear) -> None:
        self._weight, self._bias = _joined(dtype, linears)
        has_onednn = self._weight.device.type == "cpu" and _has_onednn(torch.ops.mkldnn, _FLOAT_OPERATORS)
        if has_onednn and (dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()):
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, 1024)

    def __call__(self, rows: Tensor) -> Tensor:
        """Return the outputs of all joined layers side by side, for a matrix of tokens × channels."""
        if self._weight.is_mkldnn:
            return torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, "none", [], "")
        return nn.functional.linear(rows, self._weight, self._bias)


class Int8Linear:
    """Applies frozen linear layers in 8-bit integers.

    Each token has its own scale, and the largest channels of the first call's input stay in float. With one scale for
    all, those few channels would round the others to nothing.
    """

    def __init__(self, dtype: torch.dtype, *linears: nn.Linear) -> None:
        self._weight, self._bias = _joined(dtype, linears)

    def __call__(self, rows: Tensor) -> Tensor:
        """Return the outputs of all joined layers side by side. The first call also rounds the weights."""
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
        """Round the weights to 8 bits, apart from those of the outlying channels, and lay them out for oneDNN."""
        self._outliers = outliers
        self._outlier_weight = self._weight[:, outliers].T.contiguous()
        self._is_ordinary = torch.ones(self._weight.shape[1]).index_fill(0, outliers, 0)
        rest = self._weight * self._is_ordinary
        # A CPU without VNNI adds the products of each two neighbouring channels in 16 bits, and clips the sum. With
        # inputs up to 255 that is exact if the two weights add up to at most 128, so their sums bound the scale too.
        # Every CPU gets this scale, so that all give the same vectors.
        pair_sums = rest[:, :-1:2] + rest[:, 1::2]
        self._steps = _steps(torch.cat([rest, pair_sums], dim=1)).flatten()
        self._zeros = torch.zeros(len(rest), dtype=torch.int64)
        codes = (rest / self._steps[:, None]).round().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(codes, [1024, rest.shape[1]])


def _has_onednn(namespace: object, operators: tuple[str, ...]) -> bool:
    """Tell whether this CPU and this torch offer all of these oneDNN operators."""
    return IS_X86 and torch.backends.mkldnn.is_available() and all(hasattr(namespace, name) for name in operators)


def _steps(rows: Tensor) -> Tensor:
    """Return what 1 stands for in each row, if its largest value is 127."""
    return torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True)).clamp_min(1e-12) / 127


def _joined(dtype: torch.dtype, linears: tuple[nn.Linear, ...]) -> tuple[Tensor, Tensor]:
    """Return the weights and the biases of several linear layers as those of one."""
    weights = [one.weight.detach().to(dtype) for one in linears]
    biases = [one.bias.detach().to(dtype) for one in linears]
    return torch.cat(weights), torch.cat(biases)
