"""The study's tests. A table has a row for each viewing: viewer, role, block and value."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy import stats

ALPHA = 0.05
_MOST_CELLS_COMPARED = 12
_MOST_REGROUPINGS = 10_000


class MeanInterval(BaseModel):
    """A mean with its 95% t interval. One value has no spread."""

    n: int
    mean: float
    sd: float | None = None
    low: float | None = None
    high: float | None = None


class Effect(BaseModel):
    effect: str
    f: float
    df: tuple[int, int]
    p: float
    partial_eta_squared: float


class TukeyPair(BaseModel):
    """Two cells by Tukey's HSD.

    Cells of different roles differ by who is in them, so `p` gives that contrast Satterthwaite's
    degrees of freedom, which come from the viewers. The paper's give it those of the viewings.
    """

    first: str
    second: str
    difference: float
    cohens_d: float | None
    p: float
    p_paper_protocol: float


class Anova(BaseModel):
    effects: list[Effect] = []
    comparisons: list[TukeyPair] = []  # only after a significant effect, as in the paper
    reason: str | None = None  # why an effect is missing


class Contingency(BaseModel):
    """`likelihood_ratio` is the paper's statistic. It and `p` take every sample as independent."""

    likelihood_ratio: float
    pearson: float
    df: int
    p: float
    cramers_v: float


def summarise(values: np.ndarray) -> MeanInterval:
    count, mean = len(values), float(np.mean(values))
    if count < 2:
        return MeanInterval(n=count, mean=mean)
    sd = float(np.std(values, ddof=1))
    reach = stats.t.ppf(1 - ALPHA / 2, count - 1) * sd / math.sqrt(count)
    return MeanInterval(n=count, mean=mean, sd=sd, low=mean - reach, high=mean + reach)


def anova(table: pd.DataFrame, compare: bool = True) -> Anova:
    """Role between viewers, block within them; type III sums of squares, so rows may be missing."""
    value = table["value"].to_numpy(float)
    viewer, viewers = pd.factorize(table["viewer"], sort=True)
    role, roles = pd.factorize(table["role"], sort=True)
    block, blocks = pd.factorize(table["block"], sort=True)
    by_role, by_block = _contrasts(len(roles))[role], _contrasts(len(blocks))[block]
    terms = {
        "block": by_block,
        "role x block": (by_role[:, :, None] * by_block[:, None, :]).reshape(len(value), -1),
    }
    counts = np.bincount(viewer)

    def viewer_means(values: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(viewers), *values.shape[1:]))
        np.add.at(sums, viewer, values)
        return (sums.T / counts).T

    def fit(design: np.ndarray) -> tuple[np.ndarray, float, int]:
        """Least squares with an intercept for each viewer: the weights, what is left, the rank."""
        centred, target = design - viewer_means(design)[viewer], value - viewer_means(value)[viewer]
        weights, _, rank, _ = np.linalg.lstsq(centred, target, rcond=1e-9)
        return weights, float(np.sum((target - centred @ weights) ** 2)), int(rank)

    design = np.hstack(list(terms.values()))
    weights, error_ss, rank = fit(design)
    error_df = len(value) - len(viewers) - rank
    if rank < design.shape[1]:
        return Anova(reason="It needs viewers of each role who saw every block.")
    if error_df < 1 or error_ss <= 1e-12 * np.sum(value**2):
        return Anova(reason="It needs several viewings for each viewer, with values that differ.")
    error_ms = error_ss / error_df

    def effect(name: str, ss: float, df: int, against_ms: float, against_df: int) -> Effect:
        f = max(ss, 0) / df / against_ms
        p = float(stats.f.sf(f, df, against_df))
        share = f * df / (f * df + against_df)
        return Effect(effect=name, f=f, df=(df, against_df), p=p, partial_eta_squared=share)

    # Each viewer's level, freed of which blocks they happened to see more of.
    levels = pd.Series(viewer_means(value - design @ weights))
    role_of = viewer_means(role).round().astype(int)
    role_levels = levels.groupby(role_of).transform("mean")
    per_viewer = stats.hmean(counts)
    viewer_df = len(viewers) - len(roles)
    viewer_ms = per_viewer * np.sum((levels - role_levels) ** 2) / max(viewer_df, 1)
    comparable = len(roles) > 1 and viewer_df > 0 and viewer_ms > 1e-12 * error_ms

    effects = []
    if comparable:
        role_ss = per_viewer * np.sum((role_levels - levels.mean()) ** 2)
        effects.append(effect("role", role_ss, len(roles) - 1, viewer_ms, viewer_df))
    for name, columns in terms.items():
        if columns.shape[1]:
            others = np.hstack([other for other in terms.values() if other is not columns])
            ss = fit(others)[1] - error_ss
            effects.append(effect(name, ss, columns.shape[1], error_ms, error_df))
    if not comparable:
        return Anova(
            effects=effects,
            reason="Comparing roles needs two of them, and two viewers who differ within one.",
        )
    if not compare or min(found.p for found in effects) >= ALPHA:
        return Anova(effects=effects)
    cells = table.assign(fitted=role_levels.to_numpy()[viewer] + design @ weights)
    return Anova(
        effects=effects,
        comparisons=_tukey(cells, (error_ms, error_df), (viewer_ms, viewer_df), per_viewer),
    )


def _contrasts(count: int) -> np.ndarray:
    """Effect coding: the levels sum to zero."""
    return np.vstack([np.eye(count - 1), -np.ones(count - 1)])


def _tukey(
    table: pd.DataFrame, error: tuple[float, int], viewers: tuple[float, int], per_viewer: float
) -> list[TukeyPair]:
    """`error` and `viewers` are each a mean square with its degrees of freedom."""
    (error_ms, error_df), (viewer_ms, viewer_df) = error, viewers
    cells = list(table.groupby(["role", "block"]))
    if len(cells) > _MOST_CELLS_COMPARED:
        return []
    group_sizes = table.groupby("role")["viewer"].nunique()
    comparisons = []
    for ((role, block), one), ((other_role, other_block), other) in combinations(cells, 2):
        from_viewers, from_error = 0.0, error_ms * (1 / len(one) + 1 / len(other))
        if role != other_role:
            weight = (1 / group_sizes[role] + 1 / group_sizes[other_role]) / per_viewer
            from_viewers, from_error = weight * viewer_ms, max(from_error - weight * error_ms, 0)
        variance = from_viewers + from_error
        df = variance**2 / (from_viewers**2 / viewer_df + from_error**2 / error_df)
        difference = one["fitted"].mean() - other["fitted"].mean()
        q = abs(difference) / math.sqrt(variance / 2)
        p = {
            d: float(stats.studentized_range.sf(q, len(cells), d)) for d in {round(df, 6), error_df}
        }
        spread = math.sqrt((one["value"].var() + other["value"].var()) / 2)
        comparisons.append(
            TukeyPair(
                first=f"{role}, block {block}",
                second=f"{other_role}, block {other_block}",
                difference=difference,
                cohens_d=difference / spread if spread > 0 else None,
                p=p[round(df, 6)],
                p_paper_protocol=p[error_df],
            )
        )
    return comparisons


def contingency(counts: np.ndarray) -> Contingency | None:
    """None unless at least two rows and two columns hold anything."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return None
    ratio = stats.chi2_contingency(counts, correction=False, lambda_="log-likelihood")
    return Contingency(
        likelihood_ratio=ratio.statistic,
        pearson=stats.chi2_contingency(counts, correction=False).statistic,
        df=ratio.dof,
        p=ratio.pvalue,
        cramers_v=math.sqrt(max(ratio.statistic, 0) / counts.sum() / (min(counts.shape) - 1)),
    )


def regrouping_p(counts: np.ndarray, roles: np.ndarray) -> tuple[float, float]:
    """How often roles dealt at random to the viewers part their gaze shares as much.

    `counts` has a row for each viewer. Also returns the least p that these group sizes allow.
    """
    shares = counts / counts.sum(axis=1, keepdims=True)
    shares -= shares.mean(axis=0)
    role = pd.factorize(roles)[0]
    sizes = np.bincount(role)
    dealings = math.factorial(len(role)) // math.prod(map(math.factorial, sizes))

    def parting(*groups: np.ndarray, axis: int) -> np.ndarray:
        """Each group lists its viewers' rows along the last axis."""
        squares = [
            (shares[rows].sum(axis=-2) ** 2).sum(axis=-1) / rows.shape[-1] for rows in groups
        ]
        return np.sum(squares, axis=0)

    # With few viewers SciPy goes through every dealing, which makes the test exact.
    test = stats.permutation_test(
        [np.flatnonzero(role == each) for each in range(len(sizes))],
        parting,
        n_resamples=_MOST_REGROUPINGS,
        alternative="greater",
        rng=0,
    )
    twins = math.prod(map(math.factorial, np.bincount(sizes)))  # equal groups can swap places
    return float(test.pvalue), twins / dealings
