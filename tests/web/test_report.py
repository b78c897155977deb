"""The report, opened as a file."""

import pytest
from playwright.sync_api import expect

from pscls_server.errors import NotFound
from pscls_server.operations.access import EMBEDDED, Caller, Role
from pscls_server.web.report import report


@pytest.fixture
def address(site, tmp_path):
    file = tmp_path / "report.html"
    file.write_text("".join(report(site.lab, EMBEDDED, site.job["id"])), encoding="utf-8")
    return file.as_uri()


def test_the_command_writes_one_without_a_server(run, inputs, tmp_path):
    run("annotate", inputs / "clean.fasta", "--report", "out.html")
    text = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert '<span class="id">ubq</span>' in text
    assert "The files compared" not in text


def test_it_is_refused_before_it_starts(site):
    with pytest.raises(NotFound):
        report(site.lab, Caller("bob", Role.MEMBER), site.job["id"])


def test_it_loads_nothing_else_and_fits_a_phone(page, address):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(address)
    assert asked == [address]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_its_script_draws_the_rows_that_the_template_does(browser, page, address, site):
    page.goto(address)
    expect(page.get_by_role("status")).to_have_text("1–100 of 124")
    expect(page.locator(".id").nth(2)).to_have_text(site.markup)
    with browser.new_context(java_script_enabled=False) as context:
        plain = context.new_page()
        plain.goto(address)
        drawn = [tab.inner_html("#proteins tbody").split() for tab in (page, plain)]
    assert "".join(drawn[0]) == "".join(drawn[1])


def test_it_pages_sorts_and_filters(page, address):
    page.goto(address)
    ids = page.locator("#proteins .id")
    page.get_by_role("button", name="Next").click()
    expect(ids).to_have_text([f"copy{number}" for number in range(95, 119)])
    page.get_by_role("button", name="Length").click()
    expect(ids.first).to_contain_text("short")
    page.get_by_role("button", name="Length").click()
    expect(ids.first).to_have_text("mb")
    page.get_by_label("Search").fill("COPY118")
    expect(ids).to_have_text(["copy118"])
    page.locator("[name=class]").select_option("skipped")
    expect(page.get_by_role("status")).to_contain_text("No protein matches")


def test_it_compares_the_files(page, address, site):
    page.goto(address)
    header, *rows = (row.split("\t") for row in page.locator("#comparison tr").all_inner_texts())
    alpha = next(index for index, title in enumerate(header) if "all-alpha" in title)
    found = [(row[0], row[1], row[alpha]) for row in rows]
    assert found == [(site.markup, "4", "50.0%"), ("copies.fasta", "119", "100.0%")]
