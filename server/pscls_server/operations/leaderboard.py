"""What is known about each dataset: this lab's runs, the project's, and the literature's."""

from dataclasses import replace
from functools import cache
from typing import Any

from sqlalchemy import Row, select
from sqlalchemy import delete as delete_from

from pscls.evaluation import result
from pscls.evaluation.reference import Entry, reference_results
from pscls.evaluation.result import Evaluation
from pscls.recipe import content_key
from pscls_server.errors import Conflict, NotFound
from pscls_server.lab import Lab
from pscls_server.operations.access import Caller
from pscls_server.operations.listing import Paging, timestamp
from pscls_server.store.benchmarks import summarise
from pscls_server.store.tables import benchmarks

SORTS = ("dataset", "method", "protocol", "accuracy", "created")
ORIGINS = ("lab", "reference", "literature")
CAUTIONS = {
    "published": "features and parameters were chosen on the test proteins too, so it is too high",
    "reported": "quoted from a paper, not measured",
}
_LISTED = benchmarks.c["id", "owner", "created_at", "summary"]

Result = dict[str, Any]


def listing(lab: Lab, paging: Paging, sort: str | None = None, **filters: str) -> dict[str, Any]:
    """Filters are `dataset`, `method`, `protocol` and `origin`."""
    found = [item for item in _all(lab) if all(_matches(item, *pair) for pair in filters.items())]
    found.sort(key=lambda item: (item["dataset"].casefold(), -(item["accuracy"] or 0)))
    if sort:
        key = sort.removeprefix("-")
        found.sort(key=lambda item: (item[key] is not None, item[key] or 0), reverse=sort != key)
    return paging.page(paging.of_list(found))


def dataset_names(lab: Lab) -> list[str]:
    return sorted({item["dataset"] for item in _all(lab)}, key=str.casefold)


def show(lab: Lab, wanted: str) -> Result:
    """A result whole. Only this lab's own runs have each protein's prediction."""
    if shipped := _shipped().get(wanted):
        summary, entry = shipped
        return _whole(summary, entry.evaluation, [])
    row = _stored(lab, wanted)
    details = dict(row.details)
    evaluation = Evaluation.from_dict(details.pop("evaluation"))
    return _whole(_view(row), evaluation, details.pop("ids")) | details


def plot(lab: Lab, wanted: str, kind: str, format: str) -> bytes:
    from pscls.evaluation import plots

    entry = _entry(lab, wanted)
    if entry.evaluation is None:
        raise Conflict(f"{wanted} is a figure from the literature, so there is nothing to plot")
    return plots.plot(kind, entry.evaluation, f"{entry.method} on {entry.dataset}", format)


def comparison(lab: Lab, dataset: str, format: str) -> bytes:
    """A dataset's results as a table like the papers' or, as `png` or `svg`, a chart."""
    found = [item for item in _all(lab) if _matches(item, "dataset", dataset)]
    if not found:
        raise NotFound(
            f"nothing is known about {dataset!r}; known: {', '.join(dataset_names(lab))}"
        )
    found.sort(key=lambda item: item["accuracy"] or 0)
    entries = [_entry(lab, str(item["id"])) for item in found]
    if format in ("png", "svg"):
        from pscls.evaluation.plots import plot_comparison

        return plot_comparison(entries, found[0]["dataset"], format)
    from pscls.evaluation.tables import comparison_table

    return comparison_table(entries, format).encode()


def mcnemar(lab: Lab, first: str, second: str) -> dict[str, Any]:
    if first in _shipped() or second in _shipped():
        raise Conflict(
            "McNemar's test needs each protein's prediction; only this lab's runs have it"
        )
    rows = _stored(lab, first), _stored(lab, second)
    if rows[0].details["ids"] != rows[1].details["ids"]:
        raise Conflict(f"runs {first} and {second} are not on the same proteins")
    test = result.mcnemar(*(Evaluation.from_dict(row.details["evaluation"]) for row in rows))
    return {"first": _view(rows[0]), "second": _view(rows[1]), **test._asdict()}


def delete(lab: Lab, caller: Caller, wanted: str) -> list[str]:
    if wanted in _shipped():
        raise Conflict(f"{wanted} comes with pscls and cannot be deleted")
    row = _stored(lab, wanted)
    caller.require_owner(row.owner, f"result {row.id}")
    with lab.database.write() as connection:
        connection.execute(delete_from(benchmarks).where(benchmarks.c.id == row.id))
    return [wanted]


def label(item: Result) -> str:
    """The method with whatever sets this run apart from its defaults."""
    changes = (
        f"{name}={'+'.join(value) if isinstance(value, list) else value}"
        for name, value in item["options"].items()
    )
    return f"model {item['model']}" if item["model"] else " ".join([item["method"], *changes])


def _all(lab: Lab) -> list[Result]:
    with lab.database.read() as connection:
        stored = [_view(row) for row in connection.execute(select(*_LISTED).order_by("id"))]
    return stored + [summary for summary, _ in _shipped().values()]


@cache
def _shipped() -> dict[str, tuple[Result, Entry]]:
    shipped = {}
    for entry in reference_results():
        summary = summarise(entry)
        naming = ("dataset", "method", "options", "sources", "protocol", "cv", "shuffled")
        key = "r" + content_key([summary[name] for name in naming])[:6]
        origin = "literature" if entry.protocol == "reported" else "reference"
        shipped[key] = _completed(key, summary, origin, entry.citation, None), entry
    return shipped


def _view(row: Row) -> Result:
    return _completed(row.id, row.summary, "lab", row.owner, timestamp(row.created_at))


def _completed(
    key: int | str, summary: Result, origin: str, by: str, created: str | None
) -> Result:
    return {
        "id": key,
        **summary,
        "label": label(summary),
        "caution": CAUTIONS.get(summary["protocol"]),
        "origin": origin,
        "by": by,
        "created": created,
    }


def _whole(summary: Result, evaluation: Evaluation | None, ids: list[str]) -> Result:
    if evaluation is None:
        return summary | {"proteins": []}
    columns = {
        "id": ids,
        "true": evaluation.truth,
        "predicted": evaluation.predictions,
        "votes": evaluation.votes,
        "scores": evaluation.scores,
        "related": evaluation.related,
    }
    held = {name: values for name, values in columns.items() if values}
    proteins = [dict(zip(held, values, strict=True)) for values in zip(*held.values(), strict=True)]
    per_protein = ("truth", "predictions", "votes", "scores", "related")
    rest = {name: value for name, value in evaluation.to_dict().items() if name not in per_protein}
    return summary | rest | {"proteins": proteins}


def _entry(lab: Lab, wanted: str) -> Entry:
    if shipped := _shipped().get(wanted):
        return replace(shipped[1], method=shipped[0]["label"])
    row = _stored(lab, wanted)
    item = _view(row)
    dataset = f"{item['dataset']}:{item['dataset_version']}"
    evaluation = Evaluation.from_dict(row.details["evaluation"])
    return replace(Entry.measured(dataset, evaluation, f"run {row.id}"), method=item["label"])


def _stored(lab: Lab, wanted: str) -> Row:
    row = None
    if wanted.isdecimal() and len(wanted) < 10:
        with lab.database.read() as connection:
            row = connection.execute(select(benchmarks).filter_by(id=int(wanted))).first()
    if row is None:
        raise NotFound(
            f"there is no benchmark result {wanted!r}; see `pscls-client benchmark list`"
        )
    return row


def _matches(item: Result, name: str, wanted: str) -> bool:
    spellings = [item[name], f"{item[name]}:{item['dataset_version']}"]
    return wanted.casefold() in map(str.casefold, spellings if name == "dataset" else spellings[:1])
