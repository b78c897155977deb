"""Writing results: whole or not at all, and never over an input."""

import errno
import os
import secrets
import shutil
import sys
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import typer

from pscls_client.errors import ClientError

STANDARD = Path("-")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def source(path: Path) -> Path | IO[bytes]:
    """One file to send, or standard input."""
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "is a folder; name the files in it", str(path))
    return sys.stdin.buffer if path == STANDARD else path


def format_of(output: Path | None, formats: Iterable[str], default: str) -> str:
    """The format that a file's name promises."""
    if output is None:
        return default
    named = output.with_suffix("") if output.suffix in _COMPRESSED else output
    suffix = named.suffix.lower().removeprefix(".")
    suffix = {"gff": "gff3", "fa": "fasta", "md": "markdown", "tex": "latex"}.get(suffix, suffix)
    return suffix if suffix in formats else default


def check_output(output: Path | None, *others: Path | None, folder: bool = False) -> None:
    """Fail now, not after the work. `others` are the inputs and any other outputs."""
    if output in (None, STANDARD) or (
        output.exists() and not (output.is_file() or output.is_dir())
    ):
        return
    target = output.resolve()
    for other in filter(None, others):
        if other == STANDARD:
            same = output.exists() and os.path.samestat(output.stat(), os.fstat(0))
        elif other.exists() and output.exists():
            same = output.samefile(other) or target.is_relative_to(other.resolve())
        else:
            same = target == other.resolve()
        if same:
            raise ClientError(f"{output} is used by this command already; write to another file")
    if output.is_dir() and not folder:
        raise IsADirectoryError(errno.EISDIR, "is a folder", str(output))
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "there is no such folder", str(output.parent))
    if not os.access(target if output.is_dir() else target.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "its folder cannot be written to", str(output))


def save(content: IO[bytes], output: Path | None) -> None:
    with content:
        if output is None or output == STANDARD:
            with standard_output() as stream:
                shutil.copyfileobj(content, stream)
        elif output.exists() and not output.is_file():  # A pipe or a device cannot be replaced.
            with output.open("wb") as stream:
                shutil.copyfileobj(content, stream)
        else:
            _replace(output.resolve(), content)


def save_folder(archive: IO[bytes], folder: Path, *inputs: Path | None) -> None:
    with archive, zipfile.ZipFile(archive) as files:
        folder.mkdir(exist_ok=True)
        targets = {name: folder / Path(name).name for name in files.namelist()}
        for target in targets.values():
            check_output(target, *inputs)
        for name, target in targets.items():
            save(files.open(name), target)


@contextmanager
def standard_output() -> Iterator[IO[bytes]]:
    """Ends the command quietly when its reader, such as `head`, has had enough."""
    try:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit from None


def _replace(target: Path, content: IO[bytes]) -> None:
    unfinished = target.with_name(f".pscls-{secrets.token_hex(4)}{target.suffix}")
    try:
        unfinished.touch()
        if target.exists():
            shutil.copymode(target, unfinished)
        with _open_for_writing(unfinished) as file:
            shutil.copyfileobj(content, file)
        unfinished.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    finally:
        unfinished.unlink(missing_ok=True)


def _open_for_writing(path: Path) -> IO[bytes]:
    if path.suffix not in _COMPRESSED:
        return path.open("wb")
    from xopen import xopen

    return xopen(path, "wb", threads=0)
