"""Expected errors: what is wrong, where, and what to type next."""

from collections.abc import Iterable


class AraError(Exception):
    """A usage or spec error."""

    exit_code = 2

    def __init__(self, message: str, *hints: str, file: str = "", line: int = 0) -> None:
        super().__init__(message)
        self.message = message
        self.hints = [hint for hint in hints if hint]
        self.file = file
        self.line = line

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return f"{where}  {self.message}" if where else self.message


class HostError(AraError):
    """A host could not be reached or set up, or lacks a device."""

    exit_code = 3


def nearest(word: str, known: Iterable[str], count: int = 3) -> list[str]:
    import difflib

    by_folded = {name.casefold(): name for name in known}
    return [by_folded[name] for name in difflib.get_close_matches(word.casefold(), by_folded, count)]


def did_you_mean(word: str, known: Iterable[str]) -> str:
    matches = nearest(word, known)
    return f"did you mean  {'  '.join(matches)}" if matches else ""
