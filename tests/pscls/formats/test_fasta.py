import gzip
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pscls import limits
from pscls.errors import InputError, LimitError
from pscls.formats.fasta import format_fasta, parse_fasta, read_fasta
from pscls.formats.text import read_lines
from pscls.sequences import AMINO_ACIDS

INPUTS = Path(__file__).parents[2] / "inputs"
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


def read(content):
    data = content.encode() if isinstance(content, str) else content
    lines = read_lines(data, "my.fasta", limits.MAX_DECOMPRESSED_BYTES)
    return list(parse_fasta(lines, "my.fasta"))


def read_input(name):
    return list(read_fasta(INPUTS / name, name))


def named(prefix):
    return sorted(path.name for path in INPUTS.glob(f"{prefix}_*"))


def essence(records):
    return [(record.id, record.sequence, record.note, record.skipped) for record in records]


@pytest.mark.parametrize("name", named("same"))
def test_same_as_the_clean_file(name):
    clean = essence(read_input("clean.fasta"))
    assert clean[0] == ("ubq", UBIQUITIN, "", False)
    assert essence(read_input(name)) == clean


@pytest.mark.parametrize("name", named("ok"))
def test_every_record_is_kept(name):
    headers = (INPUTS / name).read_text().count(">")
    assert [record.skipped for record in read_input(name)] == [False] * max(headers, 1)


@pytest.mark.parametrize("name", named("skip"))
def test_one_record_is_skipped(name):
    first, bad, last = read_input(name)
    assert bad.skipped and bad.note
    assert [first, last] == read_input("clean.fasta")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("refuse_archive.tar.gz", "archive"),
        ("refuse_dna.fasta", "nucleotides"),
        ("refuse_empty.fasta", "empty"),
        ("refuse_fastq.fastq", "FASTQ"),
        ("refuse_truncated.fasta.gz", "truncated"),
        ("refuse_web_page.fasta", "web page"),
    ],
)
def test_refusals_name_the_users_file_and_the_cause(name, cause):
    with pytest.raises(InputError, match=f"^theirs: .*{cause}") as refusal:
        list(read_fasta(INPUTS / name, "theirs"))
    assert name not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Dear Sam this is the draft that we discussed last week", "not protein FASTA"),
        ("hemoglobin\nmyoglobin\nlysozyme\n", "not protein FASTA"),
        ("TPI\nGAPDH\nACTA\nKRAS\nEGFR\n", "header"),
        ("P02144\nQ9XYZ1\nP00441\n", "not protein FASTA"),
        (f"id,sequence\nubq,{UBIQUITIN}\n", "table"),
        ("LOCUS       NP_005359\nORIGIN\n        1 mqifvktltg ktitleveps\n//\n", "GenBank"),
        (f"{UBIQUITIN}\n{UBIQUITIN[:50]}\n", "above each sequence"),
        (f"My proteins\n>ubq\n{UBIQUITIN}\n", "'My proteins'"),
        ("ATGCAGATCTTCGTGAAGACC", "nucleotides"),
        (f">ubq\n{UBIQUITIN}".encode("utf-16"), "UTF-8"),
        (f">Müller\n{UBIQUITIN}".encode("latin-1"), "UTF-8"),
    ],
)
def test_nothing_else_is_taken_for_a_protein(content, cause):
    with pytest.raises(InputError, match=rf"^my\.fasta: .*{cause}"):
        read(content)


def test_headers():
    first, second = read_input("same_headers.fasta")
    assert first.description == "ubiquitin 5'->3' \"β-grasp\", <i>human</i>"
    assert second.description == ">50% helix; Müller"
    assert [r.note for r in read_input("ok_duplicates.fasta")] == ["", "repeated id", ""]
    assert read(f">\n{UBIQUITIN}")[0].id == "sequence_1"


def test_files_joined_with_cat():
    records = read(f">a\n{UBIQUITIN}\ufeff>b\n{UBIQUITIN}\n  >c\n{UBIQUITIN}")
    assert essence(records) == [(id, UBIQUITIN, "", False) for id in "abc"]


def test_a_gene_among_proteins_costs_only_its_own_row():
    records = read(f">a\n{UBIQUITIN}\n>gene\n{'ATGCAGATC' * 10}\n")
    assert [record.skipped for record in records] == [False, True]


def test_compression_is_recognised_by_content(tmp_path):
    (tmp_path / "plain.gz").write_text(f">a\n{UBIQUITIN}")
    assert next(read_fasta(tmp_path / "plain.gz", "plain.gz")).sequence == UBIQUITIN


def test_characters_and_line_ends_may_straddle_blocks():
    record = f">p βββ\r\n{UBIQUITIN}\r\n"
    found = read(record * 40_000)
    assert len(found) == 40_000
    assert {(r.description, r.sequence) for r in found} == {("βββ", UBIQUITIN)}


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_RECORDS", f">a\n{UBIQUITIN}\n" * 1001),
        ("MAX_HEADER_LENGTH", f">{'a' * 1001}\n{UBIQUITIN}\n"),
        ("MAX_RECORD_CHARACTERS", ">a\n" + "M" * 2000),
        ("MAX_RECORD_CHARACTERS", ">a\n" + "\n" * 2000),
        ("MAX_DECOMPRESSED_BYTES", f">a\n{UBIQUITIN}\n" * 20),
    ],
    ids=range(5),
)
def test_limits(monkeypatch, limit, content):
    assert read(content)
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(LimitError, match=r"my\.fasta.*over the limit"):
        read(gzip.compress(content.encode()))


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.text(AMINO_ACIDS, max_size=150).map("MKWLFPQRED".__add__), min_size=1, max_size=4),
    st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
    st.sampled_from([str.lower, str.upper]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_what_is_written_is_read_however_it_is_saved(sequences, newline, case, encoding, pack):
    text = "".join(format_fasta(f"{n} two\nlines", case(s)) for n, s in enumerate(sequences))
    records = read(pack(text.replace("\n", newline).encode(encoding)))
    assert records == [(str(n), "two lines", s, "", False) for n, s in enumerate(sequences)]


@settings(derandomize=True, deadline=None)
@given(st.binary() | st.text(">\n\r ;*8-ACGTMKLX\t"))
def test_any_input_gives_records_or_a_refusal(content):
    try:
        assert all(record.id for record in read(content))
    except InputError as refusal:
        assert str(refusal).startswith("my.fasta: ")
