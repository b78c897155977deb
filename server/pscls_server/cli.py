"""`pscls-server`: running and looking after a lab's server."""

import logging
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from pscls_client.cli.common import ListingFormat, Version, group, leave_cores_to_jobs, say
from pscls_client.cli.output import print_rows

if TYPE_CHECKING:
    from pscls_server.lab import Lab

app = group(
    "Run and look after a pscls server.\n\n"
    "Its data is under PSCLS_HOME, in SQLite unless PSCLS_DATABASE_URL names another database.",
    completion=True,
)
tokens = group("Give and take people's access.")
search_databases = group("Register databases for PSI-BLAST and MMseqs2.")
app.add_typer(tokens, name="token")
app.add_typer(search_databases, name="search-db")


@app.callback()
def options(version: Version = False) -> None:
    """`--version` acts as it is read."""


@app.command(epilog="Example: pscls-server serve --port 8750")
def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8750,
    dask: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    proxy: Annotated[
        str, Option(metavar="IP", help="The reverse proxy, believed when it says HTTPS.")
    ] = "127.0.0.1",
) -> None:
    """Serve the API and the pages, and work on jobs."""
    from pscls_server import serving
    from pscls_server.app import served_app
    from pscls_server.jobs.executors import Dask
    from pscls_server.lab import Lab
    from pscls_server.operations import access
    from pscls_server.settings import Settings

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("pscls_server").setLevel(logging.INFO)

    def ready(address: str) -> None:
        lab.workers.serve()
        say(f"Serving on {address}")
        if all(token["revoked"] for token in access.list_tokens(lab)):
            say("Nobody has a token yet. Make one: pscls-server token create NAME --role admin")

    with closing(Lab(Settings.served(), Dask(dask) if dask else None)) as lab:
        serving.serve(served_app(lab), host, port, ready, proxy)


@app.command(epilog="Example: pscls-server migrate")
def migrate() -> None:
    """Create or upgrade the database. Every other command does so too."""
    from pscls_server.store.tables import REVISION

    with _lab():
        say(f"The database is at format {REVISION}.")


@app.command(epilog="Example: pscls-server backup lab.backup")
def backup(file: Annotated[Path, Argument(help="A file that does not exist yet.")]) -> None:
    """Copy the whole database into one file. The server may keep running."""
    from pscls_server.store.backup import back_up

    with _lab() as lab:
        back_up(lab.database, file)
    say(f"Wrote {file}")


@app.command(epilog="Example: pscls-server restore lab.backup --replace")
def restore(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="Made by `backup`.")],
    replace: Annotated[
        bool, Option("--replace", help="Overwrite what the database holds.")
    ] = False,
) -> None:
    """Load a backup into the database, of either kind."""
    from pscls_server.store import backup, models

    with _lab() as lab:
        backup.restore(lab.database, file, lab.settings.folder(), replace=replace)
        models.register_builtins(lab.database)
    say(f"Restored {file}")


@app.command(epilog="Example: pscls-server check")
def check() -> None:
    """Check the database, the encoder, the external programs and the disk."""
    from pscls_server.operations import maintenance

    with _lab() as lab:
        findings = list(maintenance.check(lab))
    for subject, ok, detail in findings:
        print(f"{'ok' if ok else 'FAILED':<7}{subject:<9} {detail}")
    if not all(finding.ok for finding in findings):
        raise typer.Exit(1)


@app.command(epilog="Example: pscls-server prune --jobs-older-than 90 --cache")
def prune(
    jobs_older_than: Annotated[
        float | None, Option(min=0, metavar="DAYS", help="Delete such jobs, with their results.")
    ] = None,
    cache: Annotated[
        bool, Option("--cache", help="Delete all about sequences that no job or dataset has.")
    ] = False,
) -> None:
    """Delete abandoned uploads and, if asked, old jobs and unused cache entries."""
    from pscls_server.operations import maintenance

    with _lab() as lab:
        removed = maintenance.prune(lab, jobs_older_than, unused_cache=cache)
    say("Deleted " + ", ".join(f"{count:,} {what}" for what, count in removed.items()))


@tokens.command("create", epilog="Example: pscls-server token create alice --role admin")
def create_token(
    name: Annotated[str, Argument(help="The person. Their jobs belong to this name.")],
    role: Annotated[
        Literal["reader", "member", "admin"], Option(help="What it allows.")
    ] = "member",
) -> None:
    """Print a new token. Only its hash is kept, so it cannot be shown again."""
    from pscls_server.operations import access

    with _lab() as lab:
        print(access.create_token(lab, name, access.Role(role)))


@tokens.command("list", epilog="Example: pscls-server token list")
def list_tokens(format: ListingFormat = "table") -> None:
    """List who has a token."""
    from pscls_server.operations import access

    with _lab() as lab:
        print_rows(access.list_tokens(lab), ("id", "name", "role", "created", "revoked"), format)


@tokens.command("revoke", epilog="Example: pscls-server token revoke alice")
def revoke_token(which: Annotated[str, Argument(help="A token's id, or a person's name.")]) -> None:
    """Revoke one token, or all of a person's, at once."""
    from pscls_server.operations import access

    with _lab() as lab:
        say(f"Revoked {access.revoke_tokens(lab, which)}.")


@search_databases.command("add", epilog="Example: pscls-server search-db add uniref uniref50.fasta")
def add_search_database(
    name: Annotated[str, Argument(help="What clients will call it.")],
    source: Annotated[Path, Argument(help="A FASTA file, or a BLAST database's path.")],
) -> None:
    """Register a database to build PSSMs from."""
    from pscls_server.operations import maintenance

    with _lab() as lab:
        sources = maintenance.add_search_database(lab, name, source)
    say(f"Registered {name}: use --pssm-source {' or '.join(sources)}")


@search_databases.command("list", epilog="Example: pscls-server search-db list")
def list_search_databases(format: ListingFormat = "table") -> None:
    """List the registered databases."""
    from pscls_server.operations import maintenance

    with _lab() as lab:
        print_rows(
            maintenance.list_search_databases(lab), ("name", "sequences", "checksum"), format
        )


@search_databases.command("remove", epilog="Example: pscls-server search-db remove uniref")
def remove_search_database(name: Annotated[str, Argument(help="As registered.")]) -> None:
    """Forget a database. Its source files and the profiles made from it stay."""
    from pscls_server.operations import maintenance

    with _lab() as lab:
        maintenance.remove_search_database(lab, name)
    say(f"Removed {name}")


@contextmanager
def _lab() -> Iterator["Lab"]:
    from pscls_server.lab import Lab
    from pscls_server.settings import Settings

    with closing(Lab(Settings.served())) as lab:
        yield lab


def main() -> None:
    leave_cores_to_jobs()
    try:
        app()
    except Exception as error:
        from pscls_server.errors import EXPECTED, describe

        if not isinstance(error, EXPECTED):
            raise
        say(f"Error: {describe(error)}")
        sys.exit(1)
