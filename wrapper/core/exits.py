"""The ways in which a call ends without a winner, or a command without its result."""


class StepAside(Exception):
    """Hand this call to the real solver. The reason is counted, so it never holds the user's text."""


class Interrupted(Exception):
    """A signal ended the call while there was no solver to answer it."""

    def __init__(self, number: int) -> None:
        self.number = number


class Mistake(Exception):
    """A `solver-auto` command was given something that it cannot use. The message says what to do."""
