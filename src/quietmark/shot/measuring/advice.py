"""A session in a coach's plain sentences. A stream's series gets the same ones."""

from collections import Counter
from collections.abc import Sequence

from quietmark.shot.measuring.causes import Losses, main_cause
from quietmark.shot.measuring.group import FEWEST_FOR_SIGHTS, Group, Sights
from quietmark.shot.measuring.remedies import direction_of, drill_for
from quietmark.shot.measuring.series import Series
from quietmark.shot.measuring.session import Session
from quietmark.shot.measuring.sheet import Sheet
from quietmark.shot.measuring.shot import CAUSES, Shot

_FEWEST_TO_ADVISE = 3
_MOST_NAMED = 8
# Pulls go one way when their mean is this share of their mean size.
_ONE_WAY = 0.5


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def advice(session: Session, series: Series) -> list[str]:
    if not series.shots and not series.sheet:
        return []
    sentences = [
        _result(session, series),
        series.points_lost and where_points_went(series.points_lost),
        what_to_work_on(session.counted, series.sway),
        poor_shots(session.counted),
        series.group and _sights(series.group, series.sight_correction),
        series.group and _group(series.group),
        _trends(series),
        broken_rules(session.counted),
    ]
    return [sentence for sentence in sentences if sentence]


def _result(session: Session, series: Series) -> str:
    in_match = sum(not shot.sighter for shot in session.shots)
    counts = [counted(in_match, "shot")] if in_match or not series.sighters else []
    if series.sighters:
        counts.append(counted(series.sighters, "sighter"))
    title = session.discipline.title
    if series.distance_m and title.endswith("any distance"):
        title = title.replace("any distance", f"{series.distance_m:g} m")
    text = f"{title}{' (simulated)' if session.simulated else ''}: {' and '.join(counts)}."
    if not (sheet := series.sheet):
        return text
    if sheet.shots != series.shots:
        text += f" {sheet.shots} of the match's scores are known."
    text += f" {total_of(sheet)}; mean score {series.mean_score:g}."
    if len(sheet.series_totals) > 1:
        text += f" Series: {', '.join(f'{total:g}' for total in sheet.series_totals)}."
    return text


def total_of(sheet: Sheet) -> str:
    text = f"Total {sheet.total:g}"
    if sheet.total != sheet.whole_ring_total:
        text += f" ({sheet.whole_ring_total} in whole rings)"
    if sheet.inner_tens is not None:
        text += f", with {counted(sheet.inner_tens, 'inner ten')}"
    return text


def where_points_went(losses: Losses) -> str | None:
    if not losses.points:
        return None
    causes = [(points, f"to the {cause}") for cause in CAUSES if (points := getattr(losses, cause))]
    if losses.unexplained:
        causes.append((losses.unexplained, "in shots whose motion was not judged"))
    parts = ", ".join(f"{points:g} {where}" for points, where in sorted(causes, reverse=True))
    if losses.basis == "motion":
        return f"From a centred hold, the shots would have lost {losses.points:g} points: {parts}."
    return f"{losses.points:g} points were lost: {parts}."


def what_to_work_on(shots: Sequence[Shot], sway: str | None = None) -> str | None:
    cause = main_cause(shots)
    if cause is None or sum(bool(shot.cause_shares) for shot in shots) < _FEWEST_TO_ADVISE:
        return None
    detail = _usual_pull(shots) if cause == "release" else sway
    return f"Work on the {cause}. {drill_for(cause, detail)}"


def _usual_pull(shots: Sequence[Shot]) -> str | None:
    pulls = [complex(*shot.landing.release_deg) for shot in shots if shot.landing]
    return direction_of(sum(pulls)) if abs(sum(pulls)) > _ONE_WAY * sum(map(abs, pulls)) else None


def poor_shots(shots: Sequence[Shot]) -> str | None:
    poor = [shot for shot in shots if shot.poor]
    if not poor:
        return None
    parts = []
    for cause, count in Counter(shot.cause for shot in poor).most_common():
        own = [shot for shot in poor if shot.cause == cause]
        part = f"{count} from the {cause}" if cause else f"{count} of no known cause"
        if count <= _MOST_NAMED:
            part += (
                f" ({'shot' if count == 1 else 'shots'} {', '.join(str(s.number) for s in own)})"
            )
        ((direction, alike),) = Counter(shot.direction for shot in own).most_common(1)
        if direction and alike >= max(_FEWEST_TO_ADVISE, count / 2):
            part += f", mostly {direction}"
        parts.append(part)
    text = f"{counted(len(poor), 'shot')} fell below this shooter's own standard"
    return f"{text}: {'; '.join(parts)}." if any(shot.cause for shot in poor) else f"{text}."


def _sights(group: Group, sights: Sights | None) -> str:
    if sights:
        moves = [
            f"{abs(length_mm):g} mm {forwards if length_mm > 0 else backwards}"
            for length_mm, forwards, backwards in (
                (sights.right_mm, "right", "left"),
                (sights.up_mm, "up", "down"),
            )
            if length_mm
        ]
        gain = f" That would have gained {sights.points:g} points." if sights.points else ""
        return f"Sights: move the group {' and '.join(moves)}.{gain}"
    if group.offset_mm < 0.05:
        return "Leave the sights: the group is centred."
    why = "that is too slight or too unsteady"
    if group.impacts <= FEWEST_FOR_SIGHTS:
        why = "so few shots are not enough"
    return (
        f"Leave the sights: the group sits {group.offset_mm:.1f} mm {group.direction}, but {why} "
        "to move them on."
    )


def _group(group: Group) -> str | None:
    if group.precision_mm is None:
        return None
    return (
        f"Accuracy: the centre of all shots is {group.accuracy_mm:.1f} mm off. Precision: they lie "
        f"{group.precision_mm:.1f} mm from it on average, and at most "
        f"{group.extreme_spread_mm:.1f} mm apart."
    )


def _trends(series: Series) -> str:
    return " ".join(
        f"{rising if trend.direction == 'rising' else falling} as the session went on."
        for trend, rising, falling in (
            (series.hold_radius_trend, "The hold widened", "The hold tightened"),
            (series.score_trend, "Scores rose", "Scores fell"),
        )
        if trend and trend.direction != "none"
    )


def broken_rules(shots: Sequence[Shot]) -> str | None:
    counts = {
        "a trigger error": sum(bool(shot.trigger_error) for shot in shots),
        "too much movement": sum(bool(shot.movement_error) for shot in shots),
    }
    found = [f"{counted(count, 'shot')} had {fault}" for fault, count in counts.items() if count]
    return f"{' and '.join(found)}." if found else None
