"""The Alembic migrations of the pscls database."""
