"""What each kind of job does."""

from collections.abc import Callable

from pscls_server.jobs import annotate, prepare, research
from pscls_server.jobs.run import Run

KINDS: dict[str, Callable[[Run], None]] = {
    "annotate": annotate.annotate,
    "profiles": prepare.profiles,
    "features": prepare.features,
    "train": research.train,
    "benchmark": research.benchmark,
}
