"""How the scores and the hold went through a session."""

from typing import TYPE_CHECKING, Any

import numpy as np

from quietmark.reports.figures import BLUE, GREY, INK, new_figure
from quietmark.shot.measuring.session import Session

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def through_the_session(session: Session) -> "Figure | None":
    """Sighters are left out, so that the numbers are those of the sheet."""
    shots = session.counted
    numbers = np.array([shot.number for shot in shots])

    def values(name: str) -> np.ndarray:
        return np.array([getattr(shot, name) for shot in shots], dtype=float)

    scores = np.array([shot.impact and shot.impact.score for shot in shots], dtype=float)
    centred = np.array([shot.landing and shot.landing.score for shot in shots], dtype=float)
    has_scores = bool(np.isfinite([scores, centred, values("expected_score")]).any())
    has_holds = bool(np.isfinite(values("hold_radius_deg")).any())
    has_order = session.is_card_in_order or has_holds
    if len(shots) < 2 or not has_order or not (count := has_scores + has_holds):
        return None
    figure, grid = new_figure(rows=count, height_in=0.4 + 1.9 * count, squeeze=False)
    panels: Any = grid[:, 0]
    if has_scores:
        if np.isfinite(values("expected_score")).any():
            ends = np.array([shot.score_interval or (np.nan, np.nan) for shot in shots])
            panels[0].vlines(numbers, *ends.T, color=BLUE, alpha=0.25, linewidth=3)
            panels[0].plot(numbers, values("expected_score"), "_", color=BLUE, label="expected")
        if np.isfinite(centred).any():
            panels[0].plot(
                numbers, centred, "o", color=GREY, mfc="none", label="from a centred hold"
            )
        if np.isfinite(scores).any():
            panels[0].plot(numbers, scores, "o", color=INK, markersize=3, label="scored")
        panels[0].set_title("Score")
    if has_holds:
        for name, label in (("hold_radius_deg", "hold"), ("release_shift_deg", "last 250 ms")):
            panels[-1].plot(numbers, values(name) * session.per_deg, ".-", lw=0.8, label=label)
        panels[-1].set(title=f"Movement ({session.unit})", ylim=(0, None))
    panels[-1].set_xlabel("sighter" if shots[0].sighter else "shot")
    for axes in panels:
        axes.set_xlim(numbers[0] - 0.5, numbers[-1] + 0.5)
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=3, borderaxespad=0)
    return figure
