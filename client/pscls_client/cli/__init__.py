"""`pscls-client`: thin commands over `Client`."""

import gc
import os
import signal
import sys

from pscls_client.cli import (
    annotate,
    benchmarks,
    datasets,
    exports,
    jobs,
    models,
    predictions,
    session,
    site,
)
from pscls_client.cli.common import Server, Token, Version, group, leave_cores_to_jobs, say
from pscls_client.errors import ClientError

app = group(
    "Predict proteins' structural class from sequence.\n\n"
    "With no server configured, everything runs in this process and is kept under PSCLS_HOME.",
    completion=True,
)
for commands in (annotate.commands, models.training, session.commands, site.commands):
    app.add_typer(commands)
app.add_typer(jobs.commands, name="job")
app.add_typer(predictions.commands, name="prediction")
app.add_typer(datasets.commands, name="dataset")
app.add_typer(models.commands, name="model")
app.add_typer(benchmarks.commands, name="benchmark")
app.add_typer(exports.profiles, name="profile")
app.add_typer(exports.features, name="features")


@app.callback(epilog="Example: pscls-client annotate proteome.fasta -o classes.tsv")
def options(server: Server = None, token: Token = None, version: Version = False) -> None:
    """`--server` and `--token` work before the command as well as after it."""
    for name, value in (("PSCLS_SERVER", server), ("PSCLS_TOKEN", token)):
        if value:
            os.environ[name] = value


def main() -> None:
    # Loading the libraries makes many objects and no garbage: a fifth of a cached run otherwise.
    gc.set_threshold(200_000)
    leave_cores_to_jobs()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except ClientError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
        sys.exit(1)
    finally:
        gc.freeze()
