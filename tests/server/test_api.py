import pytest
from sqlalchemy import func, select

from proteins import TWO, UBIQUITIN, annotated, ended, inline, mutants
from pscls.limits import MAX_UPLOAD_BYTES
from pscls_server.api import PREFIX
from pscls_server.operations import intake, jobs
from pscls_server.store import tables


def count(lab, table):
    with lab.database.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_every_failure_has_one_shape(api):
    ada = api("ada")
    answers = {
        "not found": ada.get(f"{PREFIX}/nothing"),
        "not allowed": ada.put(f"{PREFIX}/jobs"),
        "limit: Must be": ada.get(f"{PREFIX}/jobs?limit=0"),
        "files.0.name: Missing": ada.post(f"{PREFIX}/annotations", json={"files": [{}]}),
        "NUL": ada.get(f"{PREFIX}/predictions?id=a%00"),
        "no job 7": ada.get(f"{PREFIX}/jobs/7"),
        "no model 'x'": ada.post(
            f"{PREFIX}/annotations", json={"files": [inline(TWO)], "model": "x"}
        ),
        "needs a token": api(None).get(f"{PREFIX}/jobs"),
    }
    for expected, answer in answers.items():
        assert answer.json["error"].keys() == {"status", "message"}
        assert 400 <= answer.json["error"]["status"] == answer.status_code < 500
        assert expected in answer.json["error"]["message"]


def test_a_file_goes_up_in_pieces_that_may_be_repeated(lab, api):
    ada, address = api("ada"), f"{PREFIX}/uploads/abc"
    assert ada.put(f"{address}?offset=50", data=TWO[50:]).status_code == 409
    for offset, piece in ((0, TWO[:50]), (50, TWO[50:]), (0, TWO[:50])):
        answer = ada.put(f"{address}?offset={offset}", data=piece)
    assert answer.json == {"size": len(TWO)}
    job = ada.post(f"{PREFIX}/annotations", json={"files": [{"name": "x", "upload": "abc"}]}).json
    assert ended(lab, job)["result"]["computed"] == 2
    assert [path for path in lab.settings.folder("uploads").rglob("*") if path.is_file()] == []


def test_a_repeated_request_makes_no_second_job(lab, api):
    def submit(client, key):
        request = {"json": {"files": [inline(TWO)]}, "headers": {"Idempotency-Key": key}}
        return client.post(f"{PREFIX}/annotations", **request).json["id"]

    ada = api("ada")
    assert [submit(ada, "a"), submit(ada, "a"), submit(ada, "b"), submit(api("bob"), "a")] == [
        1,
        1,
        2,
        3,
    ]


def test_a_fault_late_in_a_large_file_stores_nothing(lab, api):
    files = [inline(f">p\n{UBIQUITIN}\n" * 12_000), inline("<html>", "page.fasta")]
    answer = api("ada").post(f"{PREFIX}/annotations", json={"files": files})
    assert answer.status_code == 422
    assert "page.fasta" in answer.json["error"]["message"]
    assert [count(lab, table) for table in (tables.sequences, tables.submissions)] == [0, 0]


def test_limits_are_refused_at_once(lab, api, monkeypatch):
    ada = api("ada")
    assert ada.put(f"{PREFIX}/uploads/a?size={MAX_UPLOAD_BYTES + 1}", data="x").status_code == 413
    monkeypatch.setattr(intake, "MAX_RECORDS", 3)
    answer = ada.post(f"{PREFIX}/annotations", json={"files": [inline(TWO), inline(TWO)]})
    assert (answer.status_code, count(lab, tables.records)) == (413, 0)

    monkeypatch.setattr(jobs, "MAX_ACTIVE_JOBS", 1)
    monkeypatch.setattr(lab.workers, "announce", lambda job: None)
    request = {"files": [inline(TWO)]}
    senders = (ada, ada, api("bob"))
    answers = [who.post(f"{PREFIX}/annotations", json=request).status_code for who in senders]
    assert answers == [202, 413, 202]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("job=1", ["ubq", "mb", "bad"]),
        ("", ["50%_x", "bad", "mb", "ubq"]),
        ("id=mb", ["mb"]),
        ("class=all-alpha", ["mb"]),
        ("class=skipped", ["bad"]),
        ("job=1&sort=-length", ["mb", "ubq", "bad"]),
        ("job=1&sort=id", ["bad", "mb", "ubq"]),
        ("job=1&min_confidence=0.2", ["ubq", "mb"]),
        ("max_confidence=0.01", []),
        ("search=MYOGLO", ["mb"]),
        ("search=%25_", ["50%_x"]),
        ("job=2&model=esm", ["50%_x"]),
        ("model=esm:1&limit=2&offset=1", ["bad", "mb"]),
        ("model=es", []),
    ],
)
def test_predictions_are_filtered_and_sorted(lab, api, query, expected):
    annotated(lab, f"{TWO}>bad\nMK\n")
    annotated(lab, f">50%_x\n{UBIQUITIN}\n")
    found = api("root", "admin").get(f"{PREFIX}/predictions?{query}").json["items"]
    assert [protein["id"] for protein in found] == expected


def test_pages_cover_a_listing_once(lab, api):
    annotated(lab, mutants(7))
    root, offset, ids = api("root", "admin"), 0, []
    while offset is not None:
        page = root.get(f"{PREFIX}/predictions?job=1&limit=3&offset={offset}").json
        ids, offset = ids + [item["id"] for item in page["items"]], page["next"]
    assert ids == [f"m{number}" for number in range(7)]


def test_an_id_of_many_kilobytes_is_kept(lab):
    long_id = mutants(60).replace("\n", "").replace(">", "")
    assert annotated(lab, f">{long_id}\n{UBIQUITIN}\n")["result"]["computed"] == 1


def test_metrics_count_work_and_requests(lab, api):
    annotated(lab, TWO)
    ada = api("ada")
    ada.get(f"{PREFIX}/jobs")
    lines = ada.get(f"{PREFIX}/metrics").text.splitlines()
    assert 'pscls_computed_total{kind="encoder_passes"} 2.0' in lines
    assert 'pscls_jobs{state="done"} 1.0' in lines
    assert 'pscls_request_seconds_count{route="GET /api/v1/jobs",status="200"} 1.0' in lines
