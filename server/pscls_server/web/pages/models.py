"""The lab's models and their cards."""

from io import BytesIO

from flask import Blueprint, flash
from marshmallow import ValidationError, fields
from werkzeug import Response

from pscls.models.builtin import BUILTIN_MODELS
from pscls_server.api.schemas import PageQuery, paging_of
from pscls_server.context import caller, download, lab
from pscls_server.operations import models
from pscls_server.web import forms
from pscls_server.web.rendering import go_to, page

routes = Blueprint("models", __name__, url_prefix="/models")
_PER_CLASS = fields.Dict(values=fields.Dict(values=fields.Float(allow_none=True)))
_SHOWN_ELSEWHERE = (
    *("name", "classes", "method", "parameters", "recipes"),
    *("accuracy", "validation", "per_class", "k_curve"),
)


@routes.get("")
def listing() -> str:
    paging = paging_of(forms.query(PageQuery))
    found = models.listing(lab(), paging)
    # An accuracy is shown only with the card's account of how it was measured.
    whole = [models.show(lab(), f"{item['name']}:{item['version']}") for item in found["items"]]
    return page("models.html", found=found | {"items": whole}, paging=paging)


@routes.get("/<name>")
def show(name: str) -> str:
    model = models.show(lab(), name)
    card = model["card"]
    # An imported card is whatever its file said.
    try:
        per_class = _PER_CLASS.deserialize(card.get("per_class"))
    except ValidationError:
        per_class = None
    steps = {key: card["method"].get(key) for key in ("families", "selector", "classifier")}
    return page(
        "model.html",
        model=model,
        per_class=per_class,
        properties=steps | {key: card[key] for key in card if key not in _SHOWN_ELSEWHERE},
        built_in=model["name"] in BUILTIN_MODELS,
    )


@routes.get("/<name>/file")
def export(name: str) -> Response:
    return download(BytesIO(models.export(lab(), name)), "model", "safetensors")


@routes.post("/<name>/promote")
@forms.refused_on(show)
def promote(name: str) -> Response:
    change = models.promote(lab(), caller(), name)
    flash(f"{change['default']} is now the default, in place of {change['previous']}.")
    if lost := change["lost_classes"]:
        flash(f"It cannot say {', '.join(lost)[:500]}.")
    return go_to("models.show", name=name)


@routes.post("/<name>/delete")
@forms.refused_on(show)
def delete(name: str) -> Response:
    flash(f"Deleted {', '.join(models.delete(lab(), caller(), name))}.")
    return go_to("models.listing")
