"""Format 1's search for the files that a probe names and imports."""

import fnmatch
import glob
import os
import posixpath
import re
from collections.abc import Iterator
from importlib.machinery import PathFinder

from ara_cli.portable.places import OWN_CODE, Places
from ara_cli.sources.format1.named import ANY_NUMBER, ANY_TEXT, Names, read_words, shell_words, texts_in
from ara_cli.sources.imports import imported_names
from ara_cli.sources.scanner import Scanner
from ara_cli.spec import command
from ara_cli.spec.claim import Probe

_BUNDLED = "ara_cli/probes"
_WRAPPER_ENDINGS = (".sh", ".bash", ".zsh", ".slurm", ".sbatch")
_NEVER = ("evidence/*", ".git/*", ".ara/*", "*__pycache__/*", ".env", ".env.*", "*/.env", "*/.env.*")
_INSTALLED = (".venv/*", "venv/*", "*-packages/*", "*/bin/python*")


def _as_pattern(template: command.Template) -> str:
    """Seeds and devices are not part of a fingerprint, so `{seed}.yaml` stands for every such file."""
    slots = {"seed": ANY_NUMBER, "device": ANY_TEXT, "out": "/dev/null", "python": "python"}
    return "".join(
        slots.get(part, f"{{{part}}}") if index % 2 else part for index, part in enumerate(template)
    )


def _as_glob(pattern: str) -> str:
    return glob.escape(pattern).replace(ANY_NUMBER, "[0-9]*").replace(ANY_TEXT, "*")


class Search:
    def __init__(self, probe: Probe, scanner: Scanner) -> None:
        self.scanner, self.watch, self.root = scanner, scanner.watch, scanner.root
        self.package: list[str] = []
        self.named: dict[str, None] = {}
        self.entries: set[str] = set()
        self.imported: set[str] = set()
        self.scanned: set[str] = set()
        given = [self.inside(entry) for entry in probe.env.get("PYTHONPATH", "").split(":") if entry]
        self.roots = [root for root in given if root is not None] + ["", "src"]
        result = _as_glob(_as_pattern(command.template(probe.source.path, probe.params)))
        not_sources = [*map(glob.escape, probe.data), *probe.outputs]
        self.excluded = [*_NEVER, *not_sources, *(f"{path}/*" for path in not_sources)]
        self.excluded += [] if "{out}" in probe.source.path else [result]

    def path(self, key: str) -> str:
        return Places(self.root, self.package).locate(key)

    def inside(self, name: str) -> str | None:
        """The path from the project root, if it is in the project."""
        key = posixpath.normpath(name.removeprefix(self.root + "/"))
        return None if key.startswith(("/", "../")) or key == ".." else "" if key == "." else key

    def is_source(self, key: str) -> bool:
        if key.startswith("ara_cli/") and not key.startswith(_BUNDLED + "/"):
            return False
        return not any(fnmatch.fnmatchcase(key, pattern) for pattern in self.excluded)

    def matches(self, pattern: str) -> list[str]:
        found = self.watch.glob(f"{glob.escape(self.root)}/{pattern}")
        return [key for path in found if self.is_source(key := path[len(self.root) + 1 :])]

    def files_named(self, name: str, bases: list[str]) -> Iterator[str]:
        for base in bases:
            key = self.inside(posixpath.join(base, name)) if name and len(name) < 1000 else None
            if not key or any(fnmatch.fnmatchcase(key, pattern) for pattern in _INSTALLED):
                continue
            if ANY_NUMBER in key or ANY_TEXT in key or "*" in key:
                pattern = _as_glob(key.replace("*", ANY_TEXT))
                # A bare {seed} or * is no file name, and a folder is not a file that was named.
                if any(character.isalpha() for character in key) and "**" not in pattern:
                    yield from (m for m in self.matches(pattern) if m.count("/") == key.count("/"))
            elif self.watch.kind(self.path(key)) == "file" and self.is_source(key):
                yield key

    def follow(self, names: Names, folder: str = "") -> None:
        folders = [key for name in names.folders if (key := self.inside(name))]
        folders = [key for key in dict.fromkeys(folders) if self.watch.kind(self.path(key)) == "folder"]
        bases = list(dict.fromkeys(["", folder, *folders]))
        for name in dict.fromkeys(names.paths):
            for key in self.files_named(name, bases):
                self.entries.add(key)
                self.add(key, [*bases, *self.roots], is_script=name in names.scripts)
        for module in names.modules:
            self.add_entry_module(module, [*bases, *self.roots])
        for code in names.code:
            self.scan_imports(
                [("", imported_names(re.sub(f"[{ANY_NUMBER}{ANY_TEXT}]", "0", code).encode()))], self.roots
            )

    def add(self, key: str, roots: list[str], is_script: bool = False) -> None:
        if key in self.named:
            return
        self.named[key] = None
        folder, name = posixpath.split(key)
        shebang = b"" if "." in name else self.scanner.text(self.path(key))[:100].partition(b"\n")[0]
        if name.endswith(".py") or (shebang.startswith(b"#!") and b"python" in shebang):
            self.scanned.add(key)
            self.scan_imports([(key, self.scanner.imports(self.path(key)))], [folder, *roots])
        elif is_script or name.endswith(_WRAPPER_ENDINGS) or shebang.startswith(b"#!"):
            names = Names()
            read_words(shell_words(self.scanner.text(self.path(key)).decode(errors="replace")), names)
            self.follow(names, folder)

    def module_files(self, parts: list[str], base: str) -> list[str]:
        """Each file that importing this name from this folder runs."""
        files = []
        for part in parts:
            base = posixpath.join(base, part)
            is_folder = self.watch.kind(self.path(base)) == "folder"
            if is_folder and self.watch.kind(self.path(f"{base}/__init__.py")) == "file":
                files.append(f"{base}/__init__.py")
            elif self.watch.kind(self.path(f"{base}.py")) == "file":
                return [*files, f"{base}.py"]
            elif not is_folder and not self.package[:1] == [_BUNDLED] == [f"{base}/probes"]:
                break
        return files

    def resolve(self, name: str, importer: str, roots: list[str]) -> list[str]:
        level = len(name) - len(name.lstrip("."))
        parts = name[level:].split(".")
        if level:
            folders = importer.split("/")[:-level]
            return self.module_files([*folders[-1:], *parts], "/".join(folders[:-1]))
        for root in dict.fromkeys(roots):
            if files := self.module_files(parts, root):
                return files
        return []

    def scan_imports(self, queue: list[tuple[str, list[str]]], roots: list[str]) -> None:
        for importer, names in queue:
            for name in names:
                for key in self.resolve(name, importer, roots):
                    if key not in self.imported and self.is_source(key):
                        self.imported.add(key)
                        if key not in self.scanned:
                            self.scanned.add(key)
                            queue.append((key, self.scanner.imports(self.path(key))))

    def add_entry_module(self, name: str, roots: list[str]) -> bool:
        files = self.resolve(name, "", roots)
        stem = name.replace(".", "/")
        found = bool(files) and files[-1].endswith((f"{stem}.py", f"{stem}/__init__.py"))
        if found:
            self.entries.add(files[-1])
            self.scan_imports([("", [name])], roots)
        return found

    def add_function(self, module: str) -> None:
        top = module.partition(".")[0]
        if top == "ara_cli":
            self.package = [_BUNDLED, os.path.join(OWN_CODE, "probes")]
        elif self.add_entry_module(module, self.roots):
            return
        elif (spec := PathFinder.find_spec(top)) and spec.origin:
            is_package = spec.submodule_search_locations is not None
            self.package = [top, os.path.dirname(spec.origin)] if is_package else [f"{top}.py", spec.origin]
        self.add_entry_module(module, self.roots)


def search_sources(probe: Probe, scanner: Scanner) -> Search:
    search = Search(probe, scanner)
    names = Names()
    if probe.command:
        words = command.words(probe.command, probe.params)
        read_words([_as_pattern(word) for word in words], names)
    else:
        search.add_function((probe.function or "").partition(":")[0])
    for name, value in (*probe.params.items(), *probe.env.items()):
        if f"{{{name}}}" not in (probe.command or ""):
            for text in texts_in(value):
                read_words([f"--{name}", _as_pattern(command.template(text, {}))], names)
    search.follow(names)
    for pattern in probe.inputs:
        literal = search.watch.kind(search.path(pattern))
        found = search.matches(glob.escape(pattern) if literal else pattern)
        for key in found:
            if literal == "file" or not fnmatch.fnmatchcase(key, "claims/*.y*ml"):
                search.add(key, search.roots)

    return search
