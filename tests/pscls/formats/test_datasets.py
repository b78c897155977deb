import io
from collections import Counter

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pscls import limits
from pscls.errors import InputError, LimitError
from pscls.formats.datasets import Entry, format_dataset, read_dataset
from pscls.formats.labels import class_name

P, Q = "MQIFVKTLTGKT", "VLSEGEWQLVLH"
PLAIN = f">p\n{P}\n>q\n{Q}\n"
EXPECTED = [Entry("p", "", P, "all-alpha"), Entry("q", "", Q, "alpha+beta")]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uploads")

    def saved(file, content):
        (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / file

    def read_upload(content, labels=None):
        table = None if labels is None else (saved("2", labels), "labels")
        return read_dataset(saved("1", content), "set", table)

    return read_upload


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        f">p a\n{P}\n>q d\n{Q}\n",
        f">(alpha class)p\n{P}\n>q(alpha+beta class)\n{Q}\n",
        f"id,sequence,class\np,{P},a\nq,{Q},d\n",
        f"\ufeffMy set, v2;;\r\n;;\r\nLabel;SEQ;Name\r\nall-α;{P};p\r\n;;\r\nα + β;{Q};q\r\n",
        f"Sequences\nPDB ID\tfold\tSequence (aa)\tSCOP class\np\tx\t{P}\ta\nq\ty\t{Q}\td\n",
        f'"","sequence","class"\n"p","{P[:6]}\n{P[6:]}","a"\n"","sequence","class"\nq,{Q},d\n',
        workbook(
            [["Read me"]],
            [[], [None, "id", "sequence", "class"], [1, "p", P, "a"], [2, "q", Q, "d"]],
        ),
    ],
    ids=range(7),
)
def test_forms_of_one_dataset(read, content):
    assert read(content).entries == EXPECTED


@pytest.mark.parametrize(
    "labels",
    [
        "id,class\np,a\nq,d\n",
        "Labels\n\nCLASS;note;Protein\nd;x, y;q\n;;\na;;p\nb;;not in the set\n",
        "p\ta\nq\td\n",
        "p all alpha\nq a + b\n",
        "what,kind\n>P,a\nQ,d\nQ,a+b\n",
        workbook([["My labels"], [], ["Label", "ID"], ["a", "p"], ["d", "q"]]),
    ],
    ids=range(6),
)
def test_forms_of_a_label_table(read, labels):
    assert read(PLAIN, labels).entries == EXPECTED


def test_labels_by_accession_and_by_number(read):
    found = read(f">sp|P1|A_HUMAN first\n{P}\n>7\n{Q}\n", workbook([[1, "P1"], [0, 7]]))
    assert found.entries == [Entry("sp|P1|A_HUMAN", "first", P, "1"), Entry("7", "", Q, "0")]


def test_control_characters_become_spaces(read):
    assert (
        read(f">p a one\x01two\tthree\n{P}\n>q d\n{Q}\n").entries[0].description == "one two three"
    )


def test_a_label_column_of_any_name(read):
    rows = "".join(f"p{n},{P}{'A' * n},{'xy'[n % 2]}\n" for n in range(4))
    assert [e.label for e in read(f"gene,sequence,family\n{rows}").entries] == list("xyxy")


def test_structure_is_aligned_over_a_segment_break(read):
    rows = f"p,HHHHHHEEEEEE,{P[:6]}8{P[6:]},a\nq,,{Q},d\n"
    first, second = read(f"id,PSI-PRED prediction,sequence,class\n{rows}").entries
    assert (first.sequence, first.structure) == (f"{P[:6]}X{P[6:]}", "HHHHHHCEEEEEE")
    assert second.structure is None


def test_notes(read):
    assert read(f">p a\n{P}\n>q b\n{Q}\n>r b\n{P}\n>s a\nMK\n").notes == [
        "Left out 1: s (shorter than 10 residues)",
        "Identical sequences: p = r",
        "Identical sequences with different labels: p = r",
        "Classes with under 5 sequences, few to cross-validate: all-alpha (1), all-beta (2)",
    ]


@pytest.mark.parametrize(
    ("content", "labels", "message"),
    [
        (f">p a\n{P}\n>q\n{Q}\n", None, "set: no label for 'q'"),
        (f">p a\n{P}\n>p b\n{Q}\n", None, "set: 'p' has two labels"),
        (f">p a\n{P}\n>q alpha\n{Q}\n", None, "set: only one class, 'all-alpha'"),
        ("", None, "set: the file is empty"),
        ("id,sequence,class\n", None, "set: no usable protein"),
        ("<html>Not found</html>", None, "set: neither FASTA"),
        (f"id,sequence\np,{P}\n", None, "set: no column of labels"),
        (f"sequence,class,label\n{P},a,b\n", None, "both 'class' and 'label'"),
        (f"id,sequence,class\np,{P},x, y\n", None, "set, row 2: more cells"),
        (f'id,sequence,class\np,{P},"a\nq,{Q},b\n', None, "set, line 3: a quote"),
        (f"id,sequence,class,ss\np,{P},a,HHH\n", None, "'p' has 3 letters.*12 residues"),
        (PLAIN, "p,a\nq,#N/A\n", "labels: no label for 'q'"),
        (PLAIN, "p,a\nq,b\np,c\n", "labels: 'p' has two labels"),
        (PLAIN, "x,a\ny,b\n", "labels: no column holds the ids"),
        (PLAIN, "p,a,1\nq,b,2\n", "labels: cannot tell which column"),
        (PLAIN, workbook([["p", "a"]])[:-100], "labels: .*damaged"),
    ],
    ids=range(16),
)
def test_refusals(read, content, labels, message):
    with pytest.raises(InputError, match=message):
        read(content, labels)


@pytest.mark.parametrize(
    ("limit", "value", "labels"),
    [
        ("MAX_DATASET_ENTRIES", 1, "p,a\nq,b\n"),
        ("MAX_DATASET_ENTRIES", 2, "p,a\nq,b\n" * 100),
        ("MAX_DATASET_BYTES", 100, "p,a\nq,b\n" * 100),
        ("MAX_TABLE_CELLS", 100, "p,a\nq,b\n" + "\n" * 100),
        ("MAX_WORKBOOK_BYTES", 100, workbook([["p", "a"], ["q", "b"]])),
    ],
    ids=range(5),
)
def test_limits(read, monkeypatch, limit, value, labels):
    assert len(read(PLAIN, labels).entries) == 2
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LimitError):
        read(PLAIN, labels)


WORDS = st.lists(
    st.text("ab=-+'\"\\,;>#()[]β", min_size=1, max_size=4)
    | st.sampled_from(["class=x", "(alpha", "class)", "small", "a.1.1.1"]),
    max_size=3,
).map(" ".join)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(WORDS, WORDS), max_size=5), st.sampled_from(["fasta", "tsv", "csv"]))
def test_an_export_reads_back(read, texts, format):
    structure = None if format == "fasta" else "CHHHHCCEEEEC"
    entries = EXPECTED + [
        Entry(f"-{n}x", description, P, class_name(label) or "other", structure)
        for n, (description, label) in enumerate(texts)
    ]
    assert read("".join(format_dataset(entries, format))).entries == entries


def test_the_example(examples):
    found = read_dataset(examples / "labelled.fasta", "example")
    assert list(Counter(entry.label for entry in found.entries).values()) == [12] * 4
    assert not found.notes


@pytest.mark.parametrize("file", ["25PDB.csv", "FC699.csv", "1189.txt", "D640.txt"])
def test_the_benchmarks_as_published(shared_data, file):
    original = read_dataset(shared_data / "benchmarks/original" / file, file).entries
    copy = read_dataset((shared_data / "benchmarks" / file).with_suffix(".fasta"), file).entries
    assert [entry._replace(structure=None) for entry in original] == copy
    assert len({entry.label for entry in copy}) == 4
    if file.endswith(".csv"):
        assert all(len(entry.structure) == len(entry.sequence) for entry in original)


def test_astral(shared_data):
    entries = read_dataset(shared_data / "scope/astral-2.06-40.fa.gz", "astral").entries
    assert (len(entries), len({entry.label for entry in entries})) == (13_760, 7)
