"""What the pages hold, and how they refuse."""

import io
import re
from dataclasses import replace

import pytest

from proteins import TWO, UBIQUITIN, ended, table, two_families
from pscls.classes import colours
from pscls.models.model import Model
from pscls_server.operations import leaderboard, models, uploads
from pscls_server.operations.access import EMBEDDED


@pytest.fixture
def ada(visitor):
    return visitor("ada")


def ids(response):
    return re.findall(r'class="id"[^>]*>(.*?)<', response.text)


def job_of(response):
    assert response.status_code == 303, response.text
    return {"id": int(response.location.removeprefix("/jobs/"))}


def test_every_page_has_the_policy_and_names_no_other_host(site, ada):
    for address in [*site.pages, "/sign-in", "/nowhere"]:
        response = ada.get(address)
        assert response.status_code == (404 if address == "/nowhere" else 200), address
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert "://" not in response.text
        assert "<img/src" not in response.text and "<i>&" not in response.text


def test_the_table_searches_sorts_filters_and_pages(site, ada):
    def listed(**query):
        return ids(ada.get(site.results, query_string=query))

    assert len(listed()) == 100
    assert listed(offset=100) == [f"copy{number}" for number in range(95, 119)]
    assert listed(search="UBIQUITIN", sort="", min_confidence="") == ["ubq"]
    assert listed(sort="length")[0].startswith("short")
    assert listed(sort="-id")[0] == "ubq"
    assert len(listed(**{"class": "skipped"})) == 1
    assert "No protein matches" in ada.get(f"{site.results}?search=%25").text
    assert 'href="?sort=id&amp;offset=100#table"' in ada.get(f"{site.results}?sort=id").text


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/jobs/1?search=%00", 422),
        ("/jobs/1?offset=99999999999999999999", 422),
        ("/jobs/1?min_confidence=nan", 422),
        ("/jobs/1?sort=secret", 422),
        ("/jobs/1/results?format=npz", 422),
        ("/jobs/99999999999999999999", 404),
        ("/jobs/1/proteins/999", 404),
        ("/jobs/1/proteins/4/plot", 422),
        ("/jobs/1/proteins/4/pssm", 404),
        ("/datasets/a%00", 422),
        ("/models/esm:99999999999999999999", 404),
        ("/benchmarks/1/plot?kind=k", 422),
        ("/sign-out", 405),
    ],
)
def test_a_bad_address_gets_a_page_that_says_why(ada, address, status):
    response = ada.get(address)
    assert (response.status_code, response.mimetype) == (status, "text/html")
    assert re.search('role="alert">[^<]{10}', response.text)


def test_downloads_are_the_apis_and_hold_no_formula(site, ada):
    links = re.findall(r'href="([^"]*/results\?[^"]*)"', ada.get(site.results).text)
    assert len(links) == 6
    for link in links:
        api = ada.get(f"/api/v1{link}", headers={"Authorization": f"Bearer {ada.token}"})
        assert (api.status_code, api.data) == (200, ada.get(link).data)
    row = table(ada.get(f"{site.results}/results?format=csv").text, ",")[3]
    assert (row["id"], row["description"]) == ("'=1+1", "'@SUM(A1)")


def test_a_profiles_job_offers_only_the_formats_that_it_has(ada):
    (link,) = re.findall(r'href="([^"]*/results\?[^"]*)"', ada.get("/jobs/2").text)
    assert ada.get(link).mimetype == "application/zip"


def test_a_form_sent_twice_makes_one_job_and_a_changed_one_another(site, ada):
    def send(nonce, text):
        upload = io.BytesIO(text.encode()), "in.fasta"
        job = job_of(ada.post("/", data={"nonce": nonce, "files": upload}))
        return ended(site.lab, job)["id"]

    first = send("a", TWO)
    assert send("a", TWO) == first
    assert len({first, send("b", TWO), send("a", UBIQUITIN)}) == 3


@pytest.mark.parametrize(
    ("form", "status", "reason"),
    [
        ({"sequences": " "}, 422, "at least one sequence"),
        ({"sequences": ">gene\n" + "ACGT" * 50}, 422, "DNA"),
        ({"sequences": f">a\0\n{UBIQUITIN}"}, 422, "NUL"),
        ({"sequences": UBIQUITIN, "model": "absent"}, 404, "absent"),
    ],
)
def test_a_refused_form_comes_back_with_its_text(ada, form, status, reason):
    response = ada.post("/", data=form)
    assert response.status_code == status
    assert reason in re.search('role="alert">(.*?)<', response.text)[1]
    assert form["sequences"].replace(">", "&gt;") + "</textarea>" in response.text


def test_a_megabyte_can_be_pasted_and_a_request_past_the_limit_is_refused(site, ada):
    pasted = f">a {'x' * 50_000}\n{UBIQUITIN}\n" * 20
    assert ended(site.lab, job_of(ada.post("/", data={"sequences": pasted})))["records"] == 20
    too_much = {"CONTENT_LENGTH": str(uploads.MAX_REQUEST_BYTES + 1)}
    response = ada.post("/", data={"sequences": "x"}, environ_overrides=too_much)
    assert response.status_code == 413
    assert "in pieces" in response.text


def test_a_waiting_job_can_be_cancelled_and_retried(site, ada, monkeypatch):
    with monkeypatch.context() as paused:
        paused.setattr(site.lab.workers, "announce", lambda job_id: None)
        response = ada.post("/", data={"sequences": UBIQUITIN})
    waiting = ada.get(response.location).text
    assert "Waiting for its turn" in waiting
    assert 'http-equiv="refresh"' in waiting
    assert "Retry" in ada.post(f"{response.location}/cancel", follow_redirects=True).text
    ended(site.lab, job_of(ada.post(f"{response.location}/retry")))
    assert len(ids(ada.get(response.location))) == 1


def test_a_protein_is_drawn_in_the_colours_of_the_plots(site, ada):
    text = ada.get(f"{site.results}/proteins/1").text
    colour = colours(["all-alpha"])["all-alpha"]
    assert re.search(rf'fill="{colour}" class="folded"><title>\d+–\d+ all-alpha<', text)
    assert colour.lower() in ada.get(f"{site.results}/proteins/1/plot?format=svg").text
    assert "/proteins/1/pssm" in text


def test_a_dataset_gives_neighbours_once_it_is_embedded(site, ada):
    protein, upload = f"{site.results}/proteins/1", io.BytesIO(two_families(seed=5).encode())
    ada.post("/datasets", data={"name": "fresh", "file": (upload, "fresh.fasta")})
    assert "Embed fresh:1" in ada.get(protein).text
    ended(site.lab, job_of(ada.post("/datasets/fresh:1/embed")))
    text = ada.get(protein).text
    assert "Embed fresh:1" not in text
    assert (
        re.findall(r"<span>([^<]*)</span></span></td>", text.split('"neighbours"')[1])
        == ["globin"] * 5
    )
    assert "Deleted fresh:1" in ada.post("/datasets/fresh:1/delete", follow_redirects=True).text


def test_wrong_options_come_back_on_the_datasets_page(ada):
    for options, reason in (("seed", "OPTION=VALUE"), ("seed=-1", "seed must be")):
        response = ada.post("/datasets/set/train", data={"name": "other", "options": options})
        assert response.status_code == 422
        assert reason in re.search('role="alert">(.*?)<', response.text)[1]
        assert 'value="other"' in response.text


def test_kinds_of_figure_are_apart_and_marked(ada):
    def marks(address):
        sections = re.findall(r'"board (\w+)"(.*?)</section>', ada.get(address).text, re.S)
        return {kind: set(re.findall(r"\d%(.?)</td>", text)) for kind, text in sections}

    assert marks("/leaderboards/set") == {"nested": {""}, "published": {"*"}}
    assert marks("/leaderboards/25PDB")["reported"] == {"†"}
    assert "too high" in ada.get("/benchmarks/2").text


def test_a_run_lists_its_misclassified_proteins(site, ada):
    wrong, run = ids(ada.get("/benchmarks/1")), leaderboard.show(site.lab, "1")
    assert len(wrong) == round(run["count"] * (1 - run["accuracy"]))
    assert wrong[-1].startswith("mislabelled")


def test_every_shipped_result_has_a_page(ada):
    for board in re.findall(r'href="(/leaderboards/.*?)"', ada.get("/benchmarks").text):
        for run in re.findall(r'href="(/benchmarks/.*?)"', ada.get(board).text):
            assert ada.get(run).status_code == 200, run


def test_an_accuracy_is_shown_only_with_how_it_was_measured(site, ada):
    trained = Model.from_bytes(models.export(site.lab, "mine"), "mine")
    assert trained.card["validation"] in ada.get("/models/mine").text
    card = {"accuracy": 0.987, "per_class": {"globin": 3}, "items": [[[[[[site.markup]]]]]]}
    uploads.put_piece(site.lab, EMBEDDED, "m", 0, replace(trained, card=card).to_bytes())
    models.import_file(site.lab, EMBEDDED, {"name": "m", "upload": "m"}, "boast")
    for address in ("/models", "/models/boast"):
        text = ada.get(address).text
        assert "does not say how it was tested" in text
        assert "98.7" not in text


def test_an_admin_is_told_what_a_new_default_cannot_say(site, visitor):
    text = visitor("root", "admin").post("/models/mine/promote", follow_redirects=True).text
    models.promote(site.lab, EMBEDDED, None)
    assert "It cannot say all-alpha" in text
