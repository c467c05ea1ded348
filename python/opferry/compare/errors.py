"""The ways in which a comparison, or one call of it, comes to no verdict."""

UNREPEATABLE = (
    "the original gives another result when called again, so it draws random numbers, returns "
    "uninitialised memory, or reads state that is not recorded"
)


class CannotRunError(Exception):
    """Ends the command with status 2. The text names the cause."""


class IncomparableError(Exception):
    """Leaves one call out. The text is the reason that the summary gives."""


def last_words(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
