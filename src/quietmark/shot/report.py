"""The tables, plots and page that show a session."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from quietmark.core.analysis import rounded
from quietmark.core.model import ModelInfo
from quietmark.reports.figures import BLUE, GREEN, GREY, INK, ORANGE, RED, new_figure, plot_style
from quietmark.reports.page import Section, render_page
from quietmark.shot.measuring.cutting import BEFORE_S, RECOIL_GUARD_S, CutShot
from quietmark.shot.measuring.feedback import FOLLOW_THROUGH_S, RELEASE_S, Shot
from quietmark.shot.measuring.prediction import INTERVAL_LEVEL
from quietmark.shot.measuring.preparation import Prepared
from quietmark.shot.measuring.series import Series, advice, counted_impacts
from quietmark.shot.measuring.verdict import verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Row = dict[str, Any]

# Each phase's name, its start and end in seconds from firing, its colour and its line's width.
PHASES = (
    ("after the shot", 0.0, FOLLOW_THROUGH_S, RED, 0.7),
    ("aiming", -BEFORE_S, -1.0, GREEN, 0.7),
    ("last second", -1.0, -RELEASE_S, ORANGE, 1.2),
    ("last 250 ms", -RELEASE_S, 0.0, BLUE, 1.8),
)
TRACES_IN_ROW, TRACES_IN_FIGURE, MOST_TRACES = 5, 20, 200


@dataclass(frozen=True)
class Part:
    """One recording and all that was found in it."""

    prepared: Prepared
    cuts: Sequence[CutShot]
    shots: Sequence[Shot]
    series: Series

    @property
    def unit(self) -> str:
        """Lengths are shown on the target where its distance is known."""
        return "mm" if self.prepared.discipline.distance_m else "deg"

    @property
    def per_deg(self) -> float:
        return float(self.prepared.discipline.to_mm(1.0)) if self.unit == "mm" else 1.0

    def length(self, angle_deg: float | None) -> float | None:
        return rounded(angle_deg and angle_deg * self.per_deg, 1 if self.unit == "mm" else 3)


def feedback_rows(part: Part) -> list[Row]:
    return [
        {
            "shot": f"{number} (sighter)" if shot.sighter else number,
            "fired s": round(shot.fired_s, 3),
            "good before": rounded(shot.p_good_before, 2),
            "good after": rounded(shot.p_good_after, 2),
            "expected score": _expected_score(shot),
            "score": shot.impact and shot.impact.score,
            f"hold {part.unit}": part.length(shot.hold_radius_deg),
            "feedback": verdict(shot),
        }
        for number, shot in enumerate(part.shots, 1)
    ]


def without_empty_columns(rows: Sequence[Row]) -> list[Row]:
    filled = {name for row in rows for name, value in row.items() if value is not None}
    names = [name for name in dict.fromkeys(name for row in rows for name in row) if name in filled]
    return [{name: row.get(name) for name in names} for row in rows]


@plot_style()
def render(parts: Sequence[Part], model: ModelInfo | None) -> str:
    sections = [
        section
        for number, part in enumerate(parts, 1)
        for section in _sections(part, f"Series {number}" if len(parts) > 1 else "The series")
    ]
    kinds = dict.fromkeys(f"{part.series.discipline}, {part.series.data} data" for part in parts)
    return render_page("Shots", "; ".join(kinds), sections, model)


def _expected_score(shot: Shot) -> str | None:
    if shot.score_interval is None:
        return None
    low, high = shot.score_interval
    return f"{shot.expected_score:.1f} ({low:g} to {high:g})"


def _sections(part: Part, title: str) -> list[Section]:
    text = advice(part.series) + part.series.remarks
    if not part.shots:
        return [Section(title, text)]
    discipline, unit = part.prepared.discipline, part.unit
    feedback_text = [
        f"Movement: pitch varied by more than {part.length(discipline.movement_deg)} {unit} "
        "(standard deviation) between 1 and 0.2 s before the shot. Trigger error: the aim moved "
        f"more than {part.length(discipline.trigger_deg)} {unit} between 120 and 20 ms before it."
    ]
    if any(shot.p_good_after is not None for shot in part.shots):
        feedback_text.append(
            "Good before and after are the model's chances of a shot within "
            f"{part.length(discipline.good_deg)} {unit} of the centre, 200 ms before firing and at "
            f"firing. The expected score has an {INTERVAL_LEVEL:.0%} interval."
        )
    return [
        Section(title, text, _headlines(part), [_overview(part)]),
        Section(
            "Traces",
            [
                "Each is drawn around the centre of its own last second, all to one scale. The "
                "circle is the size of a good shot, and the dot is the firing moment."
                + f" Only the first {MOST_TRACES} are drawn."
                * (len(part.shots) > MOST_TRACES)
            ],
            figures=[
                _traces(part, range(first, min(first + TRACES_IN_FIGURE, len(part.shots))))
                for first in range(0, min(len(part.shots), MOST_TRACES), TRACES_IN_FIGURE)
            ],
        ),
        Section("Feedback", feedback_text, rows=without_empty_columns(feedback_rows(part))),
        Section(
            "Measurements",
            [
                "Steady is the share of the last second spent within a good shot's circle around "
                "the hold's centre, and hold is the mean distance from that centre. Follow-through "
                f"is the mean distance from the firing point over the next {FOLLOW_THROUGH_S:g} s, "
                "recoil included."
            ],
            rows=without_empty_columns(_measurement_rows(part)),
        ),
    ]


def _measurement_rows(part: Part) -> list[Row]:
    unit, length = part.unit, part.length
    return [
        {
            "shot": number,
            "steady %": None if shot.steadiness_percent is None else round(shot.steadiness_percent),
            f"hold {unit}": length(shot.hold_radius_deg),
            f"trace in last second {unit}": length(shot.trace_length_deg),
            f"speed in last 250 ms {unit}/s": length(shot.release_speed_dps),
            f"shift in last 250 ms {unit}": length(shot.release_shift_deg),
            f"trigger {unit}": length(shot.trigger_deg),
            f"follow-through {unit}": length(shot.follow_through_deg),
            "recoil": None if shot.recoil is None else "yes" if shot.recoil else "no",
        }
        for number, shot in enumerate(part.shots, 1)
    ]


def _headlines(part: Part) -> dict[str, str]:
    series, headlines = part.series, {"Shots": str(part.series.shots)}
    counted = [shot for shot in part.shots if not shot.sighter] or part.shots
    if series.mean_score is not None:
        headlines["Mean score"] = f"{series.mean_score:g}"
    if held := [shot for shot in counted if shot.trace_length_deg is not None]:
        steady, trace_deg = np.mean(
            np.array([(shot.steadiness_percent, shot.trace_length_deg) for shot in held]), axis=0
        )
        headlines["Steady"] = f"{steady:.0f}%"
        headlines["Trace speed"] = f"{part.length(trace_deg):g} {part.unit}/s"
    return headlines | {"Trigger errors": str(series.trigger_errors)}


def _overview(part: Part) -> "Figure":
    figure, _ = new_figure(height_in=4.0)
    figure.clear()
    has_group = part.series.group is not None
    layout: Any = [["group"] * has_group + [row] for row in ("score", "hold")]
    axes: dict[str, Any] = figure.subplot_mosaic(layout)
    if has_group:
        _draw_group(axes["group"], part)
    numbers = np.arange(1, len(part.shots) + 1)

    def values(name: str) -> np.ndarray:
        return np.array([getattr(shot, name) for shot in part.shots], dtype=float)

    scores = np.array([shot.impact and shot.impact.score for shot in part.shots], dtype=float)
    expected = values("expected_score")
    if np.isfinite(expected).any():
        ends = np.array([shot.score_interval or (np.nan, np.nan) for shot in part.shots])
        axes["score"].vlines(numbers, *ends.T, color=BLUE, alpha=0.25, linewidth=3)
        axes["score"].plot(numbers, expected, "_", color=BLUE, label="expected")
    if np.isfinite(scores).any():
        axes["score"].plot(numbers, scores, "o", color=INK, markersize=3, label="scored")
    if axes["score"].lines:
        axes["score"].set_title("Score")
    else:
        axes["score"].plot(numbers, values("trace_length_deg") * part.per_deg, ".-", label="trace")
        axes["score"].set_title(f"Trace in the last second ({part.unit})")
    for name, label in (("hold_radius_deg", "hold"), ("release_shift_deg", "last 250 ms")):
        axes["hold"].plot(numbers, values(name) * part.per_deg, ".-", linewidth=0.8, label=label)
    axes["hold"].set(title=f"Movement ({part.unit})", xlabel="shot", ylim=(0, None))
    for name in ("score", "hold"):
        axes[name].set_xlim(0.5, len(numbers) + 0.5)
        axes[name].xaxis.get_major_locator().set_params(integer=True)
        axes[name].legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2, borderaxespad=0)
    return figure


def _draw_group(axes: Any, part: Part) -> None:
    from matplotlib.patches import Circle

    prepared, group = part.prepared, part.series.group
    assert group is not None
    discipline, rows = prepared.discipline, counted_impacts(prepared)
    x_mm, y_mm = prepared.impacts[["x_mm", "y_mm"]].to_numpy(float)[rows].T
    reach_mm = 1.15 * max(np.nanmax(np.abs([x_mm, y_mm])), discipline.ring_radii_mm[1])
    axes.add_patch(Circle((0, 0), discipline.good_deg * part.per_deg, color=GREEN, alpha=0.12))
    for ring, radius_mm in enumerate(discipline.ring_radii_mm):
        axes.add_patch(Circle((0, 0), radius_mm, fill=False, color=GREY, linewidth=0.6))
        if 0.1 * reach_mm < radius_mm < reach_mm:
            label = str(discipline.top_score - ring)
            axes.text(radius_mm, 0, label, color=GREY, ha="right", va="center", fontsize=7)
    snatched = prepared.matching.rows[[bool(shot.trigger_error) for shot in part.shots]]
    is_snatched = np.isin(rows, snatched)
    for chosen, colour, label in ((~is_snatched, INK, "shot"), (is_snatched, RED, "trigger error")):
        if chosen.any():
            axes.plot(x_mm[chosen], y_mm[chosen], "o", color=colour, markersize=4, label=label)
    axes.plot(*group.centre_mm, "+", color=BLUE, markersize=14, markeredgewidth=2, label="centre")
    limits = (-reach_mm, reach_mm)
    axes.set(title="The group (mm)", aspect="equal", xlim=limits, ylim=limits)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.06), ncols=3)


def _traces(part: Part, chosen: range) -> "Figure":
    """One set of axes holds them all, as axes are slow to draw."""
    from matplotlib.lines import Line2D
    from matplotlib.patches import Circle, Rectangle

    good_deg = part.prepared.discipline.good_deg
    radii_deg = [shot.hold_radius_deg for shot in part.shots if shot.hold_radius_deg]
    cell_deg = 2 * max(2 * good_deg, 3.5 * np.quantile(radii_deg or [0], 0.75))
    rows = math.ceil(len(chosen) / TRACES_IN_ROW)
    figure, axes = new_figure(height_in=0.35 + 1.78 * rows)
    axes.set(xlim=(0, TRACES_IN_ROW), ylim=(-rows, 0), aspect="equal")
    axes.set_axis_off()
    for place, number in enumerate(chosen):
        shot, window = part.shots[number], part.cuts[number].window
        corner = np.array([place % TRACES_IN_ROW, -1 - place // TRACES_IN_ROW])
        cell = axes.add_patch(Rectangle(tuple(corner + 0.02), 0.96, 0.96, color="#f2f5f7"))
        axes.add_patch(Circle(tuple(corner + 0.5), good_deg / cell_deg, fill=False, color=GREY))
        label = f"{'sighter' if shot.sighter else 'shot'} {number + 1}"
        label += f": {shot.impact.score:g}" if shot.impact else ""
        label += "\ntrigger error" * bool(shot.trigger_error)
        axes.text(*(corner + np.array([0.05, 0.95])), label, va="top", fontsize=8, color=INK)
        if window is None:
            continue
        end_s = shot.fired_s - RECOIL_GUARD_S * (window.motion.sensor == "IMU")
        centre_deg = window.aim_deg(np.linspace(end_s - 1, end_s, 101)).mean(axis=1, keepdims=True)
        for _, start_s, stop_s, colour, width in PHASES:
            time_s = end_s + np.linspace(start_s, stop_s, round((stop_s - start_s) * 100) + 1)
            x, y = (window.aim_deg(time_s) - centre_deg) / cell_deg + corner[:, None] + 0.5
            axes.plot(x, y, color=colour, linewidth=width)[0].set_clip_path(cell)
        axes.plot(x[-1], y[-1], "o", color=INK, markersize=3.5)[0].set_clip_path(cell)
    in_time = sorted(PHASES, key=lambda phase: phase[1])
    keys = [Line2D([], [], color=colour, label=name) for name, _, _, colour, _ in in_time]
    figure.legend(handles=keys, loc="outside upper left", ncols=len(keys))
    return figure
