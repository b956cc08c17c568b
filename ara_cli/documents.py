"""Reads and writes the text files that a user names."""

import os
import shutil
from pathlib import Path

from ara_cli.errors import AraError


def read_document(path: str | Path) -> str:
    """With its line endings and BOM."""
    try:
        return Path(path).read_bytes().decode()
    except OSError as error:
        raise AraError(f"cannot be read: {error.strerror}", "check the path", file=str(path)) from None
    except UnicodeDecodeError:
        raise AraError("is not UTF-8 text", "save it as UTF-8", file=str(path)) from None


def ending(path: str) -> str:
    """Without its dot, in lower case."""
    return Path(path).suffix[1:].lower()


def write_document(path: str | Path, content: str | bytes) -> None:
    """The file changes whole or not at all, and keeps its mode. A link is followed."""
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    target = Path(os.path.realpath(path))
    draft = target.parent / f".ara-draft-{os.getpid()}"
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # /dev/stdout must not be replaced
            Path(path).write_bytes(content)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        hint = "mend that, or name another place"
        raise AraError(f"cannot be written: {error.strerror}", hint, file=str(path)) from None
