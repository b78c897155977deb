"""The steps of MMseqs2 that profile searches and homology searches share."""

from pscls.limits import MAX_SEQUENCE_LENGTH
from pscls.profiles.programs import Workspace

# Above its default of 65,535, MMseqs2 would cut sequences short.
LENGTH_OPTION = ("--max-seq-len", MAX_SEQUENCE_LENGTH + 1)


def create_database(space: Workspace, name: str, sequences: list[str]) -> None:
    """Unshuffled, so that an entry's key is its position in `sequences`."""
    space.write_fasta(f"{name}.fasta", sequences)
    space.run("mmseqs", "createdb", f"{name}.fasta", name, "--dbtype", 1, "--shuffle", 0)


def keys_with_hits(space: Workspace, results: str) -> set[int]:
    """An index line is key, offset and size; an empty entry is its terminator alone."""
    index = (line.split() for line in (space.folder / f"{results}.index").read_text().splitlines())
    return {int(key) for key, _, size in index if int(size) > 1}
