"""Class labels: their spellings, and their places in a FASTA header."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from pscls.classes import SCOP_CLASSES
from pscls.errors import InputError
from pscls.formats.fasta import split_header

_SPELLINGS = {
    "a": ["alpha", "allalpha", "alla"],
    "b": ["beta", "allbeta", "allb"],
    "c": ["alpha/beta", "a/b", "alphaandbeta(a/b)"],
    "d": ["alpha+beta", "a+b", "alphaplusbeta", "alphaandbeta(a+b)"],
    "e": ["multidomain", "multidomainfold", "multidomain(alphaandbeta)"],
    "f": ["membrane", "membraneandcellsurface", "membraneandcellsurfaceandpeptides"],
    "g": ["small"],
}
_CLASS_OF = {
    spelling: SCOP_CLASSES[letter]
    for letter, spellings in _SPELLINGS.items()
    for spelling in [letter, *spellings]
}
_FILLER = re.compile(r"[\s_\-\u2010-\u2015\u2212]|class|proteins?")
_SCCS = re.compile(r"([a-l])\.\d+\.\d+\.\d+")
_MISSING = {"n/a", "#n/a", "#ref!", "#value!", "#name?", "?", "nan", "null"}
# These also start labels such as "alpha amylase" and "membrane transport".
_COMMON_WORDS = {"alpha", "beta", "small", "membrane"}
_LONGEST_SPELLING = 7

_IN_BRACKETS = re.compile(r"\(([^()]{1,60}) class\)", re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"\\]|\\["\\])*+"(?= |$)')
_TAGGED = re.compile(r"\[(?:class|label)=([^\]]{1,200})\]|(?<!\S)(?:class|label)=(\S+)", re.I)
_PLAIN = re.compile(r"[\w+/.-]+")


class Header(NamedTuple):
    id: str
    description: str
    label: str


def class_name(label: str) -> str:
    """The name of the structural class that `label` spells, else the label; "" for none."""
    return "" if label.casefold() in _MISSING else _structural(label) or label


def read_headers(headers: list[str], name: str) -> list[Header]:
    """Find the label in each header of one file.

    Where nothing marks it, the file as a whole shows where in the text after the id it is.
    """
    marked = [_marked(header) for header in headers]
    rests = [header.description for header in marked if header.description and not header.label]
    splits = _split_labels(rests, name)
    return [
        header if header.label else Header(header.id, *splits.get(header.description, ("", "")))
        for header in marked
    ]


def header_id(header: str) -> Header:
    """A header whose label, if it has one, is not wanted."""
    return _marked(header)._replace(label="")


def format_header(id: str, label: str, description: str) -> str:
    if not description and _PLAIN.fullmatch(label):
        return f"{id} {label}"
    return f"{id} {json.dumps(label, ensure_ascii=False)} {description}".rstrip()


def _split_labels(rests: list[str], name: str) -> dict[str, tuple[str, str]]:
    """The description and the label in each text."""
    first = {rest: _class_at_start(rest) for rest in rests}
    if _all_structural(first.values()):
        return {rest: _after(label, rest) for rest, label in first.items()}
    # Labels repeat and descriptions do not.
    repeats = len(first) <= len(rests) / 2
    last = {rest: _class_at_end(rest) for rest in first}
    mostly_bare = sum(last[rest] == rest for rest in rests) > len(rests) / 2
    if _all_structural(last.values()) and (mostly_bare or not repeats):
        return {rest: (rest.removesuffix(label).strip(), label) for rest, label in last.items()}
    if repeats:
        return {rest: ("", rest) for rest in first}
    splits = {rest: _after(label or rest.partition(" ")[0], rest) for rest, label in first.items()}
    sizes = Counter(class_name(splits[rest][1]) for rest in rests)
    if any(text for text, _ in splits.values()) and [*sizes.values()].count(1) > len(sizes) / 2:
        raise InputError(
            f"{name}: the headers hold descriptions, not labels; write '>id label', "
            "or give the labels in a table (--labels)"
        )
    return splits


def _all_structural(labels: Collection[str]) -> bool:
    return all(labels) and not _COMMON_WORDS.issuperset(map(str.casefold, labels))


def _after(label: str, text: str) -> tuple[str, str]:
    # ASTRAL's a.1.1.1 also names the fold and the superfamily, so it stays in the description.
    return (text if _SCCS.fullmatch(label) else text.removeprefix(label).strip()), label


def _structural(label: str) -> str | None:
    if sccs := _SCCS.fullmatch(label.lower()):
        return SCOP_CLASSES.get(sccs[1], sccs[1])
    key = unicodedata.normalize("NFKC", label).replace("ß", "β").casefold()
    key = _FILLER.sub("", key.replace("α", "alpha").replace("β", "beta"))
    # "protein A" and "A-" are other things than SCOP's class a.
    if len(key) == 1 and label.casefold() not in (key, f"class {key}", f"{key} class"):
        return None
    return _CLASS_OF.get(key)


def _class_at_start(text: str) -> str:
    words = text.split(" ", _LONGEST_SPELLING)[:_LONGEST_SPELLING]
    if _SCCS.fullmatch(words[0]):
        return words[0]
    starts = (" ".join(words[:count]) for count in range(len(words), 0, -1))
    return next(filter(_structural, starts), "")


def _class_at_end(text: str) -> str:
    words = text.split(" ")[-_LONGEST_SPELLING:]
    return next(filter(_structural, (" ".join(words[start:]) for start in range(len(words)))), "")


def _marked(header: str) -> Header:
    id, rest = split_header(header)
    if quoted := _QUOTED.match(rest):
        return Header(id, rest[quoted.end() :].strip(), json.loads(quoted[0], strict=False).strip())
    if tag := _TAGGED.search(rest):
        return Header(id, _without(tag), (tag[1] or tag[2]).strip())
    brackets = _IN_BRACKETS.search(header)
    if brackets and brackets.start() <= len(id) + 1:
        return Header(*split_header(_without(brackets)), brackets[1].strip())
    return Header(id, rest, "")


def _without(match: re.Match[str]) -> str:
    return " ".join(f"{match.string[: match.start()]} {match.string[match.end() :]}".split())
