"""The options that change a method, for `train`, `benchmark run` and the exports."""

from contextlib import nullcontext
from typing import Annotated, Any, Literal

import typer
from typer import Option

from pscls_client.cli.common import providing

Methods = Literal["esm", "gapdpc", "forest"]
Families = Annotated[
    list[str] | None,
    Option(
        "--family",
        metavar="NAME",
        help="A feature family; repeat it for more: gapdpc, aadp-pssm, aac-pssm-ac, content, "
        "position, reduced, structure, embedding.",
    ),
]
Selector = Annotated[
    Literal["svm-rfe", "forest", "none"] | None, Option(help="How features are ranked.")
]
Classifier = Annotated[Literal["svm", "ridge"] | None, Option(help="RBF SVM or kernel ridge.")]
Encoder = Annotated[
    Literal["fast", "full", "accurate"] | None, Option(help="The encoder of the embedding.")
]
PssmSource = Annotated[
    str | None,
    Option(
        metavar="SOURCE",
        help="imported, psiblast:DATABASE, mmseqs:DATABASE or lm. "
        "Default: the first of these that is there.",
    ),
]
StructureSource = Annotated[
    Literal["predicted", "imported"] | None,
    Option(help="Default: imported if it was given with --ss, else predicted."),
]
K = Annotated[int | None, Option("--k", help="Features to keep. Default: the best on the K curve.")]
Seed = Annotated[int | None, Option(help="The seed of every random choice. Default: 0.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="OPTION=VALUE", help="Any other option; `model options` lists them."),
]
# The client's own arguments, which an option of the same name would collide with.
_RESERVED = ("dataset", "kind", "pssm", "ss", "method", "model", "protocol", "cv", "shuffle_labels")


def collect(
    settings: list[str] | None, family: list[str] | None = None, **named: Any
) -> dict[str, Any]:
    options = {name: value for name, value in named.items() if value is not None}
    if family:
        options["families"] = ",".join(family)
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        name = name.strip().replace("-", "_")
        if not equals or name in _RESERVED:
            raise typer.BadParameter(
                f"{setting!r} is not OPTION=VALUE; see `model options`", param_hint="--set"
            )
        options[name] = value
    return options


def _all(
    family: Families = None,
    selector: Selector = None,
    classifier: Classifier = None,
    encoder: Encoder = None,
    pssm_source: PssmSource = None,
    ss_source: StructureSource = None,
    k: K = None,
    seed: Seed = None,
    settings: Settings = None,
) -> nullcontext[dict[str, Any]]:
    options = collect(
        settings,
        family,
        selector=selector,
        classifier=classifier,
        encoder=encoder,
        pssm_source=pssm_source,
        structure_source=ss_source,
        k=k,
        seed=seed,
    )
    return nullcontext(options)


with_all = providing("options", _all)
