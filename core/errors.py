"""Failures that a user can understand and act on."""


class InkatlasError(Exception):
    """Shown to the user as it is: one line with the cause and, where there is one, the fix."""


class BadFileError(InkatlasError):
    """One file cannot be read. The files beside it still can."""

    def __init__(self, cause: str, line: int | None = None, unit: str = "line") -> None:
        super().__init__(cause if line is None else f"{unit} {line}: {cause}")
