"""A PSSM from the language model's probabilities for each position."""

import numpy as np

from pscls.encoder.tokens import letter_tokens
from pscls.encoder.logits import log_softmax
from pscls.sequences import AMINO_ACIDS

# Robinson and Robinson's frequencies, which are BLAST's background, per thousand.
_BACKGROUND = np.array(
    [
        *(78.05, 51.29, 44.87, 53.64, 19.25, 42.64, 62.95, 73.77, 21.99, 51.42),
        *(90.19, 57.44, 22.43, 38.56, 52.03, 71.20, 58.41, 13.30, 32.16, 64.41),
    ]
)
_SCORES_PER_NAT = 2 / np.log(2)  # half bits, as in BLOSUM62
_LIMIT = 13


def log_odds(logits: np.ndarray) -> np.ndarray:
    """Whole-number scores, a column for each of `AMINO_ACIDS`."""
    nats = log_softmax(logits[:, letter_tokens(AMINO_ACIDS)]) - np.log(_BACKGROUND / 1000)
    return np.round(nats * _SCORES_PER_NAT).clip(-_LIMIT, _LIMIT).astype(np.int8)
