"""How a call to an outside service fails. A message is shown to admins and holds no key or tag."""

from datetime import timedelta


class ServiceError(Exception):
    pass


class UnavailableError(ServiceError):
    """The same call may work later."""


class ThrottledError(UnavailableError):
    """The service asked for a pause, and may have said how long."""

    def __init__(self, message: str, retry_after: timedelta | None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class NoAnswerError(ServiceError):
    """This one question has no usable answer. Others may."""


class SetupError(ServiceError):
    """Nothing will work until an admin changes something."""
