"""onnxruntime resizes integers one by one. Repeating whole pixels and then whole rows gives the same by copying."""

from collections.abc import Iterator

import numpy as np
import onnx
from onnx import helper, numpy_helper


def double_by_copying(model: onnx.ModelProto) -> None:
    """Rewrites each `Resize` of a quantised network, which then takes one picture at a time."""
    shapes = {it.name: it.type.tensor_type.shape for it in onnx.shape_inference.infer_shapes(model).graph.value_info}
    nodes = list(model.graph.node)
    for resize in [node for node in nodes if node.op_type == "Resize"]:
        (to_floats,) = [node for node in nodes if resize.input[0] in node.output]
        (to_integers,) = [node for node in nodes if resize.output[0] in node.input]
        place, channels = nodes.index(resize), shapes[resize.input[0]].dim[1].dim_value
        nodes[place : place + 1] = _copies(to_floats.input[0], to_integers.output[0], channels)
        nodes.remove(to_floats)
        nodes.remove(to_integers)
    used = {name for node in nodes for name in node.input}
    model.graph.ClearField("node")
    model.graph.ClearField("value_info")
    model.graph.node.extend(node for node in nodes if node.op_type != "Constant" or node.output[0] in used)


def _copies(small: str, large: str, channels: int) -> Iterator[onnx.NodeProto]:
    """The transposes cost nothing, since the convolutions keep the channels last anyway."""

    def reshaped(before: str, after: str, shape: list[int]) -> Iterator[onnx.NodeProto]:
        yield helper.make_node(
            "Constant", [], [f"{after}/shape"], value=numpy_helper.from_array(np.array(shape, np.int64))
        )
        yield helper.make_node("Reshape", [before, f"{after}/shape"], [after])

    pixels, pairs, wide, rows, both, whole = (f"{large}/{step}" for step in range(6))
    yield helper.make_node("Transpose", [small], [pixels], perm=[0, 2, 3, 1])
    yield helper.make_node("Concat", [pixels, pixels], [pairs], axis=3)
    yield from reshaped(pairs, wide, [0, 0, -1, channels])  # In a shape, 0 keeps that side.
    yield from reshaped(wide, rows, [-1, 1, 0, 0])
    yield helper.make_node("Concat", [rows, rows], [both], axis=1)
    yield from reshaped(both, whole, [1, -1, 0, 0])
    yield helper.make_node("Transpose", [whole], [large], perm=[0, 3, 1, 2])
