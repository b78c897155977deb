"""Public datasets, pinned by commit and digest. Their repositories state no licence, so they are
downloaded for the user and never redistributed."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from pscls.errors import InputError, SetupError

_HOST = "https://raw.githubusercontent.com"
_KURGAN = "rankss/BINF6210-Assignment5/72be6ab1267d24739110a224410bff70714916c7"
_WANG = "Xiaoheng-Wang12/Wang-xiaoheng/f83ed46ed547e78919771fd55d3300a46710f55f"
_ASTRAL = "ewbell94/bioinf527proj/d7824f5b53eb224ac535c4791385c7eeddad5345"
_TIMEOUT_SECONDS = 30
_LARGEST_BYTES = 32 << 20


@dataclass(frozen=True)
class Download:
    name: str
    url: str
    sha256: str
    credit: str


CATALOGUE = {
    name: Download(name, f"{_HOST}/{quote(path)}", sha256, credit)
    for name, path, sha256, credit in [
        (
            "25PDB",
            f"{_KURGAN}/25PDB.csv",
            "2cb8d3a8cc70433969ed1c454ef90e41efd13831b8ed0da891e67172f6fbd46c",
            "Kurgan and colleagues",
        ),
        (
            "FC699",
            f"{_KURGAN}/FC699.csv",
            "66ef8dd32e6d6279f79786d59450d2b8122a746d43a92741cd1ced8645177dc4",
            "Kurgan and colleagues",
        ),
        (
            "1189",
            f"{_WANG}/1189 dataset",
            "1333db9eb2248e8a7e928d632ab1a8d05342190f8a8c537773a078fb8671e7a8",
            "Wang and Yuan",
        ),
        (
            "D640",
            f"{_WANG}/640 dataset",
            "077376b89d94a12159d5d8b3325c8cec0058047b6646c3af2bd332b3af185efa",
            "Chen, Kurgan and Ruan",
        ),
        (
            "SCOPe-2.06-40",
            f"{_ASTRAL}/astral-scopedom-seqres-gd-sel-gs-bib-40-2.06.fa",
            "17b9696cd041902cf7f9eb8783dc9919803cfa30ef95108f3e6cc72fbc6813b3",
            "SCOPe and ASTRAL (Fox, Brenner and Chandonia)",
        ),
    ]
}


def download(name: str, folder: Path) -> Path:
    """Fetch a dataset into `folder`. PSCLS_DATASET_MIRROR replaces the host in its URL."""
    if name not in CATALOGUE:
        raise InputError(f"No dataset to fetch is named {name!r}. Choose {', '.join(CATALOGUE)}.")
    entry = CATALOGUE[name]
    mirror = os.environ.get("PSCLS_DATASET_MIRROR") or _HOST
    content = _get(mirror.rstrip("/") + entry.url.removeprefix(_HOST), entry)
    if hashlib.sha256(content).hexdigest() != entry.sha256:
        raise _failed(entry, "its SHA-256 checksum is not that of the pinned file")
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / name
    path.write_bytes(content)
    return path


def _get(url: str, entry: Download) -> bytes:
    import httpx

    content = bytearray()
    try:
        with httpx.stream("GET", url, timeout=_TIMEOUT_SECONDS, follow_redirects=True) as response:
            if not response.is_success:
                raise _failed(entry, f"the server answered {response.status_code}")
            for block in response.iter_bytes():
                content += block
                if len(content) > _LARGEST_BYTES:
                    raise _failed(entry, "it is far larger than the pinned file")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _failed(entry, f"{type(error).__name__}: {error}") from error
    return bytes(content)


def _failed(entry: Download, cause: str) -> SetupError:
    return SetupError(
        f"Could not download {entry.name} ({cause}). Get {entry.url} another way and use "
        "'dataset submit', or set PSCLS_DATASET_MIRROR."
    )
