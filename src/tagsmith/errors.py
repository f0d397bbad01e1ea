"""The exceptions for expected failures, and one-line formatting of any exception."""


class TagsmithError(Exception):
    """A job could not run. The message is one line that states the cause."""


class UnreadableFileError(TagsmithError):
    """The content of one file is unusable. Jobs report the file and continue."""


class NotFoundError(TagsmithError):
    """No photo has the requested id."""


def format_error(error: BaseException) -> str:
    """Return the message of ``error`` on one line, without the ``[Errno N]`` prefix of an ``OSError``."""
    message = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(message.split())
