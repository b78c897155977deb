"""How the lab is doing."""

from typing import Any

from sqlalchemy import func, select, text

from pscls import __version__
from pscls_server.lab import Lab
from pscls_server.operations.access import Caller
from pscls_server.store import cache, models, queue, search_databases, tables, versions


def health(lab: Lab) -> dict[str, str]:
    with lab.database.read() as connection:
        connection.execute(text("SELECT version_num FROM alembic_version"))
    return {"status": "ok"}


def overview(lab: Lab, caller: Caller) -> dict[str, Any]:
    by_state = select(tables.jobs.c.state, func.count()).group_by(tables.jobs.c.state)
    with lab.database.read() as connection:
        counts = dict(connection.execute(by_state).all())
        return {
            "version": __version__,
            "user": caller.name,
            "role": caller.role.value,
            "database": connection.dialect.name,
            "default_model": versions.reference(models.default(connection)),
            "search_databases": search_databases.names(connection),
            "jobs": {state: counts.get(state, 0) for state in queue.STATES},
            "computed": cache.work_done(connection),
        }
