import json
import subprocess
import sys
from dataclasses import fields

import pytest

from pscls.errors import InputError, LimitError
from pscls.methods import METHOD_NAMES, Method, check_labels


def test_defaults_are_the_papers():
    gapdpc, forest = Method.named("gapdpc"), Method.named("forest")
    assert (len(gapdpc.columns()), gapdpc.selector, gapdpc.k_max) == (3600, "svm-rfe", 500)
    assert (gapdpc.c_min, gapdpc.c_max, gapdpc.gamma_min, gapdpc.gamma_max) == (-5, 15, -15, 3)
    assert (len(forest.columns()), forest.selector, forest.grid_folds) == (888, "forest", 10)


@pytest.mark.parametrize("name", METHOD_NAMES)
def test_round_trips_through_json(name):
    method = Method.named(name, seed=7)
    assert Method.from_dict(json.loads(json.dumps(method.to_dict()))) == method


def test_text_gives_the_same_method_as_values():
    text = {"k": "40", "rfe_c": "2", "raw_sums": "true", "families": "gapdpc, content"}
    values = {"k": 40, "rfe_c": 2, "raw_sums": True, "families": ["gapdpc", "content"]}
    first, second = Method.named("gapdpc", **text), Method.named("gapdpc", **values)
    assert json.dumps(first.to_dict()) == json.dumps(second.to_dict())
    assert first.feature_families()[0].parameters == {"max_gap": 8, "raw_sums": True}
    assert Method.named("gapdpc", k_max="none").k_max is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colour": 1}, "no option 'colour'"),
        ({"name": "esm"}, "name"),
        ({"k": 0}, "k must be a whole number from 1"),
        ({"k": 2.5}, "k must be"),
        ({"k": True}, "k must be"),
        ({"k": [1]}, "k must be"),
        ({"seed": None}, "seed must be"),
        ({"rfe_c": "nan"}, "rfe_c must be"),
        ({"max_gap": 10**9}, "max_gap must be"),
        ({"raw_sums": "perhaps"}, "true or false"),
        ({"families": []}, "one or more of gapdpc"),
        ({"families": "gapdpc,shape"}, "one or more of"),
        ({"encoder": {}}, "one of fast"),
        ({"pssm_source": 3}, "pssm_source must be"),
        ({"c_min": 9, "c_max": 1}, "c_min is above c_max"),
        ({"classifier": "network"}, "built-in"),
        ({"selector": "none", "k": 5}, "needs a selector"),
        ({"selector": "forest", "subset_size": 1}, "more than 1,000,000 trees"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        Method.named("gapdpc", **options)


def test_unknown_method():
    with pytest.raises(InputError, match="choose from esm, gapdpc, forest"):
        Method.named("svm")


def test_every_option_has_help():
    assert all(option.metadata["help"] for option in fields(Method))


def test_labels_that_cannot_be_cross_validated():
    check_labels(list("aaaaabbbbb"), list("0123456789"))
    with pytest.raises(InputError, match="only one class, 'a'"):
        check_labels(list("aaaaa"), list("01234"))
    with pytest.raises(InputError, match="'b' has 4"):
        check_labels(list("aaaaabbbbb"), list("0123456788"))
    with pytest.raises(InputError, match="'b' has 0"):
        check_labels(list("aaaaabbbbb"), list("0123401234"))
    with pytest.raises(LimitError, match="51 classes"):
        check_labels(list(map(str, range(51))), list(map(str, range(51))))


def test_what_a_prediction_needs_imports_no_heavy_library():
    modules = "pscls.models.model, pscls.evaluation.reference, pscls.evaluation.tables"
    code = f"import sys, {modules}; print({{'sklearn', 'scipy', 'matplotlib'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
