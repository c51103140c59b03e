"""The one error that users see. The launcher imports this module, so it imports nothing."""


class CcsdError(Exception):
    """Says what happened and what to do next. docs/protocol.md lists the codes."""

    def __init__(self, message: str, code: str = "failed") -> None:
        super().__init__(message)
        self.code = code


class OutOfReach(CcsdError):
    """The daemon is denied a project's files, or hangs there."""

    CODE = "out_of_reach"

    def __init__(self, path: str) -> None:
        super().__init__(f"the daemon cannot read {path}; see `ccsctl doctor`", self.CODE)


def describe(error: Exception) -> str:
    """An error in words, without the `[Errno 28]` that Python puts in front."""
    words = str(error)
    if isinstance(error, OSError) and error.strerror:
        path = error.filename2 or error.filename
        words = f"{error.strerror}: {path}" if path else error.strerror
    return words.encode(errors="replace").decode()  # a file's name need not be UTF-8
