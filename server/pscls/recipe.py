"""What produced a stored value. With a sequence's digest, it is the cache key."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any


@dataclass(frozen=True)
class Recipe:
    """A stage's name and version, its parameters, and the identity of what it read."""

    stage: str
    version: int
    parameters: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        # 128 bits. With all 256, a row with a `fast` vector would spill out of an SQLite page.
        return content_key([self.stage, self.version, self.parameters])[:32]


def content_key(value: object) -> str:
    """The SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
