# In the order of the C++ ErrorCode.
_CODES = ("io", "bad-input", "unsupported", "limit", "invalid-argument", "no-solution")


class TarsusError(Exception):
    """A failure, with a sentence for people and a `code` for programs.

    The codes are "io", "bad-input", "unsupported", "limit", "invalid-argument" and "no-solution".
    Arrays of the wrong shape or type raise ValueError and TypeError instead.
    """

    def __init__(self, message: str, code: str = "bad-input") -> None:
        super().__init__(message)
        self.code = code


def error_of(code: int, message: str) -> TarsusError:
    return TarsusError(message, _CODES[code])
