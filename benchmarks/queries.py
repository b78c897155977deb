"""Time queries with ten thousand stored predictions and with a million.

    python benchmarks/queries.py [--database sqlite|postgresql]

The sequences are random and their predictions are made up, since only their number matters. They
are stored by the product's own jobs, 10,000 to a job, and belong to twenty people. Results go to
benchmarks/results/queries.json.
"""

import argparse
import random
from contextlib import closing
from functools import partial
from typing import Any
from unittest import mock

from harness import DATABASES, empty_lab, save, seconds

from pscls.classes import SCOP_CLASSES
from pscls.sequences import AMINO_ACIDS
from pscls_server.app import served_app
from pscls_server.jobs import annotate
from pscls_server.lab import Lab
from pscls_server.operations import access, annotations, jobs
from pscls_server.store.cache import Batch

PER_JOB = 10_000
PEOPLE = 20
QUERIES = (
    "/predictions",
    "/predictions?job=1",
    "/predictions?job=1&sort=-confidence",
    "/predictions?job=1&sort=id",
    "/predictions?job=1&class=membrane&min_confidence=0.9",
    "/predictions?job=1&search=p0-777",
    "/predictions?id=p0-777",
    "/predictions?class=membrane",
    "/predictions?min_confidence=0.9",
    "/predictions?class=membrane&min_confidence=0.9",
    "/predictions?max_confidence=0.1",
    "/predictions?model=esm",
    "/predictions?model=accurate",
    "/predictions?sort=-confidence",
    "/jobs",
    "/jobs/1/results",
    "/status",
)
rng = random.Random(0)


def made_up(model: Any, plan: Any, recipe: Any, chunk: Any) -> Batch:
    batch = Batch()
    for key, sequence in chunk.sequences.items():
        label, confidence = rng.choice(list(SCOP_CLASSES.values())), round(rng.uniform(0.2, 1), 4)
        region = [0, len(sequence), label, confidence, [0.1429] * 7]
        details = {"probabilities": region[-1], "regions": [region], "helix": 0.5, "strand": 0.2}
        batch.add_prediction(key, recipe, label=label, confidence=confidence, details=details)
    return batch


def add_job(lab: Lab, number: int) -> None:
    caller = access.Caller(f"member{number % PEOPLE}", access.Role.MEMBER)
    text = "".join(
        f">p{number}-{n}\n{''.join(rng.choices(AMINO_ACIDS, k=12))}\n" for n in range(PER_JOB)
    )
    with mock.patch.object(annotate, "_predict", made_up):
        job = annotations.submit(lab, caller, [{"name": "made up", "text": text}])
        assert jobs.show(lab, caller, job["id"], wait=600)["state"] == "done"


def milliseconds(lab: Lab) -> dict[str, float]:
    if not lab.database.file:
        with lab.database.write() as connection:
            connection.exec_driver_sql("ANALYZE")  # As autovacuum does within a minute.
    client, times = served_app(lab).test_client(), {}

    def ask(query: str, token: str) -> None:
        answer = client.get(f"/api/v1{query}", headers={"Authorization": f"Bearer {token}"})
        assert answer.status_code == 200
        answer.get_data()

    for name, role in (("member0", access.Role.MEMBER), ("root", access.Role.ADMIN)):
        token = access.create_token(lab, name, role)
        for query in QUERIES:
            best = min(seconds(partial(ask, query, token)) for _ in range(5))
            times[f"{role} {query}"] = round(1000 * best, 1)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, action="append")
    for database in parser.parse_args().database or DATABASES:
        with empty_lab(database) as (settings, _), closing(Lab(settings)) as lab:
            add_job(lab, 0)
            small = milliseconds(lab)
            for number in range(1, 100):
                add_job(lab, number)
            large = milliseconds(lab)
        pairs = {query: [small[query], large[query]] for query in small}
        worst = max(round(after / before, 2) for before, after in pairs.values())
        save("queries.json", database, {"worst_ratio": worst, "milliseconds": pairs})


if __name__ == "__main__":
    main()
