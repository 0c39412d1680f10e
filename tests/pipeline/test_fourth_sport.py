"""A sport from a package of its own, and a workspace's own discipline, beside the three."""

import pytest
from playwright.sync_api import expect

from quietmark.core.recording import Recording
from quietmark.workspace import Workspace
from tests.club.service import Samples, started
from tests.workbench import Workbench

JUNIOR = "junior-pistol: {title: Juniors, based_on: pistol, trigger_deg: 0.15}\n"


@pytest.fixture(scope="module")
def workbench(built_once, smoke, darts_path):
    def build(folder):
        copy = smoke.copy_to(folder / "workspace")
        copy.environment["PYTHONPATH"] = darts_path
        copy.run("quietmark", "init", ".", "--task", "darts")
        (copy.root / "disciplines.yaml").write_text(JUNIOR)
        copy.run("dvc", "repro")

    return Workbench.at(built_once("four-sports", build) / "workspace", PYTHONPATH=darts_path)


@pytest.fixture(scope="module")
def club(workbench, tmp_path_factory):
    """Without the darts package on its path: the Bento must bring it."""
    with started(Workbench.at(workbench.root), tmp_path_factory.mktemp("history")) as service:
        yield service


@pytest.fixture(scope="module")
def throws(workbench):
    return Recording.open(workbench.root / "bento" / "samples" / "darts").files[0]


def test_it_is_registered_and_served_beside_the_others(workbench, club, throws):
    names = {"darts", "goe-2a", "quiet-eye", "shot-pistol"}
    assert {each["name"] for each in workbench.json("models")} == names
    assert {each["name"] for each in club.get("models")} == names
    printed = workbench.json("darts", throws)
    assert club.post("darts", [throws]) == printed
    assert workbench.json("darts", throws, "--model", "darts:1") == printed
    assert workbench.json("darts", throws, "--model", printed["model"]["hash"]) == printed
    assert "darts" in workbench.run("quietmark", "darts", throws, "--model", "darts:9", fails=True)


def test_the_bento_holds_nothing_that_only_the_lab_runs(workbench):
    tag = Workspace(workbench.root).bento_tag.replace(":", "/")
    code = list((workbench.root.parent / "bentoml" / "bentos" / tag / "src").rglob("*.py"))
    folders = {part for path in code for part in path.parts[path.parts.index("bentos") :]}
    assert {"quietmark_darts", "measuring", "club"} <= folders
    assert not folders & {"training", "paper", "simulation", "lab", "flows"}


def test_the_workspace_s_discipline_reaches_the_bento(workbench, club):
    imu = Samples(workbench.root / "bento" / "samples").imu
    answer = club.post("shots", imu.files, discipline="junior-pistol")
    assert answer == workbench.json("shots", *imu.files, "--discipline", "junior-pistol")
    assert {each["discipline"] for each in answer["series"]} == {"junior-pistol"}


def test_the_page_recognises_keeps_and_streams_it(browser, club, throws):

    kept = club.post("recordings", [throws], athlete="Ana")
    assert kept["task"] == "darts"

    page = browser.new_context(base_url=club.address).new_page()
    page.goto(f"/#/recording/{kept['id']}")
    expect(page.get_by_text("Does the board hang straight?")).to_be_visible()
    page.goto(f"/#/athlete/{kept['athlete_id']}")
    expect(page.get_by_text("Mean miss (mm)").first).to_be_visible()
    page.goto("/#/live")
    page.get_by_role("button", name="Throw some simulated darts").click()
    expect(page.locator("li.shot").first).to_contain_text("mm off.")
    page.context.close()
