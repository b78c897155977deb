"""Working through a job's records in chunks, from wherever the last turn stopped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Row

from pscls_server.jobs.chunk import Chunk
from pscls_server.jobs.plan import Plan
from pscls_server.jobs.run import Run, Stopped
from pscls_server.store import cache, queue, submissions, tables

RESIDUES_PER_SLOT = 40_000
"""A chunk's new residues: a few seconds' work, which is all that a crash can cost."""
_SEARCHES_PER_SLOT = 8

Save = Callable[[Connection, list[Row]], None]
"""Stores a chunk's outcome, in the transaction that moves the job past these records."""


def walk(
    run: Run,
    plan: Plan,
    stage: str,
    work: Callable[[Chunk], Save | None],
    predicted_by: str | None = None,
) -> None:
    """Call `work` on each chunk's sequences, but for those that recipe `predicted_by` covers."""
    job = run.job
    position, residues = job.next_position, job.residues_done
    run.progress(stage, position, job.parameters["records"])
    while True:
        with run.database.read() as connection:
            page = submissions.page(connection, job.submission_id, position)
            new = _not_predicted(connection, {row.digest for row in page}, predicted_by)
        if not page:
            return
        for rows in _split(page, new, run, plan):
            with _claimed(run, plan, {row.digest for row in rows} & new, predicted_by) as chunk:
                save = work(chunk)
                position += len(rows)
                residues += sum(row.length for row in rows if row.digest)
                run.progress(stage, position, job.parameters["records"])
                with run.saving(next_position=position, residues_done=residues) as connection:
                    if save:
                        save(connection, rows)
            _give_way(run, job.residues - residues)


@contextmanager
def _claimed(run: Run, plan: Plan, digests: set[str], predicted_by: str | None) -> Iterator[Chunk]:
    recipes = plan.keys | ({"annotation"} if predicted_by else set())
    with run.claims.hold({(key, recipe) for key in digests for recipe in recipes}, run.check):
        # Another job may have finished some of them meanwhile.
        with run.database.read() as connection:
            wanted = _not_predicted(connection, digests, predicted_by)
            sequences = cache.residues(connection, wanted - set(run.result.get("failures", ())))
        yield Chunk(run, sequences)


def _not_predicted(connection: Connection, digests: set[Any], recipe: str | None) -> set[str]:
    usable = digests - {None}
    return (
        usable - cache.having(connection, tables.predictions, recipe, usable) if recipe else usable
    )


def _split(page: list[Row], new: set[str], run: Run, plan: Plan) -> Iterator[list[Row]]:
    slots = run.executor.slots()
    makers: list[Any] = [source.maker for source in plan.sources.values() if source.searches]
    start = residues = count = 0
    # The first chunks are small, so that progress and a rate show at once.
    budgets = iter(
        [RESIDUES_PER_SLOT // 8, RESIDUES_PER_SLOT // 3] if page[0].position == 0 else []
    )
    budget = next(budgets, RESIDUES_PER_SLOT)
    for stop, row in enumerate(page, 1):
        if row.digest in new:
            residues += row.length
            count += 1
        if makers:
            full = count >= max(makers[0].batch_size, _SEARCHES_PER_SLOT) * slots
        else:
            full = residues >= budget * slots
        if full or stop == len(page):
            yield page[start:stop]
            start, residues, count, budget = stop, 0, 0, next(budgets, RESIDUES_PER_SLOT)


def _give_way(run: Run, remaining: int) -> None:
    if run.gives_way:
        with run.database.read() as connection:
            other = queue.smallest_waiting(connection, tables.jobs.c.lane == run.job.lane)
        if other and other.residues - other.residues_done < remaining:
            raise Stopped
