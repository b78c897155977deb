"""Zip files, a workbook included, opened only if they are within the limits."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pscls import limits
from pscls.errors import InputError, LimitError
from pscls.formats.text import ZIP_MARK, too_large

_EMPTY_ZIP_MARK = b"PK\x05\x06"
_LISTING_BYTES_PER_FILE = 256
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    OverflowError,
    ValueError,
    NotImplementedError,
)


def is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (ZIP_MARK, _EMPTY_ZIP_MARK)


@contextmanager
def open_zip(path: Path, name: str, limit: int) -> Iterator[zipfile.ZipFile]:
    """A zip whose files hold at most `limit` bytes. Read them with `read_member`."""
    with _BoundedReads(path, name) as file:
        try:
            archive = zipfile.ZipFile(file)
        except _DAMAGE as error:
            raise _damaged(name) from error
        members = archive.infolist()
        if len(members) > limits.MAX_ARCHIVE_FILES:
            raise _too_many_files(name)
        if sum(member.file_size for member in members) > limit:
            raise too_large(name, limit)
        for member in members:
            # zipfile bounds the output of no other method.
            plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if member.flag_bits & 1 or not plain:
                raise InputError(
                    f"{name}: the zip has a password or a compression other than Deflate"
                )
        yield archive


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)
    except _DAMAGE as error:
        raise _damaged(name) from error


class _BoundedReads(io.FileIO):
    """zipfile reads a zip's whole listing in one call, before its files can be counted."""

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path)
        self._shown = name

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > limits.MAX_ARCHIVE_FILES * _LISTING_BYTES_PER_FILE:
            raise _too_many_files(self._shown)
        return super().read(size)


def _damaged(name: str) -> InputError:
    return InputError(f"{name}: the file is truncated or damaged")


def _too_many_files(name: str) -> LimitError:
    return LimitError(f"{name}: over the limit of {limits.MAX_ARCHIVE_FILES:,} files in a zip")
