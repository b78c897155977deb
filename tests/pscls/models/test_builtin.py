"""The shipped models on well-known proteins, through the steps of `annotate`."""

import random
from functools import cache

import numpy as np
import pytest

from proteins import MYOGLOBIN, UBIQUITIN
from pscls.annotation import call_protein, spans_to_classify
from pscls.classes import DISORDERED, SCOP_CLASSES
from pscls.encoder import ENCODERS
from pscls.formats.fasta import read_fasta
from pscls.models.builtin import BUILTIN_MODELS
from pscls.models.model import Model

SIGNAL_PEPTIDE = "MKKTAIAIAVALAGFATVAQA"


@cache
def load(name):
    return Model.from_bytes(BUILTIN_MODELS[name].read_bytes(), name)


def annotate(sequence, name="esm"):
    model = load(name)
    regions = ENCODERS["fast"].read(sequence).regions()
    reading, spans = ENCODERS[model.method.encoder].read(sequence), spans_to_classify(regions)
    rows = model.predict_proba(np.array([reading.pooled(*span) for span in spans]))
    return call_protein(regions, dict(zip(spans, rows, strict=True)), model.classes)


@pytest.fixture(scope="module")
def known(examples):
    return {r.id.split("|")[2]: r.sequence for r in read_fasta(examples / "proteins.fasta", "")}


@pytest.mark.parametrize("name", BUILTIN_MODELS)
def test_well_known_proteins(name, known):
    expected = {
        "MYG_HUMAN": "all-alpha",
        "SODC_HUMAN": "all-beta",
        "TPIS_HUMAN": "alpha/beta",
        "LYSC_CHICK": "alpha+beta",
        "BACR_HALSA": "membrane",
        "CRAM_CRAAB": "small",
    }
    assert load(name).classes == list(SCOP_CLASSES.values())
    assert {key: annotate(known[key], name)[0].label for key in expected} == expected


def test_elongation_factor_tu_is_divided_into_its_domains(known):
    _, regions = annotate(known["EFTU1_ECOLI"])
    labels = [region.label for region in regions for _ in range(region.start, region.end)]
    assert set(labels[30:180]) == {"alpha/beta"}
    assert set(labels[225:380]) == {"all-beta"}


def test_a_linker_and_a_sequence_that_cannot_fold_are_disordered():
    linker = "GSPSTEPSGSQPESKGSSPAQEPTSGKSE" * 3
    assert annotate(linker)[0].label == DISORDERED
    _, regions = annotate(UBIQUITIN + linker + MYOGLOBIN)
    assert [region.label for region in regions] == ["alpha+beta", DISORDERED, "all-alpha"]


@pytest.mark.parametrize("domain", [UBIQUITIN, MYOGLOBIN], ids=["ubiquitin", "myoglobin"])
def test_a_signal_peptide_does_not_change_the_class(domain):
    _, regions = annotate(SIGNAL_PEPTIDE + domain)
    assert {region.label for region in regions} - {DISORDERED} == {annotate(domain)[0].label}


def test_shuffled_proteins_get_no_confident_class(known):
    draw = random.Random(0)
    for sequence in known.values():
        protein, _ = annotate("".join(draw.sample(sequence, len(sequence))))
        assert protein.label == DISORDERED or protein.confidence < 0.9


def test_a_row_does_not_depend_on_its_batch(known):
    rows = np.array([ENCODERS["fast"].read(s).pooled(0, len(s)) for s in known.values()])
    together = load("esm").predict_proba(rows)
    alone = np.concatenate([load("esm").predict_proba(row[None]) for row in rows])
    np.testing.assert_allclose(together, alone, rtol=1e-9)
    np.testing.assert_allclose(together.sum(axis=1), 1)


def test_all_shipped_weights_are_under_ten_megabytes():
    heads = ENCODERS["fast"].structure_head.path.parent.iterdir()
    assert sum(path.stat().st_size for path in [*heads, *BUILTIN_MODELS.values()]) < 10e6
