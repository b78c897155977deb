import json

from pscls.formats.annotations import annotation_lines

CLASSES = ["all-alpha", "x;y"]
FOLDED = {"class": "x;y", "confidence": 0.75, "probabilities": {"all-alpha": 0.25, "x;y": 0.75}}
PROTEIN = {
    "position": 0,
    "id": ">p%1|é",
    "description": "a=b; c,d\te",
    "length": 90,
    **FOLDED,
    "regions": [
        {"start": 1, "end": 30, "class": "disordered", "confidence": 0.5, "probabilities": {}},
        {"start": 31, "end": 90, **FOLDED},
    ],
    "status": "ok",
    "note": "",
    "model": "m:1",
}
SKIPPED = PROTEIN | {"id": "q", "status": "skipped", "note": "too\nshort"}
SKIPPED |= {"class": None, "confidence": None, "probabilities": {}, "regions": []}


def written(format, **options):
    return "".join(annotation_lines([PROTEIN, SKIPPED], CLASSES, format, **options))


def test_gff3_escapes_what_its_specification_reserves():
    seqid = "%3Ep%251|%C3%A9"
    assert [line.split("\t") for line in written("gff3").splitlines()] == [
        ["##gff-version 3"],
        [
            *(seqid, "pscls", "polypeptide", "1", "90", "0.75", ".", "."),
            "ID=protein1;Name=>p%251|é;Note=a%3Db%3B c%2Cd%09e;model=m:1;class=x%3By",
        ],
        [
            *(seqid, "pscls", "intrinsically_unstructured_polypeptide_region", "1", "30", "0.5"),
            *(".", ".", "ID=protein1.1;Parent=protein1;class=disordered"),
        ],
        [
            *(seqid, "pscls", "polypeptide_domain", "31", "90", "0.75", ".", "."),
            "ID=protein1.2;Parent=protein1;class=x%3By",
        ],
        ["# skipped q: too%0Ashort"],
    ]


def test_a_row_for_each_region_keeps_skipped_records():
    rows = json.loads(written("json", per_region=True))
    assert [(row["start"], row["class"], row["p_x;y"]) for row in rows] == [
        (1, "disordered", None),
        (31, "x;y", 0.75),
        (None, None, None),
    ]
    assert json.loads(written("json"))[0]["regions"] == "1-30:disordered;31-90:x;y"
