"""Graphs are built once for a machine, loaded once for a process, and run on one thread."""

import threading
import uuid
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from pscls.errors import SetupError
from pscls.recipe import content_key

GRAPH_VERSION = 1
"""Raise it whenever the code that builds the graphs changes what they compute."""

_sessions: dict["Network", Any] = {}
_loading = threading.Lock()


class Network(ABC):
    """A graph with one input. Subclasses are hashable."""

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """All that the graph is made from."""

    @abstractmethod
    def build(self) -> bytes: ...

    def run(self, values: np.ndarray) -> list[np.ndarray]:
        """One sequence a call: no padding, and no other sequence to set the int8 scales."""
        return [output[0] for output in self._session().run(None, {"input": values[None]})]

    def cached_file(self) -> Path:
        key = content_key([GRAPH_VERSION, self.identity()])
        path = user_cache_path("pscls") / "graphs" / f"{key}.onnx"
        try:
            if not path.exists():
                _write_atomically(path, self.build())
        except OSError as error:
            raise SetupError(
                f"Cannot keep the language model in {path.parent}: {error.strerror}. "
                "On Linux, XDG_CACHE_HOME names another place."
            ) from error
        return path

    def _session(self) -> Any:
        with _loading:
            if self not in _sessions:
                _sessions[self] = _load(self.cached_file())
            return _sessions[self]


def _write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _load(path: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every length it has seen
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # the runtime's errors have no base class of their own
        raise SetupError(f"Cannot load {path}. Delete it to have it rebuilt. ({error})") from error
