"""A second device on a CPU, which refuses mixed devices as a GPU does. It tests no kernel, autocast or speed.

Registering it cannot be undone, so this is a script. It runs the scenario that its argument names, and prints JSON.
"""

import io
import json
import math
import sys
import tempfile
from collections import Counter
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

# As on a bare GPU node.
sys.modules.update(dict.fromkeys(["hydra", "omegaconf", "mlflow", "gensim", "numba", "smart_open"]))
sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))

import gpu
import numpy as np
import pytorch_lightning as pl
import torch
from torch.utils._device import _device_constructors
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

from senseshift import host
from senseshift.cache import Cache
from senseshift.data.types import WsdDataset
from senseshift.encoder import device, frozen
from senseshift.encoder.device import CPU, Hardware
from senseshift.encoder.inputs import Input
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.vectors import Encoding
from senseshift.errors import InputError
from senseshift.workspace import Workspace
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.splits import GivenSplit

_setup_privateuseone_for_python_backend("simulated")
torch.simulated.get_amp_supported_dtype = lambda: [torch.float16, torch.bfloat16]
DEVICE = torch.device("simulated", 0)
aten = torch.ops.aten
# A GPU takes its indices from the CPU too, and copies either way.
INDEXING = (aten.index.Tensor, aten.index_put.default, aten.index_put_.default, aten._index_put_impl_.default)
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
SIZES |= {"vocab_size": 205, "initializer_range": 0.15}
operations = Counter()
#: The device has no memory for a tensor of more numbers than this.
limits = {"numbers": math.inf}
#: Whether torch was free to choose cuDNN's attention, each time that the device computed anything.
cudnn_attention = set()


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, real):
        if real.numel() > limits["numbers"]:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")
        layout = {"strides": real.stride(), "storage_offset": real.storage_offset(), "dtype": real.dtype}
        with torch.inference_mode(real.is_inference()):
            tensor = torch.Tensor._make_wrapper_subclass(cls, real.shape, device=DEVICE, **layout)
        tensor.real_tensor = real
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return dispatch(operation, args, kwargs or {})

    def tolist(self):
        return self.real_tensor.tolist()


class Simulation(TorchDispatchMode):
    """Also sees the operations that make a tensor on the device."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        return dispatch(operation, args, kwargs or {})


def mapped(function, value):
    """Apply a function to each tensor in an operation's arguments or result. torch's `tree_map` is far slower."""
    if isinstance(value, list | tuple):
        return type(value)([mapped(function, one) for one in value])
    if isinstance(value, dict):
        return {name: mapped(function, one) for name, one in value.items()}
    return function(value) if isinstance(value, torch.Tensor) else value


def dispatch(operation, args, kwargs):
    tensors = []
    mapped(tensors.append, (args, kwargs))
    wanted = kwargs.get("device")
    reads_device = any(isinstance(one, OnDevice) for one in tensors)
    if not reads_device and (wanted is None or wanted.type != DEVICE.type):
        return operation(*args, **kwargs)
    # Under inference mode, composite operations such as `to` arrive whole.
    if torch.is_inference_mode_enabled():
        with Simulation():
            if (parts := operation.decompose(*args, **kwargs)) is not NotImplemented:
                return parts
    checked = [args[0], *args[2:3]] if operation in INDEXING else tensors
    reads_cpu = any(not isinstance(one, OnDevice) and one.dim() for one in checked)
    if reads_device and reads_cpu and operation != aten.copy_.default:
        raise RuntimeError(f"{operation} got tensors on two devices.")
    operations[operation] += 1
    cudnn_attention.add(torch.backends.cuda.cudnn_sdp_enabled())
    stays = wanted is None or wanted.type == DEVICE.type
    real_args, real_kwargs = mapped(lambda one: getattr(one, "real_tensor", one), (args, kwargs))
    result = operation(*real_args, **real_kwargs | ({"device": "cpu"} if wanted and stays else {}))
    if operation._schema.is_mutable and operation.__name__.partition(".")[0].endswith("_"):
        return args[0] if result is not None else None
    if not stays:
        return result
    return mapped(OnDevice, result)


class Accelerator(pl.accelerators.CPUAccelerator):
    def setup_device(self, device):
        pass


def trainer(accelerator, devices, lightnings=pl.Trainer, **settings):
    if accelerator == DEVICE.type:
        return lightnings(accelerator=Accelerator(), strategy=pl.strategies.SingleDeviceStrategy(DEVICE), **settings)
    return lightnings(accelerator=accelerator, devices=devices, **settings)


def tensor(data, *, device=None, torchs=torch.tensor, **settings):
    """torch's own makes it on the device without dispatching."""
    return torchs(data, **settings).to(device) if device else torchs(data, **settings)


def models(encoder, benchmarks=gpu.models):
    """The benchmark's models for one epoch. A second repeats the same operations, each of which is slow here."""
    return {
        name: replace(one, epochs=1) if hasattr(one, "epochs") else one for name, one in benchmarks(encoder).items()
    }


def simulated(through):
    """A path of the benchmark, which runs in the simulation unless it is the CPU's turn."""

    def run(model, hardware, workspace):
        if hardware == CPU:
            return through(model, hardware, workspace)
        with Simulation():
            return through(model, hardware, workspace)

    return run


def compared(workspace, folder):
    rows = []
    operations.clear()
    for one in gpu.compare(Hardware(), workspace, folder, **SIZES):
        rows.append(one._asdict() | {"agrees": one.agrees, "operations": operations.total()})
        operations.clear()
    return rows


def benchmark(workspace, folder):
    with host.restoring():
        rows = compared(workspace, folder)
        with Simulation():
            timed = gpu.timings(Hardware().in_float32(), workspace, folder, 5, **SIZES)
    cudnn = {"during": sorted(cudnn_attention), "after": torch.backends.cuda.cudnn_sdp_enabled()}
    return {"compared": rows, "timed": timed, "cudnn_attention": cudnn}


def faulty_kernel(workspace, folder):
    """Attention that is wrong in bfloat16 alone."""
    right = frozen.scaled_dot_product_attention

    def attention(query, key, value):
        return right(query, key, value.flip(3) if value.dtype == torch.bfloat16 else value)

    with patch.object(frozen, "scaled_dot_product_attention", attention), patch.object(gpu, "models", lambda name: {}):
        return compared(workspace, folder)


def short_of_memory(workspace, folder):
    encoder = gpu.write_bert(folder / "bert", **SIZES)
    rng = np.random.default_rng(0)
    inputs = [Input(tuple(rng.integers(5, 200, length).tolist()), 1, 3) for length in rng.integers(20, 60, 40)]

    def encoded(hardware, inputs=inputs):
        encoding = Encoding(Encoder(encoder), inputs, hardware)
        states = encoding.token_states(1, workspace, [-1])
        rows = [states(row) for row in range(len(inputs))]
        return np.concatenate([*rows, encoding.target_vectors([-1], workspace)])

    def with_room(numbers, work):
        """What the work gave or else its error, and what it said."""
        with patch.dict(limits, numbers=numbers), redirect_stderr(io.StringIO()) as said, Simulation():
            try:
                return {"result": work(), "said": said.getvalue()}
            except InputError as error:
                return {"error": str(error)}

    exact = Hardware().in_float32()
    expected = encoded(CPU)
    long_uses = WsdDataset("synthetic", gpu.usages(1, 20, 120))

    def trained(batch_size):
        model = replace(gpu.models(encoder)["bert_simple"], batch_size=batch_size, epochs=1, standardise=False)
        job = WsdJob(long_uses, model, GivenSplit(), False, exact)
        return job.execute(workspace).metrics["examples"]

    return {
        "loading": with_room(100, lambda: encoded(exact)),
        "one sentence": with_room(10_000, lambda: encoded(exact, [Input((5,) * 200, 1, 3)])),
        "encoding": with_room(10_000, lambda: float(np.abs(encoded(exact) - expected).max())),
        "training": with_room(100_000, lambda: trained(12)),
        "smaller batch": with_room(100_000, lambda: trained(3)),
    }


if __name__ == "__main__":
    _device_constructors()  # it remembers torch's own, which `with torch.device(...)` must go on knowing
    pl.Trainer = trainer
    torch.tensor = tensor
    Hardware.device = lambda self, slot: torch.device("cpu") if self.accelerator == "cpu" else DEVICE
    # As on a GPU from Ampere on with a wide encoder, the default precision is bfloat16.
    Hardware.has_bfloat16 = lambda self: self.accelerator != "cpu"
    device._WIDE_ENOUGH = 1
    gpu.models = models
    gpu.through_wsd = simulated(gpu.through_wsd)
    gpu.through_contextual = simulated(gpu.through_contextual)
    scenario = {one.__name__: one for one in (benchmark, faulty_kernel, short_of_memory)}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as name:
        print(json.dumps(scenario(Workspace(Cache(Path(name, "cache")), 1), Path(name))))
