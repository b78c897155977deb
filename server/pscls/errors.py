"""Failures that a user can act on. Their messages are shown as they are, without a traceback."""


class PsclsError(Exception):
    """Base of every failure whose message is written for the user."""


class InputError(PsclsError):
    """A file or option is wrong. The message names the file, the record and the cause."""


class LimitError(InputError):
    """Input is past a stated limit."""


class SetupError(PsclsError):
    """Something the machine must provide (weights, a program, a database) is missing or fails."""
