"""With no server configured, the same application runs in this process."""

from collections.abc import Callable
from contextlib import closing

import httpx

from pscls_client.errors import ClientError
from pscls_server.app import embedded_app, local_app
from pscls_server.errors import EXPECTED, describe
from pscls_server.lab import Lab
from pscls_server.settings import Settings


def open_lab() -> Lab:
    settings = Settings.embedded()
    try:
        return Lab(settings)
    except EXPECTED as error:
        raise ClientError(f"{settings.home}: {describe(error)}") from error


def serve_site(port: int, on_ready: Callable[[str], None]) -> None:
    """Serve the pages on loopback until interrupted. `on_ready` gets the one-time link."""
    from pscls_server.serving import serve

    with closing(open_lab()) as lab:
        app, entrance = local_app(lab)
        try:
            serve(app, "127.0.0.1", port, lambda address: on_ready(address + entrance))
        except EXPECTED as error:
            raise ClientError(describe(error)) from error


class EmbeddedTransport(httpx.WSGITransport):
    def __init__(self) -> None:
        self._lab = open_lab()
        super().__init__(embedded_app(self._lab))

    def close(self) -> None:
        self._lab.close()
