"""A session in a few numbers: the durations' spread, and their relation to the scores."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pydantic import BaseModel

from quietmark.quiet_eye.measuring.quiet_periods import QuietEyeShot

FEWEST_SCORED = 6


class Correlation(BaseModel):
    """Spearman's, with its 95% interval."""

    arrows: int
    value: float
    low: float
    high: float


class SessionSummary(BaseModel):
    measured: int
    median_ms: float
    lower_quartile_ms: float
    upper_quartile_ms: float
    mean_ms: float
    sd_ms: float | None
    score_correlation: Correlation | None

    def sentences(self) -> list[str]:
        text = [f"Median Quiet Eye: {self.median_ms:.0f} ms."]
        if self.measured > 3:
            text[0] += (
                f" The middle half of the {self.measured} measured shots lies between "
                f"{self.lower_quartile_ms:.0f} and {self.upper_quartile_ms:.0f} ms."
            )
        if link := self.score_correlation:
            verdict = (
                "Longer Quiet Eye went with higher scores"
                if link.low > 0
                else "Longer Quiet Eye went with lower scores"
                if link.high < 0
                else "These arrows show no clear link between Quiet Eye and score"
            )
            text.append(
                f"{verdict}: rank correlation {link.value:.2f} (95% interval {link.low:.2f} to "
                f"{link.high:.2f}, {link.arrows} arrows)."
            )
        return text


def summarise(shots: Sequence[QuietEyeShot]) -> SessionSummary | None:
    table = pd.DataFrame(
        [(shot.duration_ms, shot.score) for shot in shots], columns=["ms", "score"], dtype=float
    )
    durations_ms = table.ms.dropna()
    if durations_ms.empty:
        return None
    lower, median, upper = durations_ms.quantile([0.25, 0.5, 0.75]).round()
    return SessionSummary(
        measured=len(durations_ms),
        median_ms=median,
        lower_quartile_ms=lower,
        upper_quartile_ms=upper,
        mean_ms=round(durations_ms.mean()),
        sd_ms=round(durations_ms.std()) if len(durations_ms) > 1 else None,
        score_correlation=_correlation(table.dropna()),
    )


def _correlation(scored: pd.DataFrame) -> Correlation | None:
    if len(scored) < FEWEST_SCORED or scored.nunique().min() < 2:
        return None
    value = float(scored.corr("spearman").iloc[0, 1])
    # Fisher's transform, with Bonett and Wright's variance for ranks.
    reach = 1.96 * np.sqrt((1 + value**2 / 2) / (len(scored) - 3))
    low, high = np.tanh(np.arctanh(np.clip(value, -0.99, 0.99)) + np.array([-reach, reach]))
    return Correlation(
        arrows=len(scored), value=round(value, 2), low=round(low, 2), high=round(high, 2)
    )
