"""Write docs/reference.md from the commands and the routes themselves."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from typer.main import get_command

from pscls_client.cli import app as client_app
from pscls_server.app import embedded_app
from pscls_server.cli import app as server_app
from pscls_server.lab import Lab
from pscls_server.settings import Settings

PAGE = Path(__file__).with_name("reference.md")
EVERYWHERE = ("--server", "--token")

COMMANDS = """# Commands and the HTTP API

Every command takes `--help`. Those of `pscls-client` also take `--server` and `--token`.
"""

API = """
## The HTTP API

Everything is under `/api/v1`, and `/api/v1/openapi.json` describes each request and response.

- Send `Authorization: Bearer TOKEN`.
- A failure is `{"error": {"status": 422, "message": "..."}}`. 413 is a limit, 422 wrong input,
  424 a missing program or download, and 503 a fault that may pass.
- A listing is `{"items": [...], "next": OFFSET}`, and takes `limit` and `offset`.
- A file is `{"name": ..., "text": ...}`, or `{"name": ..., "upload": ID}` after
  `PUT /uploads/ID?offset=N` with an id of your choice.
- Starting a job again with the same `Idempotency-Key` header returns the first one.

```console
api() { curl -sS -H "Authorization: Bearer $PSCLS_TOKEN" "$PSCLS_SERVER/api/v1/$1" "${@:2}"; }
api uploads/mine -T examples/proteins.fasta
api annotations --json '{"files": [{"name": "proteins.fasta", "upload": "mine"}]}'
api 'jobs/1?wait=10'
api 'jobs/1/results?format=tsv'
```

| Route | What it does |
|---|---|
"""


def commands() -> Iterator[tuple[str, Any]]:
    def leaves(name: str, command: Any) -> Iterator[tuple[str, Any]]:
        if not hasattr(command, "commands"):
            yield name, command
        for word, inner in getattr(command, "commands", {}).items():
            yield from leaves(f"{name} {word}", inner)

    yield from leaves("pscls-client", get_command(client_app))
    yield from leaves("pscls-server", get_command(server_app))


def page() -> str:
    parts = [COMMANDS]
    for name, command in commands():
        parts.append(f"\n### `{name}`\n\n{command.help}\n\n")
        rows = [
            f"| `{_spelling(parameter)}` | {_cell(parameter.help)} |\n"
            for parameter in command.params
            if parameter.opts[0] not in EVERYWHERE
        ]
        parts += ["| Argument | Meaning |\n|---|---|\n", *rows, "\n"] if rows else []
        parts.append(f"    {command.epilog.removeprefix('Example: ')}\n")
    return "".join([*parts, API, *_routes()])


def _spelling(parameter: Any) -> str:
    if not parameter.opts[0].startswith("-"):
        return parameter.name.upper()
    return ", ".join([*parameter.opts, *parameter.secondary_opts])


def _cell(text: str) -> str:
    return text.replace("|", r"\|")


def _routes() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as home, closing(Lab(Settings(Path(home)))) as lab:
        paths = embedded_app(lab).test_client().get("/api/v1/openapi.json").get_json()["paths"]
    for path, methods in paths.items():
        for method, operation in methods.items():
            if method != "parameters":
                route = f"{method.upper()} {re.sub('^/api/v1', '', path)}"
                yield f"| `{route}` | {operation['summary']} |\n"


if __name__ == "__main__":
    PAGE.write_text(page())
