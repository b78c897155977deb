"""The one life cycle of external programs: own folder, no shell, a time limit, no orphans."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from pscls.errors import SetupError

Tick = Callable[[], None]
"""Called a few times a second while a program runs. It stops the program by raising."""

_TICK_SECONDS = 0.2
_OUTPUT_KEPT = 1 << 16
_PACKAGES = {"mmseqs": "mmseqs2"} | dict.fromkeys(
    ["psiblast", "makeblastdb", "blastdbcmd"], "ncbi-blast+"
)


def no_tick() -> None:
    """The default `Tick`."""


def installed(program: str) -> bool:
    return shutil.which(program) is not None


def time_limit(query_residues: int, database_residues: int) -> float:
    """Seconds after which a search counts as hung: about a hundred times what it should take."""
    setting = os.environ.get("PSCLS_SEARCH_TIMEOUT")
    try:
        return float(setting or 300 + (query_residues + 100) * database_residues / 1e8)
    except ValueError:
        raise SetupError(f"PSCLS_SEARCH_TIMEOUT is {setting!r}, not a number of seconds") from None


@dataclass(frozen=True)
class Workspace:
    """A folder that programs run in."""

    folder: Path
    seconds: float
    tick: Tick = no_tick

    def write_fasta(self, file: str, sequences: list[str]) -> None:
        """Ids are positions in the list, so no text of the user's reaches a program."""
        with (self.folder / file).open("w") as fasta:
            fasta.writelines(f">{index}\n{text}\n" for index, text in enumerate(sequences))

    def run(self, program: str, *arguments: object) -> str:
        """Run to the end and return the end of the output."""
        with TemporaryFile() as output:
            try:
                process = subprocess.Popen(
                    [program, *map(str, arguments)],
                    cwd=self.folder,
                    # Otherwise BLAST+ reports each run to NCBI.
                    env=os.environ | {"BLAST_USAGE_REPORT": "false"},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            except OSError as error:
                raise SetupError(
                    f"{program} is not installed or cannot start ({error.strerror}). "
                    f"It is in Debian's package {_PACKAGES[program]}."
                ) from error
            try:
                self._wait(process, program)
            finally:
                # The whole group: MMseqs2's workflows are shell scripts with children.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_KEPT))
            text = output.read().decode(errors="replace")
        if process.returncode:
            said = " ".join(" ".join(text.strip().splitlines()[-3:]).split())[-400:]
            raise SetupError(f"{program} failed with exit status {process.returncode}: {said}")
        return text

    def _wait(self, process: subprocess.Popen[bytes], program: str) -> None:
        deadline = time.monotonic() + self.seconds
        while process.poll() is None:
            self.tick()
            if time.monotonic() > deadline:
                raise SetupError(
                    f"{program} did not finish in {self.seconds:.0f} seconds and was stopped. "
                    "PSCLS_SEARCH_TIMEOUT sets the limit."
                )
            with suppress(subprocess.TimeoutExpired):
                process.wait(_TICK_SECONDS)


@contextmanager
def workspace(seconds: float, tick: Tick = no_tick) -> Iterator[Workspace]:
    """A temporary `Workspace`, in which each program gets `seconds`."""
    with TemporaryDirectory(prefix="pscls-") as folder:
        yield Workspace(Path(folder), seconds, tick)
