"""`benchmark`: measuring methods, and asking what is known."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal, get_args

import typer
from typer import Argument, Option

from pscls_client.cli import files
from pscls_client.cli import method_options as opt
from pscls_client.cli.common import (
    Detach,
    Limit,
    ListingFormat,
    Output,
    OutputFile,
    Yes,
    confirm_deletion,
    connected,
    group,
    say,
)
from pscls_client.cli.output import Row, aligned, print_listing, print_object, print_rows, write
from pscls_client.cli.progress import follow, need_server
from pscls_client.client import Client, Json
from pscls_client.errors import ClientError

commands = group("Measure methods, and compare them with the literature.")

Result = Annotated[str, Argument(metavar="ID", help="As `benchmark list` shows it.")]
TableFormats = Literal["text", "table", "tsv", "markdown", "latex", "json"]
_COLUMNS = ("id", "dataset", "method", "sources", "protocol", "cv", "accuracy", "origin", "by")
_MEASURES = ("sensitivity", "specificity", "f1", "mcc")


@commands.command(epilog="Example: pscls-client benchmark run 25PDB --method gapdpc")
@connected
@opt.with_all
def run(
    client: Client,
    options: Json,
    dataset: Annotated[str, Argument(help="A dataset's NAME or NAME:VERSION.")],
    method: Annotated[
        opt.Methods | None, Option(help="What to cross-validate. Default: esm.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME[:VERSION]", help="Test a trained model instead.")
    ] = None,
    protocol: Annotated[
        Literal["nested", "published"] | None,
        Option(help="Default: nested. The papers' `published` overstates accuracy."),
    ] = None,
    cv: Annotated[str | None, Option(metavar="jackknife|K", help="Default: jackknife.")] = None,
    shuffle_labels: Annotated[
        bool, Option("--shuffle-labels", help="A leak check: the result should be chance.")
    ] = False,
    format: ListingFormat = "table",
    detach: Detach = False,
) -> None:
    """Evaluate a method or a model on a dataset, and store the result."""
    need_server(client, detach)
    job = client.start_benchmark(
        dataset,
        method,
        model=model,
        protocol=protocol,
        cv=cv,
        shuffle_labels=shuffle_labels,
        **options,
    )
    _print_result(client.benchmark(follow(client, job, detach)["result"]["benchmark"]), format)


@commands.command("list", epilog="Example: pscls-client benchmark list --dataset 25PDB")
@connected
def list_results(
    client: Client,
    dataset: Annotated[str | None, Option(help="Only on this dataset.")] = None,
    method: Annotated[str | None, Option(help="Only of this method.")] = None,
    protocol: Annotated[
        Literal["nested", "published", "test", "reported"] | None, Option(help="Only these.")
    ] = None,
    origin: Annotated[
        Literal["lab", "reference", "literature"] | None,
        Option(help="Only this lab's runs, the project's own, or the papers' figures."),
    ] = None,
    sort: Annotated[
        str | None,
        Option(help="dataset, method, protocol, accuracy or created; with - in front, descending."),
    ] = None,
    limit: Limit = None,
    format: ListingFormat = "table",
) -> None:
    """List results, by dataset and then best first."""
    filters = {"dataset": dataset, "method": method, "protocol": protocol, "origin": origin}
    cautions: dict[str, str] = {}

    def flatten(result: Row) -> Row:
        cautions[result["protocol"]] = result["caution"]
        return _flat(result)

    fetch = partial(client.benchmarks, sort=sort, **filters)
    print_listing(fetch, _COLUMNS, format, limit, flatten)
    for name, caution in cautions.items():
        if caution:
            say(f"{name}: {caution}")


@commands.command(epilog="Example: pscls-client benchmark show 1 --misclassified")
@connected
def show(
    client: Client,
    result: Result,
    misclassified: Annotated[
        bool, Option("--misclassified", help="List the proteins that it got wrong instead.")
    ] = False,
    format: ListingFormat = "table",
) -> None:
    """Show a result. As JSON it is whole, with every protein's prediction."""
    found = client.benchmark(result)
    if not misclassified:
        _print_result(found, format)
    elif found["proteins"]:
        wrong = [row for row in found["proteins"] if row["true"] != row["predicted"]]
        print_rows(wrong, list(found["proteins"][0]), format)
    else:
        raise ClientError(f"{result} was not run here, so its proteins are not known")


@commands.command(epilog="Example: pscls-client benchmark compare 25PDB --format latex")
@connected
def compare(
    client: Client,
    what: Annotated[list[str], Argument(metavar="DATASET | ID ID", help="A dataset, or two runs.")],
    output: Output = None,
    format: Annotated[
        TableFormats | None, Option(help="Default: by the output's name, else text.")
    ] = None,
) -> None:
    """Tabulate all results on a dataset, or test whether two runs differ (McNemar)."""
    files.check_output(output)
    chosen = format or files.format_of(output, get_args(TableFormats), "text")
    chosen = "text" if chosen == "table" else chosen
    if len(what) == 1 and chosen != "json":
        files.save(client.comparison(what[0], chosen), output)
    elif output or len(what) > 2 or chosen in ("markdown", "latex"):
        raise typer.BadParameter("give one dataset or two runs; only a dataset's table takes -o")
    elif len(what) == 1:
        print_rows(client.benchmarks(dataset=what[0]), (), "json")
    else:
        print_object(client.mcnemar(*what), "table" if chosen == "text" else chosen, _flat_test)


@commands.command(epilog="Example: pscls-client benchmark plot 1 --kind k -o k.png")
@connected
def plot(
    client: Client,
    what: Annotated[str, Argument(metavar="ID | DATASET", help="A dataset, for `literature`.")],
    output: OutputFile,
    kind: Annotated[
        Literal["k", "families", "confusion", "features", "literature"],
        Option(
            help="Accuracy by K or by family, the confusions, the top features, or all results."
        ),
    ] = "confusion",
    format: Annotated[
        Literal["png", "svg"] | None, Option(help="Default: by the output's name, else png.")
    ] = None,
) -> None:
    """Draw a result, or a dataset's results beside the literature's."""
    files.check_output(output)
    chosen = format or files.format_of(output, ["svg"], "png")
    if kind != "literature":
        files.save(client.benchmark_plot(what, kind, chosen), output)
    else:
        known = any(client.benchmarks(dataset=what, limit=1))
        dataset = what if known else client.benchmark(what)["dataset"]
        files.save(client.comparison(dataset, chosen), output)


@commands.command(epilog="Example: pscls-client benchmark delete 1")
@connected
def delete(client: Client, result: Result, yes: Yes = False) -> None:
    """Delete one of this lab's results."""
    confirm_deletion(f"result {result}", yes)
    client.delete_benchmark(result)
    say(f"Deleted result {result}")


def _print_result(result: Json, format: str) -> None:
    print_object(result, format, _facts)
    if format == "table":
        write(_tables(result))


def _flat(result: Row) -> Row:
    version = f":{result['dataset_version']}" if result["dataset_version"] else ""
    return {
        **result,
        "dataset": result["dataset"] + version,
        "method": result["label"],
        "protocol": result["protocol"] + (", shuffled labels" if result["shuffled"] else ""),
    }


def _facts(result: Row) -> Row:
    flat = _flat(result)
    facts = {name: flat.get(name) for name in (*_COLUMNS, "caution", "interval", "count", "chance")}
    if related := result.get("on_related"):
        facts |= {
            "related_to_training": related["count"],
            "accuracy_on_related": related["accuracy"],
        }
    return facts | {name: flat.get(name) for name in ("procedure", "software", "seconds")}


def _flat_test(test: Row) -> Row:
    def named(run: Row) -> str:
        return "{id}: {method}, {protocol}, accuracy {accuracy!s:.6}".format(**_flat(run))

    return {**test, "first": named(test["first"]), "second": named(test["second"])}


def _tables(result: Json) -> Iterator[str]:
    measures = [[label, *map(row.get, _MEASURES)] for label, row in result["per_class"].items()]
    if measures:
        yield "\n"
        yield from aligned([["class", *_MEASURES], *measures])
    if classes := result.get("classes"):
        counts = [[label, *row] for label, row in zip(classes, result["confusion"], strict=True)]
        yield "\n"
        yield from aligned([["true \\ predicted", *classes], *counts])
