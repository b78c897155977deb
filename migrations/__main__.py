"""`python -m pscls_migrations REVISION MESSAGE` drafts a migration from the changed tables."""

import sys

from alembic import command
from sqlalchemy import create_engine

from pscls_server.store.migrate import alembic_config

revision, message = sys.argv[1:]
with create_engine("sqlite://").begin() as connection:
    config = alembic_config(connection)
    command.upgrade(config, "head")
    command.revision(config, message, autogenerate=True, rev_id=revision)
