"""`dataset`: the lab's labelled datasets."""

from pathlib import Path
from typing import Annotated, Literal, get_args

from typer import Argument, Option

from pscls_client.cli import files
from pscls_client.cli.common import (
    Doomed,
    Limit,
    ListingFormat,
    Named,
    Output,
    Pssm,
    Structure,
    Yes,
    confirm_deletion,
    connected,
    group,
    say,
)
from pscls_client.cli.output import print_listing, print_object
from pscls_client.client import Client, Json

commands = group("Submit, fetch and look at labelled datasets.")

Formats = Literal["fasta", "tsv", "csv"]


@commands.command(epilog="Example: pscls-client dataset submit domains.fasta --name mine")
@connected
def submit(
    client: Client,
    file: Annotated[Path, Argument(help="FASTA with labels in its headers, or a table.")],
    name: Annotated[str, Option(help="Other content under a name in use makes a new version.")],
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="A table of ids and labels.")
    ] = None,
    pssm: Pssm = None,
    ss: Structure = None,
) -> None:
    """Store labelled sequences, with any profiles that you have for them."""
    table = files.source(labels) if labels else None
    _report(client.submit_dataset(files.source(file), name, labels=table, pssm=pssm, ss=ss))


@commands.command(epilog="Example: pscls-client dataset fetch 25PDB")
@connected
def fetch(
    client: Client,
    names: Annotated[list[str], Argument(help="25PDB, 1189, D640, FC699 or SCOPe-2.06-40.")],
) -> None:
    """Download public datasets, and check their digests."""
    for name in names:
        _report(client.fetch_dataset(name))


@commands.command("list", epilog="Example: pscls-client dataset list")
@connected
def list_datasets(client: Client, limit: Limit = None, format: ListingFormat = "table") -> None:
    """List every version of every dataset."""
    columns = ("name", "version", "sequences", "classes", "imported", "owner", "created")
    print_listing(client.datasets, columns, format, limit)


@commands.command(epilog="Example: pscls-client dataset show 25PDB")
@connected
def show(client: Client, name: Named, format: ListingFormat = "table") -> None:
    """Show a dataset's classes, profiles and notes."""
    print_object(client.dataset(name), format)


@commands.command(epilog="Example: pscls-client dataset export 25PDB -o 25PDB.tsv")
@connected
def export(
    client: Client,
    name: Named,
    output: Output = None,
    format: Annotated[
        Formats | None, Option(help="Default: by the output's name, else fasta.")
    ] = None,
) -> None:
    """Write a dataset's sequences and labels."""
    files.check_output(output)
    chosen = format or files.format_of(output, get_args(Formats), "fasta")
    files.save(client.export_dataset(name, chosen), output)


@commands.command(epilog="Example: pscls-client dataset delete mine:1")
@connected
def delete(client: Client, name: Doomed, yes: Yes = False) -> None:
    """Delete a dataset. Models and results that came from it stay."""
    confirm_deletion(name, yes)
    say(f"Deleted {', '.join(client.delete_dataset(name))}")


def _report(dataset: Json) -> None:
    classes = ", ".join(f"{label} {count}" for label, count in dataset["classes"].items())
    say("Dataset {name}:{version}, {sequences} sequences: ".format(**dataset) + classes)
    for note in dataset["notes"]:
        say(f"Note: {note}")
    if "structure" in set(dataset["imported"]) - set(dataset["preferred"]):
        say("Note: its secondary-structure strings are kept; use them with --ss-source imported")
