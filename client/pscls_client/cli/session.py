"""`status`, `login` and `logout`."""

import os
import sys
from typing import Annotated

import typer
from typer import Argument

from pscls_client import login as saved
from pscls_client.cli.common import ListingFormat, Server, Token, connected, group, say
from pscls_client.cli.output import print_object
from pscls_client.client import Client

commands = group()


@commands.command(epilog="Example: pscls-client status")
@connected
def status(client: Client, format: ListingFormat = "table") -> None:
    """Show the server, its jobs and how much it has computed."""
    print_object({"server": client.server or "embedded", **client.status()}, format)


@commands.command(epilog="Example: pscls-client login https://pscls.example.org")
def login(
    url: Annotated[str | None, Argument(help="The lab's server.")] = None,
    server: Server = None,
    token: Token = None,
) -> None:
    """Save a server and your token for all later commands."""
    address = url or server or os.environ.get("PSCLS_SERVER")
    if not address:
        raise typer.BadParameter("give the server's address")
    token = token or os.environ.get("PSCLS_TOKEN") or _ask_for_token()
    with Client(address, token) as client:
        found = client.status()
    file = saved.save(address, token.strip())
    say(f"You are {found['user']} ({found['role']}) on {address}. Saved in {file}")


@commands.command(epilog="Example: pscls-client logout")
def logout() -> None:
    """Forget the saved login, and work on this machine again."""
    saved.forget()
    say("Logged out.")


def _ask_for_token() -> str:
    if sys.stdin.isatty():
        return typer.prompt("Token", hide_input=True, err=True)
    return sys.stdin.readline().strip()
