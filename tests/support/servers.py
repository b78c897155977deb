"""Real server processes on this machine, for the tests and the trials in benchmarks/."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import create_engine

from pscls_client import Client
from pscls_server.lab import Lab
from pscls_server.operations import access

PROGRAMS = Path(sys.executable).parent


def until(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class Postgres:
    """A private PostgreSQL that listens only on a socket in its own folder."""

    @staticmethod
    def programs():
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = debian[-1] if debian else shutil.which("initdb")
        return initdb and Path(initdb).parent

    def __init__(self, parent=None):
        self.folder = Path(tempfile.mkdtemp(prefix="pscls-postgres-", dir=parent))
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--no-sync", "-U", "pscls", "-A", "trust", "-E", "UTF8")
        self.start()

    def start(self):
        options = f"-k {self.folder} -c listen_addresses=''"
        self._run("pg_ctl", "start", "-o", options, "-l", self.folder / "log")

    def stop(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def new_database(self):
        name = f"lab_{secrets.token_hex(4)}"
        url = f"postgresql+psycopg://pscls@/postgres?host={self.folder}"
        engine = create_engine(url, isolation_level="AUTOCOMMIT")
        with engine.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {name}")
        engine.dispose()
        return f"postgresql://pscls@/{name}?host={self.folder}"

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def _run(self, program, *words):
        command = [self.programs() / program, "-D", self.folder / "data", *words]
        subprocess.run(
            command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL
        )


class Server:
    """`pscls-server serve` on a loopback port that it keeps across restarts."""

    def __init__(self, settings, *options):
        self.settings, self.options, self.port = settings, options, 0
        self.environment = os.environ | {
            "PSCLS_HOME": str(settings.home),
            "PSCLS_DATABASE_URL": settings.database_url or "",
        }
        self._log = tempfile.NamedTemporaryFile(prefix="pscls-server-")  # noqa: SIM115
        self.start()

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def start(self):
        before = len(self.log)
        command = [PROGRAMS / "pscls-server", "serve", "--port", str(self.port), *self.options]
        self.process = subprocess.Popen(command, env=self.environment, stderr=self._log)

        def address():
            assert self.process.poll() is None, self.log
            return re.search(r"Serving on (http://127.0.0.1:(\d+))\n", self.log[before:])

        self.url, self.port = until(address).groups()

    def token(self, name, role="member"):
        with closing(Lab(self.settings)) as lab:
            return access.create_token(lab, name, access.Role(role))

    def client(self, name, role="member"):
        return Client(self.url, self.token(name, role))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.kill()
        self._log.close()


class Cluster:
    """A Dask scheduler on loopback, and worker processes of one thread each."""

    def __init__(self, workers):
        from distributed import LocalCluster

        self._cluster = LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_port=0
        )
        self.address = self._cluster.scheduler_address
        command = [PROGRAMS / "dask", "worker", self.address, "--nthreads", "1", "--no-nanny"]
        command += ["--host", "127.0.0.1", "--no-dashboard"]
        # A worker needs neither a home folder nor a database.
        environment = os.environ | {"PSCLS_HOME": os.devnull, "OPENBLAS_NUM_THREADS": "1"}
        self.workers = [
            subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
            for _ in range(workers)
        ]
        until(lambda: len(self._cluster.scheduler.workers) == workers)

    def close(self):
        for worker in self.workers:
            worker.kill()
            worker.wait()
        self._cluster.close()
