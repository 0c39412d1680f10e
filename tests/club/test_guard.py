import asyncio
import stat

import httpx
import psutil
import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from websockets.exceptions import InvalidStatus

from quietmark.club import home, limits
from quietmark.club.http.guard import Guard
from quietmark.errors import Refusal
from tests.club.service import KEY


def status_of(key=None, peer="127.0.0.1", method="GET", **request):
    """The guard before a small app, called with no socket."""

    async def echo(request):
        return PlainTextResponse(await request.body())

    async def call():
        app = Guard(Starlette(routes=[Route("/api", echo, methods=[method])]), lambda: key)
        transport = httpx.ASGITransport(app, client=(peer, 1))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as web:
            return (await web.request(method, "/api", **request)).status_code

    return asyncio.run(call())


@pytest.mark.parametrize(
    ("peer", "headers", "status"),
    [
        ("127.0.0.1", {}, 200),
        ("::1", {"host": "[::1]:3000", "origin": "http://[::1]:3000"}, 200),
        ("192.0.2.7", {}, 403),
        ("127.0.0.1", {"host": "rebound.example"}, 403),
        ("127.0.0.1", {"host": "127.0.0.1.rebound.example"}, 403),
        ("127.0.0.1", {"origin": "https://other.example"}, 403),
        ("127.0.0.1", {"origin": "http://localhost:8000"}, 403),
        ("127.0.0.1", {"origin": "null"}, 403),
        ("127.0.0.1", {"sec-fetch-site": "cross-site"}, 403),
    ],
)
def test_without_a_key_only_this_machine_and_this_page_are_served(peer, headers, status):
    assert status_of(peer=peer, headers=headers) == status


def test_a_key_opens_the_service_to_the_network_but_not_to_other_websites():
    headers = {"host": "club.example", "authorization": f"Bearer {KEY}"}
    assert status_of(KEY, "192.0.2.7", headers=headers) == 200
    assert status_of(KEY, "192.0.2.7", headers=headers | {"origin": "http://other.example"}) == 403
    assert status_of(KEY, headers={"authorization": "Bearer é".encode()}) == 401


def test_a_body_past_the_limit_or_left_unfinished_is_refused(monkeypatch):
    async def body(count, pause_s=0):
        for _ in range(count):
            yield b"x" * limits.MB
            await asyncio.sleep(pause_s)

    assert status_of(method="POST", content=body(2)) == 200
    assert status_of(method="POST", content=body(3)) == 413
    assert status_of(method="POST", content=b"x" * (limits.JSON_BYTES + 1)) == 413
    monkeypatch.setattr(limits, "BODY_IDLE_S", 0.01)
    assert status_of(method="POST", content=body(2, pause_s=5)) == 408


def test_a_container_generates_its_key_once(monkeypatch, tmp_path):
    monkeypatch.setenv("QUIETMARK_KEY", "")
    assert home.load_key(tmp_path) is None
    monkeypatch.setenv("BENTOML_CONTAINERIZED", "true")
    assert home.load_key(tmp_path) == home.load_key(tmp_path) != home.load_key(tmp_path / "other")
    assert stat.S_IMODE((tmp_path / "key").stat().st_mode) == 0o600
    monkeypatch.setenv("QUIETMARK_KEY", "short")
    with pytest.raises(Refusal, match="16 or more"):
        home.load_key(tmp_path)


def test_plain_bentoml_serve_listens_on_loopback(club):
    connections = psutil.Process(club.process.pid).net_connections()
    assert {each.laddr.ip for each in connections if each.status == "LISTEN"} == {"127.0.0.1"}


def test_the_key_guards_the_api_the_page_and_the_streams(club):
    wrong = {"Authorization": "Bearer not-the-key-at-all"}
    for path in ("/", "/page/main.js", "/api/athletes", "/openapi.json", "/docs.json"):
        assert club.web.get(path, headers=wrong).status_code == 401
        assert club.web.get(path).status_code == 200
    for path in ("live", "watch"):
        for status, how in (
            (401, {"additional_headers": wrong}),
            (403, {"origin": "https://other.example"}),
        ):
            with pytest.raises(InvalidStatus, match=str(status)), club.socket(path, **how):
                pass


def test_text_is_never_taken_for_a_path_or_an_address(club, samples):
    for text in (str(samples.eog.files[0]), f"{club.address}/readyz"):
        assert "uploaded file" in club.post("quiet-eye", [text], 422)["error"]
        refusal = club.post("quiet-eye", samples.eog.files, 422, releases=text)
        assert "uploaded file" in refusal["error"]


def test_a_file_stays_in_its_folder_whatever_its_name(club, samples):
    content = samples.imu.files[0].read_bytes()[:20_000].rpartition(b"\n")[0]
    kept = club.post("recordings", [("../../" + "ä" * 200 + "|.csv", content)])
    (file,) = (club.data / "recordings" / kept["id"]).rglob("*.csv")
    assert file.read_bytes() == content
    assert club.web.get("/page/%2E%2E%2Fguard.py").status_code == 404
