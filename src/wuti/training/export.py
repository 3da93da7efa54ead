"""From a checkpoint to an int8 ONNX file."""

import logging
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn

import wuti.models.runtime  # noqa: F401  # Turns onnxruntime's telemetry off before the next import.
from wuti.document.arrays import Floats
from wuti.io.files import replacing
from wuti.training.doubling import double_by_copying
from wuti.training.loop import Samples, Task

# isort: split
from onnxruntime import quantization


class _Examples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, names: list[str], inputs: Samples) -> None:
        batches = zip(*(torch.split(part, 4) for part in inputs), strict=True)
        self._batches = ({name: part.numpy() for name, part in zip(names, batch, strict=True)} for batch in batches)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._batches, None)


def examples_of(task: Task) -> Samples:
    return task.samples(np.random.default_rng(0), min(8 * task.batch_size, 1024))[0]


def export_network(network: nn.Module, examples: Samples, file: Path, any_size: bool = False) -> None:
    """`examples` are inputs that set the range of each layer's integers."""
    axes = {0: "batch", 2: "height", 3: "width"} if any_size else {0: "batch"}
    order = np.random.default_rng(0).permutation(len(examples[0]))
    examples, names = tuple(part.cpu()[order] for part in examples), ["input", "context"][: len(examples)]
    with tempfile.TemporaryDirectory() as scratch, replacing(file) as partial, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exact = Path(scratch) / "exact.onnx"
        torch.onnx.export(
            network.cpu().eval(),
            tuple(part[:1] for part in examples),
            exact,
            input_names=names,
            output_names=["output"],
            dynamic_axes=dict.fromkeys([*names, "output"], axes),
            opset_version=17,
            dynamo=False,
        )
        # A head's outputs, and the sums between layers, differ too much in range to share one scale of 256 steps.
        # The first layer has so few input channels that it runs faster in floats.
        nodes = onnx.load(exact).graph.node
        first = [node.op_type for node in nodes].index("Relu")
        floating = [it.name for n, it in enumerate(nodes) if n <= first or "head" in it.name or it.name.count("/") < 2]
        logging.disable(logging.WARNING)  # The quantiser gives advice through the root logger.
        try:
            quantization.quantize_static(
                exact,
                partial,
                _Examples(names, examples),
                activation_type=quantization.QuantType.QUInt8,
                per_channel=True,
                # Seven-bit weights: with eight, sums overflow on processors without VNNI.
                reduce_range=True,
                nodes_to_exclude=floating,
                extra_options={"CalibMovingAverage": True, "OpTypesToExcludeOutputQuantization": ["Gemm"]},
            )
        finally:
            logging.disable(logging.NOTSET)
        double_by_copying(model := onnx.load(partial))
        onnx.save(model, partial)
