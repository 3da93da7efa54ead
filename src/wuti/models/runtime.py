"""Runs one ONNX network. No other module of the core imports onnxruntime."""

import os
from functools import cache
from pathlib import Path

from wuti.document.arrays import Floats
from wuti.document.errors import ModelError

# onnxruntime reads this once, as it is imported, and reports to its makers unless it is set.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime


class Network:
    """Safe to call from many threads. Each call keeps to one core: pages are what runs in parallel."""

    def __init__(self, file: Path, channels: int) -> None:
        self._origin = (file, channels)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # Every page has another shape.
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(file.read_bytes(), options, providers=["CPUExecutionProvider"])
        except OSError as error:
            raise ModelError(f"{file}: {error.strerror}") from error
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise ModelError(f"{file}: not a usable ONNX network") from error
        expected = self._session.get_inputs()[0]
        if expected.shape[1:2] != [channels]:
            raise ModelError(f"{file}: not the network that belongs under this name")
        self._inputs = [it.name for it in self._session.get_inputs()]

    def __reduce__(self) -> tuple[object, ...]:
        """It travels to another process by name, and is loaded there once."""
        return _loaded, self._origin

    def __call__(self, *batches: Floats) -> Floats:
        outputs: Floats = self._session.run(None, dict(zip(self._inputs, batches, strict=True)))[0]
        return outputs


@cache
def _loaded(file: Path, channels: int) -> Network:
    return Network(file, channels)
