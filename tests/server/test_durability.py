"""Real processes that are killed, stopped and cut off. benchmarks/trials.py does so at length."""

import json
import threading
from contextlib import closing

import pytest

from proteins import UBIQUITIN, mutants, stream, two_families
from pscls.parallel import usable_cores
from pscls_client import Client
from pscls_server.settings import Settings
from servers import Cluster, until

PROTEOME = mutants(130 * usable_cores())


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patched:
        patched.setenv("PSCLS_HOME", str(tmp_path_factory.mktemp("undisturbed")))
        patched.delenv("PSCLS_SERVER", raising=False)
        with Client() as client:
            return client.annotate(stream(PROTEOME))


def under_way(client):
    job = client.start_annotation(stream(PROTEOME))["id"]
    until(lambda: client.status()["computed"]["predictions"])
    return job


def rows(client, job):
    client.wait(job)
    return json.load(client.results(job, "json"))


def test_a_killed_server_goes_on_and_the_client_waits_for_it(settings, serve, undisturbed):
    server = serve(settings)
    with server.client("ada") as client:
        job = under_way(client)
        server.kill()
        restart = threading.Timer(0.5, server.start)
        restart.start()
        assert rows(client, job) == undisturbed
        restart.join()
        assert client.status()["computed"]["encoder_passes"] == len(undisturbed)
        assert len(list(client.jobs())) == 1


def test_a_job_outlives_a_crash_of_postgresql(home, postgres, serve, undisturbed):
    with serve(Settings(home, postgres.new_database())).client("ada") as client:
        job = under_way(client)
        postgres.stop()
        postgres.start()
        assert rows(client, job) == undisturbed


def test_a_stopped_server_hands_its_job_back_and_logs_no_secret(home, serve):
    server = serve(Settings(home))
    assert "pscls-server token create" in until(lambda: "token" in server.log and server.log)
    token = server.token("ada")
    with Client(server.url, token) as client:
        job = client.start_annotation(stream(PROTEOME))["id"]
        until(lambda: client.job(job)["state"] == "running")
        assert list(client.predictions(search=UBIQUITIN)) == []
    server.process.terminate()
    assert server.process.wait(20) == 0
    with Client() as embedded:
        assert embedded.job(job)["state"] == "queued"
    assert "GET /api/v1/predictions 200" in server.log
    assert token not in server.log
    assert UBIQUITIN not in server.log


def test_dask_gives_the_same_results_though_a_worker_dies(home, serve, undisturbed, client):
    def model_file(where):
        where.submit_dataset(stream(two_families()), "set")
        where.wait(where.start_training("set", "gapdpc", "liu", k=20, grid_step=10)["id"])
        return where.export_model("liu").read()

    with closing(Cluster(workers=2)) as cluster:
        server = serve(Settings(home / "served"), "--dask", cluster.address)
        with server.client("ada") as remote:
            job = under_way(remote)
            cluster.workers[0].kill()
            assert rows(remote, job) == undisturbed
            assert model_file(remote) == model_file(client)
