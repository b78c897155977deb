"""Feature matrices for other tools."""

from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np

from pscls.classes import ordered
from pscls.formats.tables import table_lines

# Nine digits bring a float32 back exactly.
_NUMBER = "%.9g"


def write_features(
    file: BinaryIO,
    format: str,
    ids: Sequence[str],
    labels: Sequence[str] | None,
    columns: Sequence[str],
    matrix: np.ndarray,
) -> None:
    """Write one row for each id, as "tsv", "npz" or "libsvm"."""
    if format == "npz":
        texts = {"ids": ids, "labels": labels, "columns": columns}
        arrays: dict[str, Any] = {
            key: np.array(values, dtype=str) for key, values in texts.items() if values is not None
        }
        np.savez(file, features=matrix, **arrays)
    elif format == "libsvm":
        file.writelines(map(str.encode, _libsvm_lines(labels, matrix)))
    else:
        file.writelines(map(str.encode, _tsv_lines(ids, labels, columns, matrix)))


def _tsv_lines(
    ids: Sequence[str], labels: Sequence[str] | None, columns: Sequence[str], matrix: np.ndarray
) -> Iterator[str]:
    texts = {"id": ids} | ({} if labels is None else {"class": labels})
    lines = table_lines([*texts, *columns], zip(*texts.values(), strict=True), "tsv")
    yield next(lines)
    layout = f"\t{_NUMBER}" * len(columns) + "\n"
    for line, row in zip(lines, matrix, strict=True):
        yield line[:-1] + layout % tuple(row.tolist())


def _libsvm_lines(labels: Sequence[str] | None, matrix: np.ndarray) -> Iterator[str]:
    """LIBSVM reads neither text nor comments, so classes are numbered from 1; 0 is no label."""
    numbers = {
        label: number for number, label in enumerate(ordered([] if labels is None else labels), 1)
    }
    for index, row in enumerate(matrix):
        used = np.flatnonzero(row)
        pairs = np.column_stack([used + 1, row[used]]).ravel().tolist()
        label = 0 if labels is None else numbers[labels[index]]
        yield f"{label}" + (f" %d:{_NUMBER}" * len(used)) % tuple(pairs) + "\n"
