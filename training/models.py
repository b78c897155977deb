"""The built-in models: calibrated on the validation split, scored on the test split, refitted."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

import numpy as np

from pscls import __version__
from pscls.encoder import Encoder
from pscls.methods import Method
from pscls.models.model import Model
from pscls.models.network import probabilities
from pscls.recipe import content_key
from pscls.sequences import digest
from training import classifier, homology
from training.corpus import Corpus, read_corpus
from training.data import CLASSES, Data, Domain
from training.examples import Example
from training.work import Arrays, kept

ENCODER_OF = {"esm": "fast", "accurate": "accurate"}
_SETTINGS = {
    "fast": classifier.Settings(members=4),
    "accurate": classifier.Settings(members=2, width=288),
}


class Trainer:
    """Fits an encoder's class networks. They differ only in the examples that they see."""

    def __init__(self, encoder: Encoder, data: Data, work: Path) -> None:
        self._encoder, self._data, self._work = encoder, data, work
        self._settings = _SETTINGS[encoder.name]

    @cached_property
    def _corpus(self) -> Corpus:
        return read_corpus(self._encoder, self._data, self._work)

    @cached_property
    def vectors(self) -> dict[str, np.ndarray]:
        """The whole-sequence vector of each SCOPe domain, by its sequence."""
        return {e.sequence: arrays["pooled"][0, 0] for e, arrays in self._corpus["domains"]}

    def held_out(self) -> Arrays:
        """The network that the reported figures come from. It never sees the test split."""
        return self._calibrated("held-out", lambda example: example.role != "test")

    def shipped(self) -> Model:
        tests = test_sets(self._data, self._work)
        accuracies = {name: self.accuracy(self.held_out(), tests[name]) for name in tests}
        digests = {digest(domain.sequence) for domain in self._data.domains.values()}
        card = {
            "dataset": "SCOPe-2.06-40",
            "software": __version__,
            "proteins": len(self._data.domains),
            "recipes": {"embedding": asdict(self._encoder.recipe("embedding"))},
            "sequences_checksum": content_key(sorted(digests)),
            "accuracy": accuracies["random"],
            "accuracy_no_homolog": accuracies["no-homolog"],
            "accuracy_new_superfamily": accuracies["superfamily"],
            "validation": (
                f"Accuracy is on {len(tests['random']):,} whole domains held out at random; on the "
                f"{len(tests['no-homolog'])} of them with no homolog in training it is "
                f"{accuracies['no-homolog']:.1%}. The model was then refitted on all domains."
            ),
        }
        method = Method(classifier="network", encoder=self._encoder.name)
        return Model(method, CLASSES, self._calibrated("shipped", lambda example: True), card)

    def _calibrated(self, name: str, use: Callable[[Example], bool]) -> Arrays:
        probe = self._fit("calibration", lambda example: example.role == "train")
        validation = [d for d in self._data.domains.values() if d.split == "validation"]
        temperature = classifier.best_temperature(probe, *self._labelled(validation))
        return classifier.with_temperature(self._fit(name, use), temperature)

    def _fit(self, name: str, use: Callable[[Example], bool]) -> Arrays:
        return kept(
            self._work / f"{self._encoder.name}-network-{name}.safetensors",
            lambda: classifier.fit(self._corpus, use, self._settings),
        )

    def _labelled(self, domains: list[Domain]) -> tuple[np.ndarray, np.ndarray]:
        features = np.array([self.vectors[domain.sequence] for domain in domains])
        return features, np.array([d.label for d in domains])

    def accuracy(self, network: Arrays, domains: list[Domain]) -> float:
        features, labels = self._labelled(domains)
        return round(float(np.mean(probabilities(network, features).argmax(axis=1) == labels)), 4)


def test_sets(data: Data, work: Path) -> dict[str, list[Domain]]:
    """The random test split, its part with no homolog in training, and the new superfamilies."""
    related = {
        hit.query
        for hit in homology.scope_hits(data, work)
        if data.domains[hit.target].role != "test"
    }
    at_random = [domain for domain in data.domains.values() if domain.split == "test"]
    return {
        "random": at_random,
        "no-homolog": [domain for domain in at_random if domain.id not in related],
        "superfamily": [d for d in data.domains.values() if d.split == "test-superfamily"],
    }
