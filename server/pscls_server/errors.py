"""Refusals of the service. Each carries the HTTP status it is answered with."""

from sqlalchemy.exc import DBAPIError

from pscls.errors import InputError, LimitError, PsclsError


class Unauthorized(PsclsError):
    """No valid token."""


class Forbidden(PsclsError):
    """The caller's role does not allow this."""


class NotFound(PsclsError):
    """Does not exist, or is somebody else's: the two are not told apart."""


class Conflict(PsclsError):
    """Not possible in the present state."""


class Unavailable(PsclsError):
    """A fault of the server that may pass, so the client tries again."""


EXPECTED = (PsclsError, DBAPIError, OSError)
"""Failures of the input or the machine, where a traceback would help nobody."""

_STATUSES = {
    Unauthorized: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    LimitError: 413,
    InputError: 422,
    Unavailable: 503,
}


def status_of(error: PsclsError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 424)


def describe(error: BaseException) -> str:
    """One line for the user or the log. It never holds a statement or its values."""
    if isinstance(error, PsclsError):
        return str(error)
    if isinstance(error, DBAPIError):
        cause = str(error.orig).strip().partition("\n")[0]
        return f"the database could not be used: {cause}"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return f"{type(error).__name__}: {str(error)[:300]}"
