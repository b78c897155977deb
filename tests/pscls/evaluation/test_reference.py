from itertools import product

from pscls.evaluation.reference import reference_results
from pscls.methods import Method


def test_the_literature_is_marked_reported_with_every_measure_it_gives():
    reported = {(e.dataset, e.method): e for e in reference_results() if e.protocol == "reported"}
    assert len(reported) == 56
    liu, wang = (
        reported["25PDB", name] for name in ("GapDPC with SVM-RFE", "Random-forest selection")
    )
    assert (liu.accuracy, liu.cv, liu.citation) == (0.903, "jackknife", "Liu 2016")
    assert liu.per_class["all-alpha"] == {"sensitivity": 0.948, "mcc": 0.88}
    assert wang.per_class["all-beta"] == {
        "sensitivity": 0.9526,
        "specificity": 0.9813,
        "f1": 0.9505,
    }
    assert reported["1189", "Comb_11,10,6"].cv == 10
    assert reported["FC699", "SCPRED"].per_class == {}


def test_the_projects_results_are_of_todays_defaults():
    measured = [entry for entry in reference_results() if entry.protocol != "reported"]
    assert {(entry.method, entry.protocol) for entry in measured} == {
        ("esm", "nested"),
        *product(("gapdpc", "forest"), ("nested", "published")),
    }
    for entry in measured:
        parameters = entry.evaluation.parameters
        sources = {
            name: parameters[name] for name in ("encoder", "pssm_source", "structure_source")
        }
        assert parameters == Method.named(entry.method, **sources).to_dict()
        assert entry.sources
        assert not entry.shuffled
        assert not entry.evaluation.truth
