"""The words with which tables and plots say how far a figure can be trusted."""

from collections.abc import Iterable

_MARKS = {"published": "*", "reported": "†"}
_NOTES = {
    "published": "published protocol: features and parameters were chosen with the tested "
    "proteins, so the figure is too high.",
    "reported": "reported in the literature, not measured here.",
}


def mark(protocol: str) -> str:
    return _MARKS.get(protocol, "")


def footnotes(protocols: Iterable[str]) -> list[str]:
    present = set(protocols)
    return [f"{mark(protocol)} {note}" for protocol, note in _NOTES.items() if protocol in present]


def protocol_name(protocol: str, shuffled: bool) -> str:
    return protocol + mark(protocol) + (", shuffled labels" if shuffled else "")


def cv_name(cv: str | int | None) -> str:
    return f"{cv}-fold" if isinstance(cv, int) else cv or ""


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"


def one_line(text: str) -> str:
    """Users' text without the control characters that would break a row or an SVG."""
    return "".join(character if character.isprintable() else " " for character in text)
