"""A second device on a CPU, which refuses mixed devices as a GPU does. It tests no kernel, autocast or speed.

Registering it cannot be undone, so this is a script. It prints what benchmarks/gpu.py finds there, as JSON.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

# As on a bare GPU node.
sys.modules.update(dict.fromkeys(["hydra", "omegaconf", "mlflow", "gensim", "numba", "smart_open"]))
sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))

import gpu
import pytorch_lightning as pl
import torch
from torch.utils._device import _device_constructors
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

from senseshift.cache import Cache
from senseshift.encoder.device import CPU, Hardware
from senseshift.workspace import Workspace

_setup_privateuseone_for_python_backend("simulated")
torch.simulated.get_amp_supported_dtype = lambda: [torch.float16]
DEVICE = torch.device("simulated", 0)
aten = torch.ops.aten
# A GPU takes its indices from the CPU too, and copies either way.
INDEXING = (aten.index.Tensor, aten.index_put.default, aten.index_put_.default, aten._index_put_impl_.default)
operations = Counter()


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, real):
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


def dispatch(operation, args, kwargs):
    tensors = [one for one in tree_leaves((args, kwargs)) if isinstance(one, torch.Tensor)]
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
    stays = wanted is None or wanted.type == DEVICE.type
    real_args, real_kwargs = tree_map(lambda one: getattr(one, "real_tensor", one), (args, kwargs))
    result = operation(*real_args, **real_kwargs | ({"device": "cpu"} if wanted and stays else {}))
    if operation._schema.is_mutable and operation.__name__.partition(".")[0].endswith("_"):
        return args[0] if result is not None else None
    if not stays:
        return result
    return tree_map(lambda one: OnDevice(one) if isinstance(one, torch.Tensor) else one, result)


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


def counted(through, counts):
    def run(model, hardware, workspace):
        operations.clear()
        if hardware == CPU:
            return through(model, hardware, workspace)
        with Simulation():
            found = through(model, hardware, workspace)
        counts.append(operations.total())
        return found

    return run


if __name__ == "__main__":
    _device_constructors()  # it remembers torch's own, which `with torch.device(...)` must go on knowing
    pl.Trainer, torch.tensor, counts = trainer, tensor, []
    Hardware.device = lambda self, slot: torch.device("cpu") if self.accelerator == "cpu" else DEVICE
    gpu.through_wsd, gpu.through_contextual = counted(gpu.through_wsd, counts), counted(gpu.through_contextual, counts)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    sizes |= {"vocab_size": 205, "initializer_range": 0.15}
    with tempfile.TemporaryDirectory() as name:
        workspace = Workspace(Cache(Path(name, "cache")), 1)
        found = gpu.differences(Hardware(), workspace, Path(name), **sizes)
        with Simulation():
            timed = gpu.timings(Hardware(), workspace, Path(name), 5, **sizes)
    print(json.dumps({"differences": found, "operations": dict(zip(found, counts, strict=True)), "timed": timed}))
