"""The lab's pages: one for each model, and one for the whole run."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from quietmark import __version__
from quietmark.core.model import Card, ModelInfo
from quietmark.core.task import Exhibit
from quietmark.lab.data.manifest import Manifest
from quietmark.lab.files import write_text
from quietmark.lab.job import Job, all_jobs
from quietmark.reports.figures import GREY, plot_style, to_svg
from quietmark.reports.page import Section, render_page
from quietmark.reports.spreadsheet import inert
from quietmark.workspace import Workspace

FINDINGS_FILE = "findings.json"
_FEW_ATHLETES = 10
_CAVEAT = "Scores on simulated data show that the code works, not that the model does."

Row = dict[str, Any]


class Item(BaseModel):
    """An exhibit as a page shows it. One with no rows is a figure, in an SVG file of its name."""

    name: str
    caption: str
    rows: list[Row] | None


class Findings(BaseModel):
    """What `evaluate` found for one model."""

    model: ModelInfo
    scope: str
    overview: Row
    items: list[Item]


@plot_style()
def write_model_report(
    card: Card, model: ModelInfo, overview: Row, exhibits: Sequence[Exhibit], job: Job
) -> tuple[Path, list[Path]]:
    """The page's folder, with each table as CSV and each figure as SVG; and the plots for DVC."""
    folder, plots_folder = job.results / "reports" / card.name, job.results / "plots"
    folder.mkdir(parents=True, exist_ok=True)
    plots_folder.mkdir(exist_ok=True)
    items, plots = [], []
    for exhibit in exhibits:
        content, rows = exhibit.content, None
        if isinstance(content, pd.DataFrame):
            rows = _rows(content)
            table = content.assign(data=card.data).map(inert)
            table.to_csv(folder / f"{exhibit.name}.csv", index=False)
        else:
            title = f"{card.name}, {card.data} data"
            content.suptitle(title, x=0.995, ha="right", color=GREY, fontsize=8)
            plots.append(plots_folder / f"{card.name}-{exhibit.name}.png")
            content.savefig(plots[-1], dpi=110)
            (folder / f"{exhibit.name}.svg").write_bytes(to_svg(content))
        items.append(Item(name=exhibit.name, caption=exhibit.caption, rows=rows))

    scope = (
        f"{card.examples} {card.data} examples of {card.athletes} training athlete(s); "
        f"data hash {card.data_hash}; profile {card.profile}."
    )
    if card.data == "simulated":
        scope += f" {_CAVEAT}"
    if card.athletes < _FEW_ATHLETES:
        scope += " With so few athletes, the intervals understate how much others may differ."
    findings = Findings(model=model, scope=scope, overview=overview, items=items)
    write_text(folder / FINDINGS_FILE, findings.model_dump_json())
    page = render_page(card.name, scope, list(_sections(findings, folder)), model)
    write_text(folder / "index.html", page)
    return folder, plots


def write_run_report(workspace: Workspace) -> None:
    """Every model's findings on one page, after an overview."""
    jobs = all_jobs(workspace)
    found = {
        path.parent: Findings.model_validate_json(path.read_bytes())
        for job in jobs
        for path in sorted(job.results.glob(f"reports/*/{FINDINGS_FILE}"))
    }
    overview = pd.DataFrame({each.model.name: each.overview for each in found.values()})
    method = [
        "Each winner has the best score in a cross-validation of the training athletes, with "
        "every search inside the folds. Brackets are 95% intervals from a bootstrap of the groups "
        "that the folds keep whole; differences are resampled in pairs. As the winner is chosen "
        "on these scores, they lean in its favour. The test athletes decide nothing.",
    ]
    if any(each.model.data == "simulated" for each in found.values()):
        method.append(_CAVEAT)
    sections = [
        Section("Overview", method, rows=_rows(overview.reset_index(names="model"))),
        _left_out(jobs),
    ]
    for folder, findings in found.items():
        text = [findings.scope, *findings.model.notes]
        sections += [Section(findings.model.name, text, is_chapter=True)]
        sections += _sections(findings, folder)
    subtitle = (
        f"This run's winners, which need not be the champions. Quietmark {__version__}. Each table "
        "lies as CSV, and each figure as SVG, in results/TASK/reports/NAME."
    )
    write_text(workspace.report, render_page("Model comparison", subtitle, sections))


def _left_out(jobs: Sequence[Job]) -> Section:
    rows = [
        {"task": job.name, "recording": recording, "reason": reason}
        for job in jobs
        if job.manifest.exists()
        for recording, reason in Manifest.read(job).excluded.items()
    ]
    text = "These recordings were excluded." if rows else "No recording was excluded."
    return Section("Exclusions", [text], rows=rows)


def _sections(findings: Findings, folder: Path) -> Iterator[Section]:
    for item in findings.items:
        title = item.name.replace("-", " ").replace("_", " ").capitalize()
        if item.rows is None:
            figure = (folder / f"{item.name}.svg").read_bytes()
            yield Section(title, [item.caption], figures=[figure])
        elif item.rows:
            yield Section(title, [item.caption], rows=item.rows)


def _rows(table: pd.DataFrame) -> list[Row]:
    def shown(cell: Any) -> Any:
        if pd.isna(cell):
            return None
        return float(f"{round(cell, 10):.4g}") if isinstance(cell, float) else cell

    return [
        {str(name).replace("_", " "): shown(cell) for name, cell in row.items()}
        for row in table.to_dict("records")
    ]
