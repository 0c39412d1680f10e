import shutil
import sys

from tests.workbench import CHECKOUT, Workbench


def test_a_workspace_works_from_an_installed_wheel(tmp_path):
    site = tmp_path / "site"
    workbench = Workbench.at(tmp_path / "workspace", PYTHONPATH=str(site))
    Workbench.at(CHECKOUT).run(
        sys.executable, "-m", "hatchling", "build", "-twheel", "-d", tmp_path
    )
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site, "zip")

    workbench.init()
    where = workbench.run(sys.executable, "-c", "import quietmark; print(quietmark.__file__)")
    assert where.startswith(str(site))
    with workbench.params() as params:
        params["profile"] = "smoke"
    assert "simulated 5 recordings" in workbench.run("dvc", "repro", "simulate@quiet-eye")

    def files(package):
        found = (path.relative_to(package) for path in package.rglob("*.*"))
        return {path for path in found if not {"__pycache__", "template"} & set(path.parts)}

    assert files(site / "quietmark") == files(CHECKOUT / "src" / "quietmark")
