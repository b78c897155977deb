"""Which server to talk to, and with which token."""

import json
import os
from pathlib import Path

from pscls_client.errors import ClientError


def resolve(server: str | None, token: str | None) -> tuple[str | None, str | None]:
    """The arguments, else the environment, else what `login` saved. No server means embedded."""
    saved = _saved()
    server = server or os.environ.get("PSCLS_SERVER") or saved.get("server")
    server = server and server.rstrip("/")
    # A saved token goes to the server that it was saved for, and to no other.
    fallback = saved.get("token") if server == saved.get("server") else None
    return server, token or os.environ.get("PSCLS_TOKEN") or fallback


def save(server: str, token: str) -> Path:
    file = _file()
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.unlink(missing_ok=True)
    file.touch(mode=0o600)
    file.write_text(json.dumps({"server": server.rstrip("/"), "token": token}))
    return file


def forget() -> None:
    _file().unlink(missing_ok=True)


def _saved() -> dict[str, str]:
    try:
        return json.loads(_file().read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise ClientError(f"{_file()} is damaged; run `pscls-client login` again") from error


def _file() -> Path:
    from platformdirs import user_config_path

    return (
        Path(os.environ.get("PSCLS_HOME") or user_config_path("pscls")).expanduser() / "login.json"
    )
