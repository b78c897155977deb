"""One installation: its folder, its database and its workers."""

from pscls_server.jobs.claims import Claims
from pscls_server.jobs.executors import Executor, Threads
from pscls_server.jobs.workers import Workers
from pscls_server.settings import Settings
from pscls_server.store import models
from pscls_server.store.migrate import open_database


class Lab:
    def __init__(self, settings: Settings, executor: Executor | None = None) -> None:
        settings.folder()
        self.settings = settings
        self.database = open_database(settings.url)
        models.register_builtins(self.database)
        self.workers = Workers(self.database, executor or Threads())
        self.requests = Claims()
        """Submissions being accepted, so that a client's retry waits for its first try."""

    def close(self) -> None:
        self.workers.close()
        self.database.close()
