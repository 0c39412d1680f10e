"""One jump's page: the grade, the moments that mattered, and where specialists would look."""

from typing import TYPE_CHECKING

import numpy as np

from quietmark.goe.answer import GoeAnswer
from quietmark.goe.measuring.grades import JUDGE_RMSE
from quietmark.goe.measuring.judging import Opinion
from quietmark.goe.measuring.tracking import crop
from quietmark.readers.signals import HIGHEST_MARK, LOWEST_MARK
from quietmark.readers.skating.video import Clip, read_frames
from quietmark.reports.figures import BLUE, GREEN, GREY, INK, RED, new_figure, plot_style
from quietmark.reports.page import Section, render_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_KEY_FRAMES = 6
_NORMAL_90 = 1.645
_TIMELINES = {
    "contribution": "What each moment adds to the grade of the model's average jump, or takes from "
    "it, before any kinematics. It shows what the model went by; a judge may go by others.",
    "attention": "The share of its attention that the model gave each moment.",
}


@plot_style()
def report(answer: GoeAnswer, clip: Clip, opinion: Opinion | None) -> str:
    headlines = {}
    if answer.goe is not None and answer.interval:
        headlines["Grade (-5 to +5)"] = f"{answer.goe:+.1f}"
        headlines["90% interval"] = "{:+.1f} to {:+.1f}".format(*answer.interval)
    if answer.air_time_s is not None:
        headlines["Air time"] = f"{answer.air_time_s:.2f} ± {answer.air_time_error_s:.2f} s"
        headlines["Height"] = f"{answer.height_m:.2f} ± {answer.height_error_m:.2f} m"
    scale = (
        [_scale(answer.goe, answer.interval)] if answer.goe is not None and answer.interval else []
    )
    sections = [Section("The jump", answer.remarks(), headlines, scale)]
    if opinion and answer.timeline_shows:
        weights = np.array([moment.weight for moment in answer.timeline])
        if opinion.graded.gaze is None:
            about = "The model was given no viewers' gaze, so it has no gaze map to show."
        else:
            about = "The colour shows where the model expects judges and skaters to look."
            if answer.timeline_shows == "contribution":
                about += " This model's grade does not depend on it."
        sections += [
            Section(
                "The moments that mattered",
                [_TIMELINES[answer.timeline_shows]],
                figures=[_timeline(answer, opinion, weights)],
            ),
            Section("Key frames", [about], figures=[_key_frames(clip, opinion, weights)]),
        ]
    if answer.takeoff_s is not None:
        about = "Each belongs on the frame nearest to the blade's leaving or meeting the ice."
        figure = _marks(clip, answer.takeoff_s, answer.landing_s)
        sections.append(Section("Check the marks", [about], figures=[figure]))
    subtitle = (
        f"{clip.path.name}: a {answer.data} clip, {clip.duration_s:.1f} s at {clip.rate_hz:.4g} fps"
    )
    return render_page(
        f"Jump: {answer.element}" if answer.element else "Jump", subtitle, sections, answer.model
    )


def _scale(grade: float, interval: tuple[float, float]) -> "Figure":
    figure, axes = new_figure(height_in=1.25)
    axes.plot(interval, [1, 1], color=BLUE, linewidth=7, alpha=0.4, solid_capstyle="butt")
    axes.plot([grade], [1], "o", color=BLUE, clip_on=False)
    judge = np.clip(grade + _NORMAL_90 * JUDGE_RMSE * np.array([-1, 1]), LOWEST_MARK, HIGHEST_MARK)
    axes.plot(judge, [0, 0], color=GREY, linewidth=7, solid_capstyle="butt")
    axes.set_yticks([1, 0], ["This model, 90%", f"One real judge (RMSE {JUDGE_RMSE}), 90%"])
    axes.set(
        xlim=(LOWEST_MARK, HIGHEST_MARK),
        ylim=(-0.7, 1.7),
        xticks=np.arange(LOWEST_MARK, HIGHEST_MARK + 1),
    )
    return figure


def _timeline(answer: GoeAnswer, opinion: Opinion, weights: np.ndarray) -> "Figure":
    figure, axes = new_figure(height_in=2.6)
    width_s = 0.85 * np.diff(opinion.time_s).min()
    axes.bar(opinion.time_s, weights, width_s, color=np.where(weights < 0, RED, GREEN))
    axes.axhline(0, color=GREY, linewidth=0.8)
    for name, time_s, side in (
        ("take-off ", opinion.takeoff_s, "right"),
        (" landing", answer.landing_s, "left"),
    ):
        if time_s is not None:
            axes.axvline(time_s, color=INK, linewidth=0.8, linestyle="--")
            axes.text(time_s, 1, name, ha=side, va="bottom", transform=axes.get_xaxis_transform())
    unit = "Grades" if answer.timeline_shows == "contribution" else "Share of attention"
    axes.set(xlabel="Time in the clip (s)", ylabel=unit)
    return figure


def _key_frames(clip: Clip, opinion: Opinion, weights: np.ndarray) -> "Figure":
    """The weightiest picture of each stretch."""
    stretches = np.array_split(np.arange(len(weights)), min(_KEY_FRAMES, len(weights)))
    keys = np.array([stretch[np.abs(weights[stretch]).argmax()] for stretch in stretches])
    shown = crop(read_frames(clip, opinion.time_s[keys], 960), opinion.boxes[keys], 224)
    aspect = opinion.boxes[0, 2] / opinion.boxes[0, 3]
    figure, axes = new_figure(columns=len(keys), height_in=0.4 + 9 / len(keys) / aspect)
    for axis, key, picture in zip(axes, keys, shown, strict=True):
        extent = (0, aspect, 1, 0)
        axis.imshow(picture, extent=extent)
        if opinion.graded.gaze is not None:
            heat = opinion.graded.gaze[key] - opinion.graded.gaze[key].min()
            heat = heat / (heat.max() + 1e-9)
            axis.imshow(
                heat, cmap="autumn", alpha=0.65 * heat**2, extent=extent, interpolation="bicubic"
            )
        axis.set_title(f"{opinion.time_s[key]:.2f} s")
        axis.set_axis_off()
    return figure


def _marks(clip: Clip, takeoff_s: float, landing_s: float | None) -> "Figure":
    moments = {"Take-off": takeoff_s}
    if landing_s is not None:
        moments |= {"Half-way": (takeoff_s + landing_s) / 2, "Landing": landing_s}
    frames = read_frames(clip, np.array(list(moments.values())), 480)
    height_in = 0.35 + min(4, 3 * clip.height_px / clip.width_px)
    figure, axes = new_figure(columns=3, height_in=height_in)
    for axis in axes:
        axis.set_axis_off()
    for axis, (name, time_s), frame in zip(axes, moments.items(), frames, strict=False):
        axis.imshow(frame)
        axis.set_title(f"{name}, {time_s:.2f} s")
    return figure
