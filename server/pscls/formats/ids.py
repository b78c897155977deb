"""Finding the record that another file means by a name."""

from collections.abc import Iterable


class IdIndex:
    """An id is found as it is or, where that is unambiguous, as people shorten and retype it."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._exact = set(ids)
        self._aliases: dict[str, str | None] = {}
        for id in self._exact:
            # `sp|P02144|MYG_HUMAN` is also its accession, its entry name, and a file's name.
            for alias in {id, *id.split("|")[1:3], id.translate(_NOT_IN_FILE_NAMES)}:
                key = alias.casefold()
                self._aliases[key] = id if self._aliases.get(key, id) == id else None

    def find(self, name: str) -> str | None:
        if name in self._exact:
            return name
        name = name.removeprefix(">").strip().partition(" ")[0]
        return name if name in self._exact else self._aliases.get(name.casefold())


_NOT_IN_FILE_NAMES = str.maketrans(dict.fromkeys('|/\\:*?"<>', "_"))
