"""The `evaluate` stage: scores, plots, the paper's own study, and one report for each model."""

import json
import logging
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from quietmark.core.model import Card, Model, Score
from quietmark.core.task import Exhibit, Task
from quietmark.lab.bench import TrialLog
from quietmark.lab.contest import Contest, Standing
from quietmark.lab.scoring import columns_of, describe
from quietmark.lab.splits import split_unit
from quietmark.reports.figures import BLUE, GREEN, GREY, new_figure
from quietmark.reports.page import Section, render_page
from quietmark.reports.spreadsheet import inert

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)

HARDEST_SHOWN = 10

Scores = Mapping[str, Score]


@dataclass(frozen=True)
class Evaluation:
    card: Card
    test_scores: Mapping[str, Scores]  # by candidate; empty until there is a test athlete
    folder: Path
    plots: Sequence[Path]


def evaluate(contest: Contest, log_trial: TrialLog) -> Evaluation:
    job, model = contest.job, Model(contest.model_folder)
    card, task, bench = model.card, job.task, contest.bench(log_trial)
    standings = contest.standings()
    trials = {standing.candidate: contest.trial(standing) for standing in standings}
    tests = {
        name: pd.read_parquet(path) for name in trials if (path := contest.test_file(name)).exists()
    }
    test_scores = {name: bench.scores(table) for name, table in tests.items()}
    examples, held_out = contest.sides()[0], trials[card.candidate].table
    exhibits = [
        Exhibit(
            "contest",
            f"Cross-validated {task.objective} with 95% intervals, split {card.split}.",
            _contest_figure(task.objective, standings, card.candidate),
        ),
        Exhibit(
            "leaderboard",
            "Every cross-validated score on the training athletes. These choose the winner.",
            _leaderboard({each.candidate: each.cross_validation for each in standings}),
        ),
        *_test_exhibits(tests, test_scores),
        Exhibit(
            "athletes",
            f"{card.candidate}: each training athlete's held-out scores.",
            _scores_by("athlete", task, held_out),
        ),
        Exhibit(
            "hardest-recordings",
            f"{card.candidate}: the recordings with the worst held-out {task.objective}.",
            _scores_by("recording", task, held_out)
            .sort_values(task.objective, ascending=task.higher_is_better, kind="stable")
            .head(HARDEST_SHOWN),
        ),
        *task.plots(held_out, examples),
        *task.study(bench, examples, trials, job.settings("train"), contest.context),
        Exhibit("provenance", "What these figures rest on.", _provenance(contest)),
    ]
    folder = job.results / "reports" / card.name
    plots = _write_exhibits(exhibits, card, folder, job.results / "plots")
    (folder / "index.html").write_text(_report(model, exhibits), encoding="utf-8")
    scores = {
        "data": card.data,
        "winner": card.candidate,
        "split": card.split,
        "cross_validation": {each.candidate: each.cross_validation for each in standings},
        "test": test_scores,
    }
    text = json.dumps(scores, indent=1, default=Score.model_dump)
    (folder / "scores.json").write_text(text, encoding="utf-8")
    log.info("report: %s", (folder / "index.html").relative_to(job.workspace.root))
    return Evaluation(card, test_scores, folder, plots)


def write_metrics(path: Path, objective: str, evaluations: Sequence[Evaluation]) -> None:
    """The file behind `dvc metrics`: cross-validated only, and named after the data behind it."""
    metrics = {
        each.card.name: {each.card.data: {objective: each.card.cross_validation[objective].value}}
        for each in evaluations
    }
    path.write_text(json.dumps(metrics, indent=1), encoding="utf-8")


def _test_exhibits(
    tests: Mapping[str, pd.DataFrame], scores: Mapping[str, Scores]
) -> list[Exhibit]:
    if not tests:
        return []
    table = next(iter(tests.values()))
    caption = (
        f"The winner and the baselines on {table['athlete'].nunique()} test athlete(s), "
        f"{len(table)} examples, resampled by {split_unit(table)} for the intervals. "
        "These decide nothing."
    )
    return [Exhibit("test-athletes", caption, _leaderboard(scores))]


def _leaderboard(scores: Mapping[str, Scores]) -> pd.DataFrame:
    described = {
        candidate: {name: describe(score) for name, score in own.items()}
        for candidate, own in scores.items()
    }
    return pd.DataFrame(described).reset_index(names="score")


def _scores_by(unit: str, task: Task, held_out: pd.DataFrame) -> pd.DataFrame:
    # Some metrics are undefined on so few examples.
    with warnings.catch_warnings(action="ignore"):
        return pd.DataFrame(
            {unit: name, "examples": len(rows)} | task.score(columns_of(rows))
            for name, rows in held_out.groupby(unit)
        )


def _provenance(contest: Contest) -> pd.DataFrame:
    index = pd.concat(side.index for side in contest.sides())
    counts = index.groupby("side", sort=False).agg(
        athletes=("athlete", "nunique"),
        recordings=("recording", "nunique"),
        examples=("recording", "size"),
    )
    origin = contest.origin
    return counts.reset_index().assign(
        data=origin.source,
        data_hash=origin.data_hash,
        code=origin.code,
        seed=contest.job.params.seed,
    )


def _contest_figure(objective: str, standings: Sequence[Standing], winner: str) -> "Figure":
    figure, axes = new_figure(height_in=1.1 + 0.28 * len(standings))
    for row, standing in enumerate(standings):
        score = standing.cross_validation[objective]
        colour = GREEN if standing.candidate == winner else GREY if standing.baseline else BLUE
        axes.plot([score.low, score.high], [row, row], color=colour)
        axes.plot([score.value], [row], "o", color=colour)
    labels = [
        each.candidate + " (baseline)" * each.baseline + " (winner)" * (each.candidate == winner)
        for each in standings
    ]
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel=objective, ylim=(len(labels) - 0.5, -0.5))
    return figure


def _write_exhibits(
    exhibits: Sequence[Exhibit], card: Card, folder: Path, plots_folder: Path
) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    plots_folder.mkdir(parents=True, exist_ok=True)
    plots = []
    for exhibit in exhibits:
        if isinstance(exhibit.content, pd.DataFrame):
            table = exhibit.content.assign(data=card.data).map(inert)
            table.to_csv(folder / f"{exhibit.name}.csv", index=False)
        else:
            title = f"{card.name}, {card.data} data"
            exhibit.content.suptitle(title, x=0.995, ha="right", color=GREY, fontsize=8)
            plots.append(plots_folder / f"{card.name}-{exhibit.name}.png")
            exhibit.content.savefig(plots[-1], dpi=110)
    return plots


def _report(model: Model, exhibits: Sequence[Exhibit]) -> str:
    card = model.card
    sections = [
        Section(
            exhibit.name.replace("-", " ").replace("_", " ").capitalize(),
            [exhibit.caption],
            **(
                {"rows": _rows(exhibit.content)}
                if isinstance(exhibit.content, pd.DataFrame)
                else {"figures": [exhibit.content]}
            ),
        )
        for exhibit in exhibits
    ]
    subtitle = (
        f"{card.examples} {card.data} examples of {card.athletes} training athlete(s); "
        f"data hash {card.data_hash}; profile {card.profile}."
    )
    if card.data == "simulated":
        subtitle += " Scores on simulated data show that the code works, not that the model does."
    return render_page(card.name, subtitle, sections, model.info)


def _rows(table: pd.DataFrame) -> Any:
    def shown(cell: Any) -> Any:
        if pd.isna(cell):
            return None
        return float(f"{cell:.4g}") if isinstance(cell, float) else cell

    return [
        {str(name).replace("_", " "): shown(cell) for name, cell in row.items()}
        for row in table.to_dict("records")
    ]
