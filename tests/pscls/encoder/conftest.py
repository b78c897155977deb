import pytest

from pscls.formats.fasta import read_fasta


@pytest.fixture(scope="session")
def proteins(examples):
    """The example proteins' sequences, by the first part of their UniProt names."""
    records = read_fasta(examples / "proteins.fasta", "proteins.fasta")
    return {record.id.split("|")[2].split("_")[0]: record.sequence for record in records}
