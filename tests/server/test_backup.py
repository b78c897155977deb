from contextlib import closing

import pytest
from sqlalchemy import select

from proteins import TWO, annotated, mutants, tsv_of, with_dataset
from pscls.errors import InputError
from pscls_server.errors import Conflict, Unauthorized
from pscls_server.lab import Lab
from pscls_server.operations import access
from pscls_server.settings import Settings
from pscls_server.store.backup import back_up, restore
from pscls_server.store.tables import metadata


def everything(lab):
    with lab.database.read() as connection:
        return {
            table.name: sorted(map(repr, connection.execute(select(table))))
            for table in metadata.sorted_tables
        }


@pytest.mark.parametrize("target_kind", ["sqlite", "postgresql"])
def test_a_lab_moves_whole_between_databases(lab, tmp_path, request, target_kind):
    job = annotated(lab, TWO)
    with_dataset(lab)
    token = access.create_token(lab, "ada", access.Role.MEMBER)
    back_up(lab.database, tmp_path / "backup")
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0

    url = request.getfixturevalue("postgres").new_database() if target_kind != "sqlite" else None
    with closing(Lab(Settings(tmp_path / "other", url))) as other:
        restore(other.database, tmp_path / "backup", tmp_path, replace=False)
        assert everything(other) == everything(lab)
        assert tsv_of(other, job) == tsv_of(lab, job)
        assert access.authenticate(other, token).name == "ada"
        again = annotated(other, TWO)
        assert (again["id"], again["result"]["cached"]) == (job["id"] + 1, 2)


def test_nothing_is_overwritten_unasked(lab, tmp_path):
    back_up(lab.database, tmp_path / "empty")
    empty = everything(lab)
    annotated(lab, TWO)
    with pytest.raises(Conflict, match="exists already"):
        back_up(lab.database, tmp_path / "empty")
    with pytest.raises(Conflict, match="--replace"):
        restore(lab.database, tmp_path / "empty", tmp_path, replace=False)
    restore(lab.database, tmp_path / "empty", tmp_path, replace=True)
    assert everything(lab) == empty


def test_a_token_revoked_since_the_backup_stays_revoked(lab, tmp_path):
    kept, lost = (access.create_token(lab, name, access.Role.MEMBER) for name in ("ada", "bob"))
    back_up(lab.database, tmp_path / "backup")
    access.revoke_tokens(lab, "bob")
    restore(lab.database, tmp_path / "backup", tmp_path, replace=True)
    assert access.authenticate(lab, kept).name == "ada"
    with pytest.raises(Unauthorized):
        access.authenticate(lab, lost)


@pytest.mark.parametrize("kept", [0, 50, 20_000])
def test_a_damaged_backup_changes_nothing(lab, tmp_path, kept):
    annotated(lab, TWO)
    before, file = everything(lab), tmp_path / "backup"
    back_up(lab.database, file)
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(InputError, match="not a pscls backup, or it is damaged"):
        restore(lab.database, file, tmp_path, replace=True)
    assert everything(lab) == before


def test_a_backup_taken_mid_job_restores_into_a_running_server(settings, serve, run, tmp_path):
    server = serve(settings)
    command = {"program": "pscls-server", "env": server.environment}
    (tmp_path / "in.fasta").write_text(mutants(200))
    with server.client("ada") as client:
        job = client.start_annotation(tmp_path / "in.fasta")["id"]
        run("backup", "backup", **command)
        client.wait(job)
        undisturbed = client.results(job).read()
        run("restore", "backup", "--replace", **command)
        client.wait(job)
        assert client.results(job).read() == undisturbed
