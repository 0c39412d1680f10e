"""Small ONNX graphs, written directly: nothing in them needs a training library."""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx


def graph(
    signature: str, steps: Sequence[str], weights: Mapping[str, np.ndarray]
) -> onnx.ModelProto:
    """From ONNX's text syntax. Integer weights stay int64, as axes must; the rest are float32."""
    header = '<ir_version: 8, opset_import: ["" : 17]>'
    model = onnx.parser.parse_model(f"{header} network {signature} {{ {' '.join(steps)} }}")
    for name, values in weights.items():
        kind = np.int64 if np.asarray(values).dtype.kind == "i" else np.float32
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(values, kind), name))
    return model


def affine(weights: np.ndarray, bias: np.ndarray | float) -> onnx.ModelProto:
    """Rows times (inputs, outputs) weights, plus a bias."""
    return graph(
        f"(float[rows, {weights.shape[0]}] x) => (float[rows, {weights.shape[1]}] y)",
        ["product = MatMul(x, weights)", "y = Add(product, bias)"],
        {"weights": weights, "bias": np.asarray(bias, float)},
    )
