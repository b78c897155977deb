import pytest

from pscls.errors import InputError
from pscls.evaluation.reference import Entry
from pscls.evaluation.result import Evaluation
from pscls.evaluation.tables import FORMATS, comparison_table
from pscls.methods import Method


def entry(protocol, dataset="25PDB", **details):
    parameters = Method.named("gapdpc").to_dict()
    run = Evaluation(protocol, 5, ["a", "b"], [[3, 1], [0, 4]], parameters=parameters, **details)
    return Entry.measured(dataset, run)


def test_tsv_holds_the_figures():
    reported = Entry("25PDB", "SCPRED", "reported", "jackknife", 0.797, citation="Liu 2016")
    table = comparison_table([entry("nested", shuffled=True), reported], "tsv")
    assert table.splitlines() == [
        "dataset\tmethod\tprofiles\tprotocol\tcv\tsource\ta\tb\toverall",
        "25PDB\tgapdpc\tpssm lm\tnested, shuffled labels\t5-fold\t\t75.0\t100.0\t87.5",
        "25PDB\tSCPRED\t\treported†\tjackknife\tLiu 2016\t\t\t79.7",
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_published_is_marked(format):
    assert "*" not in comparison_table([entry("nested")], format)
    table = comparison_table([entry("published")], format)
    assert "published" in table
    assert "*" in table
    assert ("too high" in table) == (format != "tsv")


@pytest.mark.parametrize(
    ("format", "text", "escaped"),
    [
        ("text", "a\nb\x1b[2J", "a b [2J"),
        ("tsv", "=1+1\t2", "'=1+1 2"),
        ("markdown", "a|<b>[c]", r"a\|\<b\>\[c\]"),
        ("latex", r"\input{x}&_%", r"\textbackslash{}input\{x\}\&\_\%"),
    ],
)
def test_users_text_stays_text(format, text, escaped):
    assert escaped in comparison_table([entry("nested", text)], format)


def test_unknown_format():
    with pytest.raises(InputError, match="choose from text"):
        comparison_table([], "pdf")
