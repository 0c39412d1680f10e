"""The body's tilt and tightness in the middle of the flight."""

import numpy as np

from quietmark.goe.measuring.jumps.body import Body, span
from quietmark.goe.measuring.jumps.marks import Marks
from quietmark.goe.measuring.jumps.readings import Estimate, Readings
from quietmark.goe.measuring.skeletons import ANKLES, HIPS, KNEES, SHOULDERS, WRISTS

FIELDS = ("tilt_deg", "arm_spread", "leg_spread")
_TILT_ERROR_DEG, _ARM_ERROR, _LEG_ERROR = 10.0, 0.07, 0.12


def measure_air_position(body: Body, marks: Marks) -> Readings:
    margin_s = 0.2 * marks.duration_s
    air = body.between(marks.takeoff_s + margin_s, marks.landing_s - margin_s)
    if len(air) < 4:
        return dict.fromkeys(FIELDS, "The skater was not seen in the middle of the flight.")
    if air.feet_are_shown.mean() < 0.5:
        return dict.fromkeys(FIELDS, "The skater's feet are outside the picture.")
    length_px = float(np.median(air.length_px))
    shoulders = air.middle_px(SHOULDERS)
    axis = shoulders - (air.middle_px(KNEES) + air.middle_px(ANKLES)) / 2
    tilt_deg = abs(float(np.degrees(np.arctan2(axis[:, 0].mean(), -axis[:, 1].mean()))))

    trunk = shoulders - air.middle_px(HIPS)
    trunk /= span(trunk)[:, None].clip(1e-9)
    wrists = air.pair_px(WRISTS) - shoulders[:, None]
    off_axis_px = wrists[..., 0] * trunk[:, None, 1] - wrists[..., 1] * trunk[:, None, 0]
    # As the body turns, the picture shows on average 2 / pi of a level distance.
    arms = np.pi / 2 * float(np.abs(off_axis_px).mean()) / length_px
    ankles = air.pair_px(ANKLES)
    level_px, upright_px = np.abs(ankles[:, 0] - ankles[:, 1]).mean(axis=0)
    legs = float(np.hypot(np.pi / 2 * level_px, upright_px)) / length_px
    return {
        "tilt_deg": Estimate(tilt_deg, _TILT_ERROR_DEG),
        "arm_spread": Estimate(arms, _ARM_ERROR),
        "leg_spread": Estimate(legs, _LEG_ERROR),
    }
