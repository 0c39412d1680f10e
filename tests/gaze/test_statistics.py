"""Known answers from the paper's Tables 3 to 8."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from quietmark.gaze.statistics import anova, contingency, regrouping_p, summarise
from quietmark.gaze.study import measure_table

# Each subject's mean and SD over 30 jumps.
TABLE_3 = {
    "judge": [(1.181, 0.662), (0.986, 0.786), (1.010, 0.679)],
    "skater": [(0.871, 0.595), (0.900, 0.668), (0.971, 0.627)],
}
TABLE_6 = {
    "judge": [(5465.833, 1098.456), (6446.333, 1037.293), (6305.867, 859.441)],
    "skater": [(5247.500, 1183.477), (5173.033, 908.389), (5941.400, 1169.816)],
}
# From Table 7: the second video's mean less the first's.
RISE = {"judge": 6253.044 - 5892.311, "skater": 5113.444 - 5794.511}


def viewings(subjects, rise=None):
    """Thirty values for each subject with exactly the published mean, SD and rise."""
    rng = np.random.default_rng(0)
    parts = []
    for role, rows in subjects.items():
        for letter, (mean, sd) in zip("ABC", rows, strict=True):
            shift = np.repeat([-0.5, 0.5], 15) * (rise[role] if rise else 0)
            noise = stats.zscore(rng.normal(size=(2, 15)), axis=1).ravel()
            noise *= np.sqrt((29 * sd**2 - np.sum(shift**2)) / 30)
            who = {"viewer": role + letter, "role": role, "block": np.repeat([1, 2], 15)}
            parts.append(pd.DataFrame(who | {"value": mean + shift + noise}))
    return pd.concat(parts, ignore_index=True)


def test_table_3s_groups_and_intervals_follow_from_its_subjects():
    found = measure_table("judging error", viewings(TABLE_3), 3)
    rows = [(g.mean, g.sd, g.low, g.high) for g in (found.viewers[0], *found.roles)]
    published = [
        (1.181, 0.662, 0.934, 1.428),
        (1.059, 0.107, 0.794, 1.323),
        (0.914, 0.052, 0.786, 1.042),
    ]
    np.testing.assert_allclose(rows, published, atol=0.0015)
    assert (found.anova.effects[0].f, found.anova.effects[0].p) == pytest.approx(
        (4.450, 0.103), rel=0.03
    )


def test_the_anova_and_tukey_of_fixation_duration():
    found = anova(viewings(TABLE_6, RISE))
    assert [effect.df for effect in found.effects] == [(1, 4), (1, 172), (1, 172)]
    np.testing.assert_allclose(
        [(effect.f, effect.p) for effect in found.effects],
        [(2.493, 0.190), (1.113, 0.293), (11.767, 0.001)],
        atol=0.001,
    )
    clear = {(c.first, c.second): c for c in found.comparisons if c.p_paper_protocol < 0.05}
    between = clear.pop(("judge, block 2", "skater, block 2"))
    within = clear.pop(("skater, block 1", "skater, block 2"))
    assert not clear
    assert (between.p_paper_protocol, within.p_paper_protocol) == pytest.approx(
        (0.037, 0.010), abs=0.001
    )
    assert within.p == within.p_paper_protocol
    assert between.p > 0.1  # three viewers a group do not carry it


def test_cohens_d_follows_from_table_7():
    table = viewings(TABLE_6)
    cells = table.groupby(["role", "block"])["value"]
    means = np.array([5892.311, 6253.044, 5794.511, 5113.444])[cells.ngroup()]
    sds = np.array([1062.856, 1085.546, 804.047, 1315.342])[cells.ngroup()]
    found = anova(table.assign(value=means + sds * cells.transform(stats.zscore, ddof=1)))
    assert [round(pair.cohens_d, 3) for pair in found.comparisons[-2:]] == [0.945, 0.625]


def test_table_8():
    found = contingency(np.array([[8857, 17_461, 9183, 2560], [13_130, 15_946, 5333, 909]]))
    assert (round(found.likelihood_ratio, 3), round(found.pearson, 1)) == (2653.828, 2607.1)
    assert (found.df, round(found.cramers_v, 3)) == (3, 0.190)


def test_with_rows_missing_and_no_effect_one_test_in_twenty_is_significant():
    rng = np.random.default_rng(1)
    table = viewings(TABLE_3)
    viewer = pd.factorize(table["viewer"])[0]
    p = []
    for _ in range(150):
        noise = table.assign(value=rng.normal(size=6)[viewer] + rng.normal(size=180))
        kept = noise[rng.random(180) < np.where(viewer == 0, 0.4, 0.9)]
        p.append([effect.p for effect in anova(kept, compare=False).effects])
    assert all(stats.kstest(column, "uniform").pvalue > 0.01 for column in np.transpose(p))


@pytest.mark.parametrize(
    ("rows", "effects", "reason"),
    [
        ("block == 1", ["role"], None),
        ("role == 'judge'", ["block"], "Comparing roles"),
        ("viewer in ('judgeA', 'skaterA')", ["block", "role x block"], "Comparing roles"),
        ("block == 1 or role == 'judge'", [], "saw every block"),
        ("index == 0", [], "several viewings"),
    ],
)
def test_smaller_designs_give_what_they_can(rows, effects, reason):
    found = anova(viewings(TABLE_3).query(rows))
    assert [effect.effect for effect in found.effects] == effects
    assert found.reason is None if reason is None else reason in found.reason


def test_degenerate_input_has_no_test():
    assert not anova(viewings(TABLE_3).assign(value=3.0)).effects
    assert contingency(np.array([[5, 0, 0, 0], [7, 0, 0, 0]])) is None
    assert summarise(np.array([2.0])).low is None


def test_three_against_three_cannot_give_less_than_a_tenth():
    counts = np.array([[10, 90], [12, 88], [11, 89], [90, 10], [88, 12], [91, 9]]) * 1000
    assert regrouping_p(counts, np.repeat(["judge", "skater"], 3)) == (0.1, 0.1)
    assert regrouping_p(counts, np.tile(["judge", "skater"], 3))[0] > 0.1
