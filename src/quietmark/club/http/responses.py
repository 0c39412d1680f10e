"""Responses that are not JSON."""

from typing import Any

from fastapi import Response

# A report holds its own styles and plots, and may load nothing. Its own policy, which applies as
# well, names the one script that it may run.
_REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
    "frame-ancestors 'none'"
)


def described(media_type: str) -> dict[str, Any]:
    """A route's arguments for the OpenAPI description."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


def saved_as(name: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{name}"'}


def csv_response(content: bytes | str, name: str) -> Response:
    return Response(content, media_type="text/csv", headers=saved_as(f"{name}.csv"))


def report_response(html: str) -> Response:
    headers = {"content-security-policy": _REPORT_POLICY}
    return Response(html, media_type="text/html", headers=headers)
