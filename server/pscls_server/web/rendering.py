"""From a request to a page."""

from typing import Any
from urllib.parse import urlencode

from flask import redirect, request, url_for
from werkzeug import Response

from pscls_server.web.templating import templates


def page(template: str, **values: Any) -> str:
    return templates.get_template(template).render(values)


def go_to(endpoint: str, **values: Any) -> Response:
    return redirect(url_for(f"pages.{endpoint}", **values), 303)


def url_with(**changes: Any) -> str:
    """This page with another query. It starts at the first row unless `offset` is given."""
    query = request.args.to_dict() | {"offset": None} | changes
    return "?" + urlencode({name: value for name, value in query.items() if value})
