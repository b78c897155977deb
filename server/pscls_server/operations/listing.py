"""What all listings share: pages and times."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Select

MAX_PAGE = 10_000


@dataclass(frozen=True)
class Paging:
    limit: int = 100
    offset: int = 0

    def of_query(self, query: Select) -> Select:
        """One row more than asked for tells whether a next page exists, without counting."""
        return query.offset(self.offset).limit(self.limit + 1)

    def of_list(self, items: Sequence[Any]) -> Sequence[Any]:
        return items[self.offset : self.offset + self.limit + 1]

    def page(self, items: Sequence[Any]) -> dict[str, Any]:
        more = len(items) > self.limit
        return {"items": items[: self.limit], "next": self.offset + self.limit if more else None}


def timestamp(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
