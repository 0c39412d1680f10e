import pytest

from tests.club.service import KEY, Samples, started


@pytest.fixture(scope="session")
def samples(smoke):
    return Samples(smoke.root / "bento" / "samples")


@pytest.fixture(scope="session")
def club(smoke, tmp_path_factory):
    """The built Bento under plain `bentoml serve`, with a key. Tests share its history."""
    with started(smoke, tmp_path_factory.mktemp("history"), KEY) as service:
        yield service


@pytest.fixture
def page(browser, club):
    """Signed in, at a phone's size. It may throw nothing, and load nothing from elsewhere."""
    context = browser.new_context(base_url=club.address, viewport={"width": 390, "height": 844})
    context.set_default_timeout(60_000)
    context.request.post("/sign-in", headers=club.headers)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    own = (club.address, "data:", "blob:")
    page.on("request", lambda each: each.url.startswith(own) or faults.append(each.url))
    page.goto("/")
    yield page
    is_too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    context.close()
    assert not faults
    assert not is_too_wide
