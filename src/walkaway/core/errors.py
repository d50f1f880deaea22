"""The two ways a command can fail."""


class WalkawayError(Exception):
    """A failure that the user can act on.

    Prefect stores exception messages, so the message holds no customer text and no key.
    Anything that might goes in `detail`, which only the caller's own terminal shows.
    """

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


class InputError(WalkawayError):
    """Bad usage, settings or input. The command exits with status 2."""


class RunError(WalkawayError):
    """The run could not finish. The command exits with status 1."""
