"""Causes and landings on the SCATT match shots, through the public function and with no model."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from quietmark import api
from quietmark.shot.measuring.causes import main_cause
from quietmark.shot.training.metrics import auc

RESAMPLES = 2000


def session_rows(inbox: Path) -> pd.DataFrame:
    """A row of counts for each session."""
    study = pd.read_csv(inbox / "shot-study.csv")
    return pd.DataFrame(
        {"shooter": row.athlete} | _session(inbox / row.file, inbox / row.labels, row.discipline)
        for row in study.itertuples()
    )


def _session(trace: Path, labels: Path, discipline: str) -> dict:
    scored = api.analyse("shot", [trace], {}, {"targets": labels, "discipline": discipline})
    # The table also has the firing times, and `fired` reads nothing else of it.
    moved = api.analyse("shot", [trace], {}, {"fired": labels, "discipline": discipline}).shots
    scores = np.array([shot.impact.score for shot in scored.shots])
    worst_first = np.argsort([-shot.impact.shot_angle_deg for shot in scored.shots])
    worst, better = worst_first[: round(len(scores) / 10)], worst_first[(len(scores) + 1) // 2 :]
    has_cause = np.array([shot.cause is not None for shot in moved])
    # A shot without a landing ranks as the session's median.
    landed = pd.Series([shot.landing and np.hypot(*shot.landing.offset_deg) for shot in moved])
    landed_deg = landed.astype(float).fillna(landed.median()).to_numpy()
    landed_scores = np.array([shot.landing and shot.landing.score for shot in moved], dtype=float)
    series, lost = scored.series[0], scored.series[0].points_lost
    explained = lost.aim + lost.hold + lost.release + lost.unexplained
    return {
        "shots": len(scores),
        "worst": len(worst),
        "worst_with_cause": has_cause[worst].sum(),
        "better": len(better),
        "better_with_cause": has_cause[better].sum(),
        "same_main_cause": main_cause(scored.shots[::2]) == main_cause(scored.shots[1::2]),
        "main_cause": series.main_cause,
        "sums_exactly": round(explained, 6) == round((10.9 - scores).sum(), 6),
        "unexplained_points": lost.unexplained,
        "auc": auc(scores >= 10, 1 / (1 + landed_deg)),
        "score_error": np.nanmean(np.abs(landed_scores - scores)),
        "score_bias": np.nanmean(landed_scores - scores),
        "sights_moved": series.sight_correction is not None,
    }


def summary(sessions: pd.DataFrame) -> dict:
    """Each figure with its 95% interval over shooters."""
    shooters = [rows for _, rows in sessions.groupby("shooter")]
    draws = np.random.default_rng(0).integers(len(shooters), size=(RESAMPLES, len(shooters)))

    def ratio(counts: str, out_of: str | None = None) -> dict:
        sums = np.array(
            [(r[counts].sum(), r[out_of].sum() if out_of else r[counts].count()) for r in shooters]
        )
        low, high = np.quantile(np.divide(*sums[draws].sum(axis=1).T), [0.025, 0.975])
        return _rounded(("value", "low", "high"), (np.divide(*sums.sum(axis=0)), low, high))

    return {
        "shooters": len(shooters),
        "sessions": len(sessions),
        "shots": int(sessions["shots"].sum()),
        "worst_tenth_with_a_cause": ratio("worst_with_cause", "worst"),
        "better_half_with_a_cause": ratio("better_with_cause", "better"),
        "same_main_cause_from_odd_and_even": ratio("same_main_cause"),
        "main_causes": sessions["main_cause"].value_counts().to_dict(),
        "sessions_whose_points_sum_exactly": int(sessions["sums_exactly"].sum()),
        "unexplained_points": round(sessions["unexplained_points"].sum(), 1),
        "landing_session_auc": ratio("auc"),
        "landing_score_error": ratio("score_error"),
        "landing_score_bias": ratio("score_bias"),
        "sessions_told_to_move_the_sights": int(sessions["sights_moved"].sum()),
    }


def _rounded(names: Iterable[str], values: Iterable[float]) -> dict:
    return {name: round(float(value), 3) for name, value in zip(names, values, strict=True)}
