"""A trained model, and the one file that holds it.

The file is a safetensors archive: plain arrays, a JSON description, and a SHA-256 of both.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from pscls.classes import ordered
from pscls.errors import InputError
from pscls.methods import Method
from pscls.models import machine

FORMAT = 1
_DESCRIPTION = "pscls.description"
_CHECKSUM = "pscls.sha256"


@dataclass(eq=False)
class Model:
    method: Method
    classes: list[str]
    arrays: dict[str, np.ndarray] = field(repr=False)
    card: dict[str, Any] = field(repr=False)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Calibrated probabilities, a column for each class. No row depends on the others."""
        classifier = self.method.classifier
        if classifier == "network":
            from pscls.models import network

            return np.asarray(network.probabilities(self.arrays, X), dtype=np.float64)
        return machine.probabilities(classifier, self.arrays, X, len(self.classes))

    def to_bytes(self) -> bytes:
        description = {
            "format": FORMAT,
            "method": self.method.to_dict(),
            "classes": self.classes,
            "card": self.card,
        }
        text = json.dumps(description, sort_keys=True, allow_nan=False)
        arrays = {name: np.asarray(array, order="C") for name, array in self.arrays.items()}
        arrays[_DESCRIPTION] = np.frombuffer(text.encode(), np.uint8)
        return safetensors.numpy.save(arrays | {_CHECKSUM: _checksum(arrays)})

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> "Model":
        """Read and check a model file. `name` is what messages call it."""
        try:
            arrays = safetensors.numpy.load(data)
        except (SafetensorError, KeyError) as error:
            raise InputError(f"{name} is not a model file, or is damaged: {error}.") from None
        if not {_DESCRIPTION, _CHECKSUM} <= arrays.keys():
            raise InputError(f"{name} holds arrays, but is not a pscls model.")
        if arrays.pop(_CHECKSUM).tobytes() != _checksum(arrays).tobytes():
            raise InputError(f"{name} is damaged or was altered: its checksum does not match.")
        try:
            found = json.loads(arrays.pop(_DESCRIPTION).tobytes(), parse_constant=_refuse_constant)
            if found["format"] <= FORMAT:
                method = Method.from_dict(found["method"])
                model = cls(method, found["classes"], arrays, found["card"])
                model._check()
                return model
        except KeyError as error:
            raise InputError(f"{name} is not a consistent model: it lacks {error}.") from None
        except (InputError, ValueError, TypeError, AttributeError, IndexError) as error:
            raise InputError(f"{name} is not a consistent model: {error}") from None
        raise InputError(
            f"{name} is in model format {found['format']}, newer than the {FORMAT} that this "
            "version of pscls reads. Upgrade pscls."
        )

    def _check(self) -> None:
        classes, width = len(self.classes), len(self.method.columns())
        named = all(isinstance(label, str) for label in self.classes)
        if not named or classes < 2 or self.classes != ordered(self.classes):
            raise ValueError("its classes are not two or more distinct labels, in order.")
        if not isinstance(self.card, dict):
            raise ValueError("its card is not a JSON object.")
        for name, array in self.arrays.items():
            if not np.isfinite(array).all():
                raise ValueError(f"its array {name!r} holds values that are not finite.")
        if self.method.classifier == "network":
            fits = self.predict_proba(np.zeros((1, width), np.float32)).shape == (1, classes)
        else:
            fits = machine.fits_together(self.method.classifier, self.arrays, width, classes)
        if not fits:
            raise ValueError(f"its arrays do not fit {width} features and {classes} classes.")


def _checksum(arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(json.dumps([name, array.dtype.name, array.shape]).encode())
        digest.update(array.data)
    return np.frombuffer(digest.digest(), np.uint8)


def _refuse_constant(constant: str) -> NoReturn:
    raise ValueError(f"its description holds {constant}.")
