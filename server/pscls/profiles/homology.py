"""Which sequences have a close relative among others."""

from pscls.errors import SetupError
from pscls.parallel import usable_cores
from pscls.profiles.mmseqs import LENGTH_OPTION, create_database, keys_with_hits
from pscls.profiles.programs import Tick, Workspace, no_tick, time_limit, workspace

E_VALUE = 0.001
# MMseqs2's most sensitive setting: a missed relative would flatter an accuracy.
_SENSITIVITY = 7.5


def related(queries: list[str], targets: list[str], tick: Tick = no_tick) -> list[bool]:
    """For each query, whether a target is identical to it or found by MMseqs2 at E <= 0.001."""
    if not (queries and targets):
        return [False] * len(queries)
    with workspace(time_limit(sum(map(len, queries)), sum(map(len, targets))), tick) as space:
        create_database(space, "queries", queries)
        create_database(space, "targets", targets)
        found = _search(space)
    identical = set(targets)
    return [key in found or query in identical for key, query in enumerate(queries)]


def _search(space: Workspace) -> set[int]:
    try:
        space.run(
            *("mmseqs", "search", "queries", "targets", "hits", "tmp", *LENGTH_OPTION),
            *("-e", E_VALUE, "-s", _SENSITIVITY, "--max-accept", 1, "--threads", usable_cores()),
        )
    except SetupError as error:
        # Targets that are all short peptides leave MMseqs2 nothing to index.
        if "No k-mer could be extracted" in str(error):
            return set()
        raise
    return keys_with_hits(space, "hits")
