import os
import subprocess
import sys
from dataclasses import replace

import pytest

from pscls.encoder import ENCODERS, runtime
from pscls.encoder.checkpoints import ESM2_35M, WEIGHTS_FILE
from pscls.errors import SetupError
from pscls.parallel import thread_map

FAST = ENCODERS["fast"]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache of graphs, and none loaded."""
    monkeypatch.setattr(runtime, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(runtime, "_sessions", {})
    return tmp_path / "cache"


@pytest.mark.parametrize("subfolder", ["", ESM2_35M.name])
def test_weights_come_from_the_named_folder(subfolder, tmp_path, monkeypatch):
    copy = tmp_path / subfolder / WEIGHTS_FILE
    copy.parent.mkdir(exist_ok=True)
    copy.symlink_to(ESM2_35M.weights())
    monkeypatch.setenv("PSCLS_WEIGHTS", str(tmp_path))
    assert ESM2_35M.weights() == copy


def test_a_folder_without_the_checkpoint_is_refused(cache, tmp_path, monkeypatch):
    monkeypatch.setenv("PSCLS_WEIGHTS", str(tmp_path))
    with pytest.raises(SetupError, match=f"no weights for .*{ESM2_35M.revision}"):
        FAST.prepare()
    (tmp_path / WEIGHTS_FILE).write_bytes(b"cut short")
    with pytest.raises(SetupError, match="damaged or is another checkpoint"):
        FAST.read("ACDEFGHIKL")
    assert not list(cache.rglob("*.onnx"))


def test_offline_without_weights_the_message_says_what_to_do(tmp_path):
    code = "from pscls.encoder.checkpoints import ESM2_35M; ESM2_35M.weights()"
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "PSCLS_WEIGHTS": ""}
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | offline, capture_output=True, text=True
    )
    assert "SetupError: Cannot download" in done.stderr
    assert "PSCLS_WEIGHTS=FOLDER" in done.stderr


def test_graphs_built_at_once_serve_later_starts_without_the_weights(cache, tmp_path, monkeypatch):
    list(thread_map(lambda encoder: encoder.prepare(), [FAST, FAST]))
    assert [path.suffix for path in (cache / "graphs").iterdir()] == [".onnx"] * 3
    monkeypatch.setenv("PSCLS_WEIGHTS", str(tmp_path / "nowhere"))
    assert len(FAST.read("ACDEFGHIKL").regions()) == 1


def test_a_damaged_graph_is_named(cache):
    shallow = replace(FAST.backbone, layers=(1,))
    path = shallow.cached_file()
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(SetupError, match=f"{path.name}. Delete it"):
        shallow.read("ACDEFGHIKL")


def test_a_cache_that_cannot_be_written_is_named(cache):
    cache.write_text("a file, not a folder")
    with pytest.raises(SetupError, match="Cannot keep the language model"):
        FAST.structure_head.cached_file()
