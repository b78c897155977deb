"""The one exception that the client raises."""


class ClientError(Exception):
    """A refusal by the server, a failed job, or a server that cannot be reached."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
