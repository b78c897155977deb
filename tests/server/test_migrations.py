import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pscls_migrations
import psutil
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect, text

from proteins import TWO, annotated, tsv_of
from pscls.errors import SetupError
from pscls_server.lab import Lab
from pscls_server.settings import Settings
from pscls_server.store import migrate, tables

NEXT_FORMAT = f'''
import sqlalchemy as sa
from alembic import op
revision, down_revision = "next", "{tables.REVISION}"
def upgrade():
    op.add_column("jobs", sa.Column("added", sa.Text))
'''


def test_the_migrations_build_exactly_the_tables(lab):
    with lab.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        scripts = ScriptDirectory.from_config(migrate.alembic_config(connection))
        assert scripts.get_current_head() == tables.REVISION


def test_a_newer_database_is_refused(lab):
    with lab.database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match=r"format 9999.*newer pscls"):
        Lab(lab.settings)


def test_an_upgrade_keeps_the_data_and_a_copy_of_sqlite(lab, tmp_path, monkeypatch):
    job = annotated(lab, TWO)
    before, old_format = tsv_of(lab, job), tables.REVISION
    scripts = shutil.copytree(Path(pscls_migrations.__file__).parent, tmp_path / "scripts")
    (scripts / "versions" / "next.py").write_text(NEXT_FORMAT)
    monkeypatch.setattr(pscls_migrations, "__file__", str(scripts / "__init__.py"))
    monkeypatch.setattr(tables, "REVISION", "next")

    with closing(Lab(lab.settings)) as upgraded:
        assert tsv_of(upgraded, job) == before
        columns = inspect(upgraded.database.engine).get_columns("jobs")
        assert "added" in [column["name"] for column in columns]
    if lab.database.file:
        with closing(sqlite3.connect(f"{lab.database.file}.format-{old_format}")) as copy:
            assert copy.execute("SELECT * FROM alembic_version").fetchall() == [(old_format,)]
            assert copy.execute("SELECT count(*) FROM predictions").fetchone() == (2,)


@pytest.mark.parametrize(("filesystem", "mode"), [("ext4", "wal"), ("nfs4", "delete")])
def test_wal_is_used_only_on_a_local_disk(home, monkeypatch, filesystem, mode):
    Lab(Settings(home)).close()
    mounts = [("/", "xfs"), (str(home.parent), "autofs"), (str(home.parent), filesystem)]
    found = [SimpleNamespace(mountpoint=point, fstype=kind) for point, kind in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: found)
    with closing(Lab(Settings(home))) as lab:
        assert annotated(lab, TWO)["result"]["computed"] == 2
        with lab.database.read() as connection:
            assert connection.scalar(text("PRAGMA journal_mode")) == mode


def test_only_the_owner_can_read_what_is_stored(home):
    home.mkdir(mode=0o755)
    with closing(Lab(Settings(home))) as lab:
        annotated(lab, TWO)
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in home.rglob("*")}
    assert "pscls.db" in modes
    assert {name for name, mode in modes.items() if mode & 0o077} == set()


@pytest.mark.parametrize("url", ["mysql://u:secret@h/db", "secret", "sqlite://"])
def test_another_kind_of_database_is_refused_without_showing_its_password(home, url):
    with pytest.raises(SetupError, match="PSCLS_DATABASE_URL") as raised:
        Lab(Settings(home, url))
    assert "secret" not in str(raised.value)
