"""Stands before every route and stream: who may call, from where, and with how much."""

import asyncio
import hmac
import ipaddress
import re
from collections.abc import Callable
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quietmark.club import limits

COOKIE = "quietmark"
PAGE_FOLDER = Path(__file__).parents[1] / "page"
# Health checks and the sign-in form's own files, which say nothing about the club.
_OPEN = {"/livez", "/healthz", "/readyz", "/page/sign-in.js", "/page/style.css", "/page/icon.svg"}
_LOCAL_HOST = re.compile(r"(localhost|127\.\d+\.\d+\.\d+|\[::1\])(:\d+)?")
_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    b"content-security-policy": _POLICY.encode(),
    b"cross-origin-resource-policy": b"same-origin",
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-store",
}


def cookie_for(key: str) -> str:
    """What a browser keeps instead of the key. A new key signs every browser out."""
    return hmac.digest(key.encode(), b"quietmark page", "sha256").hex()


class Guard:
    def __init__(self, app: ASGIApp, get_key: Callable[[], str | None]) -> None:
        self._app, self._get_key = app, get_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        refusal = self._refusal(connection)
        if scope["type"] == "websocket":
            return await (refusal or self._app)(scope, receive, send)
        media_type = connection.headers.get("content-type", "")
        is_upload = media_type.startswith("multipart/form-data") and scope["method"] == "POST"
        most_bytes = limits.UPLOAD_BYTES if is_upload else limits.JSON_BYTES
        if int(connection.headers.get("content-length", 0)) > most_bytes:
            refusal = refusal or _error(413, _too_large(most_bytes))
        return await (refusal or self._app)(scope, _bounded(receive, most_bytes), _protected(send))

    def _refusal(self, connection: HTTPConnection) -> Response | None:
        key, path = self._get_key(), connection.scope["path"]
        if key is None and not _is_local(connection):
            return _error(
                403,
                "Without a key, Quietmark answers only its own machine, at 127.0.0.1 or localhost. "
                "To share it, start it with QUIETMARK_KEY=generate.",
            )
        if _is_cross_site(connection):
            return _error(403, "Another website may not use this service.")
        if key is None or path in _OPEN or _has_key(connection, key):
            return None
        if path == "/":
            return HTMLResponse((PAGE_FOLDER / "sign-in.html").read_bytes(), 401)
        refusal = _error(401, "The key is missing or wrong. Send it as: Authorization: Bearer KEY")
        refusal.headers["www-authenticate"] = "Bearer"
        return refusal


def _is_local(connection: HTTPConnection) -> bool:
    """The name counts too: a website can point its own name at 127.0.0.1."""
    try:
        peer = ipaddress.ip_address(connection.client.host if connection.client else "")
    except ValueError:
        return False
    host = connection.headers.get("host", "").lower()
    is_loopback = (getattr(peer, "ipv4_mapped", None) or peer).is_loopback
    return is_loopback and bool(_LOCAL_HOST.fullmatch(host))


def _is_cross_site(connection: HTTPConnection) -> bool:
    headers = connection.headers
    if "origin" in headers:
        return headers["origin"].partition("://")[2].lower() != headers.get("host", "").lower()
    # Images and links send no Origin. Another site may link to the page, and to nothing else.
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return is_foreign and connection.scope["path"] != "/"


def _has_key(connection: HTTPConnection, key: str) -> bool:
    if given := connection.headers.get("authorization"):
        return hmac.compare_digest(given.encode(), f"Bearer {key}".encode())
    cookie = connection.cookies.get(COOKIE, "")
    return hmac.compare_digest(cookie.encode(), cookie_for(key).encode())


def _bounded(receive: Receive, most_bytes: int) -> Receive:
    """A body that states no length is counted as it comes."""
    received, is_whole = 0, False

    async def bounded() -> Message:
        nonlocal received, is_whole
        try:
            async with asyncio.timeout(None if is_whole else limits.BODY_IDLE_S):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, "The upload stopped half-way. Send it again.") from None
        received += len(message.get("body", b""))
        is_whole = not message.get("more_body")
        if received > most_bytes:
            raise HTTPException(413, _too_large(most_bytes))
        return message

    return bounded


def _protected(send: Send) -> Send:
    async def protected(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = list((_HEADERS | dict(message.get("headers", []))).items())
        await send(message)

    return protected


def _too_large(most_bytes: int) -> str:
    return f"The request is over {most_bytes // limits.MB:,} MB. Send a shorter recording."


def _error(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)
