"""`job`: looking after jobs."""

from functools import partial
from typing import Annotated, Literal

from typer import Argument, Option

from pscls_client.cli import annotate, files
from pscls_client.cli.common import Limit, ListingFormat, Output, connected, group, say
from pscls_client.cli.output import Row, print_listing, print_object
from pscls_client.cli.progress import follow
from pscls_client.client import Client, Json
from pscls_client.errors import ClientError

commands = group("List, wait for, cancel and retry jobs.")

JobId = Annotated[int, Argument(metavar="ID", min=0, help="As `job list` shows it.")]
State = Literal["queued", "running", "done", "failed", "cancelled"]


@commands.command("list", epilog="Example: pscls-client job list --state running")
@connected
def list_jobs(
    client: Client,
    state: Annotated[State | None, Option(help="Only these.")] = None,
    limit: Limit = None,
    format: ListingFormat = "table",
) -> None:
    """List your jobs, newest first."""
    columns = ("id", "kind", "state", "progress", "records", "owner", "created", "title")
    print_listing(partial(client.jobs, state=state), columns, format, limit, _flat)


@commands.command(epilog="Example: pscls-client job show 1")
@connected
def show(client: Client, job: JobId, format: ListingFormat = "table") -> None:
    """Show a job's state, and its result or why it failed."""
    print_object(client.job(job), format, _flat)


@commands.command(epilog="Example: pscls-client job wait 1")
@connected
def wait(client: Client, job: JobId) -> None:
    """Wait for a job to end. The exit status is 1 unless it succeeds."""
    _report(follow(client, client.job(job)))


@commands.command(epilog="Example: pscls-client job results 1 -o classes.csv")
@connected
def results(
    client: Client,
    job: JobId,
    output: Output = None,
    format: annotate.Format = None,
    per_region: annotate.PerRegion = False,
    report: annotate.Report = None,
) -> None:
    """Write an annotation job's rows, waiting for them if need be."""
    files.check_output(output, report)
    files.check_output(report)
    found = client.job(job)
    if found["kind"] != "annotate":
        raise ClientError(f"job {job} is of the kind {found['kind']}; see `job show {job}`")
    annotate.write_results(client, follow(client, found), output, format, per_region, report)


@commands.command(epilog="Example: pscls-client job cancel 1")
@connected
def cancel(client: Client, job: JobId) -> None:
    """Stop a job. What it computed is kept."""
    client.cancel(job)
    say(f"Job {job} is cancelled.")


@commands.command(epilog="Example: pscls-client job retry 1")
@connected
def retry(client: Client, job: JobId) -> None:
    """Go on with a failed or cancelled job. Without a server, this runs it to its end."""
    found = client.retry(job)
    if client.server:
        say(f"Job {job} is {found['state']}.")
    else:
        _report(follow(client, found))


def _report(job: Json) -> None:
    if job["kind"] == "annotate":
        annotate.summarise(job)
    else:
        made = "".join(f", {name} {value}" for name, value in job["result"].items())
        say(f"Job {job['id']} is done{made}")


def _flat(job: Row) -> Row:
    progress = job["state"] != "done" and job["progress"]
    return {**job, "progress": "{stage} {done}/{total}".format(**progress) if progress else None}
