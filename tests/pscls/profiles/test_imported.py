import gzip
import zipfile

import numpy as np
import pytest

from pscls import limits
from pscls.errors import InputError, LimitError
from pscls.formats.pssm import format_pssm
from pscls.formats.structure import format_ss2, states
from pscls.profiles.imported import match_profiles
from pscls.sequences import digest

P, Q = "MQIFVKTLTGKT", "VLSEGEWQLVLH"
RECORDS = [("p", P), ("sp|Q1|Q_HUMAN", Q)]


def pssm(sequence, score=1):
    return format_pssm(sequence, np.full((len(sequence), 20), score))


@pytest.fixture
def match(tmp_path):
    def match_upload(kind, files, records=RECORDS, method=zipfile.ZIP_DEFLATED):
        path = tmp_path / "upload"
        if isinstance(files, str):
            path.write_text(files)
        else:
            with zipfile.ZipFile(path, "w", method) as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
        return match_profiles(kind, path, "mine", records)

    return match_upload


def scores(found):
    return [found[digest(s)][0, 0] if digest(s) in found else None for s in (P, Q)]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (pssm(Q, 2), [None, 2]),
        ({"p.pssm": pssm(P), "unrelated.pssm": pssm("W" * 12)}, [1, None]),
        ({"a/b/1.txt": pssm(P), "2.pssm.gz": gzip.compress(pssm(Q, 2).encode())}, [1, 2]),
        ({"p.pssm": pssm(Q, 2), "Q1.pssm": pssm(P)}, [1, 2]),
        ({"p.pssm": pssm("XXXX" + P[4:]), "z.pssm": pssm("X" + Q[1:], 2)}, [1, 2]),
        ({"a.pssm": pssm(P, 3), "p.pssm": pssm(P), "z.pssm": pssm("X" * 12)}, [1, None]),
    ],
    ids=range(6),
)
def test_profiles_are_matched_by_residues(match, files, expected):
    assert scores(match("pssm", files)) == expected


def test_other_files_in_the_folder_are_passed_over(match):
    clutter = {
        "__MACOSX/._p.pssm": b"\0\5\x16",
        ".DS_Store": b"\0\0",
        "README": "Made with psiblast\n3 iterations",
        "p.chk": b"\xff\xfe\0",
        "p.fasta": f">p\n{P}\n",
        "folder/": "",
    }
    soft = np.tile(np.float32([0.5, 0.25, 0.25]), (12, 1))
    files = clutter | {
        "p.pssm": pssm(P),
        "p.horiz": f"Pred: {'H' * 12}\n  AA: {P}\n",
        "p.ss2": format_ss2(P, soft),
    }
    assert scores(match("pssm", files)) == [1, None]
    assert scores(match("structure", files)) == [0.5, None]


def test_a_member_with_no_name_is_passed_over(match, tmp_path):
    match("pssm", {"p.pssm": pssm(P), "nameless": "text"})
    path = tmp_path / "upload"
    path.write_bytes(path.read_bytes().replace(b"nameless", b"\0" * 8))
    assert scores(match_profiles("pssm", path, "mine", RECORDS)) == [1, None]


def test_plain_strings_are_matched_by_id(match):
    found = match("structure", f">Q1\n{'E' * 12}\n>p\n{'H' * 12}\n>other\nCCC\n")
    assert [states(found[digest(s)]) for s in (P, Q)] == ["H" * 12, "E" * 12]


@pytest.mark.parametrize(
    ("kind", "files", "message"),
    [
        ("pssm", {"p.pssm": pssm(Q)}, r"p\.pssm in mine .* 'p': residue 1 is V in it and M"),
        ("pssm", {"sp_Q1_Q_HUMAN.pssm": pssm(Q[:5])}, "Q_HUMAN': it has 5 residues .* has 12"),
        ("pssm", pssm("W" * 12), "mine does not match the sequence 'p'.*no profile fits"),
        ("pssm", {"p.pssm": "PssmWithParameters ::= {"}, r"p\.pssm in mine: this is no PSI-BLAST"),
        ("pssm", {"p.pssm": "", "Q1.pssm": pssm(Q)}, r"p\.pssm in mine: this is no PSI-BLAST"),
        ("pssm", {"p.pssm": pssm(P).encode("utf-16")}, r"p\.pssm in mine: not UTF-8"),
        ("pssm", {}, "mine: found no PSI-BLAST"),
        ("structure", ">p\nHHH\n", "mine does not match the sequence 'p': it has 3 residues"),
    ],
    ids=range(8),
)
def test_refusals(match, kind, files, message):
    with pytest.raises(InputError, match=message):
        match(kind, files)


def test_a_plain_string_needs_an_id_that_is_not_ambiguous(match):
    with pytest.raises(InputError, match="several sequences have the id 'p'"):
        match("structure", f">p\n{'H' * 12}\n", [("p", P), ("p", Q)])


def test_a_zip_that_cannot_be_read_within_limits_is_refused(match):
    with pytest.raises(InputError, match="other than Deflate"):
        match("pssm", {"p.pssm": pssm(P)}, method=zipfile.ZIP_BZIP2)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("limit", "value"),
    [("MAX_ARCHIVE_FILES", 1), ("MAX_PROFILE_BYTES", 2000), ("MAX_DECOMPRESSED_BYTES", 4000)],
)
def test_limits(match, monkeypatch, limit, value, pack):
    files = {"p.pssm": pack(pssm(P).encode()), "Q1.pssm": pack(pssm(Q).encode())}
    assert scores(match("pssm", files)) == [1, 1]
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LimitError, match="mine"):
        match("pssm", files)
