"""`prediction`: querying stored predictions, and the evidence for one."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from pscls_client.cli import files
from pscls_client.cli.common import Limit, ListingFormat, connected, group, printable, say
from pscls_client.cli.output import Row, aligned, print_listing, print_object, write
from pscls_client.cli.progress import follow
from pscls_client.client import Client, Json
from pscls_client.errors import ClientError

commands = group("Query stored predictions.")

Job = Annotated[int | None, Option(min=0, help="Only from this job.")]
Model = Annotated[str | None, Option(metavar="NAME[:VERSION]", help="Only by this model.")]
_COLUMNS = ("job", "id", "length", "class", "confidence", "regions", "model", "description")
_LINE = 60
RESIDUES_EMBEDDED_UNASKED = 300_000


@commands.command("list", epilog="Example: pscls-client prediction list --class membrane")
@connected
def list_predictions(
    client: Client,
    job: Job = None,
    id: Annotated[str | None, Option(help="Only with this id.")] = None,
    label: Annotated[str | None, Option("--class", help="Only this class, or `skipped`.")] = None,
    min_confidence: Annotated[
        float | None, Option("--min-confidence", "--confidence", min=0, max=1, help="At least.")
    ] = None,
    max_confidence: Annotated[float | None, Option(min=0, max=1, help="At most.")] = None,
    model: Model = None,
    search: Annotated[str | None, Option(help="Text in the id or the description.")] = None,
    sort: Annotated[
        str | None, Option(help="id, length, class or confidence; with - in front, descending.")
    ] = None,
    limit: Limit = None,
    format: ListingFormat = "table",
) -> None:
    """List predictions from your jobs.

    One job's come in input order. Across jobs, they come by confidence if you filter on it, and
    otherwise newest first.
    """
    filters: dict[str, Any] = {"job": job, "id": id, "class": label, "model": model}
    filters |= {"min_confidence": min_confidence, "max_confidence": max_confidence}
    fetch = partial(client.predictions, search=search, sort=sort, **filters)
    print_listing(fetch, _COLUMNS, format, limit, _flat)


@commands.command(epilog="Example: pscls-client prediction show P69905 --plot protein.png")
@connected
def show(
    client: Client,
    id: Annotated[str, Argument(help="Its id in the FASTA file, or the accession in it.")],
    job: Job = None,
    model: Model = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Also draw it: .png or .svg.")] = None,
    neighbours: Annotated[
        bool | None,
        Option(help="Search every dataset, or none. Default: all but large ones not yet embedded."),
    ] = None,
    format: ListingFormat = "table",
) -> None:
    """Show a protein's newest prediction, with the evidence."""
    files.check_output(plot)
    matching = partial(client.predictions, job=job, model=model, limit=1)
    found = next(chain(matching(id=id), matching(search=f"|{id}|")), None)
    if found is None:
        raise ClientError(f"no prediction has the id {id!r}; try `prediction list --search TEXT`")
    where = found["job"], found["position"]
    protein = client.prediction(*where)
    protein["neighbours"] = [] if neighbours is False else _neighbours(client, *where, neighbours)
    if plot:
        picture = client.prediction_plot(*where, files.format_of(plot, ["svg"], "png"))
        files.save(picture, plot)
    if format == "table":
        write(_evidence(protein))
    else:
        print_object(protein, format, _flat)


def _neighbours(client: Client, job: int, position: int, everywhere: bool | None) -> list[Json]:
    found = client.neighbours(job, position)
    if found["unindexed"] and client.status()["role"] != "reader":
        to_embed = found["unindexed"] if everywhere else _quick(client, found["unindexed"])
        for dataset in to_embed:
            say(f"Embedding dataset {dataset}, once")
            follow(client, client.start_export(dataset=dataset))
        if to_embed:
            found = client.neighbours(job, position)
    if left_out := ", ".join(found["unindexed"]):
        say(f"Note: not embedded yet, so not searched: {left_out}. A member can add --neighbours.")
    return found["items"]


def _quick(client: Client, datasets: list[str]) -> list[str]:
    """The smallest datasets, as many as it is fair to wait for when looking one protein up."""
    sizes = {name: client.dataset(name)["residues"] for name in datasets}
    names = sorted(sizes, key=sizes.__getitem__)
    totals = zip(names, accumulate(map(sizes.__getitem__, names)), strict=True)
    return [name for name, total in totals if total <= RESIDUES_EMBEDDED_UNASKED]


def _flat(protein: Row) -> Row:
    regions = ";".join(f"{_span(region)}:{region['class']}" for region in protein["regions"])
    bulky = ("pssm", "structure_confidence", "neighbours")
    return {name: value for name, value in protein.items() if name not in bulky} | {
        "regions": regions
    }


def _span(region: Row) -> str:
    return f"{region['start']}-{region['end']}"


def _evidence(protein: Json) -> Iterator[str]:
    yield printable(f"{protein['id']} {protein['description']}").rstrip() + "\n"
    facts = ("class", "confidence", "length", "helix", "strand", "model", "job", "status", "note")
    yield from aligned([(name, protein[name]) for name in facts if protein[name] not in (None, "")])
    if protein["status"] != "ok":
        return
    classes = list(protein["probabilities"])
    rows = [
        [_span(part), part["class"], f"{part['confidence']:.3f}"]
        + [
            f"{part['probabilities'][name]:.3f}" if part["probabilities"] else ""
            for name in classes
        ]
        for part in protein["regions"]
    ]
    yield "\n"
    yield from aligned([["region", "class", "confidence", *classes], *rows])
    for start in range(0, protein["length"], _LINE):
        yield f"\n{start + 1:>6}  {protein['sequence'][start : start + _LINE]}\n"
        yield f"{'':>6}  {protein['structure'][start : start + _LINE].replace('C', '-')}\n"
    if protein["neighbours"]:
        columns = ("dataset", "id", "class", "similarity")
        near = [[_span(item), *(item[name] for name in columns)] for item in protein["neighbours"]]
        yield "\nNearest labelled neighbours\n"
        yield from aligned([["region", *columns], *near])
