import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pscls.errors import InputError
from pscls.formats.structure import format_ss2, parse_structures, states

SS2 = "# PSIPRED VFORMAT\n\n 1 M C  0.7 0.2 0.1\n 2 K H  0.1 0.6 0.3\n 3 V E  0.2 0.3 0.5\n"
SPD3 = (
    "#\tAA\tSS\tASA\tPhi\tPsi\tTheta\tTau\tP(C)\tP(E)\tP(H)\n"
    "1\tM\tC\t63.4\t-71\t-166\t112\t-103\t0.7\t0.1\t0.2\n"
    "2\tK\tH\t63.4\t-71\t-166\t112\t-103\t0.1\t0.3\t0.6\n"
    "3\tV\tE\t63.4\t-71\t-166\t112\t-103\t0.2\t0.5\t0.3\n"
)


def parse(text):
    return list(parse_structures(text.splitlines(), "p.ss"))


@pytest.mark.parametrize("text", [SS2, SPD3, SPD3.partition("\n")[2], SS2.replace(".", ",")])
def test_probabilities_come_in_the_order_helix_strand_coil(text):
    (profile,) = parse(text)
    assert profile.residues == "MKV" and profile.values.dtype == np.float32
    assert np.allclose(profile.values, [[0.2, 0.1, 0.7], [0.6, 0.3, 0.1], [0.3, 0.5, 0.2]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Conf: 99\nPred: CH\n  AA: MK\n   10\n\nPred: E\n  AA: V\n", [("MKV", "CHE", None)]),
        (">p x\nCH\nE\n>q\nhhc\n", [(None, "CHE", "p"), (None, "HHC", "q")]),
        (">p\nMKV\nCHE\n", [("MKV", "CHE", "p")]),
        (">p\nHGIEBTS-CLP\n", [(None, "HHHEECCCCCC", "p")]),
        (">p\n HHT EE \n", [(None, "CHHCCEEC", "p")]),
        (">p\nCCHHH EEECC\n", [(None, "CCHHHEEECC", "p")]),
        ("CCHHEE\n", [(None, "CCHHEE", None)]),
        (">p\nMQIFVKTLTGKT\n", []),
        ("These are my predictions.\n", []),
    ],
)
def test_strings(text, expected):
    assert [(p.residues, states(p.values), p.id) for p in parse(text)] == expected


@pytest.mark.parametrize("row", ["4 A C 0.4 0.4 0.2", "4 A C 0.3 0.6 0.1", "4 A C 0 0 0"])
def test_the_stated_letter_stands(row):
    (profile,) = parse(SS2 + row)
    assert states(profile.values) == "CHEC"
    assert np.allclose(profile.values.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SS2 + "4 A C 0.4", "line 6: expected"),
        (SS2 + "4 A C 0.4 nan 0.1", "line 6: expected"),
        (SS2 + "5 A C 1 0 0", "where 4 should"),
        ("1 M H 0 0 1\n2 K E 0 1 0\n", "contradict"),
        ("Pred: CHH\n  AA: MK\n", "for each AA letter"),
        (">p\nCCHHHHHH?EEEECC\n", "'p' is not a string of H, E and C"),
    ],
)
def test_damage_is_refused(text, message):
    with pytest.raises(InputError, match=rf"p\.ss.*{message}"):
        parse(text)


@settings(derandomize=True, deadline=None)
@given(arrays(np.float32, (3, 3), elements=st.floats(0.125, 8, width=32)))
def test_what_is_written_is_read(weights):
    written = weights / weights.sum(axis=1, keepdims=True)
    (profile,) = parse(format_ss2("MKV", written))
    assert states(profile.values) == states(written)
    assert np.allclose(profile.values, written, atol=0.011)


def test_real_files(shared_data):
    def real(name):
        return (shared_data / "formats" / name).read_text()

    _, sequence, string = real("1qys_ss.fas").splitlines()
    for name in ["1qys.ss2", "1qys.horiz", "1qys_ss.fas"]:
        (profile,) = parse(real(name))
        assert (profile.residues, states(profile.values)) == (sequence, string)
    (profile,) = parse(real("1a1xA.spd3"))
    rows = real("1a1xA.spd3").splitlines()[1:]
    assert states(profile.values) == "".join(row.split()[2] for row in rows)
