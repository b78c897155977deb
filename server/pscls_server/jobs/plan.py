"""Which profiles and feature vectors a method needs, from which sources, under which recipes."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row

from pscls.encoder import ENCODERS, Encoder
from pscls.errors import InputError
from pscls.features import Family
from pscls.methods import Method
from pscls.recipe import Recipe, content_key
from pscls_server.store import search_databases, submissions

if TYPE_CHECKING:
    from pscls.profiles.search import MMseqs, PsiBlast

IMPORTED = "imported"
IMPORT_OPTIONS = {"pssm": "--pssm", "structure": "--ss"}
PROFILE_NAMES = {"pssm": "PSSM", "structure": "secondary structure"}


@dataclass(frozen=True)
class Source:
    """Where one kind of profile comes from. Nothing makes an imported one."""

    name: str
    recipe: Recipe
    maker: "Encoder | PsiBlast | MMseqs | None"

    @classmethod
    def of_encoder(cls, name: str, kind: str) -> "Source":
        return cls(f"{name} encoder", ENCODERS[name].recipe(kind), ENCODERS[name])

    @property
    def searches(self) -> bool:
        return self.maker is not None and not isinstance(self.maker, Encoder)


@dataclass(frozen=True)
class Plan:
    families: list[Family]
    sources: dict[str, Source]

    @cached_property
    def recipes(self) -> list[Recipe]:
        """Each family's."""
        return [self._recipe(family) for family in self.families]

    @property
    def key(self) -> str:
        return content_key(sorted(self.keys))

    @property
    def keys(self) -> set[str]:
        made = [*self.recipes, *(source.recipe for source in self.sources.values())]
        return {recipe.key for recipe in made}

    @property
    def searches(self) -> bool:
        return any(source.searches for source in self.sources.values())

    def columns(self) -> list[str]:
        return [column for family in self.families for column in family.columns()]

    def provenance(self) -> dict[str, Any]:
        """What a model's card or a benchmark result says of its inputs."""
        recipes = {kind: source.recipe for kind, source in self.sources.items()}
        recipes |= {
            f"features/{family.name}": recipe
            for family, recipe in zip(self.families, self.recipes, strict=True)
        }
        return {
            "sources": {kind: source.name for kind, source in self.sources.items()},
            "recipes": {name: asdict(recipe) for name, recipe in recipes.items()},
        }

    def check_same_as(self, card: Mapping[str, Any], model: str) -> None:
        """A model predicts from the very sources it was trained on, or not at all."""
        recipes = card.get("recipes")
        for kind, source in self.sources.items():
            trained_on = recipes.get(kind) if isinstance(recipes, dict) else None
            if (
                source.maker
                and trained_on
                and content_key(trained_on) != content_key(asdict(source.recipe))
            ):
                raise InputError(
                    f"model {model} was trained with another version of its {kind} source "
                    f"({source.name}) than this server has; train it again here"
                )

    def _recipe(self, family: Family) -> Recipe:
        if family.reads == "embedding":
            return self.sources["embedding"].recipe
        source = self.sources.get(family.reads)
        parameters = {**family.parameters, "profile": source.recipe.key if source else None}
        return Recipe(f"features/{family.name}", family.version, parameters)


def make_plan(
    connection: Connection, method: Method, imports: Mapping[str, Recipe], only: str | None = None
) -> Plan:
    """The plan for a method's features, or for `only` one kind of profile."""
    families = [] if only else method.feature_families()
    kinds = {only} if only else {family.reads for family in families} - {"sequence"}
    return Plan(
        families, {kind: _source(connection, kind, method, imports) for kind in sorted(kinds)}
    )


def plan_of(connection: Connection, job: Row) -> Plan:
    """The plan that a job was accepted with."""
    imports = submissions.imports_of(connection, job.submission_id)
    method = Method.from_dict(job.parameters["method"])
    plan = make_plan(connection, method, imports, job.parameters.get("profile"))
    if plan.key != job.parameters["plan"]:
        raise InputError("pscls or a search database changed since this job began; submit it again")
    return plan


def _source(
    connection: Connection, kind: str, method: Method, imports: Mapping[str, Recipe]
) -> Source:
    if kind == "embedding":
        return Source.of_encoder(method.encoder, kind)
    name = method.pssm_source if kind == "pssm" else method.structure_source
    if name in ("lm", "predicted"):
        return Source(name, ENCODERS["full"].recipe(kind), ENCODERS["full"])
    if name != IMPORTED:
        return _search_source(connection, name)
    if kind not in imports:
        raise InputError(
            f"this needs imported {PROFILE_NAMES[kind]} profiles and none were given; "
            f"submit them with {IMPORT_OPTIONS[kind]} PATH"
        )
    return Source(name, imports[kind], None)


def _search_source(connection: Connection, name: str) -> Source:
    from pscls.profiles.search import MMseqs, PsiBlast

    programs: dict[str, type[PsiBlast | MMseqs]] = {"psiblast": PsiBlast, "mmseqs": MMseqs}
    program, _, wanted = name.partition(":")
    if program not in programs:
        raise InputError(
            f"a PSSM source is lm, imported, psiblast:NAME or mmseqs:NAME, not {name!r}"
        )
    database = search_databases.find(connection, wanted)
    if database is None:
        known = ", ".join(search_databases.names(connection)) or "none"
        raise InputError(
            f"no search database {wanted!r} is registered (registered: {known}); "
            "the administrator adds one with `pscls-server search-db add`"
        )
    maker = programs[program](database)
    return Source(name, maker.recipe(), maker)
