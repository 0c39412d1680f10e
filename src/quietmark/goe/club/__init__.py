"""Jumps at the club: their files, their trend, their labels and the frames that a coach marks."""

from collections.abc import Sequence
from pathlib import Path

from quietmark.core.club import AnswerJson, ClubSide, Labels, Review, Row, TrendPoint
from quietmark.goe.club.previews import PREVIEWS
from quietmark.goe.options import Options

_TREND = {"GOE": "goe", "Air time (s)": "air_time_s", "Height (m)": "height_m"}


class GoeClub(ClubSide):
    introduction = "A skating jump's air time, height and Grade of Execution, from a video clip."
    kinds = ("video",)
    lacking = "it needs both marks and the coach's own grade"
    export_note = "Where a clip's element is Unnamed, first write its ISU code in goe.csv."
    previews = PREVIEWS

    def trend_point(self, answer: AnswerJson) -> TrendPoint:
        return TrendPoint({label: answer[name] for label, name in _TREND.items()})

    def labels(self, review: Review) -> Labels | None:
        if review.mark is None or not {"takeoff_s", "landing_s"} <= review.options.keys():
            return None
        return Labels(options={"goe": review.mark})

    def plain_copy(self, files: Sequence[Path], options: Options, folder: Path) -> list[Row]:
        from quietmark.goe.club.export import plain_copy

        return plain_copy(files, options, folder)


CLUB = GoeClub()
