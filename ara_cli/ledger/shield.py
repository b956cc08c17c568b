"""Rules that make git commit evidence whole and unaltered, whatever the project ignores or filters.

They cover only what ara writes. The user's own files in evidence/ keep the user's own rules.
"""

import os
import re

from ara_cli.ledger import files, layout
from ara_cli.ledger.store import find_store

_RECORD = "[0-9]" * 8 + "-" + "[0-9]" * 6 + "-??????"
_UNTOUCHED = "-text -filter -ident -working-tree-encoding"

_IGNORE = f"""\
# ara: its records are committed, whatever the project ignores.
!/.gitignore
!/.gitattributes
!/.code/
!/.code/**
!/*/{_RECORD}.json
!/*/{_RECORD}/
!/*/{_RECORD}/**
/.work/
/.large/
.DS_Store
__pycache__/
"""
_ATTRIBUTES = f"""\
# ara: its records are hashed, so git must not rewrite them.
/.code/** {_UNTOUCHED}
/*/{_RECORD}.json {_UNTOUCHED}
/*/{_RECORD}/** {_UNTOUCHED}
"""
# Release 0.1 wrote these, for everything below evidence/.
_BROAD_IGNORE = (
    "# Evidence is committed whatever the project ignores.\n!*\n/.work/\n/.large/\n.DS_Store\n__pycache__/\n"
)
_BROAD_ATTRIBUTES = f"# Evidence is hashed, so git must not rewrite it.\n* {_UNTOUCHED}\n"
_LOCAL_ATTRIBUTES = "".join(
    f"**/{layout.EVIDENCE}{line}\n" for line in _ATTRIBUTES.splitlines() if line.startswith("/")
)


def _text_of(path: str) -> str:
    return os.fsdecode(files.read_if_there(path) or b"")


def _write(path: str, text: str) -> None:
    draft = files.draft_in(os.path.dirname(path))
    try:
        files.write_durably(draft, os.fsencode(text))
        os.replace(draft, path)
    finally:
        files.remove(draft)


def _followed_by(text: str, rules: str) -> str:
    if text and not text.endswith("\n"):
        text += "\n"
    return text + rules


def ignored_folder(folder: str) -> None:
    """It carries its own rule, which holds on a branch that lacks evidence/.gitignore."""
    if not os.path.exists(f"{folder}/.gitignore"):
        os.makedirs(folder, exist_ok=True)
        files.write_durably(f"{folder}/.gitignore", b"*\n")


def _holds_other_files(root: str) -> bool:
    for name in layout.visible(f"{root}/{layout.EVIDENCE}"):
        path = f"{root}/{layout.EVIDENCE}/{name}"
        if os.path.isfile(path) or not all(map(layout.id_in, layout.visible(path))):
            return True
    return False


def _add_rules(root: str, name: str, rules: str, broad_rules: str) -> None:
    path = f"{root}/{layout.EVIDENCE}/{name}"
    text = _text_of(path).replace("\r\n", "\n")
    if broad_rules in text:
        if _holds_other_files(root):
            _write(path, text.replace(broad_rules, rules))
    elif rules.partition("\n")[0] not in text:
        _write(path, _followed_by(text, rules))


def _outrank_local_attributes(root: str) -> None:
    """Notebook strippers install themselves in .git/info/attributes, whose last line has the last word."""
    store = find_store(root)
    if store is None:
        return
    path = f"{store.common_folder}/info/attributes"
    text = _text_of(path)
    if text.strip() and not text.endswith(_LOCAL_ATTRIBUTES):
        _write(path, _followed_by(text.replace(_LOCAL_ATTRIBUTES, ""), _LOCAL_ATTRIBUTES))


def shield_evidence(root: str) -> None:
    _add_rules(root, ".gitignore", _IGNORE, _BROAD_IGNORE)
    _add_rules(root, ".gitattributes", _ATTRIBUTES, _BROAD_ATTRIBUTES)
    _outrank_local_attributes(root)


def shield_claim_folder(root: str, claim: str) -> None:
    """A project that ignores `test*` would otherwise lose the evidence of a claim named `test-set`."""
    from ara_cli.ledger import git

    path = f"{root}/{layout.EVIDENCE}/.gitignore"
    rule = "!/" + re.sub(r"([\[\]*?])", r"\\\1", claim) + "/\n"
    if git.ignores(root, f"{layout.EVIDENCE}/{claim}") and rule not in _text_of(path):
        _write(path, _followed_by(_text_of(path), rule))
