"""A clip's jumps beside the coach's notes, which may be newer than the result."""

from dataclasses import dataclass
from pathlib import Path

from quietmark.core.club import Review
from quietmark.goe.answer import GradedJump
from quietmark.goe.club.stored import is_marked_by_options, name_of, stored_jumps
from quietmark.goe.measuring.coach_notes import CoachNote, Sheet, read_coach_notes
from quietmark.goe.measuring.judges_sheet import REDUCTIONS, grade_of
from quietmark.goe.measuring.kept_clip import open_clip
from quietmark.goe.options import Options

# The reduction that each of a jump's sights fills in, at its least.
MEASURED = {"fall": "fall", "hand_or_foot": "hand_down"}
# How far outside a flight a moment may lie and still mean it, as the analysis matches notes.
_SLACK = 0.1
_SAME_MOMENT_S = 0.01


@dataclass(eq=False)
class Listed:
    """A jump, a note that has none, or both."""

    jump: GradedJump | None = None
    note: CoachNote | None = None
    is_marked_by_options: bool = False

    @property
    def marks_s(self) -> tuple[float | None, float | None]:
        note, jump = self.note or CoachNote(), self.jump
        return (
            note.takeoff_s if note.takeoff_s is not None or not jump else jump.takeoff_s,
            note.landing_s if note.landing_s is not None or not jump else jump.landing_s,
        )

    @property
    def span_s(self) -> tuple[float, float]:
        known = [each for each in self.marks_s if each is not None]
        times_s = known or (self.note.times_s if self.note else [])
        return min(times_s), max(times_s)

    @property
    def at_s(self) -> float:
        return round(sum(self.span_s) / 2, 4)

    @property
    def is_struck_out(self) -> bool:
        return bool(self.note and self.note.not_a_jump)

    def meets(self, start_s: float, end_s: float) -> bool:
        first_s, last_s = self.span_s
        if start_s < end_s and first_s < last_s:
            return start_s < last_s and first_s < end_s
        slack_s = max(_SLACK * (last_s - first_s + end_s - start_s), _SAME_MOMENT_S)
        return start_s - slack_s <= last_s and first_s <= end_s + slack_s

    def element(self, review: Review) -> str | None:
        if self.note and self.note.element:
            return name_of(self.note.element)
        # Without a name for the whole clip, the result's can only be one that was taken back.
        has_common_name = review.options.get("element") or review.answer.get("data") != "real"
        return name_of(self.jump.element) if self.jump and has_common_name else None

    def sheet(self) -> tuple[Sheet, bool]:
        """The coach's, or else one with what was measured; and whether it is confirmed."""
        note, jump = self.note or CoachNote(), self.jump
        if own := note.sheet or note.draft:
            return own, note.sheet is not None
        if jump and jump.coach and self.is_marked_by_options:
            return jump.coach, True
        seen = [name for name, sight in MEASURED.items() if jump and getattr(jump, sight)]
        # A fall takes off all that there is to take, hands or no hands.
        seen = ["fall"] if "fall" in seen else seen
        reductions = {name: REDUCTIONS[name].least for name in seen}
        return Sheet(goe=grade_of([], reductions), reductions=reductions), False


def listed_jumps(file: Path, options: Options, review: Review) -> list[Listed]:
    """In order of time. Of two notes on one jump, the later counts, with the earlier's marks."""
    listed = [
        Listed(GradedJump.model_validate(each), None, is_marked_by_options(each, review))
        for each in stored_jumps(review)
    ]
    for note in read_coach_notes(options.jumps, open_clip(file)) if options.jumps else []:
        if not (own := nearest(listed, *Listed(note=note).span_s)):
            listed.append(own := Listed())
        if own.note and note.takeoff_s is None and note.landing_s is None:
            note.takeoff_s, note.landing_s = own.note.takeoff_s, own.note.landing_s
        own.note = note
    return sorted(listed, key=lambda each: each.at_s)


def nearest(listed: list[Listed], start_s: float, end_s: float) -> Listed | None:
    meant = [each for each in listed if each.meets(start_s, end_s)]
    return min(meant, key=lambda each: abs(each.at_s - (start_s + end_s) / 2), default=None)
