"""A clip's page: its jumps, some of them in slow motion, and what a model's grade rests on."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from quietmark.goe.answer import GoeAnswer, GradedJump
from quietmark.goe.showing import model_grade, pictures
from quietmark.goe.showing.film import as_jpeg, film_of, pace_of
from quietmark.goe.showing.pictures import Shown
from quietmark.goe.showing.traces import Traces
from quietmark.goe.showing.wording import (
    ABOUT_ERRORS,
    MARKING_RULE,
    clock,
    measures_of,
    missing,
    sheet_in_words,
    signed,
)
from quietmark.readers.skating.video import Clip, read_frames
from quietmark.reports.figures import plot_style
from quietmark.reports.page import Picture, Section, render_page

# Each takes about a second to draw, and half a megabyte.
MOST_SHOWN = 6
_FRAMES, _SIDE_PX = 60, 320
_LISTED = ("air_time_s", "height_m", "revolutions", "distance_m", "landing_speed_ms", "fall")


def report(answer: GoeAnswer, clip: Clip) -> str:
    return draw_report(answer, answer.remarks(), clip, Traces.of(answer))


@plot_style()
def draw_report(answer: GoeAnswer, remarks: Sequence[str], clip: Clip, traces: Traces) -> str:
    shown = [_shown(answer, number, clip, traces) for number in _chosen(answer.jumps)]
    sections = [_summary(answer, remarks)]
    if len(shown) > 1:
        sections.append(_side_by_side(shown))
    for each in shown:
        sections += _jump_sections(each)
    if not shown and answer.takeoff_s is not None:
        sections.append(_lone_takeoff(clip, answer.takeoff_s))
    sections += model_grade.explanation(answer, clip, traces.looks)
    title = f"Jump: {answer.element}" if answer.element else "Jump"
    subtitle = (
        f"{clip.path.name}: a {answer.data} clip, {clip.duration_s:.1f} s at {clip.rate_hz:.4g} fps"
    )
    if len(answer.jumps) > 1:
        title = f"{len(answer.jumps)} jumps"
    return render_page(title, subtitle, sections, answer.model)


def _chosen(jumps: Sequence[GradedJump]) -> list[int]:
    """Those that the coach graded come first, then those that have a name, then the highest."""

    def worth(number: int) -> tuple[bool, bool, float]:
        jump = jumps[number]
        return jump.coach is not None, jump.element is not None, jump.height_m or 0

    return sorted(sorted(range(len(jumps)), key=worth, reverse=True)[:MOST_SHOWN])


def _shown(answer: GoeAnswer, number: int, clip: Clip, traces: Traces) -> Shown:
    jump = answer.jumps[number]
    trace = traces.during(jump.takeoff_s, jump.landing_s)
    film = film_of(clip, (jump.takeoff_s, jump.landing_s), trace, _FRAMES, _SIDE_PX)
    curve = trace.curve if trace else None
    return Shown(f"Jump {number + 1}", jump, film, curve, pace_of(jump, answer.slow_motion))


def _summary(answer: GoeAnswer, remarks: Sequence[str]) -> Section:
    text, headlines, figures = list(remarks), {}, []
    if answer.goe is not None and answer.interval:
        headlines["Grade (-5 to +5)"] = f"{answer.goe:+.1f}"
        headlines["90% interval"] = "{:+.1f} to {:+.1f}".format(*answer.interval)
        figures.append(model_grade.scale(answer.goe, answer.interval))
    if answer.jumps:
        text.append(ABOUT_ERRORS)
    if len(answer.jumps) < 2:
        return Section("The result", text, headlines, figures)
    if len(answer.jumps) > MOST_SHOWN:
        text.append(
            f"The table lists every jump, and {MOST_SHOWN} are shown below: first those that the "
            "coach graded or named, then the highest."
        )
    rows = [_row(number, jump) for number, jump in enumerate(answer.jumps, 1)]
    filled = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    rows = [{name: row[name] for name in filled} for row in rows]
    return Section("The jumps", text, headlines, figures, rows)


def _row(number: int, jump: GradedJump) -> dict[str, Any]:
    measures = [measures_of(jump)[name] for name in _LISTED]
    return {
        "Jump": number,
        "At": clock(jump.takeoff_s),
        "Element": jump.element,
        **{each.label: each.value and str(each) for each in measures},
        "Coach's grade": jump.coach and signed(jump.coach.goe),
        "Model's grade": None if jump.goe is None else signed(round(jump.goe, 1)),
    }


def _side_by_side(shown: Sequence[Shown]) -> Section:
    """The highest and the lowest of one element, where two share a name."""
    element, count = Counter(each.jump.element for each in shown).most_common(1)[0]
    alike = [each for each in shown if count < 2 or each.jump.element == element]
    by_height = sorted(alike, key=lambda each: each.jump.height_m or 0)
    pair = sorted([by_height[0], by_height[-1]], key=lambda each: each.jump.takeoff_s)
    first, second = (measures_of(each.jump) for each in pair)
    rows = [
        {"": first[name].label, pair[0].name: str(first[name]), pair[1].name: str(second[name])}
        for name in first
        if first[name].value or second[name].value
    ]
    return Section(
        "Side by side",
        [f"{pair[0].name} and {pair[1].name.lower()} are aligned at take-off."],
        figures=pictures.flight_curves(pair),
        rows=rows,
        pictures=[pictures.slow_motion(pair)],
    )


def _jump_sections(shown: Shown) -> list[Section]:
    jump, measures = shown.jump, measures_of(shown.jump)
    title = ", ".join(filter(None, [f"{shown.name} at {clock(jump.takeoff_s)}", jump.element]))
    text = [sheet_in_words(jump.coach)] if jump.coach else []
    if jump.in_combination:
        text.append("It follows another jump, in a combination.")
    who = "set by hand" if jump.marked_by == "hand" else "found by the model"
    marks = f"The marks were {who}: take-off at {jump.takeoff_s:.3f} s, landing at "
    return [
        Section(
            title,
            text,
            {each.label: str(each) for each in measures.values() if each.value},
            pictures.flight_curves([shown]),
            pictures=[pictures.slow_motion([shown])],
        ),
        Section("", [f"{marks}{jump.landing_s:.3f} s."], pictures=pictures.key_frames(shown.film)),
        Section("", missing(measures)),
    ]


def _lone_takeoff(clip: Clip, takeoff_s: float) -> Section:
    (frame,) = read_frames(clip, np.array([takeoff_s]), 640)
    caption = f"Take-off, {takeoff_s:.2f} s"
    picture = Picture(as_jpeg(Image.fromarray(frame)), "image/jpeg", caption, is_large=True)
    return Section("Check the take-off", [MARKING_RULE], pictures=[picture])
