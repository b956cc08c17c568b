"""Finds the result of each seed in a tree of folders."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ara_cli.errors import AraError
from ara_cli.interop.found import Options
from ara_cli.model.criteria import ResultSource
from ara_cli.portable import names
from ara_cli.portable.formats.base import Unreadable
from ara_cli.portable.formats.choosing import matching, require_one
from ara_cli.portable.formats.events import is_events
from ara_cli.readers.rows import seed_in_text
from ara_cli.views.wording import listing

_SETTINGS_FILE = re.compile(r"(.*[_.-])?(config|args|h?params|metadata|settings|opts?)\.json")
_BY_PREFERENCE = ((".json",), (".jsonl", ".ndjson", ".csv", ".tsv"), (".log", ".out"))


class Located(NamedTuple):
    files: list[Path]  # several only for TensorBoard's events
    beside: Path | None  # the folder, if all of it belongs to this result


def is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def listed(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__pycache__")))
    except OSError as error:
        raise AraError(f"cannot be read: {error.strerror}", file=str(folder)) from None


def inner_folders(folder: Path) -> list[Path]:
    return [path for path in listed(folder) if path.is_dir() and not path.is_symlink()]


def is_of_a_seed(path: Path) -> bool:
    return seed_in_text(path.name) is not None


def is_settings_file(path: Path) -> bool:
    return _SETTINGS_FILE.fullmatch(path.name.lower()) is not None


def result_glob(source: ResultSource | None) -> str:
    """What the result is called within a seed's folder."""
    if source is None or source.path == "stdout":
        return names.RESULT
    name = source.path[6:] if source.path.startswith("{out}/") else Path(source.path).name
    return re.sub(r"\{[\w.-]+\}", "*", name)


def _one_or_one_for_each_seed(folder: Path, files: list[Path]) -> list[Located]:
    if len(files) == 1 or (files and all(is_events(file.name) for file in files)):
        return [Located(files, folder)]
    if all(map(is_of_a_seed, files)):
        return [Located([file], None) for file in files]
    return []


def _named_results(folder: Path, glob: str) -> list[Located]:
    if "**" in glob and any(map(is_of_a_seed, inner_folders(folder))):
        return []
    depths = ["**/*"] if "**" in glob else ["*/" * glob.count("/") + "*", f"{glob}/*"]
    below = [
        str(path.relative_to(folder)) for depth in depths for path in folder.glob(depth) if is_plain(path)
    ]
    matches = matching(glob, set(below))
    files = [folder / name for name in matches]
    if len(files) < 2 or not all(map(is_of_a_seed, files)):
        try:
            require_one(glob, matches)
        except Unreadable as problem:
            if "**" in glob and folder not in {file.parent for file in files}:  # it holds several runs
                return []
            raise AraError(str(problem), "name the result files themselves", file=str(folder)) from None
    return _one_or_one_for_each_seed(folder, files)


def loose_results(folder: Path) -> list[Located]:
    """With no name to go by: its only JSON file, or else its only log."""
    files = [path for path in listed(folder) if is_plain(path) and not is_settings_file(path)]
    kinds = [[file for file in files if file.suffix.lower() in endings] for endings in _BY_PREFERENCE]
    kinds.insert(2, [file for file in files if is_events(file.name)])
    return _one_or_one_for_each_seed(folder, next(filter(None, kinds), []))


def refuse_folders_without_results(lacking: Sequence[Path], what: str) -> AraError:
    return AraError(
        f"no {what} in {listing(lacking)}",
        "a seed that crashed is left out only by you: name each folder to adopt, or pass  --exclude NAME",
    )


def _search(
    folder: Path, results_in: Callable[[Path], list[Located]], what: str, options: Options, outermost: bool
) -> list[Located]:
    own = results_in(folder)
    if own and (outermost or is_of_a_seed(folder)):
        return own
    inner = [path for path in inner_folders(folder) if not options.excludes(str(path))]
    found = {path: _search(path, results_in, what, options, outermost) for path in inner}
    if not any(found.values()):
        return own
    if lacking := [path for path, results in found.items() if not results]:
        raise refuse_folders_without_results(lacking, what)
    return [result for results in found.values() for result in results]


def results_below(folder: Path, source: ResultSource | None, options: Options) -> list[Located]:
    """A folder is one seed; failing that, each folder in it is one."""
    glob = result_glob(source)
    found = _search(folder, lambda each: _named_results(each, glob), glob, options, outermost=True)
    found = found or _search(folder, loose_results, "result", options, outermost=False)
    if not found:
        raise AraError(f"holds no {glob}", "name the result files themselves", file=str(folder))
    return [each for each in found if not options.excludes(str(each.files[0]))]
