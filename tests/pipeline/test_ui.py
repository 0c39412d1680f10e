"""`quietmark ui`, in a browser and on a port of the user's choice."""

import re

import psutil
import pytest
from playwright.sync_api import expect

from quietmark.processes import is_alive
from tests.workbench import answers, end, free_port, wait_for


@pytest.mark.parametrize(("flags", "shown"), [([], "matching runs"), (["--flows"], "train shot")])
def test_it_opens_on_the_runs_and_ends_when_killed(smoke, browser, tmp_path, flags, shown):
    port = free_port()
    process = smoke.copy_to(tmp_path / "workspace").start("quietmark", "ui", "--port", port, *flags)
    try:
        address = re.search(r"http\S+", process.stdout.readline())[0]
        wait_for(lambda: answers(address))
        with browser.new_context() as context:
            own = f"http://127.0.0.1:{port}/"
            context.route(lambda url: not url.startswith(own), lambda route: route.abort())
            page = context.new_page()
            page.goto(address)
            expect(page.get_by_text(shown).first).to_be_visible()
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        wait_for(lambda: not any(map(is_alive, family)), timeout_s=30)
    finally:
        end(process)
