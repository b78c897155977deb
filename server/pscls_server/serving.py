"""Running the application on a production WSGI server."""

import signal
from collections.abc import Callable

from flask import Flask
from waitress import create_server

from pscls.errors import SetupError
from pscls_server.operations.uploads import MAX_REQUEST_BYTES

THREADS = 64
"""A client that waits for its job holds one, idle."""


def serve(
    app: Flask, host: str, port: int, on_ready: Callable[[str], None], proxy: str | None = None
) -> None:
    """Serve until SIGINT or SIGTERM. `on_ready` gets the address, whose port may have been 0."""
    trust = {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-proto"} if proxy else {}
    try:
        server = create_server(
            app,
            host=host,
            port=port,
            threads=THREADS,
            connection_limit=500,
            asyncore_use_poll=True,
            # Above Flask's limit, whose refusal is the clearer one.
            max_request_body_size=2 * MAX_REQUEST_BYTES,
            ident="pscls",
            **trust,
        )
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot listen on {host}:{port}: {error}") from error
    bound = getattr(server, "effective_port", None) or server.effective_listen[0][1]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    on_ready(f"http://{f'[{host}]' if ':' in host else host}:{bound}")
    server.run()
