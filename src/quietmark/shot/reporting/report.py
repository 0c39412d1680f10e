"""The page that shows some sessions."""

from collections.abc import Sequence
from statistics import fmean

from quietmark.core.model import ModelInfo
from quietmark.reports.figures import plot_style
from quietmark.reports.page import Section, render_page
from quietmark.shot.measuring.feedback import OWN_LIMIT_OVER_MEDIAN
from quietmark.shot.measuring.measurements import FOLLOW_THROUGH_S
from quietmark.shot.measuring.prediction import INTERVAL_LEVEL
from quietmark.shot.measuring.series import Series
from quietmark.shot.measuring.session import Session
from quietmark.shot.reporting import replay
from quietmark.shot.reporting.plots import through_the_session


@plot_style()
def render(
    sessions: Sequence[Session], summaries: Sequence[Series], model: ModelInfo | None
) -> str:
    sections = [
        section
        for session, series, title in zip(sessions, summaries, titles(sessions), strict=True)
        for section in _sections(session, series, title)
    ]
    kinds = "; ".join(dict.fromkeys(f"{each.discipline}, {each.data} data" for each in summaries))
    return render_page("Shots", kinds, sections, model, replay.style(), replay.script())


def titles(sessions: Sequence[Session]) -> list[str]:
    """Each names what tells it from the others, and its date."""
    has_several_files = len({session.files[0] for session in sessions}) > 1
    names = []
    for session in sessions:
        parts = [session.files[0].name] if has_several_files else []
        if sum(each.files == session.files for each in sessions) > 1:
            parts.append(session.discipline.title)
        date = f" ({session.date.isoformat()})" if session.date else ""
        names.append((", ".join(parts) or "The session") + date)
    return names


def _sections(session: Session, series: Series, title: str) -> list[Section]:
    sheet = replay.sheet_html(session, series)
    if not session.shots:
        return [Section(title, series.advice, html=sheet)]
    has_motion = any(shot.trigger_deg is not None for shot in session.shots)
    sections = [Section(title, series.advice, _headlines(session, series), html=sheet)]
    if any(session.traces) or series.group:
        heading = "Replay" if any(session.traces) else "On the target"
        sections.append(Section(heading, html=replay.replay_html(session)))
    explained = _feedback_text(session) if has_motion else []
    sections.append(Section("Shot by shot", explained, html=replay.table_html(session)))
    if figure := through_the_session(session):
        sections.append(Section("Through the session", figures=[figure]))
    if has_motion:
        text = (
            "In ten is the share of the last second spent where a shot would score ten. Steady is "
            "the same around the hold's own centre. Follow-through is the mean distance from the "
            f"firing point over the next {FOLLOW_THROUGH_S:g} s, recoil included."
        )
        table = replay.table_html(session, of_measurements=True)
        sections.append(Section("Measurements", [text], html=table))
    return sections


def _feedback_text(session: Session) -> list[str]:
    discipline = session.discipline

    def limit(angle_deg: float | None) -> str:
        if angle_deg is None:
            return f"{OWN_LIMIT_OVER_MEDIAN:g} times this shooter's usual"
        return f"{session.length(angle_deg)} {session.unit}"

    text = [
        "A poor shot has a cause. Aim: the whole hold was off the centre. Hold: the gun had swayed "
        "away. Release: it moved faster in the last 250 ms than it had in that hold.",
        f"Movement: the height varied by more than {limit(discipline.movement_deg)} between 1 and "
        f"0.2 s before the shot. Trigger error: the aim moved more than "
        f"{limit(discipline.trigger_deg)} between 120 and 20 ms before it.",
    ]
    if any(shot.p_good_after is not None for shot in session.shots):
        text.append(
            "Good before and after are the model's chances of a shot within "
            f"{limit(discipline.good_deg)} of the centre, 200 ms before firing and at firing. "
            f"The expected score's range holds {INTERVAL_LEVEL:.0%} of shots."
        )
    return text


def _headlines(session: Session, series: Series) -> dict[str, str]:
    shots, headlines = session.counted, {}
    centred = [s.landing.score for s in shots if s.landing and s.landing.score is not None]
    if sheet := series.sheet:
        headlines[f"Total of {sheet.shots}"] = f"{sheet.total:g}"
        if sheet.inner_tens is not None:
            headlines["Inner tens"] = str(sheet.inner_tens)
    elif centred:
        headlines[f"Total of {len(centred)} from a centred hold"] = f"{round(sum(centred), 1):g}"
    else:
        headlines["Shots"] = str(series.shots)
    if series.main_cause:
        headlines["Costliest"] = series.main_cause.capitalize()
    if steady := [s.steadiness_percent for s in shots if s.steadiness_percent is not None]:
        headlines["Steady"] = f"{fmean(steady):.0f}%"
    if traces_deg := [s.trace_length_deg for s in shots if s.trace_length_deg is not None]:
        headlines["Trace speed"] = f"{session.length(fmean(traces_deg)):g} {session.unit}/s"
    if aiming_s := [shot.aiming_s for shot in shots if shot.aiming_s is not None]:
        headlines["Aiming time"] = f"{fmean(aiming_s):.1f} s"
    return headlines
