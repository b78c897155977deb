import pytest

from pscls.errors import InputError
from pscls.formats.labels import class_name, read_headers


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("all-alpha", ["a", "A", "all-α", "All-Alpha", "alpha", "All alpha proteins", "a.1.1.1"]),
        ("all-beta", ["b", "β", "all–β", "ALL_BETA", "all-ß", "class b"]),
        ("alpha/beta", ["c", "α/β", "a/b", "Alpha / Beta", "Alpha and beta proteins (a/b)"]),
        ("alpha+beta", ["d", "α + β", "a+b", "alpha+beta class"]),
        ("multi-domain-fold", ["e", "multi-domain", "multi-domain-fold"]),
        ("membrane", ["f", "Membrane and cell surface proteins and peptides"]),
        ("small", ["g", "Small proteins"]),
        ("", ["", "N/A", "#N/A", "?"]),
    ],
)
def test_spellings_of_one_class(name, spellings):
    assert {class_name(spelling) for spelling in spellings} == {name}


@pytest.mark.parametrize("label", ["Kinase", "alpha-beta", "protein A", "A-", "1", "-", "NA"])
def test_other_labels_stay_as_typed(label):
    assert class_name(label) == label


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        (["p a", "q α + β a ring"], [("p", "", "a"), ("q", "a ring", "α + β")]),
        (["p a globin", "q a globin"], [("p", "globin", "a"), ("q", "globin", "a")]),
        (["d1_ a.1.1.1 (A:) Hb"], [("d1_", "a.1.1.1 (A:) Hb", "a.1.1.1")]),
        (["(alpha class)1A", "2b_(beta class)"], [("1A", "", "alpha"), ("2b_", "", "beta")]),
        (["p:6- 72 b", "q c", "r c"], [("p:6-", "72", "b"), ("q", "", "c"), ("r", "", "c")]),
        (["p DNA binding", "q DNA binding"], [("p", "", "DNA binding"), ("q", "", "DNA binding")]),
        (["p group A", "q group A"], [("p", "", "group A"), ("q", "", "group A")]),
        (["p beta lactam", "q beta lactam"], [("p", "", "beta lactam"), ("q", "", "beta lactam")]),
        (["p kinase one", "q kinase two"], [("p", "one", "kinase"), ("q", "two", "kinase")]),
        (['p "my label" x', "q y class=z"], [("p", "x", "my label"), ("q", "y", "z")]),
        (["p", "q b"], [("p", "", ""), ("q", "", "b")]),
    ],
)
def test_the_label_in_a_header(headers, expected):
    assert read_headers(headers, "set") == expected


def test_descriptions_are_not_taken_for_labels():
    with pytest.raises(InputError, match="descriptions, not labels"):
        read_headers(["p Myoglobin OS=Homo", "q Lysozyme C OS=Gallus"], "set")
