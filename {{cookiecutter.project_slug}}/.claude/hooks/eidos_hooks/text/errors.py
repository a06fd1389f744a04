"""The error for a file of the user's that cannot be used."""


class BadFileError(ValueError):
    """Names the file, the line, the problem and the fix."""

    def __init__(self, path: str, line: int, problem: str, fix: str) -> None:
        self.problem = f"{path}:{line}: {problem}."
        self.fix = fix
        super().__init__(f"{self.problem} {fix}")
