import logging


class WithoutRequest(logging.Filter):
    """Django attaches the request to a record, and JSON would print it with its query string."""

    def filter(self, record: logging.LogRecord) -> bool:
        vars(record).pop("request", None)
        return True
