"""`annotate`, and writing an annotation job's results."""

from pathlib import Path
from typing import Annotated, Literal, get_args

import typer
from typer import Argument, Option

from pscls_client.cli import files
from pscls_client.cli.common import Detach, Output, Pssm, Structure, connected, group, say
from pscls_client.cli.output import aligned
from pscls_client.cli.progress import follow, need_server
from pscls_client.client import Client, Json

commands = group()

Formats = Literal["tsv", "csv", "json", "gff3"]
Format = Annotated[Formats | None, Option(help="Default: by the output's name, else tsv.")]
PerRegion = Annotated[bool, Option("--per-region", help="A row for each region, not each protein.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report to mail.")]


@commands.command(epilog="Example: pscls-client annotate proteome.fasta -o classes.tsv")
@connected
def annotate(
    client: Client,
    fasta: Annotated[
        list[Path], Argument(help="Proteins, compressed or not; - is standard input.")
    ],
    output: Output = None,
    format: Format = None,
    per_region: PerRegion = False,
    report: Report = None,
    model: Annotated[
        str | None, Option(metavar="NAME[:VERSION]", help="Such as `accurate`; see `model list`.")
    ] = None,
    whole: Annotated[bool, Option("--whole", help="Treat each sequence as one domain.")] = False,
    pssm: Pssm = None,
    ss: Structure = None,
    detach: Detach = False,
) -> None:
    """Give every protein its structural class, region by region."""
    need_server(client, detach)
    if detach and (output or report):
        raise typer.BadParameter(
            "give -o and --report to `job results` later", param_hint="--detach"
        )
    files.check_output(output, *fasta, pssm, ss, report)
    files.check_output(report, *fasta, pssm, ss)
    sources = map(files.source, fasta)
    job = client.start_annotation(*sources, model=model, whole=whole, pssm=pssm, ss=ss)
    write_results(client, follow(client, job, detach), output, format, per_region, report)


def write_results(
    client: Client,
    job: Json,
    output: Path | None,
    format: str | None,
    per_region: bool,
    report: Path | None,
) -> None:
    if report:
        files.save(client.results(job["id"], "html"), report)
    chosen = format or files.format_of(output, get_args(Formats), "tsv")
    files.save(client.results(job["id"], chosen, per_region=per_region), output)
    summarise(job)


def summarise(job: Json) -> None:
    result = job["result"]
    work = ", ".join(f"{result[name]} {name}" for name in ("cached", "computed", "skipped"))
    records = f"{job['records']} record{'s' * (job['records'] != 1)}"
    say(f"Job {job['id']}, model {job['model']}, {records}: {work}")
    total = sum(result["classes"].values())
    rows = [
        ("", label, f"{count:>{len(str(total))}}", f"{count / total:>6.1%}")
        for label, count in result["classes"].items()
    ]
    for line in aligned(rows):
        say(line.rstrip())
