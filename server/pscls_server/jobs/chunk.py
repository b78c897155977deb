"""A few sequences on their way from profiles to feature vectors. Only what is missing is made."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from sqlalchemy import Connection

from pscls.annotation import Region, Span, spans_to_classify
from pscls.encoder import Encoder
from pscls.errors import SetupError
from pscls.features import Family
from pscls.formats.structure import states
from pscls.recipe import Recipe
from pscls_server.jobs import compute
from pscls_server.jobs.plan import Plan, Source
from pscls_server.jobs.run import Run
from pscls_server.store import cache, tables
from pscls_server.store.submissions import batched

MAX_FAILURES = 100
"""Past this many, the fault is not the sequences'."""
NO_HITS = "the search found no hit, so the PSSM holds BLOSUM62 rows"
_RESIDUES_PER_TASK = 1500


class Chunk:
    """Every value is read back from the store, so it is the same whether or not it was cached."""

    def __init__(self, run: Run, sequences: dict[str, str]) -> None:
        self.run = run
        self.sequences = sequences
        """By digest. One that fails is dropped from here, and named in the job's result."""
        self.spans: dict[str, set[Span]] = {key: {(0, len(s))} for key, s in sequences.items()}

    def segment(self) -> dict[str, list[Region]]:
        """Each sequence's regions, which get feature vectors of their own from now on."""
        stored = self.profiles(Source.of_encoder("fast", "regions"))
        regions = {key: compute.regions_from(array) for key, array in stored.items()}
        for key, found in regions.items():
            self.spans[key].update(spans_to_classify(found))
        return regions

    def profiles(self, source: Source) -> dict[str, np.ndarray]:
        self.make_profiles(source)
        with self.run.database.read() as connection:
            return cache.load_profiles(connection, source.recipe.key, self.sequences)

    def make_profiles(self, source: Source) -> None:
        with self.run.database.read() as connection:
            stored = cache.having(connection, tables.profiles, source.recipe.key, self.sequences)
        missing = [key for key in self.sequences if key not in stored]
        if isinstance(source.maker, Encoder):
            self._encode(source.maker, missing)
        elif source.maker and missing:
            self._search(source, missing)

    def make_features(self, plan: Plan) -> None:
        for family, recipe in zip(plan.families, plan.recipes, strict=True):
            with self.run.database.read() as connection:
                stored = cache.stored_spans(connection, recipe.key, self.sequences)
            missing = {
                key: spans
                for key in self.sequences
                if (spans := [span for span in self.spans[key] if (key, span) not in stored])
            }
            source = plan.sources.get(family.reads)
            if family.reads == "embedding" and source and isinstance(source.maker, Encoder):
                self._encode(source.maker, list(missing))
            elif missing:
                self._describe(family, recipe, source, missing)

    def _encode(self, encoder: Encoder, keys: list[str]) -> None:
        tasks = {key: (self.sequences[key], sorted(self.spans[key])) for key in keys}
        if not tasks:
            return
        batch = cache.Batch()
        recipe_of = functools.cache(encoder.recipe)
        try:
            for key, encoded in self._each(functools.partial(compute.encode, encoder), tasks):
                batch.encoder_passes += 1
                for kind, array in encoded.profiles.items():
                    batch.add_profile(key, recipe_of(kind), array)
                for span, vector in encoded.vectors.items():
                    batch.add_vector(key, recipe_of("embedding"), span, vector)
        finally:
            self._store(batch)  # An interrupted run keeps what it finished.

    def _search(self, source: Source, keys: list[str]) -> None:
        program: Any = source.maker
        groups = list(batched(keys, program.batch_size))
        threads = max(1, self.run.executor.slots() // len(groups))
        queries = ([self.sequences[key] for key in group] for group in groups)
        found = self.run.map(functools.partial(compute.search, program, threads), queries)
        for group, profiles in zip(groups, found, strict=True):
            batch = cache.Batch()
            for key, profile in zip(group, profiles, strict=True):
                batch.add_profile(
                    key, source.recipe, profile.scores, None if profile.hits else NO_HITS
                )
            self._store(batch)

    def _describe(
        self, family: Family, recipe: Recipe, source: Source | None, missing: dict[str, list[Span]]
    ) -> None:
        inputs: Mapping[str, Any] = self.profiles(source) if source else self.sequences
        read = states if family.reads == "structure" else lambda profile: profile
        tasks = {key: (read(inputs[key]), missing[key]) for key in missing if key in self.sequences}
        batch = cache.Batch()
        for key, vectors in self._each(functools.partial(compute.describe, family), tasks):
            for span, vector in vectors.items():
                batch.add_vector(key, recipe, span, vector)
        self._store(batch)

    def _each(self, function: Callable, tasks: dict[str, tuple]) -> Iterator[tuple[str, Any]]:
        groups = list(self._grouped(tasks))
        arguments = ([tasks[key] for key in group] for group in groups)
        results = self.run.map(functools.partial(compute.each, function), arguments)
        for group, outcomes in zip(groups, results, strict=True):
            for key, outcome in zip(group, outcomes, strict=True):
                if isinstance(outcome, compute.Failure):
                    self._drop(key, outcome.reason)
                else:
                    yield key, outcome

    def _grouped(self, keys: Mapping[str, object]) -> Iterator[list[str]]:
        """Tasks of like size, the longest sequences first, so that all cores finish together."""
        lengths = {key: len(self.sequences[key]) for key in keys}
        size = min(_RESIDUES_PER_TASK, sum(lengths.values()) // (4 * self.run.executor.slots()))
        group, residues = [], 0
        for key in sorted(lengths, key=lengths.__getitem__, reverse=True):
            group.append(key)
            residues += lengths[key]
            if residues >= size:
                yield group
                group, residues = [], 0
        if group:
            yield group

    def _drop(self, key: str, reason: str) -> None:
        del self.sequences[key]
        failures = self.run.result.setdefault("failures", {})
        failures[key] = f"could not be computed ({reason})"
        if len(failures) > MAX_FAILURES:
            raise SetupError(f"more than {MAX_FAILURES} sequences failed, the last with {reason}")

    def _store(self, batch: cache.Batch) -> None:
        if batch.rows:
            with self.run.database.write() as connection:
                batch.store(connection)


def load_matrix(connection: Connection, plan: Plan, rows: list[tuple[str, Span]]) -> np.ndarray:
    """The plan's families side by side, a row for each (digest, span)."""
    digests = {key for key, _ in rows}
    blocks = []
    for recipe in plan.recipes:
        vectors = cache.load_vectors(connection, recipe.key, digests)
        blocks.append(np.stack([vectors[row] for row in rows]))
    return np.hstack(blocks, dtype=np.float32)
