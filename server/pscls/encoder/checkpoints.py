"""The pinned ESM-2 checkpoints, and where their weights come from."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from pscls.errors import SetupError

WEIGHTS_FILE = "model.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str
    sha256: str
    depth: int
    width: int

    @property
    def repository(self) -> str:
        return f"facebook/{self.name}"

    def weights(self) -> Path:
        """The weights file, from the folder in PSCLS_WEIGHTS or else from the Hugging Face hub."""
        folder = os.environ.get("PSCLS_WEIGHTS")
        path = self._in_folder(Path(folder).expanduser()) if folder else self._from_hub()
        try:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise SetupError(f"Cannot read the weights in {path}: {error.strerror}") from error
        if digest != self.sha256:
            raise SetupError(f"{path} is damaged or is another checkpoint. It must be {self._url}")
        return path

    @property
    def _url(self) -> str:
        return f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{WEIGHTS_FILE}"

    def _in_folder(self, folder: Path) -> Path:
        nested = folder / self.name / WEIGHTS_FILE
        for path in (nested, folder / WEIGHTS_FILE):
            if path.is_file():
                return path
        raise SetupError(
            f"PSCLS_WEIGHTS has no weights for {self.name}. Save {self._url} as {nested}"
        )

    def _from_hub(self) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, WEIGHTS_FILE, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        try:
            return Path(hf_hub_download(self.repository, WEIGHTS_FILE, revision=self.revision))
        except Exception as error:  # its errors share no base class with its transport's
            raise SetupError(
                f"Cannot download the language model ({type(error).__name__}). On a machine that "
                f"is offline, save {self._url} as FOLDER/{self.name}/{WEIGHTS_FILE} "
                "and set PSCLS_WEIGHTS=FOLDER"
            ) from error


ESM2_35M = Checkpoint(
    name="esm2_t12_35M_UR50D",
    revision="6fbf070e65b0b7291e7bbcd451118c216cff79d8",
    sha256="e35647818e0e064351d4531ed480d225a002567b4b2b93ad3a9246d753150fc0",
    depth=12,
    width=480,
)
ESM2_150M = Checkpoint(
    name="esm2_t30_150M_UR50D",
    revision="a695f6045e2e32885fa60af20c13cb35398ce30c",
    sha256="c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566",
    depth=30,
    width=640,
)
