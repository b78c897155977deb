"""Rebuild every head and model that ships in the package, in place.

    python -m training DATA WORK [STEP ...]

docs/language-model.md lists the files of DATA. WORK keeps each result as it is made, so the same
command goes on after a stop. Empty it after changing an encoder or a recipe.
"""

import argparse
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from safetensors.numpy import save

from pscls.encoder import ENCODERS
from pscls.encoder.networks import Head
from pscls.models.builtin import BUILTIN_MODELS
from training import regions, structure
from training.corpus import read_corpus
from training.data import Data
from training.models import ENCODER_OF, Trainer
from training.work import Arrays, kept, log


def steps(data: Data, work: Path) -> dict[str, Callable[[], None]]:
    """In order: a pooled vector depends on its structure head, and the rest on the vectors."""

    def make_head(head: Head, train: Callable[[], Arrays]) -> None:
        head.path.write_bytes(save(kept(work / head.path.name, train)))

    def make_model(name: str) -> None:
        model = Trainer(ENCODERS[ENCODER_OF[name]], data, work).shipped()
        BUILTIN_MODELS[name].write_bytes(model.to_bytes())

    fast = ENCODERS["fast"]
    heads = {e.structure_head: partial(structure.train, e, data, work) for e in ENCODERS.values()}
    heads[fast.region_head] = lambda: regions.train(read_corpus(fast, data, work))
    return {
        **{head.name: partial(make_head, head, train) for head, train in heads.items()},
        **{name: partial(make_model, name) for name in ENCODER_OF},
    }


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("steps", nargs="*", help="names of heads or models; the default is all")
    arguments = parser.parse_args()
    available = steps(Data(arguments.data), arguments.work)
    if unknown := set(arguments.steps) - set(available):
        parser.error(f"no step {min(unknown)}; choose from {', '.join(available)}")
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    log.setLevel(logging.INFO)
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.steps or available:
        log.info("Step %s", name)
        available[name]()


if __name__ == "__main__":
    main()
