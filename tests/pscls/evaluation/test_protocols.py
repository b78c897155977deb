import json
from dataclasses import replace

import numpy as np
import pytest

from pscls.errors import InputError
from pscls.evaluation.protocols import evaluate, evaluate_model
from pscls.evaluation.result import Evaluation
from pscls.models import validation
from pscls.models.splits import Labelled
from pscls.models.training import train
from pscls.models.work import THREADS


@pytest.mark.parametrize("protocol", ["nested", "published"])
@pytest.mark.parametrize("cv", ["jackknife", 3])
def test_a_run_is_whole_and_round_trips(protocol, cv, small_method, planted):
    method = small_method(families="reduced,structure")
    X, labels, groups = planted(method, signal=5)
    run = evaluate(method, X, labels, groups, protocol=protocol, cv=cv)
    assert run.truth == labels
    assert run.accuracy > 0.9
    assert [run.classes[np.argmax(row)] for row in run.votes] == run.predictions
    assert len(run.scores) == (90 if cv == "jackknife" else 0)
    assert len(run.chosen) == (1 if protocol == "published" else 10 if cv == "jackknife" else 3)
    assert {feature["name"] for feature in run.top_features[:3]} == set(method.columns()[:3])
    assert run.family_accuracy["reduced"] > 0.85 > 0.5 > run.family_accuracy["structure"]
    assert run.k_curve[0] == [3, pytest.approx(0.97, abs=0.04)]
    assert ("too high" in run.procedure) == (protocol == "published")
    assert Evaluation.from_dict(json.loads(json.dumps(run.to_dict(), allow_nan=False))) == run


def test_on_shuffled_labels_nested_is_at_chance_and_published_is_not(small_method, planted):
    method = small_method(families="content", k_step=20, k_max=60)
    data = planted(method, 120, classes=4)
    nested, published = (
        evaluate(method, *data, protocol=protocol, shuffle_labels=True)
        for protocol in ("nested", "published")
    )
    assert nested.shuffled
    assert nested.truth == published.truth != data[1]
    assert nested.interval[0] < nested.chance == 1 / 4 < nested.interval[1]
    assert max(accuracy for _, accuracy in nested.k_curve) < 0.35
    assert published.interval[0] > 0.45


@pytest.mark.parametrize("classifier", ["svm", "ridge"])
@pytest.mark.parametrize("cv", ["jackknife", 3])
def test_a_copy_of_a_sequence_does_not_give_its_label_away(classifier, cv, small_method, planted):
    method = small_method("esm", classifier=classifier, c_min=3, gamma_min=0, gamma_max=0)
    X, labels, groups = planted(method, 60, signal=0)
    twice = np.vstack([X, X]), labels * 2
    assert evaluate(method, *twice, groups * 2, cv=cv).accuracy < 0.5
    assert evaluate(method, *twice, list(map(str, range(120))), cv=cv).accuracy > 0.6


@pytest.mark.parametrize("classifier", ["svm", "ridge"])
def test_no_label_reaches_its_own_nested_prediction(classifier, small_method, planted, monkeypatch):
    method = small_method(classifier=classifier)
    data = Labelled.checked(method, *planted(method, 60, signal=1))
    blocks = data.folds(3, seed=0)
    monkeypatch.setattr(Labelled, "folds", lambda *_: blocks)
    relabelled = replace(data, y=np.r_[2, data.y[1:]])
    before, after = (
        validation.nested(method, each, "jackknife", THREADS).decisions
        for each in (data, relabelled)
    )
    assert after[0] == pytest.approx(before[0], abs=0.01)
    assert after[1:] != pytest.approx(before[1:], abs=0.01)


def test_a_large_dataset_is_tuned_on_a_sample_in_two_blocks(small_method, planted):
    method = small_method("esm", tuning_size=500)
    run = evaluate(method, *planted(method, 1100))
    assert len(run.chosen) == 2
    assert "At most 500 proteins" in run.procedure
    assert run.accuracy > 0.9


@pytest.mark.parametrize("options", [{"protocol": "best"}, {"cv": 1}, {"cv": 10**6}, {"cv": "5"}])
def test_bad_protocols(options, small_method, planted):
    with pytest.raises(InputError):
        evaluate(small_method(), *planted(small_method()), **options)


def test_a_model_is_tested_apart_on_what_it_has_seen(small_method, planted):
    method = small_method("esm")
    X, labels, groups = planted(method, signal=0)
    model = train(method, X, labels, groups)
    new, new_labels, _ = planted(method, 40, classes=4, signal=0, seed=1)
    run = evaluate_model(
        model, np.vstack([X, new]), labels + new_labels, [True] * 90 + [False] * 40
    )
    assert (run.count, run.on_related.count, len(run.predictions)) == (40, 90, 130)
    assert run.on_related.accuracy > 0.5 > run.accuracy
    assert run.per_class["alpha+beta"]["sensitivity"] == 0

    seen = evaluate_model(model, X, labels, [True] * 90).to_dict()
    assert (seen["accuracy"], seen["interval"], seen["on_related"]["count"]) == (None, None, 90)
    with pytest.raises(InputError, match="none of the model's classes"):
        evaluate_model(model, X, ["enzyme"] * 90, [False] * 90)
