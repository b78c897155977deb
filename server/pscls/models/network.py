"""The built-in models' classifier: a few small networks whose logits are averaged."""

from collections.abc import Mapping

import numpy as np

from pscls.encoder.logits import softmax

_LEAST_DOUBT = 0.001  # no test of a few thousand domains can vouch for more certainty


def probabilities(arrays: Mapping[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    """Calibrated probabilities, a row for each row of `features`.

    The members' hidden units lie side by side in one layer, with int8 weights. Their average and
    the temperature are folded into the output layer. The last output, that the sequence is like no
    real protein, is shared equally among the classes.
    """
    standard = (np.asarray(features, np.float64) - arrays["mean"]) / arrays["deviation"]
    hidden = standard @ arrays["hidden.weight"] * arrays["hidden.scale"] + arrays["hidden.bias"]
    outputs = softmax(np.maximum(hidden, 0) @ arrays["output.weight"] + arrays["output.bias"])
    classes = outputs[:, :-1] * (1 - _LEAST_DOUBT)
    return classes + (1 - classes.sum(axis=1, keepdims=True)) / classes.shape[1]
