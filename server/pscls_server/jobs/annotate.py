"""The annotation job: a prediction for every record."""

from functools import partial

import numpy as np
from sqlalchemy import Connection, Row

from pscls.annotation import Call, Region, call_protein, spans_to_classify
from pscls.classes import ordered
from pscls.encoder import ENCODERS
from pscls.errors import InputError
from pscls.models.model import Model
from pscls.recipe import Recipe
from pscls_server.jobs.chunk import Chunk, load_matrix
from pscls_server.jobs.plan import Plan, Source, plan_of
from pscls_server.jobs.run import Run
from pscls_server.jobs.walk import Save, walk
from pscls_server.store import answers, cache, models, tables, versions

DECIMALS = 4


def prediction_recipe(model_checksum: str, plan: Plan, *, whole: bool) -> Recipe:
    fast = ENCODERS["fast"]
    parameters = {
        "model": model_checksum,
        "features": plan.key,
        "structure": fast.recipe("structure").key,
        "regions": None if whole else fast.recipe("regions").key,
    }
    return Recipe("prediction", 1, parameters)


def annotate(run: Run) -> None:
    given = run.job.parameters
    with run.database.read() as connection:
        plan = plan_of(connection, run.job)
        checksum = versions.find(connection, tables.models, given["model"]).checksum
        model = models.load(connection, given["model"])
    recipe = prediction_recipe(checksum, plan, whole=given["whole"])
    if recipe.key != run.job.recipe:
        raise InputError("pscls changed since this job began; submit it again")
    walk(run, plan, "annotating", partial(_annotate_chunk, model, plan, recipe), recipe.key)
    with run.finishing() as connection:
        counts = answers.class_counts(connection, run.job.id)
        answered, computed = sum(counts.values()), run.result.get("computed", 0)
        run.result.update(
            classes={label: counts[label] for label in ordered(counts)},
            computed=computed,
            cached=answered - computed,
            skipped=given["records"] - answered,
        )


def _annotate_chunk(model: Model, plan: Plan, recipe: Recipe, chunk: Chunk) -> Save:
    run = chunk.run
    batch = _predict(model, plan, recipe, chunk) if chunk.sequences else cache.Batch()

    def save(connection: Connection, rows: list[Row]) -> None:
        batch.store(connection)
        answers.record(connection, run.job, rows[0].position, rows[-1].position + 1)
        run.result["computed"] = run.result.get("computed", 0) + len(chunk.sequences)

    return save


def _predict(model: Model, plan: Plan, recipe: Recipe, chunk: Chunk) -> cache.Batch:
    whole = chunk.run.job.parameters["whole"]
    structures = chunk.profiles(Source.of_encoder("fast", "structure"))
    regions = _undivided(chunk) if whole else chunk.segment()
    chunk.make_features(plan)
    batch = cache.Batch()
    if not chunk.sequences:
        return batch

    spans = {key: spans_to_classify(regions[key]) for key in chunk.sequences}
    rows = [(key, span) for key in spans for span in spans[key]]
    with chunk.run.database.read() as connection:
        matrix = load_matrix(connection, plan, rows)
        pssm = plan.sources.get("pssm")
        notes = cache.profile_notes(connection, pssm.recipe.key, spans) if pssm else {}
    probabilities = dict(zip(rows, model.predict_proba(matrix), strict=True))

    for key in spans:
        own = {span: probabilities[key, span] for span in spans[key]}
        protein, parts = call_protein(regions[key], own, model.classes)
        helix, strand, _ = np.bincount(structures[key].argmax(axis=1), minlength=3) / protein.end
        unfolded = sum(region.end - region.start for region in regions[key] if not region.folded)
        details = {
            "probabilities": _rounded(protein.probabilities),
            "regions": [_stored(part) for part in parts],
            "domains": sum(region.folded for region in regions[key]),
            "disordered": None if whole else round(unfolded / protein.end, 3),
            "helix": round(float(helix), 3),
            "strand": round(float(strand), 3),
            "note": notes.get(key, ""),
        }
        confidence = round(protein.confidence, DECIMALS)
        batch.add_prediction(
            key, recipe, label=protein.label, confidence=confidence, details=details
        )
    return batch


def _undivided(chunk: Chunk) -> dict[str, list[Region]]:
    return {key: [Region(0, len(text), True, 0.0)] for key, text in chunk.sequences.items()}


def _stored(call: Call) -> list:
    confidence = round(call.confidence, DECIMALS)
    return [call.start, call.end, call.label, confidence, _rounded(call.probabilities)]


def _rounded(values: list[float]) -> list[float]:
    return [round(value, DECIMALS) for value in values]
