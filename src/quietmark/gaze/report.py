"""The gaze study as one page."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from quietmark.gaze import heat
from quietmark.gaze.answer import GazeLocation, GazeStudy, GroupMean, Location, Measure, percentages
from quietmark.gaze.areas import AREAS
from quietmark.gaze.material import Material
from quietmark.gaze.measures import Measured
from quietmark.reports.figures import new_figure, plot_style
from quietmark.reports.page import Section, render_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MEANINGS = {
    "judging error": "How far a viewer's mark is from the panel's, in grades (Tables 3 and 4).",
    "fixations": "How many fixations a viewing has around take-off (Table 5).",
    "fixation time (ms)": "How long a viewing's fixations last in all (Tables 6 and 7).",
}


@plot_style()
def study_report(study: GazeStudy, material: Material, measured: Sequence[Measured]) -> str:
    demo = ["These viewers are simulated: the page shows the method, and no finding about people."]
    text = [*demo * (study.data == "simulated"), *study.findings(), *study.notes]
    sections = [Section("Summary", text, rows=study.rows())]
    if study.gaze_location:
        sections += _location(study.gaze_location, measured)
    sections += _heat_maps(material, measured)
    for found in study.measures():
        sections += _measure(found)
    method = (
        "The analysis and the table numbers follow Part A of the paper on gaze-guided GOE "
        "prediction. The window runs from 5 s before take-off to 3 s after. Blinks and gaze off "
        "the picture are missing. Intervals are 95% t intervals."
    )
    return render_page("Gaze study", study.scope(), [*sections, Section("Method", [method])])


def _location(location: GazeLocation, measured: Sequence[Measured]) -> Iterator[Section]:
    def row(found: Location) -> dict[str, Any]:
        names = {"role": found.role} | ({} if found.block is None else {"block": found.block})
        others = {"elsewhere": found.elsewhere, "missing": found.missing}
        return names | found.samples | percentages(found) | others

    body = heat.on_the_body(measured)
    text = ["Gaze samples at 60 Hz on each part of the skater, and their shares (Table 8)."]
    if location.test:
        text.append(
            f"Likelihood ratio {location.test.likelihood_ratio:.1f}, Pearson's chi-squared "
            f"{location.test.pearson:.1f}. Neighbouring samples are not independent, so judge "
            "significance by the test over viewers in the summary."
        )
    yield Section(
        "Gaze location",
        text,
        figures=[_shares(location.roles), *([body] if body else [])],
        rows=[row(found) for found in location.roles],
    )
    if len(location.blocks) > len(location.roles):
        yield Section("Gaze location by block", ["Table 9."], rows=list(map(row, location.blocks)))


def _shares(roles: Sequence[Location]) -> "Figure":
    figure, axis = new_figure(height_in=2.4)
    width = 0.8 / len(roles)
    for at, found in enumerate(roles):
        shares = [100 * (found.shares[area] or 0) for area in AREAS]
        axis.bar(np.arange(len(AREAS)) - 0.4 + (at + 0.5) * width, shares, width, label=found.role)
    axis.set_xticks(range(len(AREAS)), AREAS)
    axis.set_ylabel("share of gaze on the skater (%)")
    axis.legend()
    return figure


def _heat_maps(material: Material, measured: Sequence[Measured]) -> Iterator[Section]:
    """The jumps with the lowest, the middle and the highest grade."""
    names = sorted({one.watched.viewing.clip for one in measured})
    names.sort(key=lambda name: np.nan_to_num(material.jumps[name].goe))
    for name in dict.fromkeys(names[at] for at in (0, len(names) // 2, -1)):
        jump = material.jumps[name]
        own = [one for one in measured if one.watched.viewing.clip == name]
        grade = "" if np.isnan(jump.goe) else f", GOE {jump.goe:+.2f}"
        yield Section(
            f"Heat maps: {name}{grade}",
            [f"Gaze within {heat.AROUND_S:g} s of each frame, from {len(own)} viewings."],
            figures=[heat.over_frames(jump, own)],
        )


def _measure(found: Measure) -> Iterator[Section]:
    def number(value: float | None) -> str | None:
        return None if value is None else f"{value:.{found.decimals}f}"

    def row(name: str, group: GroupMean, unit: str = "viewings") -> dict[str, Any]:
        interval = None if group.low is None else f"{number(group.low)} to {number(group.high)}"
        values = {"mean": number(group.mean), "SD": number(group.sd), "95% interval": interval}
        return {"who": name, "over": f"{group.n} {unit}"} | values

    title = found.name.capitalize()
    rows = [row(f"{group.viewer} ({group.role})", group) for group in found.viewers]
    rows += [row(f"every {group.role}", group, "viewers") for group in found.roles]
    if len(found.blocks) > len(found.roles):
        rows += [row(f"{group.role}, block {group.block}", group) for group in found.blocks]
    yield Section(title, [_MEANINGS[found.name]], rows=rows)
    yield Section(
        f"{title}: repeated-measures ANOVA",
        [found.anova.reason] if found.anova.reason else [],
        rows=[
            {
                "effect": effect.effect,
                "F": f"{effect.f:.3f}",
                "df": "{}, {}".format(*effect.df),
                "p": _p(effect.p),
                "partial eta squared": f"{effect.partial_eta_squared:.3f}",
            }
            for effect in found.anova.effects
        ],
    )
    if found.anova.comparisons:
        yield Section(
            f"{title}: Tukey's HSD",
            ["Between roles, p rests on the viewers; the paper's protocol counts the viewings."],
            rows=[
                {
                    "comparison": f"{pair.first} against {pair.second}",
                    "difference": number(pair.difference),
                    "Cohen's d": None if pair.cohens_d is None else f"{pair.cohens_d:.2f}",
                    "p": _p(pair.p),
                    "p, paper protocol": _p(pair.p_paper_protocol),
                }
                for pair in found.anova.comparisons
            ],
        )


def _p(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
