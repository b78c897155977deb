"""The templates' environment. It needs no request, so a report can be streamed anywhere."""

from collections.abc import Iterable
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from pscls import __version__
from pscls.classes import DISORDERED, colours
from pscls.evaluation import captions

MISSING = "–"


def palette(labels: Iterable[str]) -> dict[str, str]:
    """The colours of a model's classes, and of the regions that do not fold."""
    return colours([*labels, DISORDERED])


def _percent(share: float | None) -> str:
    return MISSING if share is None else f"{captions.percent(share)}%"


def _decimal(value: float | None) -> str:
    return MISSING if value is None else f"{value:.2f}"


def _counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _moment(timestamp: str) -> str:
    moment = datetime.fromisoformat(timestamp)
    return f"{moment.day} {moment:%b %Y, %H:%M} UTC"


def _sentence(message: str) -> str:
    """A message with its full stop, and a capital unless it starts with something like a name."""
    if message.partition(" ")[0].isalpha():
        message = message[0].upper() + message[1:]
    return message if message.endswith((".", "?")) else f"{message}."


templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(
    counted=_counted,
    cv_name=captions.cv_name,
    decimal=_decimal,
    mark=captions.mark,
    moment=_moment,
    number="{:,}".format,
    palette=palette,
    percent=_percent,
    sentence=_sentence,
    reference="{0[name]}:{0[version]}".format,
)
templates.globals.update(DISORDERED=DISORDERED, MISSING=MISSING, version=__version__)
templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
