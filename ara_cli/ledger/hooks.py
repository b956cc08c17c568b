"""Keeps pre-commit's hooks away from evidence/. Its fixers rewrite files, and so break their hashes."""

import json
import os
import re
from typing import NamedTuple

import yaml

from ara_cli.documents import read_document, write_document
from ara_cli.errors import AraError
from ara_cli.ledger import layout
from ara_cli.ledger.store import top_folder

CONFIG = ".pre-commit-config.yaml"


class _Config(NamedTuple):
    path: str
    text: str
    evidence: str  # from the top of the checkout


def _reaches_evidence(text: str, evidence: str) -> bool | None:
    """Whether any hook but ara's own is given the files there. None if the text is not a config."""
    record = f"{evidence}/claim/20270101-000000-000000/run.json"
    try:
        config = yaml.safe_load(text)
        hooks = [hook for repo in config["repos"] for hook in repo["hooks"]]
        given_files = [hook for hook in hooks if hook.get("pass_filenames", True)]
        if re.search(config.get("exclude") or "^$", record):
            return False
        return any(not re.search(hook.get("exclude") or "^$", record) for hook in given_files)
    except (yaml.YAMLError, re.error, KeyError, TypeError, AttributeError):
        return None


def _unshielded_config(root: str) -> _Config | None:
    top = top_folder(root) or root
    path = f"{top}/{CONFIG}"
    try:
        text = read_document(path)
    except AraError:  # there is none that pre-commit could use
        return None
    evidence = os.path.relpath(f"{root}/{layout.EVIDENCE}", top)
    return _Config(path, text, evidence) if _reaches_evidence(text, evidence) else None


def _with_exclusion(text: str, pattern: str) -> str:
    """Comments and layout stay as they are."""
    newline = "\r\n" if "\r\n" in text else "\n"
    document = yaml.compose(text)
    settings = {key.value: (key, value) for key, value in document.value} if document else {}
    if "exclude" not in settings:
        position = settings["repos"][0].start_mark.index
        return f"{text[:position]}exclude: {pattern}{newline}{text[position:]}"
    value = settings["exclude"][1]
    start, end = value.start_mark.index, value.end_mark.index
    if value.style in ("|", ">") and value.value.startswith("(?x)"):
        block = text[start:end].rstrip()
        first_line = block.splitlines()[1]
        indent = first_line[: len(first_line) - len(first_line.lstrip())]
        return f"{text[:start]}{block}{newline}{indent}|{pattern}{text[start + len(block) :]}"
    either = f"{value.value.strip()}|{pattern}".lstrip("|")
    return f"{text[:start]}{json.dumps(either)}{text[start + len(text[start:end].rstrip()) :]}"


def shield_from_hooks(root: str) -> list[str]:
    """Returns what to tell the user."""
    config = _unshielded_config(root)
    if config is None:
        return []
    pattern = f"^{re.escape(config.evidence)}/"
    edited = _with_exclusion(config.text, pattern)
    if _reaches_evidence(edited, config.evidence) is not False:
        return [f"add  exclude: {pattern}  to {CONFIG}, or its fixers will alter evidence"]
    write_document(config.path, edited)
    return [f"excluded {config.evidence}/ in {CONFIG}, so that its fixers leave evidence alone"]


def hooks_reach_evidence(root: str) -> bool:
    return _unshielded_config(root) is not None
