import pickle
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from pscls.encoder import ENCODERS
from pscls.encoder.networks import Head
from pscls.parallel import thread_map
from pscls.sequences import AMINO_ACIDS

FAST, FULL = ENCODERS["fast"], ENCODERS["full"]
STAGES = ("structure", "regions", "embedding", "pssm")


@pytest.mark.parametrize("encoder", ENCODERS.values(), ids=ENCODERS)
def test_secondary_structure_of_known_folds(encoder, proteins):
    myoglobin, dismutase = (encoder.read(proteins[name]).structure() for name in ("MYG", "SODC"))
    assert myoglobin.shape == (len(proteins["MYG"]), 3)
    np.testing.assert_allclose(myoglobin.sum(axis=1), 1, atol=1e-5)
    helix, strand, _ = myoglobin.mean(axis=0)
    assert helix > 0.6 and strand < 0.05
    helix, strand, _ = dismutase.mean(axis=0)
    assert helix < 0.15 and strand > 0.3


@pytest.mark.parametrize("encoder", ENCODERS.values(), ids=ENCODERS)
@pytest.mark.parametrize("sequence", ["ACDEFGHIKL", "A" * 50, "MKV" + "X" * 12])
def test_odd_sequences_give_a_finite_value_for_each_column(encoder, sequence):
    vector = encoder.read(sequence).pooled(0, len(sequence))
    assert vector.dtype == np.float16
    assert len(vector) == encoder.width == len(set(encoder.columns()))
    assert np.isfinite(vector).all()


def test_a_long_protein_is_read_to_its_end(proteins):
    sequence = proteins["EFTU1"] * 3 + proteins["SYUA"] + proteins["MYG"]
    reading = FAST.read(sequence)
    regions = reading.regions()
    assert len(sequence) > 1022
    assert (regions[0].start, regions[-1].end) == (0, len(sequence))
    assert all(left.start < left.end == right.start for left, right in pairwise(regions))
    assert reading.structure()[-140:, 0].mean() > 0.6


def test_a_result_depends_on_its_sequence_alone(proteins):
    def result(sequence):
        reading = FAST.read(sequence)
        return reading.pooled(2, 40).tobytes(), reading.structure().tobytes(), reading.regions()

    sequences = list(proteins.values())
    assert list(thread_map(result, sequences)) == [result(s) for s in sequences[::-1]][::-1]


@pytest.mark.parametrize("span", [(5, 5), (-1, 4), (0, 11)])
def test_a_span_outside_the_sequence_is_refused(span):
    with pytest.raises(ValueError, match="No span"):
        FAST.read("ACDEFGHIKL").pooled(*span)


def test_the_pssm_favours_each_residue_and_its_like(proteins):
    sequence = proteins["TPIS"]
    pssm = FULL.read(sequence).pssm()
    assert (pssm.dtype, pssm.shape) == (np.int8, (len(sequence), 20))
    assert 3 < pssm[range(len(sequence)), list(map(AMINO_ACIDS.index, sequence))].mean() < 7
    assert -4 < pssm.mean() < -1  # PSI-BLAST's is about -2, and lower in a conserved enzyme
    at_valines = pssm[[letter == "V" for letter in sequence]].mean(axis=0)
    assert [AMINO_ACIDS[column] for column in np.argsort(-at_valines)[:2]] == ["V", "I"]


@pytest.mark.parametrize(
    ("changed", "affected"),
    [
        (replace(FAST, backbone=replace(FAST.backbone, window=300)), STAGES),
        (replace(FAST, backbone=replace(FAST.backbone, layers=(4, 6))), STAGES),
        (replace(FAST, structure_head=Head("full-structure")), STAGES[:3]),
        (replace(FAST, region_head=Head("full-structure")), ("regions",)),
        (replace(FAST, pooling=FAST.pooling._replace(max=(5,))), ("embedding",)),
    ],
)
def test_a_change_gives_new_keys_to_the_stages_it_affects(changed, affected):
    assert tuple(s for s in STAGES if changed.recipe(s).key != FAST.recipe(s).key) == affected


def test_an_encoder_that_has_run_is_still_small_to_send():
    FAST.read("ACDEFGHIKL")
    assert len(pickle.dumps(FAST)) < 2000
    assert pickle.loads(pickle.dumps(FAST)) == FAST


def test_recipes_need_no_heavy_library():
    code = (
        "import sys; from pscls.encoder import ENCODERS; ENCODERS['fast'].recipe('regions'); "
        "sys.exit(len({'onnx', 'onnxruntime', 'huggingface_hub', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
