"""The page's files, and signing in."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from quietmark.club.errors import Missing
from quietmark.club.http.guard import COOKIE, PAGE_FOLDER, cookie_for
from quietmark.club.state import TheClub
from quietmark.core.catalogue import all_sports
from quietmark.core.sport import Sport

router = APIRouter()

_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_SIGNED_IN_S = 90 * 24 * 3600


def _files_in(folder: Path, prefix: str = "") -> dict[str, Path]:
    return {prefix + path.name: path for path in folder.glob("*") if path.suffix in _TYPES}


_FILES = _files_in(PAGE_FOLDER)
for _sport in all_sports().values():
    _FILES |= _files_in(_sport.folder / "club" / "page", f"{_sport.name}/")


def view_address(sport: Sport) -> str | None:
    """Of the script by which a sport adds to the page, if it has one."""
    name = f"{sport.name}/view.js"
    return f"/page/{name}" if name in _FILES else None


@router.get("/")
async def index() -> Response:
    return FileResponse(PAGE_FOLDER / "index.html")


@router.get("/page/{name:path}")
async def page_file(name: str) -> Response:
    if name not in _FILES:
        raise Missing("The page has no such file.")
    return FileResponse(_FILES[name], media_type=_TYPES[_FILES[name].suffix])


@router.post("/sign-in")
async def sign_in(request: Request, club: TheClub) -> Response:
    """The guard has checked the key by now."""
    response = Response(status_code=204)
    if club.key:
        response.set_cookie(
            COOKIE,
            cookie_for(club.key),
            max_age=_SIGNED_IN_S,
            secure=request.url.scheme == "https",
            httponly=True,
            samesite="strict",
        )
    return response


@router.post("/sign-out")
async def sign_out() -> Response:
    response = Response(status_code=204)
    response.delete_cookie(COOKIE)
    return response
