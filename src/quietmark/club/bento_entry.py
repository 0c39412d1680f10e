"""A Bento's `service.py`. Its own copy of Quietmark and the champions lie beside it."""

import sys
from pathlib import Path

BUNDLE = Path(__file__).parent
sys.path.insert(0, str(BUNDLE))
# BentoML first tries the tag `quietmark:VERSION` as an import, which finds an installed Quietmark
# where there is one.
sys.modules.pop("quietmark", None)

from quietmark.club.service import create_service  # noqa: E402

Quietmark = create_service(BUNDLE / "champions")
