"""The main journeys, in Chromium against a real server."""

import pytest
from playwright.sync_api import expect

from proteins import TWO, UBIQUITIN, table, two_families
from pscls_server.operations.uploads import MAX_REQUEST_BYTES

from .browsers import sign_in


@pytest.fixture
def ada(page, server):
    sign_in(page, server.url, server.token("ada"))
    return page


def press(page, role, name):
    page.get_by_role(role, name=name, exact=True).click()


def listed(page):
    page.wait_for_selector("#proteins")
    return page.locator("#proteins .id")


def test_from_pasted_sequences_to_a_protein_by_keyboard(ada):
    def tab_to(control):
        for _ in range(40):
            ada.keyboard.press("Tab")
            if control.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"the keyboard does not reach {control}")

    tab_to(ada.locator("textarea"))
    ada.keyboard.insert_text(TWO)
    tab_to(ada.get_by_role("button", name="Annotate"))
    ada.keyboard.press("Enter")
    expect(listed(ada)).to_have_text(["ubq", "mb"])

    tab_to(ada.get_by_role("link", name="TSV", exact=True))
    with ada.expect_download() as download:
        ada.keyboard.press("Enter")
    assert [row["id"] for row in table(download.value.path().read_text())] == ["ubq", "mb"]

    tab_to(ada.get_by_label("Search"))
    ada.keyboard.type("myo\n")
    expect(listed(ada)).to_have_text(["mb"])
    tab_to(listed(ada))
    ada.keyboard.press("Enter")
    expect(ada.locator(".figures .class")).to_have_text("all-alpha")


def test_a_link_leads_through_sign_in_to_its_page(page, server, site):
    sign_in(page, f"{server.url}{site.results}?search=ubiquitin", server.token("ada"))
    expect(listed(page)).to_have_text(["ubq"])


def test_the_example_runs(ada):
    press(ada, "link", "Fill in an example")
    press(ada, "button", "Annotate")
    expect(listed(ada)).to_have_count(4)


def test_a_dropped_file_is_annotated(ada):
    ada.evaluate(
        """text => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([text], "dropped.fasta"));
          document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
        }""",
        TWO,
    )
    press(ada, "button", "Annotate")
    expect(listed(ada)).to_have_text(["ubq", "mb"])
    expect(ada.locator("h1")).to_have_text("dropped.fasta")


def test_a_file_larger_than_a_request_goes_up_in_pieces(ada, tmp_path):
    names = [f"p{number}" for number in range(MAX_REQUEST_BYTES // 2**20)]
    records = (f">{name}\n{UBIQUITIN}\n;{'x' * 2**20}\n" for name in names)
    (tmp_path / "large.fasta").write_text("".join(records))
    ada.locator("[name=files]").set_input_files(tmp_path / "large.fasta")
    press(ada, "button", "Annotate")
    expect(listed(ada)).to_have_text(names)


def test_a_file_is_annotated_without_javascript(browser, server, inputs):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        sign_in(page, server.url, server.token("ada"))
        page.locator("[name=files]").set_input_files(inputs / "same_gzip.fasta.gz")
        press(page, "button", "Annotate")
        expect(listed(page)).to_have_text(["ubq", "mb"])


def test_from_a_dataset_to_a_model_and_a_benchmark(ada, tmp_path):
    (tmp_path / "families.fasta").write_text(two_families())
    press(ada, "link", "Datasets")
    ada.get_by_label("Name", exact=True).fill("families")
    ada.get_by_label("Labelled proteins").set_input_files(tmp_path / "families.fasta")
    press(ada, "button", "Upload")
    ada.get_by_label("The model").fill("sorter")
    dataset = ada.url
    press(ada, "button", "Train")
    press(ada, "link", "See the model")
    press(ada, "link", "Annotate with it")
    ada.locator("textarea").fill(UBIQUITIN)
    press(ada, "button", "Annotate")
    expect(listed(ada)).to_have_count(1)
    expect(ada.locator("#proteins .class")).to_have_text("grasp")

    ada.goto(dataset)
    press(ada, "button", "Benchmark")
    press(ada, "link", "See the result")
    press(ada, "link", "families")
    expect(ada.locator(".board.nested td.numeric")).to_have_text("100.0%")


def test_every_page_fits_a_phone_loads_its_images_and_labels_its_fields(ada, server, site):
    ada.set_viewport_size({"width": 360, "height": 740})
    for address in site.pages:
        ada.goto(server.url + address)
        assert ada.evaluate("document.documentElement.scrollWidth") == 360, address
        assert ada.evaluate("[...document.images].every(image => image.naturalWidth)"), address
        fields = ada.locator("input:not([type=hidden]), select, textarea")
        assert fields.evaluate_all("fields => fields.every(field => field.labels.length)"), address


def test_markup_in_a_header_stays_text(ada, server, site):
    ada.goto(server.url + site.results)
    expect(ada.locator(".description").nth(2)).to_have_text(site.markup)
    listed(ada).nth(2).click()
    expect(ada.locator("h1")).to_have_text(site.markup)
    assert site.markup in ada.title()
