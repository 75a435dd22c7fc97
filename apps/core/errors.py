"""How a service says no. Pages, endpoints and commands all show the message as it is."""

from apps.core.text import clean_text


class RefusedError(Exception):
    """The input cannot be accepted. The message says what to change."""

    status = 400

    def __str__(self) -> str:
        # A message may quote a damaged file, and PostgreSQL cannot store every character of one.
        return clean_text(super().__str__())


class NotAllowedError(RefusedError):
    """The member may see the thing but not do this to it."""

    status = 403


class ConflictError(RefusedError):
    """Somebody else changed the thing since the member read it."""

    status = 409


class UnconfirmedError(ConflictError):
    """The message is a warning. The same request goes ahead if it is sent with `confirm`."""


class TooLargeError(RefusedError):
    status = 413
