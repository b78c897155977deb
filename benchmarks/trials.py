"""Try a real server on loopback: kills, a crowd, a full disk, odd requests and a cluster.

    python benchmarks/trials.py DATA [--only TRIAL] [--database sqlite|postgresql]

DATA is as for `python -m training`. The full disk is a small tmpfs, so that trial needs root.
Results go to benchmarks/results/trials.json.
"""

import argparse
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
from harness import (
    DATABASES,
    PROGRAMS,
    ROOT,
    Cluster,
    Server,
    empty_lab,
    fasta,
    records,
    save,
    seconds,
    until,
)

from pscls.sequences import Record
from pscls_client import Client, ClientError, connection

KILLS = 20
KILLS_A_JOB = 4
CLIENTS = 20
CROWD_SECONDS = 300
KNOWN_NAMES = """
[parameters]
"path.job_id" = 1
"path.position" = 0
"path.name" = "set"
"path.dataset" = "set"
"path.result" = "1"
"path.other" = "1"
"""
LABELLED = ROOT / "examples" / "labelled.fasta"


@contextmanager
def served(database: str, *options: str, parent: Path | None = None) -> Iterator[tuple]:
    with (
        empty_lab(database, parent) as (settings, postgres),
        closing(Server(settings, *options)) as server,
        server.client("ada", "admin") as client,
    ):
        yield server, client, postgres


def product(client: Client, job: int) -> bytes:
    done = client.wait(job)
    file = client.export_model(done["result"]["model"]) if done["kind"] == "train" else None
    return (file or client.results(job)).read()


def undisturbed(proteins: list[Record]) -> bytes:
    with served("sqlite") as (_, client, _):
        return product(client, client.start_annotation(fasta(proteins))["id"])


def kills(database: str, proteome: list[Record]) -> dict[str, Any]:
    def start(client: Client, number: int) -> int:
        if number % 2:
            name = f"model{number}"
            return client.start_training("set", "gapdpc", name, seed=number, k=50, grid_step=5)[
                "id"
            ]
        return client.start_annotation(fasta(proteome[number * 100 :][:100]))["id"]

    rng, jobs, struck = random.Random(0), [], Counter[str]()
    with served(database) as (server, client, _):
        client.submit_dataset(LABELLED, "set")
        while struck.total() < KILLS:
            jobs.append(start(client, len(jobs)))
            for _ in range(min(KILLS_A_JOB, KILLS - struck.total())):
                time.sleep(rng.uniform(0.05, 4))
                if (job := client.job(jobs[-1]))["state"] != "done":
                    server.kill()
                    struck[job["kind"]] += 1
                    server.start()
            client.wait(jobs[-1])
        products = [product(client, job) for job in jobs]
        listed = [
            len(list(client.jobs())),
            len(list(client.predictions())),
            len(list(client.models())),
        ]
    with served("sqlite") as (_, client, _):
        client.submit_dataset(LABELLED, "set")
        expected = [product(client, start(client, number)) for number in range(len(jobs))]
        same = listed == [
            len(list(of())) for of in (client.jobs, client.predictions, client.models)
        ]
    return {"kills": struck, "jobs": len(jobs), "identical": products == expected and same}


def crowd(database: str, proteome: list[Record]) -> dict[str, Any]:
    pool = [record for record in proteome if len(record.sequence) < 300][:1500]

    def work(token: str) -> Counter[int]:
        rng, statuses = random.Random(token), Counter[int]()
        headers = {"Authorization": f"Bearer {token}"}
        hooks = {"response": [lambda response: statuses.update([response.status_code])]}
        address = f"{server.url}/api/v1"
        with httpx.Client(base_url=address, headers=headers, event_hooks=hooks, timeout=120) as api:
            while time.monotonic() < deadline:
                file = {"name": "in", "text": fasta(rng.sample(pool, 5)).read().decode()}
                job = api.post("/annotations", json={"files": [file]}).json()["id"]
                while api.get(f"/jobs/{job}?wait=5").json()["state"] in ("queued", "running"):
                    pass
                queries = ("/predictions?class=all-alpha&limit=20", "/jobs?limit=20", "/status")
                for path in (f"/jobs/{job}/results", f"/predictions/{job}/0", *queries):
                    api.get(path)
                time.sleep(rng.uniform(0, 2))
        return statuses

    with served(database) as (server, client, _), ThreadPoolExecutor(CLIENTS) as threads:
        tokens = [server.token(f"member{number}") for number in range(CLIENTS)]
        deadline = time.monotonic() + CROWD_SECONDS
        statuses = sum(threads.map(work, tokens), Counter[int]())
        return {
            "answers": statuses,
            "jobs": client.status()["jobs"],
            "locked": server.log.count("database is locked"),
        }


def overtaking(database: str, proteome: list[Record]) -> dict[str, Any]:
    singles = [record for record in proteome if 250 < len(record.sequence) < 350][:21]

    def times(some: list[Record]) -> list[float]:
        return [seconds(lambda record=record: client.annotate(fasta([record]))) for record in some]

    with served(database) as (_, client, _):
        idle = times(singles[:11])[1:]
        job = client.start_annotation(fasta(r for r in proteome if r not in singles))["id"]
        until(lambda: client.job(job)["progress"])
        busy = times(singles[11:])
        still_running = client.job(job)["state"] == "running"
    return {
        "idle_median_seconds": round(statistics.median(idle), 3),
        "busy_median_seconds": round(statistics.median(busy), 3),
        "busy_worst_seconds": round(max(busy), 3),
        "proteome_still_running": still_running,
    }


def full_disk(database: str, proteome: list[Record]) -> dict[str, Any]:
    proteins = proteome[:300]
    with _small_disk() as disk, served(database, parent=disk) as (server, client, postgres):
        job = client.start_annotation(fasta(proteins))["id"]
        until(lambda: client.status()["computed"]["predictions"])
        with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
            while True:
                ballast.write(bytes(4096))
        messages = [_message(lambda: client.wait(job)), _message(lambda: client.annotate(LABELLED))]
        (disk / "ballast").unlink()
        if postgres:
            postgres.stop()
            postgres.start()
        client.retry(job)
        identical = product(client, job) == undisturbed(proteins)
        check = subprocess.run(
            [PROGRAMS / "pscls-server", "check"],
            env=server.environment,
            capture_output=True,
            text=True,
        )
    return {"messages": messages, "identical": identical, "check": check.stdout.splitlines()[0]}


def restart(database: str, proteome: list[Record]) -> dict[str, Any] | None:
    if database == "sqlite":
        return None
    proteins = proteome[:300]
    with served(database) as (_, client, postgres):
        job = client.start_annotation(fasta(proteins))["id"]
        until(lambda: client.status()["computed"]["predictions"])
        postgres.stop()
        time.sleep(5)
        postgres.start()
        return {"identical": product(client, job) == undisturbed(proteins)}


def odd_requests(database: str, proteome: list[Record]) -> dict[str, Any]:
    with served(database) as (server, client, _), tempfile.TemporaryDirectory() as folder:
        client.annotate(fasta(proteome[:5]))
        client.submit_dataset(LABELLED, "set")
        client.wait(client.start_benchmark("set")["id"])
        # Any download would go to this server's own port, and get a refusal.
        server.environment["PSCLS_DATASET_MIRROR"] = server.url
        server.kill()
        server.start()
        command = [PROGRAMS / "schemathesis", "run", f"{server.url}/api/v1/openapi.json"]
        command += ["--checks", "not_a_server_error", "--max-examples", "50", "--seed", "1"]
        command += ["--header", f"Authorization: Bearer {server.token('fuzz', 'admin')}"]
        command += ["--phases", "coverage,fuzzing"]
        # First with the names of things that exist, to get past the look-ups; then with any.
        config = Path(folder, "schemathesis.toml")
        config.write_text(KNOWN_NAMES)
        failed = subprocess.run([*command, "--exclude-method", "DELETE"], cwd=folder).returncode
        config.unlink()
        failed |= subprocess.run(command, cwd=folder).returncode
        statuses = re.findall(r"INFO fuzz \S+ \S+ (\d)\d\d ", server.log)
        return {"exit_status": failed, "answers": Counter(f"{s}xx" for s in statuses)}


def cluster(database: str, proteome: list[Record]) -> dict[str, Any]:
    def timed(workers: int) -> tuple[float, list]:
        with (
            closing(Cluster(workers)) as dask,
            served(database, "--dask", dask.address) as (_, client, _),
        ):
            client.annotate(fasta(proteome[:20]))  # Each worker loads the encoder.
            start = time.perf_counter()
            rows = client.annotate(fasta(proteome[20:720]))
            return time.perf_counter() - start, rows

    (one, first), (two, second) = timed(1), timed(2)
    return {
        "one_seconds": round(one, 1),
        "two_seconds": round(two, 1),
        "ratio": round(one / two, 2),
        "identical": first == second,
    }


@contextmanager
def _small_disk() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=120m", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", folder], check=True)


def _message(attempt: Callable[[], object]) -> str:
    patience, connection.PATIENCE_SECONDS = connection.PATIENCE_SECONDS, 10
    try:
        attempt()
    except ClientError as error:
        return re.sub(r'"?/[\w./-]+"?', "PATH", str(error))
    finally:
        connection.PATIENCE_SECONDS = patience
    return "no error"


def main() -> None:
    all_trials = (kills, crowd, overtaking, full_disk, restart, odd_requests, cluster)
    trials = {trial.__name__: trial for trial in all_trials}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=trials, action="append")
    parser.add_argument("--database", choices=DATABASES, action="append")
    arguments = parser.parse_args()
    proteome = records(arguments.data / "proteomes" / "e_coli.fasta")
    for name in arguments.only or trials:
        for database in arguments.database or DATABASES:
            if result := trials[name](database, [r for r in proteome if not r.skipped]):
                save("trials.json", f"{name} on {database}", result)


if __name__ == "__main__":
    main()
