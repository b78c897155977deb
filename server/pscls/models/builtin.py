"""The models that ship in the package. `python -m training` makes their files."""

from pathlib import Path

_FOLDER = Path(__file__).with_name("weights")
BUILTIN_MODELS = {name: _FOLDER / f"{name}.safetensors" for name in ("esm", "accurate")}
