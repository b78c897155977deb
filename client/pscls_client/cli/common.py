"""Options and habits that the commands share."""

import inspect
import os
import re
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from pscls_client.client import Client


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"pscls {version('pscls')}")
        raise typer.Exit


Version = Annotated[
    bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
]
Server = Annotated[str | None, Option(metavar="URL", help="A lab's server, or set PSCLS_SERVER.")]
Token = Annotated[str | None, Option(metavar="TEXT", help="Your token, or set PSCLS_TOKEN.")]
ListingFormat = Annotated[Literal["table", "tsv", "json"], Option("--format", help="How to print.")]
Limit = Annotated[
    int | None, Option(min=1, help="The most rows to print. Default: 50 in a table, else all.")
]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Default: standard output.")
]
OutputFile = Annotated[Path, Option("--output", "-o", metavar="PATH", help="Where to write.")]
Named = Annotated[str, Argument(metavar="NAME[:VERSION]", help="The newest version by default.")]
Doomed = Annotated[str, Argument(metavar="NAME[:VERSION]", help="Every version by default.")]
Pssm = Annotated[
    Path | None, Option(metavar="PATH", help="PSI-BLAST PSSMs: a folder, zip or file.")
]
Structure = Annotated[
    Path | None, Option(metavar="PATH", help="Secondary structure: a folder, zip or file.")
]
Detach = Annotated[bool, Option("--detach", help="Print the job's id and return. Needs a server.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]


def group(help: str = "", *, completion: bool = False) -> typer.Typer:
    # Plain help, since loading Rich would double the time that `--help` takes.
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        add_completion=completion,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def connected(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--server` and `--token`, and a `Client` as its first argument."""
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command)
    def with_client(server: Server = None, token: Token = None, **given: Any) -> None:
        with Client(server, token) as client:
            command(client, **given)

    added = list(inspect.signature(with_client, follow_wrapped=False).parameters.values())[:2]
    with_client.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    with_client.__annotations__ = {item.name: item.annotation for item in [*own, *added]}
    return with_client


def leave_cores_to_jobs() -> None:
    """Jobs run a thread on each core, and BLAS's own threads would only get in their way."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def confirm_deletion(what: str, already: bool) -> None:
    if not already and sys.stdin.isatty():
        typer.confirm(f"Delete {what}?", abort=True, err=True)
