"""Class labels: their spellings, and their places in a FASTA header."""

import json
import re
import unicodedata
from collections import Counter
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

    Where nothing marks it, it follows the id. It is all that follows if such texts repeat, as
    labels do and descriptions do not; otherwise it is a structural class or one word.
    """
    marked = [_marked(header) for header in headers]
    rests = [header.description for header in marked if header.description and not header.label]
    starts = {rest: _leading_class(rest) for rest in rests}
    structural = all(starts.values()) and not _COMMON_WORDS.issuperset(
        start.casefold() for start in starts.values()
    )
    whole = not structural and len(starts) <= len(rests) / 2

    def labelled(header: Header) -> Header:
        id, rest, label = header
        if label or not rest:
            return header
        label = rest if whole else starts[rest] or rest.partition(" ")[0]
        # ASTRAL's a.1.1.1 also names the fold and the superfamily, so it stays.
        return Header(id, rest if _SCCS.fullmatch(label) else rest[len(label) :].strip(), label)

    found = [labelled(header) for header in marked]
    if not (whole or structural) and any(" " in rest for rest in starts):
        sizes = Counter(class_name(header.label) for header in found)
        if list(sizes.values()).count(1) > len(sizes) / 2:
            raise InputError(
                f"{name}: the headers hold descriptions, not labels; write '>id label', "
                "or give the labels in a table (--labels)"
            )
    return found


def header_id(header: str) -> Header:
    """A header whose label, if it has one, is not wanted."""
    return _marked(header)._replace(label="")


def format_header(id: str, label: str, description: str) -> str:
    if not description and _PLAIN.fullmatch(label):
        return f"{id} {label}"
    return f"{id} {json.dumps(label, ensure_ascii=False)} {description}".rstrip()


def _structural(label: str) -> str | None:
    if sccs := _SCCS.fullmatch(label.lower()):
        return SCOP_CLASSES.get(sccs[1], sccs[1])
    key = unicodedata.normalize("NFKC", label).replace("ß", "β").casefold()
    key = _FILLER.sub("", key.replace("α", "alpha").replace("β", "beta"))
    # "protein A" and "A-" are other things than SCOP's class a.
    if len(key) == 1 and label.casefold() not in (key, f"class {key}", f"{key} class"):
        return None
    return _CLASS_OF.get(key)


def _leading_class(text: str) -> str:
    words = text.split(" ", _LONGEST_SPELLING)[:_LONGEST_SPELLING]
    if _SCCS.fullmatch(words[0]):
        return words[0]
    starts = (" ".join(words[:count]) for count in range(len(words), 0, -1))
    return next(filter(_structural, starts), "")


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
