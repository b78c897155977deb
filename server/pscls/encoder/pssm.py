"""A PSSM from the language model's probabilities for each position."""

import numpy as np

from pscls.encoder.logits import log_softmax
from pscls.encoder.tokens import letter_tokens
from pscls.sequences import AMINO_ACIDS

# Robinson and Robinson's frequencies, which are BLAST's background, per thousand.
_BACKGROUND = np.array(
    [
        *(78.05, 51.29, 44.87, 53.64, 19.25, 42.64, 62.95, 73.77, 21.99, 51.42),
        *(90.19, 57.44, 22.43, 38.56, 52.03, 71.20, 58.41, 13.30, 32.16, 64.41),
    ]
)
_LOG_BACKGROUND = np.log(_BACKGROUND / 1000)
_SCORES_PER_NAT = 2 / np.log(2)  # half bits, as in BLOSUM62
_LIMIT = 13
# A model that sees a residue is too sure of it. With these two, the scores of the residue and of
# the others have about the mean and spread of PSI-BLAST's.
_OWN_RESIDUE_DISCOUNT = 1.0
_TEMPERATURE = 1.7


def log_odds(logits: np.ndarray, sequence: str) -> np.ndarray:
    """Whole-number scores, a column for each of `AMINO_ACIDS`."""
    columns = letter_tokens(AMINO_ACIDS)
    is_own = letter_tokens(sequence)[:, None] == columns
    evidence = logits[:, columns] - _OWN_RESIDUE_DISCOUNT * is_own - _LOG_BACKGROUND
    nats = log_softmax(evidence / _TEMPERATURE + _LOG_BACKGROUND) - _LOG_BACKGROUND
    return np.round(nats * _SCORES_PER_NAT).clip(-_LIMIT, _LIMIT).astype(np.int8)
