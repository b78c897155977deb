import pytest
from sqlalchemy import func, select

from proteins import TWO, annotated, mutants, tsv_of, with_dataset
from pscls.models.builtin import BUILTIN_MODELS
from pscls.models.model import Model
from pscls_server.errors import NotFound
from pscls_server.operations import datasets, jobs, maintenance, models
from pscls_server.operations.access import EMBEDDED
from pscls_server.store import tables
from pscls_server.store.models import register_builtins


def stored(lab, table):
    with lab.database.read() as connection:
        return connection.scalar(select(func.count(table.c.digest.distinct())))


def test_pruning_deletes_only_what_it_is_asked_to(lab):
    old = annotated(lab, mutants(3, seed=5))
    with_dataset(lab)
    assert maintenance.prune(lab, 1, unused_cache=True) == {"jobs": 0, "sequences": 0, "uploads": 0}
    assert maintenance.prune(lab, 0, unused_cache=False)["jobs"] == 1
    with pytest.raises(NotFound):
        jobs.show(lab, EMBEDDED, old["id"])
    assert stored(lab, tables.features) == 3

    kept = annotated(lab, TWO)
    before = tsv_of(lab, kept)
    assert maintenance.prune(lab, None, unused_cache=True)["sequences"] == 3
    assert stored(lab, tables.features) == stored(lab, tables.predictions) == 2
    assert tsv_of(lab, kept) == before
    assert "".join(datasets.export(lab, "set", "fasta")).count(">") == 16


def test_results_stay_readable_when_a_release_retrains_the_built_in_model(
    lab, tmp_path, monkeypatch
):
    job = annotated(lab, TWO)
    before = tsv_of(lab, job)
    retrained = Model.from_bytes(BUILTIN_MODELS["esm"].read_bytes(), "esm")
    retrained.card["release"] = "next"
    (tmp_path / "esm").write_bytes(retrained.to_bytes())
    monkeypatch.setitem(BUILTIN_MODELS, "esm", tmp_path / "esm")
    register_builtins(lab.database)
    assert models.show(lab, "esm")["version"] == 2
    assert annotated(lab, TWO)["model"] == "esm:2"
    assert tsv_of(lab, job) == before
    assert "esm:1" in before


def test_check_names_what_is_wrong(lab, monkeypatch):
    monkeypatch.setattr(maintenance, "MIN_FREE_BYTES", 2**60)
    findings = {finding.subject: finding.ok for finding in maintenance.check(lab)}
    assert findings == {"database": True, "encoder": True, "programs": True, "disk": False}
