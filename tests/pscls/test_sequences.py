import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pscls.sequences import AMINO_ACIDS, digest, make_record

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


def test_digest_is_sha256():
    assert digest("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"


@pytest.mark.parametrize(
    ("text", "sequence", "note"),
    [
        ("mqifv\u00a0ktltg\u200bk**", "MQIFVKTLTGK", ""),
        ("MQIFUOBZJ*KTL", "MQIFCKDELXKTL", "U read as C; O read as K; B read as D"),
        ("MQIFV8KTLTG", "MQIFVXKTLTG", "8 read as a break"),
        ("8 MQIFVKTLTG", "MQIFVKTLTG", ""),
        ("MQIFVKTL8\nTGKTITLE16", "MQIFVKTLTGKTITLE", ""),
        ("A" * 60, "A" * 60, ""),
        ("GAGAGS" * 20, "GAGAGS" * 20, ""),
    ],
)
def test_normalising(text, sequence, note):
    record = make_record("p", "", text)
    assert (record.sequence, record.skipped) == (sequence, False)
    assert record.note.startswith(note) and bool(record.note) == bool(note)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Sequence unavailable", "words"),
        ("Met Gln Ile Phe Val Lys", "three-letter"),
        ("CCCHHHHHHHEEEEC" * 4, "secondary structure"),
        ("AUGCAGAUCUUC" * 5, "nucleotides"),
        ("MQIFVКTLTGK", "'К'"),  # noqa: RUF001
        ("MQIFV\x1fKTLTGK", "characters that no sequence has"),
        (UBIQUITIN * 1400, "longer than 100,000"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_protein_is_skipped(text, reason):
    record = make_record("p", "", text)
    assert record.skipped and reason in record.note


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text(AMINO_ACIDS + "xuob*-8 \n", min_size=10))
def test_any_text_gives_a_normal_sequence_or_a_reason(text):
    record = make_record("p", "", text)
    assert set(record.sequence) <= set(AMINO_ACIDS + "X")
    assert record.note if record.skipped else len(record.sequence) >= 10
    assert make_record("p", "", record.sequence).sequence == record.sequence
