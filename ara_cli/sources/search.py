"""Finds, without running a probe, the files that it names and imports."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from functools import partial

from ara_cli.model.version import DECLARED, Found
from ara_cli.portable import globs
from ara_cli.portable.literals import file_like_literals, is_code, is_config, is_python, is_shell
from ara_cli.portable.places import Places, is_litter, is_outside
from ara_cli.portable.trees import MANY_FILES
from ara_cli.sources import modules, words
from ara_cli.sources.imports import imported_names
from ara_cli.sources.scanner import Scanner
from ara_cli.sources.words import Names
from ara_cli.spec import command
from ara_cli.spec.claim import Probe

Folders = tuple[str, ...]

_SPECS = re.compile(r"claims/.*\.ya?ml")


def output_patterns(probe: Probe) -> list[str]:
    """`outputs`, and the result where that is a project file."""
    patterns = []
    for text in (*probe.outputs, probe.source.path):
        if text.startswith("{out}"):
            continue
        pattern = words.with_stand_ins(command.template(text, probe.params))
        if not pattern.startswith("/") and text != "stdout":
            patterns.append(pattern.replace(words.ANY_NUMBER, "[0-9]*").replace(words.ANY_TEXT, "*"))
    return patterns


def _unique(*groups: Iterable[str]) -> Folders:
    return tuple(dict.fromkeys(name for group in groups for name in group))


class Search:
    """`trusted` are the files that records already have as declared. Given those, the search only has to
    notice new ones, and it parses a file for its literals only if a quick guess finds such a one."""

    def __init__(
        self, probe: Probe, scanner: Scanner, written: Sequence[str], trusted: Collection[str] | None = None
    ) -> None:
        self.scanner, self.watch = scanner, scanner.watch
        self.places = Places(scanner.root)
        self.files: dict[str, Found] = {}
        self.large_folders: list[str] = []
        self.folders_written_into: list[str] = []
        self.import_roots: dict[str, None] = {}  # to put on the path, so that what runs is what was hashed
        self.missing: list[str] = []
        self.names: list[tuple[Names, Folders]] = []  # what each command and wrapper says, and from where
        self.is_output = globs.matcher(output_patterns(probe))
        self.is_written = globs.matcher(written)
        self._is_data = globs.matcher(map(globs.escape, probe.data))
        self._written, self._trusted = written, trusted
        self._scanned: set[str] = set()
        self._targets: set[str] = set()
        given = self._keys(probe.env.get("PYTHONPATH", "").split(":"), ("",))
        self._roots = _unique(given, ("", "src"))
        self._search(probe)

    def _search(self, probe: Probe) -> None:
        names = Names()
        if probe.command:
            filled = command.words(probe.command, probe.params, tuple(probe.needs))
            words.read_words([words.with_stand_ins(word) for word in filled], names)
        else:
            self._add_function((probe.function or "").partition(":")[0])
        settings = {**probe.params, **probe.env}
        for name, value in settings.items():
            if f"{{{name}}}" not in (probe.command or "") and name != "PYTHONPATH":
                for text in words.texts_in(value):
                    words.read_words([f"--{name}", words.with_stand_ins(command.template(text, {}))], names)
        self._follow(names, ("",))
        for pattern in probe.inputs:
            self._add_input(pattern)

    def _keys(self, names: Iterable[str], bases: Folders) -> list[str]:
        """What those names would be called, from each of those folders."""
        keys = []
        for name in dict.fromkeys(names):
            if not name or len(name) > 1000 or "\n" in name:
                continue
            if name.startswith("~/"):
                name = os.path.expanduser(name)
            for base in bases:
                path = posixpath.normpath(posixpath.join(self.places.locate(base), name))
                keys.append(self.places.key("/" + path.lstrip("/")))
        return list(dict.fromkeys(keys))

    def _existing(self, key: str, kind: str) -> list[str]:
        if not words.has_stand_ins(key):
            return [key] if self.watch.kind(self.places.locate(key)) == kind else []
        if not re.search(r"[^\W\d_]", key):  # a bare {seed} or * is no name
            return []
        paths = self.watch.paths(words.as_glob(self.places.locate(key)))
        return [self.places.key(path) for path in paths if self.watch.kind(path) == kind]

    def _folders(self, names: Iterable[str], bases: Folders) -> list[str]:
        return [found for key in self._keys(names, bases) for found in self._existing(key, "folder")]

    def may_count(self, key: str) -> bool:
        return self.places.may_count(key, self.watch.kind) and not self._is_data(key)

    def _counts(self, key: str) -> bool:
        is_left_out = self.is_output(key) or self.is_written(key) or key in self._targets
        return not is_left_out and self.may_count(key)

    def _follow(self, names: Names, bases: Folders) -> None:
        for name in names.bases:  # each may start from the one before
            bases = _unique(bases, self._folders([name], bases))
        roots = _unique(self._folders(names.import_folders, bases), bases, self._roots)
        self.names.append((names, bases))
        self._targets.update(self._keys(names.targets, bases[:1]))
        scripts = set(self._keys(names.scripts, bases))
        for name in dict.fromkeys(names.files):
            for spelled in self._keys([name], bases):
                for key in self._existing(spelled, "file"):
                    # By an absolute path a command mostly names data and installed programs.
                    is_far = is_outside(key) and name.startswith(("/", "~"))
                    if self._counts(key) and (not is_far or is_code(key) or is_config(key)):
                        self._add(key, "entry", bases, roots, key in scripts)
        for module in names.modules:
            self._add_entry_module(module, bases, roots)
        for code in names.code:
            source = re.sub(f"[{words.ANY_NUMBER}{words.ANY_TEXT}]", "0", code).encode(errors="replace")
            for name in imported_names(source):
                self._add_imported(modules.resolve(name, "", roots, self.places, self.watch), bases, roots)
        for folder in self._folders(names.folders, bases):
            if folder not in bases and not is_outside(folder) and self._counts(folder):
                self._add_folder(folder)

    def _note(self, key: str, found: Found) -> None:
        self.files[key] = min(found, self.files.get(key, found), key=DECLARED.index)

    def _add(self, key: str, found: Found, bases: Folders, roots: Folders, is_script: bool = False) -> None:
        self._note(key, found)
        has_ending = "." in posixpath.basename(key)
        if key in self._scanned or (has_ending and not (is_script or is_code(key) or is_config(key))):
            return
        folder = posixpath.dirname(key)
        content = self.scanner.text(self.places.locate(key))
        if is_python(key, content) or key.endswith(".ipynb"):
            self._scan_python([key], bases, _unique([folder], roots), folder)
        elif is_script or is_shell(key, content):
            self._scanned.add(key)
            self._follow(self._names_in_script(key), _unique(bases, [folder]))
        else:
            self._scanned.add(key)
            self._add_named(self._named_by(key, bases), bases, roots)

    def _names_in_script(self, key: str) -> Names:
        path = self.places.locate(key)

        def read() -> Names:
            names = Names()
            words.read_words(words.shell_words(self.scanner.text(path).decode("utf-8-sig", "replace")), names)
            return names

        return self.watch.shared(("script", path), read)

    def _scan_python(self, queue: list[str], bases: Folders, roots: Folders, own: str | None = None) -> None:
        named = []
        for importer in queue:
            if importer in self._scanned:
                continue
            self._scanned.add(importer)
            for imported in self._imports_of(importer, roots):
                queue += self._note_imported(imported, own)
            named += self._named_in_python(importer, bases)
        self._add_named(named, bases, roots)

    def _imports_of(self, key: str, roots: Folders) -> list[modules.Imported]:
        def find() -> list[modules.Imported]:
            names = self.scanner.imports(self.places.locate(key))
            resolved = (self._resolve(name, key, roots) for name in names)
            return list({tuple(each.files): each for each in resolved if each.files}.values())

        return self.watch.shared(("imports", key, roots, *self.places.package), find)

    def _resolve(self, name: str, importer: str, roots: Folders) -> modules.Imported:
        folder = posixpath.dirname(importer) if name.startswith(".") else ""
        resolve = partial(modules.resolve, name, importer, roots, self.places, self.watch)
        return self.watch.shared(("module", name, folder, roots, *self.places.package), resolve)

    def _note_imported(self, imported: modules.Imported, own: str | None) -> list[str]:
        keys = [key for key in imported.files if key in self.files or self._counts(key)]
        for key in keys:
            self._note(key, "import")
        is_the_projects = keys and not self.places.in_package(keys[-1]) and not is_outside(keys[-1])
        if is_the_projects and imported.root not in (None, own):
            self.import_roots[imported.root or "."] = None
        return keys

    def _add_imported(self, imported: modules.Imported, bases: Folders, roots: Folders) -> None:
        self._scan_python(self._note_imported(imported, None), bases, roots)

    def _files_called(self, texts: Iterable[str], source: str, bases: Folders) -> list[str]:
        keys = self._keys(texts, _unique(bases, [posixpath.dirname(source)]))
        inside = (key for key in keys if not is_outside(key) or is_code(key))
        found = [key for key in inside if self.watch.kind(self.places.locate(key)) == "file"]
        return found if len(found) <= MANY_FILES else []  # the index of a data set

    def _named_by(self, key: str, bases: Folders) -> list[str]:
        def find() -> list[str]:
            texts = self.scanner.literals(self.places.locate(key)).texts
            if is_config(key):  # most of its words are keys and numbers
                texts = [text for text in texts if re.search(r"/|\.[^\W\d]", text)]
            return self._files_called(texts, key, bases)

        return self.watch.shared(("named", key, bases, *self.places.package), find)

    def _named_in_python(self, key: str, bases: Folders) -> list[str]:
        if self._trusted is None:
            return self._named_by(key, bases)

        def guess() -> list[str]:
            return self._files_called(
                file_like_literals(self.scanner.python(self.places.locate(key))), key, bases
            )

        guessed = self.watch.shared(("guessed", key, bases, *self.places.package), guess)
        if all(each in self._trusted or not self._counts(each) for each in guessed):
            return guessed
        return self._named_by(key, bases)

    def _add_named(self, keys: Iterable[str], bases: Folders, roots: Folders) -> None:
        for key in keys:
            if self._counts(key):
                self._add(key, "named", bases, roots)

    def _add_folder(self, folder: str) -> None:
        if any(globs.is_within(path, folder) for path in self._written):
            self.folders_written_into.append(folder)
            return
        paths = self.watch.first_files(self.places.locate(folder))
        if len(paths) > MANY_FILES:
            self.large_folders.append(folder)
            return
        for key in map(self.places.key, paths):
            if not is_litter(key[len(folder) :]) and not _SPECS.fullmatch(key) and self._counts(key):
                self._note(key, "in folder")

    def _add_entry_module(self, name: str, bases: Folders, roots: Folders) -> bool:
        imported = modules.resolve(name, "", roots, self.places, self.watch)
        if not imported.files or not modules.is_module(name, imported.files[-1]):
            return False
        self._add_imported(imported, bases, roots)
        if imported.files[-1] in self.files:
            self._note(imported.files[-1], "entry")
        return True

    def _add_function(self, module: str) -> None:
        self.import_roots["."] = None
        in_project = modules.resolve(module, "", self._roots, self.places, self.watch).files
        if not (in_project and modules.is_module(module, in_project[-1]) and self.may_count(in_project[-1])):
            self.places = Places(self.scanner.root, modules.installed_package(module))
        if not self._add_entry_module(module, ("",), self._roots):
            self.missing.append(f"function: no module '{module}' in the project or in ara's Python")

    def _add_input(self, pattern: str) -> None:
        """Nothing under `outputs` hides one of these."""
        path = self.places.locate(pattern)
        kind = self.watch.kind(path)
        paths = self.watch.glob(
            globs.escape(path) if kind else f"{globs.escape(self.scanner.root)}/{pattern}"
        )
        keys = [key for key in map(self.places.key, paths) if self.may_count(key)]
        if not keys:
            self.missing.append(f"inputs: nothing matches '{pattern}'")
        for key in keys:
            if kind == "file" or not (_SPECS.fullmatch(key) or self.is_written(key)):
                self._add(key, "input", ("",), self._roots)

    def names_to_watch(self) -> tuple[list[str], list[str]]:
        """Patterns of the files, and of the folders, that a trial might write without the hook seeing it."""
        files, folders = [], []
        for names, bases in self.names:
            files += self._keys([*names.files, *names.targets], bases)
            folders += [
                key for key in self._keys([*names.folders, *names.targets], bases) if key not in bases
            ]
        for key in self._scanned:
            literals = self.scanner.literals(self.places.locate(key))
            texts = [text for text in (*literals.texts, *literals.targets) if re.search(r"/|\.[^\W\d]", text)]
            files += self._keys(texts, _unique(*(bases for _, bases in self.names), [posixpath.dirname(key)]))
        return _as_patterns(files), _as_patterns(folders)

    def targets(self) -> list[str]:
        """Patterns of what the command or a wrapper plainly writes to."""
        return _as_patterns(self._targets)

    def import_folders(self) -> list[str]:
        """Those that a wrapper puts on PYTHONPATH."""
        return [key for names, bases in self.names for key in self._folders(names.import_folders, bases)]


def _as_patterns(keys: Iterable[str]) -> list[str]:
    usable = (
        key
        for key in keys
        if not is_outside(key) and re.match(r"[^-].*", key) and re.search(r"[^\W\d_]", key)
    )
    return sorted(set(map(words.as_glob, usable)))
