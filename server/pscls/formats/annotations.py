"""Annotated proteins as TSV, CSV, JSON or GFF3."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

from pscls.classes import DISORDERED
from pscls.formats.tables import table_lines

FORMATS = ("tsv", "csv", "json", "gff3")

Protein = dict[str, Any]
"""One record's result, as the API gives it. Positions are 1-based and inclusive."""

_PROTEIN_END = ("regions", "domains", "disordered", "helix", "strand", "status", "note", "model")
_REGION_END = ("status", "note", "model")


def annotation_lines(
    proteins: Iterable[Protein],
    classes: Sequence[str],
    format: str,
    *,
    per_region: bool = False,
    with_file: bool = False,
) -> Iterator[str]:
    if format == "gff3":
        return _gff3_lines(proteins)
    start = ["id", "description", *(["file"] if with_file else []), "length"]
    start += [*(["start", "end"] if per_region else []), "class", "confidence"]
    end = _REGION_END if per_region else _PROTEIN_END
    header = [*start, *(f"p_{name}" for name in classes), *end]
    rows = (
        [*map(item.get, start), *map(item["probabilities"].get, classes), *map(item.get, end)]
        for item in (_regions(proteins) if per_region else map(_flat, proteins))
    )
    return _json_lines(header, rows) if format == "json" else table_lines(header, rows, format)


def _flat(protein: Protein) -> Protein:
    regions = (f"{part['start']}-{part['end']}:{part['class']}" for part in protein["regions"])
    return protein | {"regions": ";".join(regions) or None}


def _regions(proteins: Iterable[Protein]) -> Iterator[Protein]:
    for protein in proteins:
        for region in protein["regions"] or [{}]:  # A skipped record keeps its one row.
            yield protein | region


def _json_lines(header: Sequence[str], rows: Iterable[list]) -> Iterator[str]:
    yield "["
    for number, row in enumerate(rows):
        text = json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False)
        yield f"{',' if number else ''}\n{text}"
    yield "\n]\n"


def _gff3_lines(proteins: Iterable[Protein]) -> Iterator[str]:
    yield "##gff-version 3\n"
    for protein in proteins:
        seqid = quote(protein["id"], safe=":^*$@!+?|").replace("~", "%7E")
        if protein["status"] != "ok":
            yield f"# skipped {seqid}: {_escaped(protein['note'])}\n"
            continue
        # Ids may repeat in the input, and a feature's ID may not.
        name = f"protein{protein['position'] + 1}"
        whole = protein | {"start": 1, "end": protein["length"]}
        about = {"Name": protein["id"], "Note": protein["description"], "model": protein["model"]}
        yield _feature(seqid, "polypeptide", whole, {"ID": name, **about})
        for number, region in enumerate(protein["regions"], 1):
            kind = "polypeptide_domain"
            if region["class"] == DISORDERED:
                kind = "intrinsically_unstructured_polypeptide_region"
            yield _feature(seqid, kind, region, {"ID": f"{name}.{number}", "Parent": name})


def _feature(seqid: str, kind: str, call: Protein, attributes: dict[str, str]) -> str:
    pairs = (attributes | {"class": call["class"]}).items()
    text = ";".join(f"{key}={_escaped(value)}" for key, value in pairs if value)
    position = f"{call['start']}\t{call['end']}"
    return f"{seqid}\tpscls\t{kind}\t{position}\t{call['confidence']}\t.\t.\t{text}\n"


def _escaped(value: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f%;=&,]", lambda found: f"%{ord(found[0]):02X}", value)
