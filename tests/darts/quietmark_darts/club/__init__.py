"""Darts at the club: its files, its trend and its labels."""

import pandas as pd

from quietmark.core.club import ClubSide, Labels, TrendPoint, mean_of
from quietmark.readers.tables.table import read_table, write_table


class DartsClub(ClubSide):
    introduction = "How far each dart misses, from a sensor on the wrist."
    kinds = ("throws",)
    lacking = "the coach has not graded it"

    def inspect(self, path):
        if not path.is_file():
            return None
        with path.open("rb") as file:
            if b"wobble" not in file.read(100):
                return None
        table = read_table(path, ["wobble"])
        return {"kind": "throws", "channels": ["wobble"], "simulated": table.simulated}

    def trend_point(self, answer):
        return TrendPoint({"Mean miss (mm)": mean_of(answer["miss_mm"])})

    def labels(self, review):
        if review.mark is None:
            return None
        return Labels([{"miss_mm": abs(review.mark)} for _ in review.answer["miss_mm"]])

    def plain_copy(self, files, options, folder):
        table = read_table(files[0], ["wobble"])
        samples = pd.DataFrame({"wobble": table.numbers("wobble")})
        write_table(folder / "throws.csv", samples, table.simulated)
        return [{"file": "throws.csv"}]


CLUB = DartsClub()
