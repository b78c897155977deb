"""Options and habits that the commands share."""

import inspect
import os
import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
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


def providing(name: str, provide: Callable[..., AbstractContextManager]) -> Callable:
    """A decorator: the command gets the options of `provide`, and what it makes as `name`."""
    added = inspect.signature(provide).parameters

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def provided(**given: Any) -> None:
            with provide(**{option: given.pop(option) for option in added}) as value:
                command(**given, **{name: value})

        own = (item for item in inspect.signature(command).parameters.values() if item.name != name)
        parameters = [*own, *added.values()]
        provided.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        provided.__annotations__ = {item.name: item.annotation for item in parameters}
        return provided

    return decorate


def _connect(server: Server = None, token: Token = None) -> Client:
    return Client(server, token)


connected = providing("client", _connect)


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
