"""Where a lab keeps its data."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from pscls.errors import SetupError


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str | None = None

    @classmethod
    def embedded(cls) -> "Settings":
        """Always SQLite under the home folder, whatever database a server here would use."""
        return cls(Path(os.environ.get("PSCLS_HOME") or user_data_path("pscls")).expanduser())

    @classmethod
    def served(cls) -> "Settings":
        return cls(cls.embedded().home, os.environ.get("PSCLS_DATABASE_URL"))

    @property
    def url(self) -> URL:
        if not self.database_url:
            return sqlite_url(self.home / "pscls.db")
        try:
            url = make_url(self.database_url)
        except (ArgumentError, ValueError):
            url = URL.create("unreadable")
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() == "sqlite" and url.database:
            return sqlite_url(Path(url.database))
        raise SetupError("PSCLS_DATABASE_URL must be postgresql://... or sqlite:///FILE")

    def folder(self, name: str = "") -> Path:
        """A folder in the home that only its owner can enter, made on demand."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.home / name).mkdir(mode=0o700, exist_ok=True)
        return self.home / name


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path.absolute()))
