"""`pscls-client open`."""

import os
import subprocess
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from proteins import TWO, inline
from pscls_server.lab import Lab
from pscls_server.operations import annotations, jobs
from pscls_server.operations.access import EMBEDDED
from pscls_server.settings import Settings
from servers import PROGRAMS, until


@pytest.fixture
def shown(tmp_path, monkeypatch):
    """What the user's browser is asked to show."""
    script, file = tmp_path / "browser", tmp_path / "shown"
    script.write_text(f'#!/bin/sh\necho "$1" > {file}\n')
    script.chmod(0o700)
    monkeypatch.setenv("BROWSER", os.fspath(script))
    return lambda: until(lambda: file.exists() and file.read_text().strip())


@pytest.fixture
def link(shown):
    command = [PROGRAMS / "pscls-client", "open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip()
        process.terminate()
    assert process.returncode == 0


def test_with_a_server_it_opens_that_address(run, shown):
    address = "https://lab.invalid"
    assert run("open", "--server", address).stdout.strip() == address == shown()


def test_the_link_lets_one_browser_in_and_nothing_else_does(link):
    origin, site = f"http://{urlsplit(link).netloc}", link.partition("/enter")[0]
    assert origin.startswith("http://127.0.0.1:")
    options = {"follow_redirects": True, "trust_env": False}
    with httpx.Client(**options) as owner, httpx.Client(**options) as other:
        for address in (origin, f"{origin}/api/v1/jobs", f"{site}/jobs", f"{link}é"):
            assert other.get(address).status_code == 401
        assert site.removeprefix(origin) not in other.get(origin).text
        assert other.get(f"{site}/api/v1/jobs").status_code == 404
        assert owner.get(link).status_code == 200
        assert other.get(link).status_code == 401
        assert owner.get(link).status_code == 200
        assert [origin + cookie.path for cookie in owner.cookies.jar] == [site]


def test_it_runs_the_jobs_submitted_there_and_no_others(page, link, shown, home, monkeypatch):
    lab = Lab(Settings(home))
    monkeypatch.setattr(lab.workers, "announce", lambda job_id: None)
    elsewhere = annotations.submit(lab, EMBEDDED, [inline(TWO)])

    assert urlsplit(link).query not in shown()
    page.goto(shown(), wait_until="commit")
    page.locator("textarea").fill(TWO)
    page.get_by_role("button", name="Annotate").click()
    page.get_by_role("link", name="mb", exact=True).click()
    expect(page.locator(".figures .class")).to_have_text("all-alpha")
    assert jobs.show(lab, EMBEDDED, elsewhere["id"])["state"] == "queued"
    lab.close()
