import io

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

from pscls.formats.features import write_features

MATRIX = np.array([[1 / 3, 0, -1e-12], [0, 0, 0], [5, 6, 7]], np.float32)
IDS, LABELS, COLUMNS = ["=p", "q", "r"], ["all-beta", "my label", "all-alpha"], ["x", "y", "z"]


def written(format, labels):
    file = io.BytesIO()
    write_features(file, format, IDS, labels, COLUMNS, MATRIX)
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize(("labels", "first"), [(LABELS, ["id", "class"]), (None, ["id"])])
def test_tsv(labels, first):
    header, *rows = (line.decode()[:-1].split("\t") for line in written("tsv", labels))
    assert header == first + COLUMNS
    assert rows[0][:-3] == ["'=p", "all-beta"][: len(first)]
    assert (np.array([row[-3:] for row in rows], np.float32) == MATRIX).all()


def test_npz_needs_no_pickle():
    saved = np.load(written("npz", LABELS), allow_pickle=False)
    assert [saved[key].tolist() for key in ("ids", "labels", "columns")] == [IDS, LABELS, COLUMNS]
    assert (saved["features"] == MATRIX).all()
    assert "labels" not in np.load(written("npz", None))


@pytest.mark.parametrize(("labels", "numbers"), [(LABELS, [2, 3, 1]), (None, [0, 0, 0])])
def test_libsvm(labels, numbers):
    matrix, targets = load_svmlight_file(written("libsvm", labels), zero_based=False)
    assert (matrix.toarray().astype(np.float32) == MATRIX).all()
    assert targets.tolist() == numbers
