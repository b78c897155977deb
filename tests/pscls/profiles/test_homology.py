import shutil

import pytest

from pscls.errors import SetupError
from pscls.formats.fasta import read_fasta
from pscls.profiles.homology import related

needs_mmseqs = pytest.mark.skipif(not shutil.which("mmseqs"), reason="MMseqs2 is not installed")
PEPTIDE = "MKVLAAGIV"


@needs_mmseqs
def test_relatives_and_copies_are_found(examples):
    human = [record.sequence for record in read_fasta(examples / "proteins.fasta", "")]
    others = {record.id: record.sequence for record in read_fasta(examples / "labelled.fasta", "")}
    names = ["ubiquitin", "myoglobin_whale", "CheY", "triosephosphate_isomerase_yeast"]
    queries = [*(others[name] for name in names), PEPTIDE]
    assert related(queries, [*human, PEPTIDE]) == [False, True, False, True, True]


@needs_mmseqs
def test_targets_with_nothing_to_index():
    assert related([PEPTIDE, PEPTIDE[::-1]], [PEPTIDE]) == [True, False]
    assert related([PEPTIDE], []) == [False]


def test_without_mmseqs(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match="mmseqs is not installed"):
        related([PEPTIDE], [PEPTIDE])
