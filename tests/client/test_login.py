import json
import socket

import httpx
import pytest

from proteins import TWO, mutants, stream, table
from pscls_client import Client, ClientError, connection, login
from pscls_server.settings import Settings


@pytest.fixture
def server(serve, tmp_path):
    return serve(Settings(tmp_path / "served"))


def test_a_member_logs_in_detaches_and_fetches_results(server, run, home):
    token = run("token", "create", "ada", program="pscls-server", env=server.environment).stdout
    assert "needs a token" in run("--server", server.url, "status", status=1).stderr
    assert "unknown or revoked" in run("login", server.url, input="wrong\n", status=1).stderr
    assert not (home / "login.json").exists()

    assert "You are ada (member)" in run("login", server.url, input=token).stderr
    assert (home / "login.json").stat().st_mode & 0o077 == 0
    job = run("annotate", "-", "--detach", input=TWO).stdout.strip()
    assert [row["id"] for row in table(run("job", "results", job).stdout)] == ["ubq", "mb"]
    assert not (home / "pscls.db").exists()

    run("token", "revoke", "ada", program="pscls-server", env=server.environment)
    assert "revoked" in run("job", "list", status=1).stderr
    run("logout")
    assert json.loads(run("status", "--format", "json").stdout)["server"] == "embedded"


def test_a_saved_token_goes_only_to_its_own_server():
    login.save("http://127.0.0.1:1/", "secret")
    assert login.resolve(None, None) == ("http://127.0.0.1:1", "secret")
    assert login.resolve("http://127.0.0.1:2", None) == ("http://127.0.0.1:2", None)


def test_a_lost_answer_makes_no_second_job(server, monkeypatch):
    exchange, seen = connection.Connection._exchange, set()

    def lose_each_first_answer(self, method, path, into, request):
        response = exchange(self, method, path, into, request)
        if (method, path, str(request)) not in seen:
            seen.add((method, path, str(request)))
            raise httpx.ReadError("lost")
        return response

    monkeypatch.setattr(connection.Connection, "_exchange", lose_each_first_answer)
    monkeypatch.setattr(connection, "PIECE_BYTES", 400)
    with server.client("ada") as client:
        assert [row["id"] for row in client.annotate(stream(mutants(5)))] == [
            f"m{n}" for n in range(5)
        ]
        assert len(list(client.jobs())) == 1


def test_an_absent_server_is_named(monkeypatch):
    monkeypatch.setattr(connection, "FIRST_CONTACT_SECONDS", 0.1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with Client(address) as client, pytest.raises(ClientError, match=f"cannot reach {address}"):
            client.status()
