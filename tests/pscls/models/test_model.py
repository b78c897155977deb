from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from pscls.errors import InputError
from pscls.models import model as model_file
from pscls.models.model import Model
from pscls.models.training import train


@pytest.fixture(scope="module", params=["svm", "ridge"])
def model(request, small_method, planted):
    method = small_method("esm", classifier=request.param)
    return train(method, *planted(method))


def test_round_trip(model, planted):
    X = planted(model.method, seed=1)[0]
    loaded = Model.from_bytes(model.to_bytes(), "m.pscls")
    assert (loaded.method, loaded.classes, loaded.card) == (model.method, model.classes, model.card)
    assert loaded.to_bytes() == model.to_bytes()
    assert (loaded.predict_proba(X) == model.predict_proba(X)).all()


def test_a_row_does_not_depend_on_its_batch(model, planted):
    X = planted(model.method, 1100, seed=1)[0]
    X[3] = 1e30
    together = model.predict_proba(X)
    for row in 0, 3, 517, 1099:
        assert (model.predict_proba(X[[row]])[0] == together[row]).all()
    assert model.predict_proba(X[:0]).shape == (0, 3)


def test_any_damage_is_refused(model):
    data = model.to_bytes()
    damaged = [b"", b">not a model\nMKV\n", data[:-1], data[:100], data + b"x"]
    for place in range(0, len(data), 37):
        damaged.append(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :])
    for content in damaged:
        with pytest.raises(InputError, match=r"^m\.pscls"):
            Model.from_bytes(content, "m.pscls")


def test_other_arrays_are_not_a_model():
    with pytest.raises(InputError, match="not a pscls model"):
        Model.from_bytes(safetensors.numpy.save({"weights": np.ones(3)}), "m.pscls")


def test_a_newer_format_says_to_upgrade(model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT", model_file.FORMAT + 1)
        data = model.to_bytes()
    with pytest.raises(InputError, match=r"newer.*Upgrade"):
        Model.from_bytes(data, "m.pscls")


def test_a_sound_file_with_inconsistent_content_is_refused(model):
    def with_array(name, change):
        return replace(model, arrays=model.arrays | {name: change(model.arrays[name])})

    inconsistent = [
        (replace(model, classes=model.classes[:2]), "do not fit 24 features and 2 classes"),
        (replace(model, classes=["a", "a", "b"]), "distinct labels"),
        (replace(model, card=[]), "card"),
        (replace(model, arrays={}), "lacks 'support'"),
        (replace(model, method=replace(model.method, classifier="network")), "consistent"),
        (replace(model, method=replace(model.method, max_gap=10**9)), "max_gap"),
        (with_array("features", lambda features: features + 1), "do not fit"),
        (with_array("scale", lambda scale: scale * 0), "do not fit"),
        (with_array("gamma", lambda gamma: gamma * np.nan), "'gamma'.*not finite"),
    ]
    for wrong, message in inconsistent:
        with pytest.raises(InputError, match=message):
            Model.from_bytes(wrong.to_bytes(), "m.pscls")
