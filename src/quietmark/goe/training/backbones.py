"""Frozen networks from (n, size, size, 3) pictures to (n, size / 8, size / 8, channels) maps."""

import numpy as np
import onnx

from quietmark.core.training.onnx_graphs import graph
from quietmark.goe.training.pretrained import IMAGENET_MEAN, IMAGENET_SD, read_weights

_ORIENTATIONS = 8


def edges() -> onnx.ModelProto:
    """The strength of edges by direction, at two scales. It has no learnt weights."""
    y, x = np.mgrid[-4:5, -4:5]
    kernels = [
        (x * np.cos(angle) + y * np.sin(angle)) * np.exp(-(x**2 + y**2) / (2 * scale**2))
        for scale in (1.0, 2.0)
        for angle in np.arange(_ORIENTATIONS) * np.pi / _ORIENTATIONS
    ]
    bank = np.array([kernel / np.abs(kernel).sum() for kernel in kernels])[:, None]
    steps = [
        "grey = ReduceMean<axes = [1]>(scaled)",
        'padded = Pad<mode = "edge">(grey, margins)',
        "slopes = Conv<strides = [2, 2]>(padded, bank)",
        "strengths = Abs(slopes)",
        # Any clear edge counts alike, whatever the costume's colour.
        "clear = Tanh(strengths)",
        "last = AveragePool<kernel_shape = [4, 4], strides = [4, 4]>(clear)",
    ]
    weights = {"bank": 4 * bank, "margins": np.array([0, 0, 4, 4] * 2)}
    return _backbone(steps, weights, len(bank))


def resnet18(weights_file: str, stages: int = 2) -> onnx.ModelProto:
    """ResNet-18's stem and first stages, with batch normalisation folded into the kernels."""
    stored = read_weights(weights_file, ("conv1", "bn1", "layer"))
    steps, weights = [], {}

    def convolve(source: str, kernel: str, norm: str, stride: int) -> str:
        gain = stored[f"{norm}.weight"] / np.sqrt(stored[f"{norm}.running_var"] + 1e-5)
        name = kernel.replace(".", "_")
        weights[f"{name}_kernel"] = stored[f"{kernel}.weight"] * gain[:, None, None, None]
        weights[f"{name}_bias"] = stored[f"{norm}.bias"] - gain * stored[f"{norm}.running_mean"]
        pads = [weights[f"{name}_kernel"].shape[-1] // 2] * 4
        shape = f"strides = {[stride] * 2}, pads = {pads}"
        steps.append(f"{name} = Conv<{shape}>({source}, {name}_kernel, {name}_bias)")
        return name

    def apply(operation: str, *sources: str) -> str:
        steps.append(f"step{len(steps)} = {operation}({', '.join(sources)})")
        return f"step{len(steps) - 1}"

    flow = apply("Relu", convolve("scaled", "conv1", "bn1", 2))
    flow = apply("MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>", flow)
    for block in (f"layer{stage + 1}.{number}" for stage in range(stages) for number in (0, 1)):
        shrinks = f"{block}.downsample.0.weight" in stored
        inner = apply("Relu", convolve(flow, f"{block}.conv1", f"{block}.bn1", 1 + shrinks))
        inner = convolve(inner, f"{block}.conv2", f"{block}.bn2", 1)
        if shrinks:
            flow = convolve(flow, f"{block}.downsample.0", f"{block}.downsample.1", 2)
        flow = apply("Relu", apply("Add", inner, flow))
    return _backbone([*steps, f"last = Identity({flow})"], weights, 32 * 2**stages)


def _backbone(steps: list[str], weights: dict[str, np.ndarray], channels: int) -> onnx.ModelProto:
    """`steps` lead from `scaled` to `last`, both with their channels first."""
    return graph(
        f"(float[n, height, width, 3] pictures) => (float[n, rows, columns, {channels}] maps)",
        [
            "centred = Sub(pictures, mean)",
            "unit = Div(centred, deviation)",
            "scaled = Transpose<perm = [0, 3, 1, 2]>(unit)",
            *steps,
            "maps = Transpose<perm = [0, 2, 3, 1]>(last)",
        ],
        {"mean": IMAGENET_MEAN, "deviation": IMAGENET_SD, **weights},
    )
