"""With no server configured, the same application runs in this process."""

import httpx

from pscls_client.errors import ClientError
from pscls_server.app import embedded_app
from pscls_server.errors import EXPECTED, describe
from pscls_server.lab import Lab
from pscls_server.settings import Settings


def open_lab() -> Lab:
    settings = Settings.embedded()
    try:
        return Lab(settings)
    except EXPECTED as error:
        raise ClientError(f"{settings.home}: {describe(error)}") from error


class EmbeddedTransport(httpx.WSGITransport):
    def __init__(self) -> None:
        self._lab = open_lab()
        super().__init__(embedded_app(self._lab))

    def close(self) -> None:
        self._lab.close()
