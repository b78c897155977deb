"""From a file that may be compressed, damaged or endless to bounded pieces of text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from pscls import limits
from pscls.errors import InputError, LimitError

ZIP_MARK = b"PK\x03\x04"
_BLOCK_BYTES = 1 << 18
_SPACING = re.compile(r"[\s\x00-\x1f]+")


class NotTextError(InputError):
    """The file is binary, or in another encoding."""


def read_bytes(source: Path | bytes, name: str, limit: float) -> Iterator[bytes]:
    """The decompressed content in blocks, up to `limit` bytes in all."""
    size = 0
    with _open_nameless(source) as raw:
        try:
            with xopen(raw, "rb", threads=0) as file:
                while block := file.read(_BLOCK_BYTES):
                    size += len(block)
                    if size > limit:
                        raise too_large(name, limit)
                    yield block
        # Each of xopen's decompressors has an error class of its own.
        except Exception as error:
            if isinstance(error, InputError | MemoryError):
                raise
            raise InputError(
                f"{name}: the compressed file is truncated or damaged; download it again"
            ) from error


def read_lines(source: Path | bytes, name: str, limit: float) -> Iterator[str]:
    """The lines of a UTF-8 file, without their ends, which may be LF, CRLF or CR."""
    return chain.from_iterable(_line_blocks(source, name, limit))


def too_large(name: str, limit: float) -> LimitError:
    return LimitError(f"{name}: over the limit of {limit / 2**20:,.0f} MiB after decompression")


def one_line(text: str) -> str:
    """With one space for each run of spaces and control characters."""
    return _SPACING.sub(" ", text).strip()


def quote(text: str) -> str:
    """A user's text, short and printable enough for a message."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def _line_blocks(source: Path | bytes, name: str, limit: float) -> Iterator[list[str]]:
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8")(), translate=True)
    unfinished = ""
    for number, block in enumerate(chain(read_bytes(source, name, limit), [b""])):
        if number == 0 and (
            block.startswith(ZIP_MARK) or block[257:263] in (b"ustar\0", b"ustar ")
        ):
            raise NotTextError(f"{name}: this is an archive or an Office file, not a text file")
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            raise _not_text(name) from error
        if "\0" in text:
            raise _not_text(name)
        # Files joined with `cat` have byte-order marks in the middle too.
        *lines, unfinished = (unfinished + text.replace("\ufeff", "")).split("\n")
        if len(unfinished) > limits.MAX_RECORD_CHARACTERS:
            raise LimitError(
                f"{name}: a line is over the limit of {limits.MAX_RECORD_CHARACTERS:,} characters"
            )
        yield lines
    if unfinished:
        yield [unfinished]


def _not_text(name: str) -> NotTextError:
    return NotTextError(f"{name}: not UTF-8 text; save it as plain text with the encoding UTF-8")


@contextmanager
def _open_nameless(source: Path | bytes) -> Iterator[BinaryIO]:
    """xopen trusts a file's extension over its content, so it must not see the name."""
    if isinstance(source, bytes):
        yield io.BytesIO(source)
    else:
        with source.open("rb") as named, open(named.fileno(), "rb", closefd=False) as file:
            yield file
