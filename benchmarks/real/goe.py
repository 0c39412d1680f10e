"""What can be checked of GOE on real data: protocols, and one judge's error.

python benchmarks/real/goe.py DATA
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from quietmark.goe.measuring.grades import jumps_in, panel_grade
from quietmark.lab.training.scoring import bootstrap
from quietmark.readers.skating.isu_protocol import read_protocol

JUDGES = [f"J{number}" for number in range(1, 10)]


def prepare(data: Path, inbox: Path) -> list[list[str]]:
    """No public set pairs a jump's video with its grade, so nothing is trained."""
    return []


def score(data: Path, inbox: Path | None = None, workspace: Path | None = None) -> dict:
    folder = data / "skating" / "isu_protocols"
    jumps = pd.read_csv(folder / "jumps.csv")
    return {
        "data": "real: ISU protocols",
        "protocols": {path.name: protocol(path, jumps) for path in sorted(folder.glob("pdf/*"))},
        "one_judge_on_solo_2a": one_judge(jumps),
    }


def protocol(path: Path, jumps: pd.DataFrame) -> dict:
    event = jumps[jumps["event"] == path.name.split("_")[0]]
    known = event.query("category == 'women' and is_short_program == 1")
    columns = ["tes", "element_no", "goe_points", "panel_grade", *JUDGES]
    published = Counter(known[columns].itertuples(index=False, name=None))
    programmes = read_protocol(path)
    read = Counter(
        (programme.technical_score, each.number, each.goe_points, grade, *each.marks)
        for programme in programmes
        for each in programme.elements
        if jumps_in(each.code) and each.marks
        for grade in [round(panel_grade(np.array(each.marks)), 4)]
    )
    gaps = [sum(e.score for e in each.elements) - each.technical_score for each in programmes]
    return {
        "programmes": len(programmes),
        "summing_to_their_technical_score": int(np.sum(np.abs(gaps) < 0.005)),
        "jumps_read": read.total(),
        "jumps_published": published.total(),
        "jumps_matching": (read & published).total(),
    }


def one_judge(jumps: pd.DataFrame) -> dict:
    """Each judge against the trimmed mean of the other eight."""
    solo = jumps[jumps["element"].str.fullmatch(r"2A[<q*]*")]
    marks = solo[JUDGES].to_numpy(float)
    misses = [
        marks[:, judge] - np.sort(np.delete(marks, judge, axis=1))[:, 1:-1].mean(axis=1)
        for judge in range(len(JUDGES))
    ]
    table = pd.DataFrame({"group": solo["skater"], "squared": np.square(misses).mean(axis=0)})
    scores = bootstrap(lambda columns: {"rmse": np.sqrt(columns["squared"].mean())}, table, 0)
    return {"jumps": len(solo), "rmse": scores["rmse"].model_dump()}


if __name__ == "__main__":
    print(json.dumps(score(Path(sys.argv[1])), indent=2))
