"""The built-in models' classifier: a few small networks whose logits are averaged."""

from collections.abc import Mapping

import numpy as np

from pscls.encoder.logits import softmax


def probabilities(arrays: Mapping[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    """Calibrated probabilities, a row for each row of `features`.

    The members' hidden units lie side by side in one layer, with int8 weights. Their average and
    the temperature are folded into the output layer.
    """
    standard = (np.asarray(features, np.float64) - arrays["mean"]) / arrays["deviation"]
    hidden = standard @ arrays["hidden.weight"] * arrays["hidden.scale"] + arrays["hidden.bias"]
    return softmax(np.maximum(hidden, 0) @ arrays["output.weight"] + arrays["output.bias"])
