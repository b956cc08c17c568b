"""Where things are in evidence/."""

import os
import re

EVIDENCE = "evidence"
WORK = f"{EVIDENCE}/.work"  # runs in progress
LARGE = f"{EVIDENCE}/.large"  # outputs that stay out of git

RUN_START = "run.json"
RUN_END = "end.json"
SEED_RECORD = "record.json"
RESULT = "summary.json"

ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")

# These outrank the project's own patterns and settings, for everything below evidence/.
_GIT_FILES = {
    ".gitignore": "# Evidence is committed whatever the project ignores.\n!*\n/.work/\n/.large/\n"
    ".DS_Store\n__pycache__/\n",
    ".gitattributes": "# Evidence is hashed, so git must not rewrite it.\n"
    "* -text -filter -ident -working-tree-encoding\n",
}


def id_in(name: str) -> str:
    """The run or decision that a record belongs to, from its name below the claim's folder."""
    found = ID.match(name)
    return found[0] if found else ""


def visible(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name[0] != ".")
    except (FileNotFoundError, NotADirectoryError):
        return []


def claim_folders(root: str) -> dict[str, list[str]]:
    """By folded name."""
    folders: dict[str, list[str]] = {}
    for name in visible(f"{root}/{EVIDENCE}"):
        folders.setdefault(name.casefold(), []).append(name)
    return folders


def holds_records(root: str, folder: str) -> bool:
    return any(map(id_in, visible(f"{root}/{EVIDENCE}/{folder}")))


def batch_folders(root: str) -> list[str]:
    return [f"{root}/{WORK}/{name}" for name in visible(f"{root}/{WORK}")]


def ensure(root: str) -> None:
    os.makedirs(f"{root}/{WORK}", exist_ok=True)
    for name, text in _GIT_FILES.items():
        path = f"{root}/{EVIDENCE}/{name}"
        if not os.path.exists(path):
            draft = f"{root}/{WORK}/{name}.{os.getpid()}"
            with open(draft, "w", encoding="utf-8") as file:
                file.write(text)
            os.replace(draft, path)
