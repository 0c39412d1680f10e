"""A model of where a shot lands, from which its chance of being good follows.

On each axis the impact is normal. Its mean is linear in where the barrel has been, which amounts
to finding the hold's centre and extrapolating the last movement. The logarithm of its scatter is
linear in the hold's spread and speed. Two coordinates teach far more than one good-or-bad label,
so a few hundred shots are enough.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import onnx

from quietmark.core.training.onnx_graphs import graph
from quietmark.shot.measuring import features

_ROUNDS, _SCATTER_STEPS = 3, 8
# Errors are weighed as if Student's t with this many degrees of freedom: a flier must not steer.
_FREEDOM = 6
_MEAN_PENALTY, _SCATTER_PENALTY = 15.0, 300.0
# Vertical strips into which the good circle is cut, to sum the chance inside it.
_STRIPS = 24

_BODY = """
    mean = MatMul(features, mean_weights)
    log_scatter = Gemm(features, scatter_weights, scatter_bias)
    scatter = Exp(log_scatter)
"""
_HEADS = {
    "chance": """
        mean_x, mean_y = Split<axis = 1>(mean)
        wide = Mul(scatter, root_two)
        wide_x, wide_y = Split<axis = 1>(wide)
        x_apart = Sub(strip_edges, mean_x)
        x_z = Div(x_apart, wide_x)
        x_below = Erf(x_z)
        in_strip = MatMul(x_below, edge_differences)
        top_apart = Sub(half_heights, mean_y)
        top_z = Div(top_apart, wide_y)
        under_top = Erf(top_z)
        bottom_apart = Add(half_heights, mean_y)
        bottom_z = Div(bottom_apart, wide_y)
        over_bottom = Erf(bottom_z)
        in_height = Add(under_top, over_bottom)
        inside = Mul(in_strip, in_height)
        answer = Gemm(inside, to_classes, all_bad)
    """,
    # Exact for a centred round group and far from the centre; calibration mends what lies between.
    "miss": """
        shrunk = Mul(scatter, rayleigh)
        parts = Concat<axis = 1>(mean, shrunk)
        answer = ReduceL2<axes = [1]>(parts)
    """,
}


@dataclass(frozen=True)
class ImpactModel:
    mean_weights: np.ndarray  # (features, 2)
    scatter_weights: np.ndarray  # (features, 2)
    scatter_bias: np.ndarray  # (2,)

    def network(self, head: Literal["chance", "miss"]) -> onnx.ModelProto:
        """It answers as a classifier of bad and good, or with the mean miss."""
        turns = np.linspace(-np.pi / 2, np.pi / 2, 2 * _STRIPS + 1)
        constants = {
            "root_two": np.sqrt(2),
            "strip_edges": np.sin(turns[::2]),
            "half_heights": np.cos(turns[1::2]),
            "edge_differences": np.diff(np.eye(_STRIPS + 1)),
            "to_classes": np.tile([-0.25, 0.25], (_STRIPS, 1)),
            "all_bad": np.array([1.0, 0.0]),
            "rayleigh": np.sqrt(np.pi) / 2,
        }
        steps = _BODY + _HEADS[head]
        width, outputs = len(self.mean_weights), 1 + (head == "chance")
        return graph(
            f"(float[n, {width}] features) => (float[n, {outputs}] answer)",
            [steps],
            {name: value for name, value in (vars(self) | constants).items() if name in steps},
        )


def fit_impact_model(
    vectors: np.ndarray, impacts: np.ndarray, misses: np.ndarray, with_habit: bool = True
) -> ImpactModel:
    """Impacts (n, 2) and misses are in good radii. An impact is NaN where only a score is known."""
    vectors = vectors.astype(float)
    of_mean = np.hstack([features.OFFSETS, features.HABIT_OFFSETS][: 1 + with_habit])
    of_scatter = np.hstack([features.SPREADS, features.USUAL_SPREADS][: 1 + with_habit])
    centre, unit = vectors[:, of_scatter].mean(axis=0), vectors[:, of_scatter].std(axis=0) + 1e-3
    spreads = np.column_stack([np.ones(len(vectors)), (vectors[:, of_scatter] - centre) / unit])

    mean_weights, scatter_weights = np.zeros((2, vectors.shape[1], 2))
    scatter_bias = np.zeros(2)
    placed = np.isfinite(impacts).all(axis=1)
    for axis, columns in enumerate(of_mean):
        offsets, landed = vectors[placed][:, columns], impacts[placed, axis]
        squares = misses**2 / 2
        for _ in range(_ROUNDS):
            variance = np.exp(spreads @ _fit_log_variance(spreads, squares))
            weighted = offsets.T * (_robust(squares / variance) / variance)[placed]
            ridge = _MEAN_PENALTY * np.eye(len(columns))
            mean_weights[columns, axis] = np.linalg.solve(
                weighted @ offsets + ridge, weighted @ landed
            )
            squares[placed] = (landed - offsets @ mean_weights[columns, axis]) ** 2
        log_scatter = _fit_log_variance(spreads, squares) / 2
        scatter_weights[of_scatter, axis] = log_scatter[1:] / unit
        scatter_bias[axis] = log_scatter[0] - log_scatter[1:] @ (centre / unit)
    return ImpactModel(mean_weights, scatter_weights, scatter_bias)


def _fit_log_variance(spreads: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Fisher scoring, with a ridge on all but the intercept in the first column."""
    penalty = np.r_[0, np.full(spreads.shape[1] - 1, _SCATTER_PENALTY)]
    inverse = np.linalg.inv(spreads.T @ spreads + np.diag(penalty))
    weights = np.zeros(len(penalty))
    weights[0] = np.log(squares.mean() + 1e-6)
    for _ in range(_SCATTER_STEPS):
        surprise = squares / np.exp(spreads @ weights)
        weights += inverse @ (spreads.T @ (surprise * _robust(surprise) - 1) - penalty * weights)
    return weights


def _robust(surprise: np.ndarray) -> np.ndarray:
    return (_FREEDOM + 1) / (_FREEDOM + surprise)
