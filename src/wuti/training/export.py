"""From a checkpoint to an int8 ONNX file."""

import logging
import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from torch import nn

import wuti.models.runtime  # noqa: F401  # Turns onnxruntime's telemetry off before the next import.
from wuti.document.arrays import Floats
from wuti.io.files import replacing
from wuti.training.doubling import double_by_copying

# isort: split
from onnxruntime import quantization


class _Examples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, inputs: Floats) -> None:
        self._batches = iter(inputs.reshape(-1, 4, *inputs.shape[1:]))

    def get_next(self) -> dict[str, Floats] | None:
        batch = next(self._batches, None)
        return None if batch is None else {"input": batch}


def export_network(network: nn.Module, examples: Floats, file: Path, any_size: bool) -> None:
    """`examples`, a multiple of four inputs, set the range of each layer's integers."""
    axes = {0: "batch", 2: "height", 3: "width"} if any_size else {0: "batch"}
    with tempfile.TemporaryDirectory() as scratch, replacing(file) as partial, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exact = Path(scratch) / "exact.onnx"
        torch.onnx.export(
            network.eval(),
            (torch.from_numpy(examples[:1]),),
            exact,
            input_names=["input"],
            output_names=["output"],
            dynamic_axes={"input": axes, "output": axes},
            opset_version=17,
            dynamo=False,
        )
        # The head's outputs differ too much in range to share one scale of 256 steps, and the first
        # layer has so few input channels that it runs faster in floats.
        nodes = onnx.load(exact).graph.node
        floating = [node.name for node in nodes[:2]] + [node.name for node in nodes if "head" in node.name]
        logging.disable(logging.WARNING)  # The quantiser gives advice through the root logger.
        try:
            quantization.quantize_static(
                exact,
                partial,
                _Examples(examples),
                activation_type=quantization.QuantType.QUInt8,
                per_channel=True,
                # Seven-bit weights: with eight, sums overflow on processors without VNNI.
                reduce_range=True,
                nodes_to_exclude=floating,
                extra_options={"CalibMovingAverage": True},
            )
        finally:
            logging.disable(logging.NOTSET)
        double_by_copying(model := onnx.load(partial))
        onnx.save(model, partial)
