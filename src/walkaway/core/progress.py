"""How a run tells its caller what it is doing. The lines hold no customer text."""


class Progress:
    """Says nothing. The command line puts its own in place of it."""

    def say(self, line: str) -> None:
        """A step has ended, or is about to take a while."""

    def begin(self, step: str, total: int) -> None:
        """A step over `total` probes starts."""

    def advance(self, step: str) -> None:
        """One more probe is done. Called from other threads."""
