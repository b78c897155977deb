from dataclasses import replace
from xml.etree import ElementTree

import pytest

from pscls.errors import InputError
from pscls.evaluation.plots import KINDS, plot, plot_comparison
from pscls.evaluation.protocols import evaluate
from pscls.evaluation.reference import Entry, reference_results
from pscls.evaluation.result import Evaluation


@pytest.fixture(scope="module")
def run(small_method, planted):
    method = small_method(families="reduced,structure")
    return evaluate(method, *planted(method), cv=2)


@pytest.mark.parametrize("kind", KINDS)
def test_each_plot_marks_the_published_protocol(kind, run):
    assert b"too high" not in plot(kind, run, "A title", "svg")
    assert b"too high" in plot(kind, replace(run, protocol="published"), "A title", "svg")


def test_png(run):
    assert plot("confusion", run, "A title", "png").startswith(b"\x89PNG")


def test_users_text_is_neither_mathematics_nor_markup(run):
    text = "$\\nosuch{$ --><script>\x00"
    image = plot("confusion", replace(run, classes=[text, "b", "c"]), text, "svg")
    assert not [tag for tag in ElementTree.fromstring(image).iter() if "script" in tag.tag]


@pytest.mark.parametrize("kind", [*KINDS, "pie"])
def test_a_run_without_the_data_says_so(kind):
    with pytest.raises(InputError, match=r"has no|There is no plot"):
        plot(kind, Evaluation("test", None, ["a", "b"], [[0, 0], [0, 0]]), "A title")


def test_comparison_marks_the_literature(run):
    entries = [entry for entry in reference_results() if entry.dataset == "FC699"]
    image = plot_comparison([*entries, Entry.measured("FC699", run)], "FC699", "svg")
    assert b"SCPRED (in Wang 2021)" in image
    assert b"not measured here" in image
    with pytest.raises(InputError, match="no results"):
        plot_comparison([], "FC699")
