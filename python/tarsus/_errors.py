class TarsusError(Exception):
    """A failure, with a sentence for people and a `code` for programs.

    The codes are "io", "bad-input", "unsupported", "limit", "invalid-argument" and "no-solution".
    Arrays of the wrong shape or type raise ValueError and TypeError instead.
    """

    def __init__(self, message: str, code: str = "bad-input") -> None:
        super().__init__(message)
        self.code = code


class OptionError(TarsusError, ValueError, TypeError):
    """A keyword that is unknown, missing, or has a value that it cannot take."""
