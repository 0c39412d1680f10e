"""The specialists' gaze study: the paper's Tables 3 to 9 for a folder of viewings."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from quietmark.errors import Refusal
from quietmark.gaze.answer import GazeLocation, GazeStudy, GroupMean, Location, Measure
from quietmark.gaze.areas import AREAS, ELSEWHERE, MISSING
from quietmark.gaze.material import read_material
from quietmark.gaze.measures import HEAVY_LOSS, LEAST_SEEN, Measured, measure
from quietmark.gaze.report import study_report
from quietmark.gaze.statistics import (
    anova,
    contingency,
    regrouping_p,
    summarise,
)


def gaze_study(folder: Path) -> GazeStudy:
    """`folder` holds study.csv and clips.csv, or `video` and `gaze` recording folders."""
    material = read_material(Path(folder))
    measured = [measure(one, material.jumps[one.viewing.clip]) for one in material.watched]
    if not measured:
        raise Refusal(" ".join([f"{folder} has no viewing to study.", *material.left_out]))
    table = pd.DataFrame(
        {
            "viewer": one.watched.viewer,
            "role": one.watched.role,
            "clip": one.watched.viewing.clip,
            "block": one.watched.viewing.block,
            "error": one.error,
            "fixations": one.fixations,
            "fixation_ms": one.fixation_ms,
        }
        for one in measured
    )
    if table["fixations"].isna().all():
        raise Refusal(
            f"No viewing has gaze on the picture for {LEAST_SEEN:.0%} of the time around take-off. "
            "Check start_s, and where the picture sat on the screen (left_px, top_px, zoom)."
        )
    simulated = any(one.viewing.gaze.simulated for one in material.watched)
    study = GazeStudy(
        model=None,
        data="simulated" if simulated else "real",
        viewers=table["viewer"].nunique(),
        clips=len({one.viewing.clip for one in material.watched}),
        viewings=len(table),
        judging_error=measure_table("judging error", table.assign(value=table["error"]), 3),
        fixation_count=measure_table("fixations", table.assign(value=table["fixations"]), 2),
        fixation_duration_ms=measure_table(
            "fixation time (ms)", table.assign(value=table["fixation_ms"]), 0
        ),
        gaze_location=_gaze_location(table, measured),
        notes=[*material.left_out, *_notes(table, measured)],
    )
    study._draw = partial(study_report, material=material, measured=measured)
    study._source = str(folder)
    study._viewings = table.rename(columns={"error": "judging_error"})
    return study


def measure_table(name: str, table: pd.DataFrame, decimals: int) -> Measure | None:
    table = table.dropna(subset="value")
    if table.empty:
        return None

    def groups(rows: pd.DataFrame, *keys: str) -> list[GroupMean]:
        return [
            GroupMean(**dict(zip(keys, names, strict=True)), **dict(summarise(values.to_numpy())))
            for names, values in rows.groupby(list(keys))["value"]
        ]

    means = table.groupby(["role", "viewer"], as_index=False)["value"].mean()
    return Measure(
        name=name,
        decimals=decimals,
        viewers=groups(table, "role", "viewer"),
        roles=groups(means, "role"),
        blocks=groups(table, "role", "block"),
        anova=anova(table),
    )


def _gaze_location(table: pd.DataFrame, measured: list[Measured]) -> GazeLocation | None:
    codes = [*range(len(AREAS)), ELSEWHERE, MISSING]
    counts = pd.DataFrame.from_dict(
        {
            row: [int(np.sum(one.areas == code)) for code in codes]
            for row, one in enumerate(measured)
            if one.areas is not None
        },
        orient="index",
        columns=[*AREAS, "elsewhere", "missing"],
    )
    if counts.empty:
        return None

    def totals(*keys: str) -> pd.DataFrame:
        return counts.groupby([table[name] for name in keys]).sum()

    def location(role: str, block: int | None, row: pd.Series) -> Location:
        samples = row[list(AREAS)]
        return Location(
            role=role,
            block=block,
            samples=samples.to_dict(),
            shares=(samples / samples.sum()).to_dict() if samples.any() else dict.fromkeys(AREAS),
            elsewhere=row["elsewhere"],
            missing=row["missing"],
        )

    test = contingency(totals("role")[list(AREAS)].to_numpy())
    by_viewer = totals("role", "viewer")[list(AREAS)]
    by_viewer = by_viewer[by_viewer.any(axis=1)]
    roles = by_viewer.index.get_level_values("role").to_numpy()
    p, least_p = regrouping_p(by_viewer.to_numpy(), roles) if test else (None, None)
    return GazeLocation(
        roles=[location(role, None, row) for role, row in totals("role").iterrows()],
        blocks=[
            location(role, block, row) for (role, block), row in totals("role", "block").iterrows()
        ],
        test=test,
        p_over_viewers=p,
        least_p_over_viewers=least_p,
    )


def _notes(table: pd.DataFrame, measured: list[Measured]) -> Iterator[str]:
    def some(count: int) -> str:
        return "All viewings" if count == len(table) else f"{count} of {len(table)} viewings"

    if count := int(table["error"].isna().sum()):
        yield f"{some(count)} have no judging error: it needs the viewer's mark and the clip's goe."
    if count := int(table["fixations"].isna().sum()):
        yield (
            f"{some(count)} have gaze on the picture for under {LEAST_SEEN:.0%} of the window, "
            "so their fixations are not counted."
        )
    if lost := [one.lost_share for one in measured if one.lost_share > HEAVY_LOSS]:
        yield (
            f"{some(len(lost))} have lost over {HEAVY_LOSS:.0%} of their gaze samples "
            f"({np.mean(lost):.0%} on average). Gaps shorter than a blink are bridged, and the "
            "fixation times are less certain."
        )
    if count := sum(one.areas is None for one in measured):
        yield (
            f"{some(count)} have no gaze location: it needs boxes around the skater, or an export "
            f"with areas named {', '.join(AREAS)}."
        )
    short_s = [one.window_s for one in measured if one.window_s < 7.9]
    if short_s:
        yield (
            f"{some(len(short_s))} are of clips that lack 5 s before take-off or 3 s after; their "
            f"fixations are counted over {np.mean(short_s):.1f} s on average, not 8 s."
        )
    if 0 < (count := sum(one.own_fixations for one in measured)) < len(table):
        yield (
            f"{some(count)} use the tracker's fixations and the rest use detected ones, "
            "which may not be comparable."
        )
