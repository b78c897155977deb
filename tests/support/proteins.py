"""Sequences to test with, and short ways to submit them."""

import csv
import io
import random

from pscls_server.operations import annotations, datasets, jobs
from pscls_server.operations.access import EMBEDDED

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
MYOGLOBIN = (
    "VLSEGEWQLVLHVWAKVEADVAGHGQDILIRLFKSHPETLEKFDRFKHLKTEAEMKASEDLKKHGVTVLTALGAILKKKGHHEAELKPLAQSHAT"
    "KHKIPIKYLEFISEAIIHVLHSRHPGDFGADAQGAMNKALELFRKDIAAKYKELGYQG"
)
TWO = f">ubq ubiquitin\n{UBIQUITIN}\n>mb myoglobin\n{MYOGLOBIN}\n"


def mutated(sequence, rng, changes=8):
    letters = list(sequence)
    for place in rng.sample(range(len(letters)), changes):
        letters[place] = rng.choice("ACDEFGHIKLMNPQRSTVWY")
    return "".join(letters)


def mutants(count, seed=0):
    """Distinct myoglobins, as FASTA."""
    rng = random.Random(seed)
    return "".join(f">m{number}\n{mutated(MYOGLOBIN, rng)}\n" for number in range(count))


def two_families(each=8, seed=0):
    """A labelled set that any method can learn."""
    rng = random.Random(seed)
    return "".join(
        f">{label}{number} {label}\n{mutated(parent, rng)}\n"
        for label, parent in (("globin", MYOGLOBIN), ("grasp", UBIQUITIN))
        for number in range(each)
    )


def inline(text, name="in.fasta"):
    return {"name": name, "text": text}


def stream(text):
    return io.BytesIO(text.encode())


def table(text, delimiter="\t"):
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def ended(lab, job):
    return jobs.show(lab, EMBEDDED, job["id"], wait=120)


def annotated(lab, text, caller=EMBEDDED, **options):
    job = ended(lab, annotations.submit(lab, caller, [inline(text)], **options))
    assert job["state"] == "done", job["error"]
    return job


def tsv_of(lab, job):
    return "".join(annotations.results(lab, EMBEDDED, job["id"], "tsv"))


def with_dataset(lab, name="set", caller=EMBEDDED, text=None):
    return datasets.submit(lab, caller, name, inline(text or two_families()))
