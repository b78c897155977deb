"""`open`: the pages in a browser."""

import html
import tempfile
import threading
from pathlib import Path
from typing import Annotated

from typer import Option

from pscls_client import login
from pscls_client.cli.common import Server, group, say

commands = group()


@commands.command("open", epilog="Example: pscls-client open")
def open_site(
    server: Server = None,
    port: Annotated[
        int, Option(min=0, max=65535, help="With no server: the loopback port. 0 takes a free one.")
    ] = 0,
    browser: Annotated[bool, Option(help="Start a browser, besides printing the link.")] = True,
) -> None:
    """Show the pages: the lab's server's or, until you stop it, those of your own data."""
    import webbrowser

    address, _ = login.resolve(server, None)
    if address:
        print(address, flush=True)
        if browser:
            webbrowser.open(address)
        return

    from pscls_client.embedded import serve_site

    def ready(link: str) -> None:
        say("If no browser shows your data, use this link; it works once. Ctrl-C stops the pages.")
        print(link, flush=True)
        if browser:
            # Other accounts can read a browser's command line, so the link goes in a private file.
            page = Path(folder, "open.html")
            page.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(link)}">')
            threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()

    with tempfile.TemporaryDirectory(prefix="pscls-") as folder:
        serve_site(port, ready)
