import numpy as np
import pytest

from pscls.encoder.pooling import Pooling

POOLING = Pooling(mean=(1,), helix=(2,), strand=(2,), max=(2,))


def pooled(structure):
    """Layer 1 counts the residues. Layer 2 is 1 in a helix and 0 elsewhere."""
    probabilities = np.eye(3, dtype=np.float32)[["HEC".index(state) for state in structure]]
    states = {1: np.arange(len(structure), dtype=np.float32)[:, None], 2: probabilities[:, :1]}
    return dict(zip(POOLING.columns(1), POOLING.pool(states, probabilities).tolist(), strict=True))


def test_values_worked_out_by_hand():
    values = pooled("CEEECHHHHHCEECHHCECC")  # strand, helix, strand, and two runs too short
    expected = {
        "layer1-mean:0": 9.5,
        "layer2-helix:0": (7 + 3 * 0.35) / 10,
        "layer2-strand:0": 3 * 0.35 / 9,
        "layer2-max:0": 1,
        "structure:log-length": np.log(20),
        "structure:helix": 0.35,
        "structure:strand": 0.3,
        "structure:EH-share": 1 / 4,
        "structure:HH-share": 0,
        "structure:EHE-log-count": np.log(2),
        "structure:HEH-log-count": 0,
        "structure:helix-log-longest": np.log(6),
        "structure:strand-log-count": np.log(3),
        "structure:strand-mean-length": 5 / 3,
    }
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("structure", ["C", "C" * 30, "H" * 30])
def test_few_or_no_elements_give_finite_values(structure):
    assert np.isfinite(list(pooled(structure).values())).all()
