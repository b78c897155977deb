import threading
import time

import pytest
from sqlalchemy import true, update

from proteins import MYOGLOBIN, TWO, annotated, ended, inline, mutants, table, tsv_of
from pscls.encoder import Encoder
from pscls_server.jobs import walk, workers
from pscls_server.operations import annotations, jobs, status
from pscls_server.operations.access import EMBEDDED, Caller, Role
from pscls_server.store import queue, tables
from servers import until


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(walk, "RESIDUES_PER_SLOT", 300)
    monkeypatch.setattr(workers, "_POLL_SECONDS", 0.05)


@pytest.fixture
def gate(monkeypatch):
    """Holds back the encoder's passes over myoglobins until it is set."""
    opened, read = threading.Event(), Encoder.read

    def held(encoder, sequence):
        if len(sequence) == len(MYOGLOBIN):
            assert opened.wait(60)
        return read(encoder, sequence)

    monkeypatch.setattr(Encoder, "read", held)
    yield opened
    opened.set()


def submit(lab, text, caller=EMBEDDED):
    return annotations.submit(lab, caller, [inline(text)])


def state(lab, job):
    return jobs.show(lab, EMBEDDED, job["id"])["state"]


def passes(lab):
    return status.overview(lab, EMBEDDED)["computed"]["encoder_passes"]


def test_a_second_run_computes_nothing_and_gives_the_same(lab):
    text = mutants(12) + mutants(2)
    first, second = annotated(lab, text), annotated(lab, text)
    assert [first["result"][name] for name in ("computed", "cached")] == [12, 2]
    assert [second["result"][name] for name in ("computed", "cached")] == [0, 14]
    assert tsv_of(lab, first) == tsv_of(lab, second)
    assert passes(lab) == 12


def test_two_people_with_the_same_sequences_cause_one_computation(lab, gate):
    lab.workers.serve()
    both = [submit(lab, mutants(20), Caller(name, Role.MEMBER)) for name in ("ada", "bob")]
    until(lambda: all(state(lab, job) == "running" for job in both))
    gate.set()
    assert sum(ended(lab, job)["result"]["computed"] for job in both) == 20
    assert passes(lab) == 20
    assert tsv_of(lab, both[0]) == tsv_of(lab, both[1])


def test_a_few_proteins_do_not_wait_for_a_proteome(lab, gate):
    lab.workers.serve()
    large = [submit(lab, mutants(400, seed)) for seed in range(3)]
    until(lambda: state(lab, large[0]) == "running")
    annotated(lab, ">p\nMKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQ\n")
    assert [state(lab, job) for job in large] == ["running", "queued", "queued"]


def test_a_smaller_job_overtakes_between_chunks(lab, gate, monkeypatch):
    monkeypatch.setattr(workers, "QUICK_RESIDUES", 0)
    lab.workers.serve()
    large = submit(lab, mutants(100))
    until(lambda: state(lab, large) == "running")
    small = submit(lab, mutants(2, seed=1))
    gate.set()
    assert ended(lab, large)["result"]["computed"] == 100
    with lab.database.read() as connection:
        rows = [jobs.find(connection, EMBEDDED, job["id"]) for job in (small, large)]
    assert rows[0].finished_at < rows[1].finished_at


def test_one_persons_many_jobs_do_not_shut_others_out(lab, monkeypatch):
    monkeypatch.setattr(lab.workers, "announce", lambda job: None)
    for name in ("ada", "ada", "ada", "bob"):
        submit(lab, TWO, Caller(name, Role.MEMBER))
    with lab.database.write() as connection:
        taken = [queue.take(connection, true(), "worker").id for _ in range(4)]
    assert taken == [1, 4, 2, 3]


def test_an_embedded_lab_runs_its_own_job_and_no_other(lab, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(lab.workers, "announce", lambda job: None)
        other = submit(lab, mutants(1))
    annotated(lab, TWO)
    assert state(lab, other) == "queued"


def test_a_cancelled_job_stops_and_can_go_on(lab, gate):
    lab.workers.serve()
    job = submit(lab, mutants(40))
    until(lambda: state(lab, job) == "running")
    assert jobs.cancel(lab, EMBEDDED, job["id"])["state"] == "cancelled"
    until(lambda: not lab.workers._turns)
    assert passes(lab) == 0
    gate.set()
    assert ended(lab, jobs.retry(lab, EMBEDDED, job["id"]))["result"]["computed"] == 40


def test_one_failing_sequence_costs_only_its_own_row(lab, monkeypatch):
    read = Encoder.read
    with monkeypatch.context() as patched:
        patched.setattr(Encoder, "read", lambda e, s: 1 / 0 if s == MYOGLOBIN else read(e, s))
        job = annotated(lab, TWO)
    assert annotated(lab, TWO)["result"]["computed"] == 1
    good, bad = table(tsv_of(lab, job))
    assert (good["status"], bad["status"], bad["class"]) == ("ok", "skipped", "")
    assert "could not be computed" in bad["note"]


@pytest.mark.parametrize(("faults", "outcome"), [(2, "done"), (3, "failed")])
def test_a_job_is_tried_three_times(lab, monkeypatch, faults, outcome):
    left, annotate = iter(range(faults)), workers.KINDS["annotate"]

    def flaky(run):
        if next(left, None) is not None:
            raise RuntimeError("out of luck")
        annotate(run)

    monkeypatch.setitem(workers.KINDS, "annotate", flaky)
    job = ended(lab, submit(lab, TWO))
    assert job["state"] == outcome
    assert job["error"] == (None if outcome == "done" else "RuntimeError: out of luck")


@pytest.mark.parametrize(
    ("silence", "deaths", "outcome"),
    [(0, 0, "running"), (60, 0, "done"), (60, workers.MAX_DEATHS - 1, "failed")],
)
def test_a_silent_workers_job_is_taken_over(lab, monkeypatch, silence, deaths, outcome):
    monkeypatch.setattr(lab.workers, "announce", lambda job: None)
    job = submit(lab, TWO)
    held = {"state": "running", "worker": "elsewhere/1/a/b", "heartbeat_at": time.time() - silence}
    with lab.database.write() as connection:
        connection.execute(update(tables.jobs).values(deaths=deaths, **held))
    lab.workers.serve()
    lab.workers.recover()
    until(lambda: state(lab, job) == outcome)
    assert passes(lab) == (2 if outcome == "done" else 0)
