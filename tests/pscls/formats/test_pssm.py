import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pscls.errors import InputError
from pscls.formats.pssm import format_pssm, parse_pssms
from pscls.sequences import AMINO_ACIDS

HEADER = "  ".join(AMINO_ACIDS)
ROW = "-10-11 12" + "  0" * 16 + "-13"


def parse(*lines):
    return list(parse_pssms(lines, "p.pssm"))


def test_touching_scores_inf_rare_letters_and_no_footer():
    (profile,) = parse(HEADER, f"1 X {ROW} 100 0.3 inf", f"2 U{ROW}", f"3 * {ROW}")
    assert profile.residues == "XC"
    assert profile.values.tolist() == [[-10, -11, 12, *[0] * 16, -13]] * 2


def test_the_header_gives_the_column_order():
    (profile,) = parse(HEADER[::-1], f"1 M {ROW}")
    assert profile.values.tolist() == [[-13, *[0] * 16, 12, -11, -10]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "no rows"),
        ([f"1 M {ROW[:30]}"], "line 2: expected"),
        ([f"1 M {ROW}.5"], "whole scores"),
        ([f"1 M {ROW}", f"3 K {ROW}"], "line 3: the row of residue 3 comes where 2 should"),
    ],
)
def test_damage_is_refused(rows, message):
    with pytest.raises(InputError, match=rf"p\.pssm.*{message}"):
        parse(HEADER, *rows)


@settings(derandomize=True, deadline=None)
@given(st.text(AMINO_ACIDS + "X", min_size=1, max_size=5), st.data())
def test_what_is_written_is_read(sequence, data):
    scores = data.draw(arrays(np.int8, (len(sequence), 20)))
    first, second = parse(*(format_pssm(sequence, scores) * 2).splitlines())
    assert first.residues == second.residues == sequence
    assert first.values.dtype == np.int8 and (first.values == scores).all()


@pytest.mark.parametrize("name", ["1a1xA", "7CEI.A", "d1dy5a_"])
def test_real_files(shared_data, name):
    lines = (shared_data / f"formats/{name}.pssm").read_text().splitlines()
    rows = [line.split() for line in lines if len(line.split()) == 44]
    (profile,) = parse(*lines)
    assert profile.residues == "".join(row[1] for row in rows)
    assert profile.values.tolist() == [list(map(int, row[2:22])) for row in rows]
