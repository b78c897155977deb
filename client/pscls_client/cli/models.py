"""`train` and `model`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from pscls_client.cli import files
from pscls_client.cli import method_options as opt
from pscls_client.cli.common import (
    Detach,
    Doomed,
    Limit,
    ListingFormat,
    Named,
    OutputFile,
    Yes,
    confirm_deletion,
    connected,
    group,
    say,
)
from pscls_client.cli.output import Row, print_listing, print_object, print_rows
from pscls_client.cli.progress import follow, need_server
from pscls_client.client import Client, Json

training = group()
commands = group("Look at, promote and move models.")

_FEATURES_SHOWN = 10


@training.command(epilog="Example: pscls-client train 25PDB --method gapdpc --name liu")
@connected
@opt.with_all
def train(
    client: Client,
    options: Json,
    dataset: Annotated[str, Argument(help="A dataset's NAME or NAME:VERSION.")],
    name: Annotated[str, Option(help="The model's name. One in use gets a new version.")],
    method: Annotated[opt.Methods, Option(help="Whose defaults to start from.")] = "esm",
    detach: Detach = False,
) -> None:
    """Train a model on a dataset."""
    need_server(client, detach)
    job = follow(client, client.start_training(dataset, method, name, **options), detach)
    model = client.model(job["result"]["model"])
    sources = ", ".join(
        f"{kind} from {source}" for kind, source in model["card"]["sources"].items()
    )
    say(f"Model {job['result']['model']}: nested cross-validated accuracy {model['accuracy']:.1%}")
    if sources:
        say(f"It reads {sources}.")


@commands.command("list", epilog="Example: pscls-client model list")
@connected
def list_models(client: Client, limit: Limit = None, format: ListingFormat = "table") -> None:
    """List every version of every model."""
    accuracies = ("accuracy", "accuracy_no_homolog")
    columns = ("name", "version", "default", "method", "dataset", *accuracies, "owner", "created")
    print_listing(client.models, columns, format, limit)


@commands.command(epilog="Example: pscls-client model show esm")
@connected
def show(client: Client, name: Named, format: ListingFormat = "table") -> None:
    """Show a model's card. As JSON it has the recipes, and all features in rank order."""
    print_object(client.model(name), format, _flat)


@commands.command("options", epilog="Example: pscls-client model options")
@connected
def list_options(client: Client, format: ListingFormat = "table") -> None:
    """List what `--set` can change, with each method's default."""
    found = client.methods()
    print_rows(found["options"], ("option", *found["methods"], "help"), format)


@commands.command(epilog="Example: pscls-client model promote accurate")
@connected
def promote(
    client: Client,
    name: Annotated[
        str | None, Argument(metavar="[NAME[:VERSION]]", help="The new default.")
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Go back to the default before.")] = False,
) -> None:
    """Make a model the one that `annotate` uses."""
    if undo == bool(name):
        raise typer.BadParameter("give either a model or --undo")
    change = client.promote(name) if name else client.undo_promotion()
    say(f"The default is {change['default']}; it was {change['previous']}.")
    if change["lost_classes"]:
        lost = ", ".join(change["lost_classes"])
        say(f"Note: it cannot say {lost}. `model promote --undo` goes back.")


@commands.command(epilog="Example: pscls-client model export liu -o liu.safetensors")
@connected
def export(client: Client, name: Named, output: OutputFile) -> None:
    """Write a model as one file, for another server."""
    files.check_output(output)
    files.save(client.export_model(name), output)


@commands.command("import", epilog="Example: pscls-client model import liu.safetensors")
@connected
def import_model(
    client: Client,
    file: Annotated[Path, Argument(help="Made by `model export`.")],
    name: Annotated[str | None, Option(help="Default: the name it was trained under.")] = None,
) -> None:
    """Store an exported model. The file holds only arrays and text, and runs no code."""
    model = client.import_model(files.source(file), name)
    say(f"Model {model['name']}:{model['version']}")


@commands.command(epilog="Example: pscls-client model delete liu:1")
@connected
def delete(client: Client, name: Doomed, yes: Yes = False) -> None:
    """Delete a model. The results that it made stay readable."""
    confirm_deletion(name, yes)
    say(f"Deleted {', '.join(client.delete_model(name))}")


def _flat(model: Row) -> Row:
    card = {
        key: value
        for key, value in model["card"].items()
        if key not in ("recipes", "k_curve", "parameters", "per_class")
    }
    if (
        isinstance(features := card.get("selected_features"), list)
        and len(features) > _FEATURES_SHOWN
    ):
        card["selected_features"] = [
            *features[:_FEATURES_SHOWN],
            f"and {len(features) - _FEATURES_SHOWN} more",
        ]
    steps = {key: card["method"][key] for key in ("families", "selector", "classifier", "seed")}
    return (
        {key: value for key, value in model.items() if key != "card"}
        | steps
        | {key: value for key, value in card.items() if key not in model}
    )
