"""The fields and objects that several resources share."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from pscls_server.operations.listing import MAX_PAGE, Paging
from pscls_server.store.queue import STATES

MAX_ID = 2**31 - 1
ID = f"int(max={MAX_ID})"
"""The converter for an id in a route: PostgreSQL refuses to compare with a larger integer."""


def _storable(value: str) -> None:
    if "\0" in value or any("\ud800" <= letter <= "\udfff" for letter in value):
        raise ValidationError("Must be Unicode text without NUL characters.")


def text(description: str, longest: int = 1000, **options: Any) -> fields.String:
    checks: list[Any] = [validate.Length(min=1, max=longest), _storable]
    return fields.String(validate=checks, metadata={"description": description}, **options)


def choice(*choices: str, **options: Any) -> fields.String:
    return fields.String(validate=validate.OneOf(choices), **options)


def bounded(kind: Any, low: float, high: float, **options: Any) -> Any:
    return kind(validate=validate.Range(low, high), **options)


def method_options() -> fields.Dict:
    described = {"description": "Changes to the method's defaults; see GET /methods."}
    return fields.Dict(
        keys=text("An option's name"),
        values=fields.Raw(allow_none=True, validate=lambda value: _storable(str(value))),
        load_default=dict,
        metadata=described,
    )


def file_response(*media_types: str) -> dict[str, Any]:
    """The arguments that document a response which is a file."""
    return {
        "responses": {
            200: {"description": "The file", "content": {name: {} for name in media_types}}
        }
    }


class File(Schema):
    name = text("The file's name, for messages and results", required=True)
    upload = text("The id that it was uploaded under")
    text = text("Or the content itself, if it is small", 2**25)


class PageQuery(Schema):
    limit = bounded(fields.Integer, 1, MAX_PAGE, load_default=100)
    offset = bounded(fields.Integer, 0, MAX_ID, load_default=0)


class PlotQuery(Schema):
    format = choice("png", "svg", load_default="png")


def paging_of(query: dict[str, Any]) -> Paging:
    """Takes the paging out of a loaded query, leaving its filters."""
    return Paging(query.pop("limit"), query.pop("offset"))


def page_of(item: type[Schema]) -> type[Schema]:
    following = {"description": "The offset of the next page; null on the last."}
    return Schema.from_dict(
        {
            "items": fields.List(fields.Nested(item)),
            "next": fields.Integer(allow_none=True, metadata=following),
        },
        name=f"{item.__name__}Page",
    )


class Fault(Schema):
    status = fields.Integer()
    message = fields.String()


class Error(Schema):
    error = fields.Nested(Fault)


class Progress(Schema):
    stage = fields.String()
    done = fields.Integer()
    total = fields.Integer()


class Job(Schema):
    id = fields.Integer()
    kind = fields.String()
    title = fields.String()
    owner = fields.String()
    state = choice(*STATES)
    records = fields.Integer()
    files = fields.List(fields.String())
    model = fields.String(allow_none=True)
    profile = fields.String(allow_none=True)
    classes = fields.List(fields.String())
    warnings = fields.List(fields.String())
    progress = fields.Nested(Progress, allow_none=True)
    result = fields.Dict(allow_none=True)
    error = fields.String(allow_none=True)
    created = fields.String()
    finished = fields.String(allow_none=True)


class Versioned(Schema):
    name = fields.String()
    version = fields.Integer()
    owner = fields.String()
    created = fields.String()
    checksum = fields.String()


class Deleted(Schema):
    deleted = fields.List(fields.String())
