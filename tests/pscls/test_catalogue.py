import gzip
import hashlib
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from pscls.catalogue import CATALOGUE, download
from pscls.errors import InputError, SetupError


@pytest.fixture
def mirror(monkeypatch):
    """The files that a loopback server offers, by path."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path, b""))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("PSCLS_DATASET_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield files
        server.shutdown()


PATH_1189 = "/Xiaoheng-Wang12/Wang-xiaoheng/f83ed46ed547e78919771fd55d3300a46710f55f/1189%20dataset"


def test_download_from_a_mirror(mirror, monkeypatch, tmp_path):
    mirror[PATH_1189] = b"content"
    pinned = replace(CATALOGUE["1189"], sha256=hashlib.sha256(b"content").hexdigest())
    monkeypatch.setitem(CATALOGUE, "1189", pinned)
    assert download("1189", tmp_path / "new").read_bytes() == b"content"


@pytest.mark.parametrize(("files", "cause"), [({}, "404"), ({PATH_1189: b"other"}, "SHA-256")])
def test_a_failed_download_leaves_nothing(mirror, tmp_path, files, cause):
    mirror.update(files)
    with pytest.raises(SetupError, match=f"1189.*{cause}"):
        download("1189", tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_mirror_that_is_no_url(monkeypatch, tmp_path):
    monkeypatch.setenv("PSCLS_DATASET_MIRROR", "nonsense")
    with pytest.raises(SetupError, match="PSCLS_DATASET_MIRROR"):
        download("1189", tmp_path)


def test_an_unknown_name_lists_the_known(mirror, tmp_path):
    with pytest.raises(InputError, match=r"Z277.*25PDB"):
        download("Z277", tmp_path)


def test_the_pins_are_those_of_the_real_files(shared_data):
    files = {path.stem: path.read_bytes() for path in shared_data.glob("benchmarks/original/*")}
    astral = shared_data / "scope/astral-2.06-40.fa.gz"
    files["SCOPe-2.06-40"] = gzip.decompress(astral.read_bytes())
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    assert digests == {name: entry.sha256 for name, entry in CATALOGUE.items()}
