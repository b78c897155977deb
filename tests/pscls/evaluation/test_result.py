import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from pscls.errors import InputError
from pscls.evaluation.result import Evaluation, mcnemar


def run(truth, predictions, related=()):
    return Evaluation.of(list("abc"), truth, predictions, related, protocol="nested", cv=5)


def test_measures_agree_with_scikit_learn_and_scipy():
    truth, guesses = np.random.default_rng(0).choice(list("abc"), (2, 200))
    predictions = np.where(np.arange(200) % 2, truth, guesses)
    found = run(truth, predictions)
    assert found.confusion == metrics.confusion_matrix(truth, predictions).tolist()
    wilson = binomtest((truth == predictions).sum(), 200).proportion_ci(method="wilson")
    assert found.interval == pytest.approx(list(wilson))
    for label, measures in found.per_class.items():
        true, called = truth == label, predictions == label
        assert measures == pytest.approx(
            {
                "sensitivity": metrics.recall_score(true, called),
                "specificity": metrics.recall_score(~true, ~called),
                "f1": metrics.f1_score(true, called),
                "mcc": metrics.matthews_corrcoef(true, called),
            }
        )


def test_undefined_measures_are_none():
    absent = run("ab", "ab").per_class["c"]
    assert absent == {"sensitivity": None, "specificity": 1, "f1": None, "mcc": None}


@pytest.mark.parametrize(("first", "second"), [(3, 12), (5, 5), (700, 620), (4, 0)])
def test_mcnemar_is_the_exact_binomial_test(first, second):
    truth = "a" * (first + second + 2)
    found = mcnemar(
        run(truth, "a" * first + "b" * second + "ab"), run(truth, "c" * first + "a" * second + "ac")
    )
    assert found == (first, second, pytest.approx(binomtest(first, first + second).pvalue))


def test_mcnemar_needs_the_same_proteins_and_skips_related_ones():
    assert mcnemar(run("ab", "ab", [True, False]), run("ab", "bb")) == (0, 0, 1)
    with pytest.raises(InputError, match="same proteins"):
        mcnemar(run("ab", "ab"), run("ba", "ab"))
    with pytest.raises(InputError, match="each protein's prediction"):
        mcnemar(run("ab", "ab"), run("ab", "ab").without_proteins())
