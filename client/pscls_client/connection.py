"""Requests that outlast a lost connection, and uploads in pieces."""

import logging
import os
import secrets
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import httpx

from pscls_client.errors import ClientError

log = logging.getLogger(__name__)

PIECE_BYTES = 8 * 2**20
FIRST_CONTACT_SECONDS = 5
PATIENCE_SECONDS = 900
"""How long a server that has answered once may be away: enough for a reboot."""
_BUSY = (502, 503, 504)


class Connection:
    def __init__(self, server: str | None, token: str | None) -> None:
        self.server = server
        self._patience = FIRST_CONTACT_SECONDS if server else 0
        if server:
            self._http = _remote(server, token)
        else:
            from pscls_client.embedded import EmbeddedTransport

            self._http = httpx.Client(
                base_url="http://embedded/api/v1", transport=EmbeddedTransport(), trust_env=False
            )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, **query: Any) -> Any:
        return self._send("GET", path, params=_given(query)).json()

    def change(self, method: str, path: str, **body: Any) -> Any:
        """A request that is not repeated once it may have arrived."""
        return self._send(method, path, repeatable=False, json=_given(body) or None).json()

    def submit(self, path: str, **body: Any) -> Any:
        """Start a job. The key lets the server know a repeat, so there is never a second job."""
        headers = {"Idempotency-Key": secrets.token_hex(16)}
        return self._send("POST", path, json=_given(body), headers=headers).json()

    def download(self, path: str, **query: Any) -> IO[bytes]:
        """The whole response, in a temporary file."""
        file = tempfile.SpooledTemporaryFile(PIECE_BYTES)  # noqa: SIM115
        self._send("GET", path, into=file, params=_given(query))
        file.seek(0)
        return file

    def upload(self, source: str | os.PathLike[str] | IO[bytes] | None) -> dict[str, str] | None:
        """Send a file, a folder (as a zip) or an open stream, and return its reference."""
        if source is None:
            return None
        upload, offset = secrets.token_hex(16), 0
        with _opened(source) as (file, name, size):
            while (piece := file.read(PIECE_BYTES)) or not offset:
                place = {"offset": offset, "size": size}
                try:
                    self._send("PUT", f"/uploads/{upload}", params=place, content=piece)
                except ClientError as error:
                    if error.status == 413:
                        raise ClientError(f"{name}: {error}", 413) from error
                    raise
                offset += len(piece)
                if not piece:
                    break
        return {"name": name.encode(errors="replace").decode()[-1000:], "upload": upload}

    def _send(
        self,
        method: str,
        path: str,
        *,
        repeatable: bool = True,
        into: IO[bytes] | None = None,
        **request: Any,
    ) -> httpx.Response:
        failing_since, pause = None, 0.25
        while True:
            try:
                response = self._exchange(method, path, into, request)
            except httpx.RequestError as error:
                problem = ClientError(
                    f"cannot reach {self.server}: {error or type(error).__name__}"
                )
                again = repeatable or isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            else:
                if response.is_success:
                    self._patience = PATIENCE_SECONDS if self.server else 0
                    return response
                problem = _refusal(response)
                again = response.status_code in (_BUSY if repeatable else (503,))
            if failing_since is None:
                failing_since = time.monotonic()
                if again and self._patience == PATIENCE_SECONDS:
                    log.warning("%s; trying again for %d minutes", problem, PATIENCE_SECONDS // 60)
            if not again or time.monotonic() - failing_since >= self._patience:
                raise problem
            time.sleep(pause)
            pause = min(2 * pause, 2)

    def _exchange(
        self, method: str, path: str, into: IO[bytes] | None, request: dict[str, Any]
    ) -> httpx.Response:
        with self._http.stream(method, path, **request) as response:
            if into is None or not response.is_success:
                response.read()
            else:
                into.seek(0)
                into.truncate()
                for piece in response.iter_bytes():
                    into.write(piece)
        return response


def _remote(server: str, token: str | None) -> httpx.Client:
    if not server.startswith(("http://", "https://")):
        raise ClientError(f"a server's address starts with http:// or https://, unlike {server!r}")
    token = (token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise ClientError("the token has characters that no token has; copy it again")
    try:
        return httpx.Client(
            base_url=f"{server}/api/v1",
            headers={"Authorization": f"Bearer {token}"} if token else {},
            # Accepting a million proteins takes a server minutes.
            timeout=httpx.Timeout(600, connect=10),
        )
    except httpx.InvalidURL as error:
        raise ClientError(f"{server!r} is not an address: {error}") from error


def _refusal(response: httpx.Response) -> ClientError:
    try:
        message = response.json()["error"]["message"]
    except (ValueError, KeyError, TypeError):
        message = f"{response.url.host} answered {response.status_code} {response.reason_phrase}"
    return ClientError(message, response.status_code)


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


@contextmanager
def _opened(source: str | os.PathLike[str] | IO[bytes]) -> Iterator[tuple[IO[bytes], str, int]]:
    if not isinstance(source, str | os.PathLike):
        yield source, str(getattr(source, "name", "input")), 0
    elif Path(source).is_dir():
        with tempfile.TemporaryFile() as file:
            options: Any = {"compresslevel": 1, "strict_timestamps": False}
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, **options) as archive:
                for path in sorted(filter(Path.is_file, Path(source).rglob("*"))):
                    archive.write(path, path.relative_to(source))
            size = file.tell()
            file.seek(0)
            yield file, str(source), size
    else:
        with Path(source).open("rb") as file:
            yield file, str(source), os.fstat(file.fileno()).st_size
