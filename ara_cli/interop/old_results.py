"""Finds results that were made without ara, in files, folders and rows."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ara_cli.errors import AraError
from ara_cli.hashing import hash_bytes
from ara_cli.judge.checks import read
from ara_cli.results.metrics import NoMatch, Unusable, lookup
from ara_cli.results.parse import parse_result
from ara_cli.runner.worker import pack
from ara_cli.runner.worker.results import NoResult, result_in_file
from ara_cli.spec.claim import Claim
from ara_cli.views.wording import listing


@dataclass(frozen=True)
class Found:
    source: str
    content: bytes
    identity: str
    beside: Path | None = None  # a folder whose other files come along


def read_result(path: str | Path) -> tuple[bytes, Any]:
    try:
        content = result_in_file(str(path))
        return content, parse_result(content)
    except (NoResult, ValueError) as error:
        raise AraError(str(error), file=str(path)) from None
    except OSError as error:
        raise AraError(f"cannot be read: {error.strerror}", file=str(path)) from None


def _identity(result: Any) -> str:
    return hash_bytes(json.dumps(result, sort_keys=True).encode())


def label(path: Path, root: str) -> str:
    whole = Path(os.path.abspath(path))
    return pack.printable(
        str(whole.relative_to(root)) if whole.is_relative_to(root) else "/".join(whole.parts[1:][-2:])
    )


def _results_in(folder: Path, name: str) -> list[Path]:
    """A folder is one seed; failing that, each folder in it that has a result is one."""
    if pack.is_plain(str(folder / name)):
        return [folder / name]
    inner = sorted(
        path for path in folder.iterdir() if path.is_dir() and not path.is_symlink() and path.name[0] != "."
    )
    found = {path: _results_in(path, name) for path in inner}
    if not any(found.values()):
        loose = [path for path in folder.glob("*.json") if pack.is_plain(str(path))]
        return loose if len(loose) == 1 else []
    if lacking := [str(path) for path, results in found.items() if not results and any(path.iterdir())]:
        raise AraError(
            f"no {name} in {listing(lacking)}",
            "a seed that crashed is left out only by you: name each folder or file to adopt",
        )
    return [result for results in found.values() for result in results]


def _rows(path: Path, rows: str, root: str) -> Iterator[Found]:
    content, result = read_result(path)
    if len(content) < path.stat().st_size:  # JSON Lines: each line is a row
        lines = path.read_text(encoding="utf-8-sig").split("\n")
        content = f"[{','.join(line for line in lines if line.strip())}]".encode()
    try:
        found = lookup(parse_result(content) if content[:1] == b"[" else result, rows)
    except (NoMatch, Unusable, ValueError) as error:
        raise AraError(
            f"--rows: {error}", "for a file that is only rows, write  --rows @", file=str(path)
        ) from None
    found = list(found.values()) if isinstance(found, dict) else found
    if not isinstance(found, list) or not found or not all(isinstance(row, dict) for row in found):
        raise AraError(
            f"--rows: '{rows}' is not a list of objects", "it must give one for each seed", file=str(path)
        )
    copies: Counter[str] = Counter()
    for index, row in enumerate(found):
        identity = _identity(row)
        copies[identity] += 1  # equal rows are separate seeds
        text = json.dumps(row, indent=2, ensure_ascii=False) + "\n"
        yield Found(
            f"{label(path, root)} row {index + 1}", text.encode(), identity + "+" * (copies[identity] - 1)
        )


def _fails(claim: Claim, result: Any) -> bool:
    return any(read(check, result).state != "pass" for check in claim.checks)


def find_results(paths: Sequence[str], rows: str | None, claim: Claim, root: str) -> Iterator[Found]:
    name = os.path.basename(claim.probe.result) if claim.probe and claim.probe.result != "stdout" else "{"
    name = pack.RESULT if "{" in name else name
    alike: defaultdict[str, dict[Path, int]] = defaultdict(dict)
    for given in map(Path, paths):
        files = _results_in(given, name) if given.is_dir() else [given]
        if not files:
            raise AraError(f"holds no {name}", "name the result files themselves", file=str(given))
        for file in files:
            if rows:
                yield from _rows(file, rows, root)
                continue
            content, result = read_result(file)
            identity = _identity(result)
            # Equal files may be copies or separate seeds. Take the reading that earns less.
            copy = alike[identity].setdefault(file.resolve(), len(alike[identity]))
            identity += "+" * copy if copy and _fails(claim, result) else ""
            yield Found(label(file, root), content, identity, file.parent if given.is_dir() else None)
