"""A Bento's `service.py`. Its own copy of Quietmark and the champions lie beside it."""

import sys
from pathlib import Path

BUNDLE = Path(__file__).parent
sys.path.insert(0, str(BUNDLE))

from quietmark.club.service import create_service  # noqa: E402

Quietmark = create_service(BUNDLE / "champions")
