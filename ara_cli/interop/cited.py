"""The evidence paths that a registry gave for a claim, which `import` kept in its notes."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

REGISTRY_NOTE = "Imported from: "

_LABEL = re.compile(r"[^:]*(evidence|proof|result|artifact|output|path|证据|结果|产物)[^:]*: ", re.IGNORECASE)
_TOKEN = re.compile(r"\[[^\]]*\]\((?P<link>[^)]+)\)|`(?P<code>[^`]+)`|(?P<word>[^\s,;，；、()（）`]+)")
_FILE = re.compile(r".*\.(jsonl?|ndjson|csv|tsv|md|log)")


def cited_paths(notes: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Each, and whether it is surely a path: a word in backticks may be a folder, or anything else."""
    for note in notes:
        label = _LABEL.match(note)
        if label is None or "written by hand" in label[0]:
            continue
        for token in _TOKEN.finditer(note, label.end()):
            text = unquote(token["link"] or "").partition("#")[0] or token["code"] or token["word"] or ""
            text = text.strip().rstrip(".。:").replace("\\", "/")
            is_path = bool(_FILE.fullmatch(text) or re.search(r"[^\W\d].*/", text))
            if "://" not in text and text.strip("./") and (is_path or not token["word"]):
                yield text, is_path


def _bases(notes: Sequence[str], root: Path, scanned: Path) -> list[Path]:
    """A path may start from its registry's folder, or from any folder above that."""
    bases = []
    for note in notes:
        if note.startswith(REGISTRY_NOTE):
            registry = root / note.removeprefix(REGISTRY_NOTE)
            bases += [folder for folder in registry.parents if folder.is_relative_to(root)]
    return [*bases, root, scanned, scanned.parent]


def resolve(cited: str, notes: Sequence[str], root: Path, scanned: Path) -> list[Path]:
    """Empty if it does not exist."""
    for base in _bases(notes, root, scanned):
        if (base / cited).exists():
            return [Path(os.path.normpath(base / cited))]
        if "*" in cited and (matches := glob.glob(cited, root_dir=base, recursive=True)):
            return [Path(os.path.normpath(base / name)) for name in sorted(matches)]
    return []
