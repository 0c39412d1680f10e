"""The parts of a report that a coach can click: the sheet, the group, the rows and the replay.

`club/page/replay.js` brings them to life, in a report's file and on the club's page alike.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from quietmark.shot.measuring.causes import best_score
from quietmark.shot.measuring.features import GRID_HZ
from quietmark.shot.measuring.series import Series
from quietmark.shot.measuring.session import Session
from quietmark.shot.measuring.sheet import SERIES_SHOTS
from quietmark.shot.measuring.shot import CAUSES, Shot
from quietmark.shot.measuring.traces import Trace
from quietmark.shot.measuring.verdict import verdict
from quietmark.shot.reporting.tables import feedback_rows, measurement_rows, without_empty_columns

_PAGE_FOLDER = Path(__file__).parents[1] / "club" / "page"
# Each comes after those that it imports.
_SCRIPTS = ("replay-drawing.js", "replay-curves.js", "replay.js")
_IMPORT = re.compile(r"^import .*\n", re.MULTILINE)
# A trace is stored as whole steps of this many to a unit.
_STEPS_PER_UNIT = {"mm": 100, "deg": 10_000}


@cache
def script() -> str:
    """The page's modules as one, for a report that loads nothing."""
    modules = ((_PAGE_FOLDER / name).read_text("utf-8") for name in _SCRIPTS)
    start = 'document.querySelectorAll(".replay").forEach(startReplay);'
    return "".join(_IMPORT.sub("", module) for module in modules) + start


@cache
def style() -> str:
    return (_PAGE_FOLDER / "replay.css").read_text("utf-8")


def sheet_html(session: Session, series: Series) -> Markup:
    """Where the points went, the scores in their series of ten, and the remarks."""
    losses = series.points_lost
    bars = {name: getattr(losses, name) for name in (*CAUSES, "unexplained")} if losses else {}
    positions = {id(shot.impact): at for at, shot in enumerate(session.shots) if shot.impact}
    cells = [
        {"impact": impact, "at": (at := positions.get(id(impact)))}
        | {"look": "" if at is None else _look(session.shots[at])}
        for impact in session.card
    ]
    return _render(
        "sheet.html",
        series=series,
        bars={name: points for name, points in bars.items() if points},
        lines=[cells[at : at + SERIES_SHOTS] for at in range(0, len(cells), SERIES_SHOTS)],
        form=f"%{_score_format(session)}",
        key=session.shots[0].series if session.shots else 0,
    )


def replay_html(session: Session) -> Markup:
    has_impacts = any(impact.x_mm is not None for impact in session.impacts)
    score_format = _score_format(session)
    shots = [
        _shot(session, shot, trace, score_format)
        for shot, trace in zip(session.shots, session.traces, strict=True)
    ]
    dots = [
        {"at": at, "x": own["place"][0], "y": own["place"][1], **own}
        for at, (shot, own) in enumerate(zip(session.shots, shots, strict=True))
        if own["place"] and own["isImpact"] == has_impacts
    ]
    shown = {id(shot.impact) for shot in session.shots}
    dots += [
        {"at": None, "x": impact.x_mm, "y": impact.y_mm, "look": "", "title": "Impact"}
        for impact in session.impacts
        if impact.x_mm is not None and id(impact) not in shown
    ]
    face = _face(session)
    # A wild sighter must not shrink the match's group.
    in_match = [dot for dot in dots if dot["look"] != "sighter"] or dots
    reach = max([face["least"], *(max(abs(dot["x"]), abs(dot["y"])) for dot in in_match)])
    return _render(
        "replay.html",
        data={"unit": session.unit, "rateHz": GRID_HZ, "face": face, "shots": shots}
        | {"stepsPerUnit": _STEPS_PER_UNIT[session.unit], "first": _first_to_show(session)},
        face=face,
        dots=dots,
        reach=1.15 * reach,
        has_impacts=has_impacts,
        has_traces=any(session.traces),
        looks=dict.fromkeys(dot["look"] for dot in dots),
        key=session.shots[0].series,
    )


def table_html(session: Session, of_measurements: bool = False) -> Markup:
    rows = measurement_rows(session) if of_measurements else feedback_rows(session)
    return _render(
        "rows.html",
        rows=zip(without_empty_columns(rows), map(_look, session.shots), strict=True),
        names=without_empty_columns(rows)[0],
        key=session.shots[0].series,
    )


def _first_to_show(session: Session) -> int:
    """The position of the match's costliest shot that has a trace."""
    ranks = [
        (trace is not None, not shot.sighter, shot.points_lost or bool(shot.poor))
        for shot, trace in zip(session.shots, session.traces, strict=True)
    ]
    return ranks.index(max(ranks))


def _score_format(session: Session) -> str:
    is_whole = best_score(session.impacts, session.discipline) == session.discipline.top_score
    return ".0f" if is_whole else ".1f"


def _look(shot: Shot) -> str:
    return "sighter" if shot.sighter else shot.cause or ("poor" if shot.poor else "")


def _face(session: Session) -> dict[str, Any]:
    """The printed rings. Without a distance there is only the circle of a good shot."""
    discipline = session.discipline
    good = discipline.good_deg * session.per_deg
    if session.unit != "mm":
        return {"rings": [{"radius": good, "label": ""}], "black": 0, "hole": 0, "least": good}
    hole = discipline.calibre_mm / 2
    rings = [
        {"radius": round(radius_mm - hole, 2), "label": str(discipline.top_score - ring)}
        for ring, radius_mm in enumerate(discipline.ring_radii_mm)
    ]
    if (inner_mm := discipline.inner_ten_mm) and inner_mm > hole:
        rings.insert(0, {"radius": round(inner_mm - hole, 2), "label": ""})
    black = (discipline.black_mm or 0) / 2
    return {"rings": rings, "black": black, "hole": hole, "least": max(1.2 * good, 1)}


def _shot(session: Session, shot: Shot, trace: Trace | None, score_format: str) -> dict[str, Any]:
    impact, landing = shot.impact, shot.landing
    is_impact = bool(impact and impact.x_mm is not None)
    place: Any = None
    if impact and is_impact:
        place = [impact.x_mm, impact.y_mm]
    elif landing:
        place = [round(each * session.per_deg, 4) for each in landing.offset_deg]
    title = shot.name
    if impact and impact.score is not None:
        title += f": {impact.score:{score_format}}"
    elif landing and landing.score is not None:
        title += f": about {landing.score:g}"
    return {
        "title": title,
        "verdict": verdict(shot, session.discipline.good_deg),
        "remedy": shot.remedy or (shot.reason if trace is None else None),
        "look": _look(shot),
        "place": place,
        "isImpact": is_impact,
        "facts": _facts(session, shot),
        "trace": trace and _trace(session, trace),
    }


def _facts(session: Session, shot: Shot) -> list[list[str]]:
    unit, length = session.unit, session.length
    facts = (
        ("Aiming time", shot.aiming_s, "{:g} s"),
        ("In the ten", shot.in_ten_percent, "{:.0f}%"),
        ("In the inner ten", shot.in_inner_ten_percent, "{:.0f}%"),
        ("Steady", shot.steadiness_percent, "{:.0f}%"),
        ("Last second's trace", length(shot.trace_length_deg), f"{{:g}} {unit}"),
        ("Speed, last 250 ms", length(shot.release_speed_dps), f"{{:g}} {unit}/s"),
        ("From a centred hold", shot.landing and shot.landing.score, "{:g}"),
        ("Cant to the right", shot.cant_deg, "{:g}°"),
    )
    return [[name, form.format(value)] for name, value, form in facts if value is not None]


def _trace(session: Session, trace: Trace) -> dict[str, Any]:
    """Each place as its step from the one before, which takes a third of the room."""
    places = np.round(trace.places_deg * session.per_deg * _STEPS_PER_UNIT[session.unit])
    steps, centre = np.diff(places, prepend=0), trace.centre_deg * session.per_deg
    return {
        "right": steps.real.astype(int).tolist(),
        "up": steps.imag.astype(int).tolist(),
        "fired": trace.fired,
        "centre": [round(centre.real, 4), round(centre.imag, 4)],
        "isOnTarget": trace.is_on_target,
    }


def _render(name: str, **values: Any) -> Markup:
    return Markup(_templates().get_template(name).render(values))


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
