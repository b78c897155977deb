"""Fixtures for all tests: real databases, real servers, and the real commands."""

import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from pscls_client import Client
from pscls_server.app import served_app
from pscls_server.lab import Lab
from pscls_server.operations import access
from pscls_server.settings import Settings
from servers import PROGRAMS, Postgres, Server

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def inputs():
    return ROOT / "tests" / "inputs"


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not here")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's own data or login."""
    for name in ("PSCLS_SERVER", "PSCLS_TOKEN", "PSCLS_DATABASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PSCLS_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def postgres():
    if not Postgres.programs():
        pytest.skip("PostgreSQL is not installed")
    with closing(Postgres()) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, home):
    if request.param == "sqlite":
        return Settings(home)
    return Settings(home, request.getfixturevalue("postgres").new_database())


@pytest.fixture
def lab(settings):
    with closing(Lab(settings)) as opened:
        yield opened


@pytest.fixture
def api(lab):
    """`api(name, role)` is a test client of the served application, holding such a token."""
    app = served_app(lab)

    def client_of(name, role="member"):
        client = app.test_client()
        if name:
            token = access.create_token(lab, name, access.Role(role))
            client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
        return client

    return client_of


@pytest.fixture
def client():
    """The Python client, embedded."""
    with Client() as embedded:
        yield embedded


@pytest.fixture
def run(tmp_path):
    """Runs one of our commands in a scratch folder, and checks its exit status."""

    def run_command(*words, status=0, program="pscls-client", **options):
        command = [PROGRAMS / program, *map(str, words)]
        options = options or {"stdin": subprocess.DEVNULL}
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run_command


@pytest.fixture
def serve():
    """`serve(settings, *options)` starts `pscls-server serve` on a free loopback port."""
    started = []

    def start(settings, *options):
        started.append(Server(settings, *options))
        return started[-1]

    yield start
    for server in started:
        server.close()
