"""From a request's method name and options to a method with every source settled."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection, Row

from pscls.errors import InputError
from pscls.methods import Method
from pscls_server.jobs.plan import IMPORTED, Plan, make_plan
from pscls_server.store import search_databases, submissions


def choose(
    connection: Connection, name: str, options: Mapping[str, Any], imported: Collection[str]
) -> Method:
    """Unless the options say otherwise: profiles that were given, else a search, else our own."""
    settled = dict(options)
    if "structure" in imported:
        settled.setdefault("structure_source", IMPORTED)
    if "pssm" in imported:
        settled.setdefault("pssm_source", IMPORTED)
    source = settled.pop("pssm_source", None)
    method = Method.named(name, **settled)
    registered = search_databases.names(connection)
    if source is None and registered and _reads_pssm(method):
        only_mmseqs = not any(known.blast for known in search_databases.everything(connection))
        source = "mmseqs" if only_mmseqs else "psiblast"
    if source in ("psiblast", "mmseqs"):
        if len(registered) != 1:
            raise InputError(
                f"name the database to search, as --pssm-source {source}:NAME "
                f"(registered: {', '.join(registered) or 'none'}), or use --pssm-source lm"
            )
        source = f"{source}:{registered[0]}"
    return method if source is None else Method.named(name, **settled, pssm_source=source)


def for_dataset(
    connection: Connection, dataset: Row, name: str, options: Mapping[str, Any]
) -> tuple[Method, Plan]:
    method = choose(connection, name, options, dataset.card["preferred"])
    imports = submissions.imports_of(connection, dataset.submission_id)
    return method, make_plan(connection, method, imports)


def _reads_pssm(method: Method) -> bool:
    return any(family.reads == "pssm" for family in method.feature_families())
