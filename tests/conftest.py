import os
from pathlib import Path

import pytest
from hypothesis import settings

import quietmark  # noqa: F401  (turns the libraries' usage reports off)

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("QUIETMARK_REAL_DATA", default))
    if not folder.is_dir():
        pytest.skip("the public recordings are absent: set QUIETMARK_REAL_DATA")
    return folder.resolve()
