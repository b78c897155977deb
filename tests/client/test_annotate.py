import gzip
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from proteins import MYOGLOBIN, TWO, UBIQUITIN, mutants, stream, table
from pscls_client import Client, ClientError
from servers import PROGRAMS, until

INPUTS = Path(__file__).parent.parent / "inputs"


def inputs(prefix):
    return pytest.mark.parametrize("file", sorted(INPUTS.glob(f"{prefix}_*")), ids=lambda p: p.name)


@pytest.fixture
def two(tmp_path):
    (tmp_path / "two.fasta").write_text(TWO)
    return "two.fasta"


def test_the_table_has_the_promised_columns_and_the_summary_goes_apart(run, two):
    done = run("annotate", two)
    ubiquitin, myoglobin = table(done.stdout)
    assert (ubiquitin["id"], ubiquitin["description"], ubiquitin["length"]) == (
        "ubq",
        "ubiquitin",
        "76",
    )
    assert (ubiquitin["class"], myoglobin["class"]) == ("alpha+beta", "all-alpha")
    assert myoglobin["regions"] == "1-153:all-alpha"
    assert myoglobin["confidence"] == myoglobin["p_all-alpha"]
    probabilities = [float(value) for name, value in myoglobin.items() if name.startswith("p_")]
    assert (len(probabilities), sum(probabilities)) == (7, pytest.approx(1, abs=1e-3))
    assert float(myoglobin["helix"]) > 0.6 > float(ubiquitin["helix"])
    assert (myoglobin["status"], myoglobin["model"], myoglobin["domains"]) == ("ok", "esm:1", "1")
    assert "0 cached, 2 computed, 0 skipped" in done.stderr
    again = run("annotate", "-", input=TWO)
    assert again.stdout == done.stdout
    assert "2 cached, 0 computed" in again.stderr


def test_the_outputs_name_chooses_the_format(run, two, tmp_path):
    for name in ("out.csv", "out.json", "out.tsv.gz"):
        assert run("annotate", two, two, "-o", name).stdout == ""
    rows = table(gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()).decode())
    assert [row["file"] for row in rows] == [two] * 4
    assert table((tmp_path / "out.csv").read_text(), ",") == rows
    typed = json.loads((tmp_path / "out.json").read_text())
    assert [{name: str(value) for name, value in row.items()} for row in typed] == rows


@inputs("same")
def test_a_file_as_people_save_it_gives_the_clean_result_from_the_cache(client, file):
    def essence(path):
        return [(r["id"], r["length"], r["class"], r["confidence"]) for r in client.annotate(path)]

    assert essence(INPUTS / "clean.fasta") == essence(file)
    assert client.status()["computed"]["encoder_passes"] == 2


@inputs("ok")
def test_odd_records_get_a_prediction(client, file):
    rows = client.annotate(file)
    assert [row["status"] for row in rows] == ["ok"] * max(1, file.read_text().count(">"))


@inputs("skip")
def test_a_bad_record_keeps_its_row(client, file):
    rows = client.annotate(file)
    assert [row["status"] for row in rows] == ["ok", "skipped", "ok"]
    assert rows[1]["note"]
    assert rows[1]["class"] is None


@inputs("refuse")
def test_a_wrong_file_is_refused_by_name(client, file):
    with pytest.raises(ClientError, match=file.name):
        client.annotate(file)
    assert list(client.jobs()) == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere.fasta"], "nowhere.fasta: No such file"),
        (["."], "is a folder"),
        ([INPUTS / "refuse_dna.fasta", "-o", "kept.tsv"], "refuse_dna.fasta"),
        (["two.fasta", "-o", "./two.fasta"], "write to another file"),
        (["two.fasta", "-o", "link"], "write to another file"),
        (["two.fasta", "-o", "same", "--report", "same"], "write to another file"),
        (["two.fasta", "-o", "no/out.tsv"], "no such folder"),
        (["two.fasta", "--server", "example"], "starts with http"),
    ],
)
def test_a_failure_is_one_line_and_harms_no_file(run, two, tmp_path, words, message):
    (tmp_path / "kept.tsv").write_text("kept")
    (tmp_path / "link").symlink_to(two)
    (line,) = run("annotate", *words, status=1).stderr.splitlines()
    assert message in line
    assert [(tmp_path / name).read_text() for name in (two, "kept.tsv")] == [TWO, "kept"]


@pytest.mark.parametrize("words", [["--detach"], ["--format", "xml"]])
def test_wrong_usage_has_status_two(run, two, words):
    assert "Usage" in run("annotate", two, *words, status=2).stderr


def test_a_result_does_not_depend_on_its_neighbours(client, tmp_path, monkeypatch):
    together = client.annotate(stream(mutants(30) + TWO))[-1]
    monkeypatch.setenv("PSCLS_HOME", str(tmp_path / "other"))
    with Client() as other:
        assert other.annotate(stream(f">mb myoglobin\n{MYOGLOBIN}\n")) == [together]


def test_a_fusion_is_classified_domain_by_domain_unless_whole(client):
    fusion = f">f\n{MYOGLOBIN}{UBIQUITIN}\n"
    job = client.wait(client.start_annotation(stream(fusion))["id"])["id"]
    *globin, last = table(client.results(job, per_region=True).read().decode())
    assert ({region["class"] for region in globin}, last["class"]) == ({"all-alpha"}, "alpha+beta")
    assert abs(int(last["start"]) - len(MYOGLOBIN)) < 15
    (whole,) = client.annotate(stream(fusion), whole=True)
    assert whole["regions"] == f"1-{len(MYOGLOBIN + UBIQUITIN)}:{whole['class']}"
    assert client.status()["computed"]["encoder_passes"] == 1


def test_a_closed_pipe_ends_the_command_quietly():
    command = [PROGRAMS / "pscls-client", "annotate", "-"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        process.stdin.write(TWO * 2000)
        process.stdin.close()
        assert process.stdout.readline().startswith("id\t")
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, "")


HEEDING_CTRL_C = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_keeps_what_it_finished(client, tmp_path, how):
    (tmp_path / "in.fasta").write_text(mutants(5000))
    command = [PROGRAMS / "pscls-client", "annotate", "in.fasta", "-o", "out.tsv"]
    # A test run that was started in the background ignores Ctrl-C, and so would its children.
    command = [sys.executable, "-c", HEEDING_CTRL_C, *command]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        until(lambda: client.status()["computed"]["predictions"])
        process.send_signal(how)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "in.fasta"]
    assert "interrupted" in client.job(1)["error"]
    job = client.wait(client.start_annotation(stream(mutants(30)))["id"])
    assert job["result"]["cached"] == 30


def test_several_first_commands_at_once_share_a_home(two, tmp_path):
    command = [PROGRAMS / "pscls-client", "annotate", two]
    started = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(4)]
    outputs = {process.communicate()[0] for process in started}
    assert [process.returncode for process in started] == [0] * 4
    assert len(outputs) == 1
