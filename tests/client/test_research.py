import io
import json
import shutil
import zipfile
from functools import partial

import numpy as np
import psutil
import pytest
from typer.testing import CliRunner

from proteins import MYOGLOBIN, TWO, mutants, stream, table, two_families
from pscls_client import Client, ClientError
from pscls_client.cli import app, predictions
from servers import until

QUICK = {"k": 20, "grid_step": 10}
QUICK_FOREST = {"subsets": 20, **QUICK}


@pytest.fixture
def lab(client):
    client.submit_dataset(stream(two_families()), "set")
    return client


def done(client, job):
    return client.wait(job["id"])


def train(client, method="esm", name="mine", dataset="set", **options):
    return done(client, client.start_training(dataset, method, name, **options))["result"]["model"]


def measure(client, dataset="set", **options):
    job = done(client, client.start_benchmark(dataset, **options))
    return client.benchmark(job["result"]["benchmark"])


def exported(client, text, kind, format, **options):
    job = done(client, client.start_export(stream(text), kind=kind, **options))
    return client.results(job["id"], format)


def work(client):
    return client.status()["computed"]


def test_a_dataset_is_immutable_and_versioned(lab):
    assert lab.submit_dataset(stream(two_families()), "set")["version"] == 1
    assert lab.submit_dataset(stream(two_families(9)), "set")["version"] == 2
    assert lab.dataset("set:1")["classes"] == {"globin": 8, "grasp": 8}
    copy = lab.submit_dataset(lab.export_dataset("set:1", "csv"), "copy")
    assert copy["checksum"] == lab.dataset("set:1")["checksum"]
    assert lab.delete_dataset("set:2") == ["set:2"]
    assert lab.submit_dataset(stream(two_families(10)), "set")["version"] == 3
    assert sorted(lab.delete_dataset("set")) == ["set:1", "set:3"]
    assert [dataset["name"] for dataset in lab.datasets()] == ["copy"]


@pytest.mark.parametrize(
    ("method", "options"), [("esm", {}), ("gapdpc", QUICK), ("forest", QUICK_FOREST)]
)
def test_each_method_trains_and_annotates_and_computes_nothing_twice(lab, method, options):
    assert train(lab, method, **options) == "mine:1"
    before = work(lab)
    assert train(lab, method, **options) == "mine:2"
    train(lab, method, "other", selector="svm-rfe", classifier="ridge", k=10)
    assert work(lab) == before
    assert lab.export_model("mine:1").read() == lab.export_model("mine:2").read()
    rows = lab.annotate(stream(TWO), model="mine:1")
    assert [(row["class"], row["model"]) for row in rows] == [
        ("grasp", "mine:1"),
        ("globin", "mine:1"),
    ]
    assert {name for name in rows[0] if name.startswith("p_")} == {"p_globin", "p_grasp"}
    assert lab.model("mine")["card"]["dataset"] == "set:1"


def test_a_new_model_annotates_known_proteins_without_the_encoder(lab):
    lab.annotate(stream(TWO))
    train(lab)
    before = work(lab)
    lab.annotate(stream(TWO), model="mine")
    assert work(lab) == before | {"predictions": before["predictions"] + 2}


def test_promotion_names_the_lost_classes_and_can_be_undone(lab):
    scop = two_families().replace(" globin", " a").replace(" grasp", " d")
    lab.submit_dataset(stream(scop), "scop")
    train(lab, dataset="scop")
    assert {"membrane", "small"} <= set(lab.promote("mine")["lost_classes"])
    job = done(lab, lab.start_annotation(stream(TWO)))
    assert job["model"] == "mine:1"
    assert "membrane, small" in job["warnings"][0]
    with pytest.raises(ClientError, match="is the default"):
        lab.delete_model("mine")
    assert lab.undo_promotion()["default"] == "esm:1"
    lab.delete_model("mine")
    assert len(table(lab.results(job["id"]).read().decode())) == 2


def test_a_model_moves_between_servers_unless_it_is_damaged(lab, tmp_path, monkeypatch):
    train(lab)
    file = lab.export_model("mine").read()
    monkeypatch.setenv("PSCLS_HOME", str(tmp_path / "other"))
    with Client() as other:
        for damaged in (file[:-10], file[:-10] + bytes(10), b"\x80\x04pickle"):
            with pytest.raises(ClientError, match="input"):
                other.import_model(io.BytesIO(damaged))
        assert "mine" not in [model["name"] for model in other.models()]
        assert other.import_model(io.BytesIO(file))["name"] == "mine"
        assert other.annotate(stream(TWO), model="mine") == lab.annotate(stream(TWO), model="mine")


def test_a_model_trained_on_imported_profiles_takes_no_others(lab):
    pssms = exported(lab, two_families(), "pssm", "pssm")
    lab.submit_dataset(stream(two_families()), "own", pssm=pssms)
    train(lab, "gapdpc", dataset="own", **QUICK)
    assert lab.model("mine")["card"]["sources"] == {"pssm": "imported"}
    with pytest.raises(ClientError, match=r"needs imported PSSM.*--pssm"):
        lab.annotate(stream(TWO), model="mine")
    only_one = exported(lab, f">mb\n{MYOGLOBIN}\n", "pssm", "pssm").read()
    lacking, given = lab.annotate(stream(TWO), model="mine", pssm=io.BytesIO(only_one))
    assert (lacking["note"], given["class"]) == ("no PSSM was given for it", "globin")
    with pytest.raises(ClientError, match="does not use imported PSSM"):
        lab.annotate(stream(TWO), pssm=io.BytesIO(only_one))
    with pytest.raises(ClientError, match=r"mb\.pssm"):
        lab.annotate(
            stream(mutants(1).replace("m0", "mb")), model="mine", pssm=io.BytesIO(only_one)
        )


def test_a_class_too_small_is_refused_before_any_job(client):
    client.submit_dataset(stream(f"{two_families()}>x lonely\n{MYOGLOBIN}\n"), "set")
    with pytest.raises(ClientError, match=r"set:1.*'lonely' has 1"):
        train(client)
    assert list(client.jobs()) == []


def test_exported_profiles_get_safe_and_distinct_names(client):
    text = "".join(f">{name}\n{MYOGLOBIN}\n" for name in ("../up", "sp|P1|X", "a", "A"))
    names = zipfile.ZipFile(exported(client, text, "ss", "ss2")).namelist()
    assert names == ["_._up.ss2", "sp_P1_X.ss2", "a.ss2", "A_4.ss2"]
    states = "".join(
        exported(client, f">mb\n{MYOGLOBIN}\n", "ss", "fasta").read().decode().split()[1:]
    )
    assert len(states) == len(MYOGLOBIN)
    assert states.count("H") > 100
    assert work(client)["encoder_passes"] == 1


def test_features_are_exported_with_names_and_labels(lab):
    job = done(lab, lab.start_export(dataset="set", families="content,reduced"))
    rows = table(lab.results(job["id"]).read().decode())
    arrays = np.load(io.BytesIO(lab.results(job["id"], "npz").read()))
    assert (len(rows), len(rows[0])) == (16, 2 + 420 + 24)
    assert [array.shape for array in arrays.values() if array.ndim == 2] == [(16, 444)]


def test_a_benchmark_is_stored_whole_and_run_once(lab):
    result = measure(lab)
    assert [result[name] for name in ("dataset", "method", "protocol", "cv", "accuracy")] == [
        "set",
        "esm",
        "nested",
        "jackknife",
        1.0,
    ]
    assert [protein["id"] for protein in result["proteins"]][:2] == ["globin0", "globin1"]
    assert lab.start_benchmark("set")["result"] == {"benchmark": result["id"]}
    leaky = measure(lab, method="forest", protocol="published", cv=4, **QUICK_FOREST)
    assert "too high" in leaky["caution"]
    assert "k=20" in leaky["label"]
    assert "published" in lab.comparison("set", "markdown").read().decode()
    shuffled = measure(lab, shuffle_labels=True)
    assert shuffled["accuracy"] < 0.9
    assert lab.mcnemar(result["id"], leaky["id"])["only_second"] == 0
    assert next(lab.benchmarks(dataset="set:1", sort="accuracy"))["id"] == shuffled["id"]


def test_a_new_installation_knows_the_literature(client):
    best = next(client.benchmarks(dataset="25pdb", origin="literature"))
    assert (best["accuracy"], best["protocol"], best["by"]) == (0.922, "reported", "Liu 2016")
    assert client.benchmark(best["id"])["per_class"]["all-alpha"]["sensitivity"] == 0.968


def test_neighbours_come_from_the_labs_datasets(lab, run):
    lab.annotate(stream(TWO))
    assert lab.neighbours(1, 1) == {"items": [], "unindexed": ["set:1"]}
    protein = json.loads(run("prediction", "show", "mb", "--format", "json").stdout)
    assert [neighbour["class"] for neighbour in protein["neighbours"]] == ["globin"] * 5
    assert len(protein["structure"]) == len(MYOGLOBIN)


def test_looking_a_protein_up_does_not_embed_a_large_dataset_unasked(lab, monkeypatch):
    monkeypatch.setattr(predictions, "RESIDUES_EMBEDDED_UNASKED", 100)
    lab.annotate(stream(TWO))
    show = partial(CliRunner().invoke, app)
    assert "not searched: set:1" in show(["prediction", "show", "mb"]).stderr
    assert lab.status()["computed"]["encoder_passes"] == 2
    assert "globin" in show(["prediction", "show", "mb", "--neighbours"]).stdout.split("Nearest")[1]


@pytest.mark.skipif(
    not (shutil.which("psiblast") and shutil.which("mmseqs")),
    reason="BLAST or MMseqs2 is not installed",
)
class TestWithSearchPrograms:
    @pytest.fixture
    def register(self, run, tmp_path):
        def add(text):
            (tmp_path / "db.fasta").write_text(text)
            run("search-db", "add", "db", "db.fasta", program="pscls-server")

        return add

    @pytest.mark.parametrize(
        ("options", "source"), [({}, "psiblast:db"), ({"pssm_source": "mmseqs"}, "mmseqs:db")]
    )
    def test_a_model_keeps_to_the_database_it_was_trained_with(
        self, lab, run, register, options, source
    ):
        register(mutants(20, seed=3))
        train(lab, "gapdpc", **QUICK, **options)
        assert lab.model("mine")["card"]["sources"] == {"pssm": source}
        no_hit, found = lab.annotate(stream(TWO), model="mine")
        assert "no hit" in no_hit["note"]
        assert (found["class"], found["note"]) == ("globin", "")
        run("search-db", "remove", "db", program="pscls-server")
        with pytest.raises(ClientError, match="no search database 'db'"):
            lab.annotate(stream(TWO), model="mine")
        register(mutants(20, seed=4))
        with pytest.raises(ClientError, match="another version of its pssm source"):
            lab.annotate(stream(TWO), model="mine")

    def test_cancelling_kills_a_hanging_program(self, client, register, tmp_path, monkeypatch):
        register(TWO)
        (tmp_path / "psiblast").write_text("#!/bin/sh\nexec /bin/sleep 600\n")
        (tmp_path / "psiblast").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=":")

        def hanging():
            return [child for child in psutil.Process().children() if child.name() == "sleep"]

        job = client.start_export(stream(TWO), kind="pssm")
        until(hanging)
        client.cancel(job["id"])
        until(lambda: not hanging(), seconds=10)

    def test_a_test_set_keeps_relatives_of_the_training_set_apart(self, lab):
        train(lab)
        strangers = "".join(
            f">s{n} globin\n{''.join(np.random.default_rng(n).permutation(list(MYOGLOBIN)))}\n"
            for n in range(3)
        )
        lab.submit_dataset(stream(two_families(3, seed=9) + strangers), "later")
        result = measure(lab, "later", model="mine")
        assert (result["protocol"], result["count"], result["on_related"]["count"]) == (
            "test",
            3,
            6,
        )
        with pytest.raises(ClientError, match=r"dataset fetch SCOPe-2\.06-40"):
            measure(lab, "later", model="esm")
