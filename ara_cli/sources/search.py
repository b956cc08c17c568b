"""Finds, without running a probe, the files that it names and imports."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence

from ara_cli.model.version import DECLARED, Found
from ara_cli.portable import globs
from ara_cli.portable.literals import is_code, is_config, is_python, is_shell, looks_like_a_path
from ara_cli.portable.places import Places, is_litter, is_outside
from ara_cli.portable.trees import MANY_FILES
from ara_cli.sources import modules, words
from ara_cli.sources.imports import imported_names
from ara_cli.sources.references import Folders, References, unique
from ara_cli.sources.scanner import Scanner
from ara_cli.sources.words import Names
from ara_cli.spec import command
from ara_cli.spec.probe import Probe

_ROOT: Folders = ("",)
_SPECS = re.compile(r"claims/.*\.ya?ml")


def output_patterns(probe: Probe) -> list[str]:
    """`outputs`, and the result where that is a project file."""
    patterns = []
    for text in (*probe.outputs, probe.source.path):
        if text != "stdout" and not text.startswith("{out}"):
            pattern = words.with_stand_ins(command.template(text, probe.params))
            patterns.append(pattern.replace(words.ANY_NUMBER, "[0-9]*").replace(words.ANY_TEXT, "*"))
    return patterns


def _names_in(probe: Probe) -> Names:
    """Those of its command, and of the params and variables that the command does not hold."""
    names = Names()
    if probe.command:
        filled = command.words(probe.command, probe.params, tuple(probe.needs))
        words.read_words([words.with_stand_ins(word) for word in filled], names)
    for name, value in (*probe.params.items(), *probe.env.items()):
        if f"{{{name}}}" not in (probe.command or "") and name != "PYTHONPATH":
            for text in words.texts_in(value):
                words.read_words([f"--{name}", words.with_stand_ins(command.template(text, {}))], names)
    return names


class Search:
    """`recorded` are the files that records already have as declared; None where all must be found anew.

    In its methods, `bases` are the folders that a relative name may start from, and `roots` those that an
    import may.
    """

    def __init__(
        self, probe: Probe, scanner: Scanner, written: Sequence[str], recorded: Collection[str] | None = None
    ) -> None:
        self.scanner, self.watch = scanner, scanner.watch
        self.places = Places(scanner.root)
        self.files: dict[str, Found] = {}
        self.large_folders: list[str] = []
        self.folders_written_into: list[str] = []
        self.import_roots: dict[str, None] = {}  # to put on the path, so that what runs is what was hashed
        self.missing: list[str] = []
        self.names: list[tuple[Names, Folders]] = []  # what the command and each wrapper say, and from where
        self.is_output = globs.matcher(output_patterns(probe))
        self.is_written = globs.matcher(written)
        self._is_data = globs.matcher(map(globs.escape, probe.data))
        self._written, self._recorded = written, recorded or ()
        self._scanned: set[str] = set()
        self._targets: set[str] = set()
        self._refs = References(scanner, self.places, None if recorded is None else self._is_no_news)
        self._roots = unique(self._refs.keys(probe.env.get("PYTHONPATH", "").split(":"), _ROOT), ("", "src"))
        if probe.function:
            self._add_function(probe.function.partition(":")[0])
        self._follow(_names_in(probe), _ROOT)
        for pattern in probe.inputs:
            self._add_input(pattern)

    def may_count(self, key: str) -> bool:
        return self.places.may_count(key, self.watch.kind) and not self._is_data(key)

    def _counts(self, key: str) -> bool:
        is_left_out = self.is_output(key) or self.is_written(key) or key in self._targets
        return not is_left_out and self.may_count(key)

    def _is_no_news(self, key: str) -> bool:
        return key in self._recorded or not self._counts(key)

    def _follow(self, names: Names, bases: Folders) -> None:
        refs = self._refs
        for name in names.bases:  # each may start from the one before
            bases = unique(bases, refs.existing([name], bases, "folder"))
        roots = unique(refs.existing(names.import_folders, bases, "folder"), bases, self._roots)
        self.names.append((names, bases))
        self._targets.update(refs.keys(names.targets, _ROOT))
        scripts = set(refs.keys(names.scripts, bases))
        for name in dict.fromkeys(names.files):
            for key in refs.existing([name], bases, "file"):
                # By an absolute path a command mostly names data and installed programs.
                is_far = is_outside(key) and name.startswith(("/", "~"))
                if self._counts(key) and (not is_far or is_code(key) or is_config(key)):
                    self._add(key, "entry", bases, roots, key in scripts)
        for module in names.modules:
            self._add_entry_module(module, bases, roots)
        for code in names.code:
            for name in imported_names(words.without_stand_ins(code).encode(errors="replace")):
                self._scan_python(self._note_imported(refs.module(name, roots)), bases, roots)
        for folder in refs.existing(names.folders, bases, "folder"):
            if folder not in bases and not is_outside(folder) and self._counts(folder):
                self._add_folder(folder)

    def _note(self, key: str, found: Found) -> None:
        self.files[key] = min(found, self.files.get(key, found), key=DECLARED.index)

    def _add(self, key: str, found: Found, bases: Folders, roots: Folders, is_script: bool = False) -> None:
        """With whatever it refers to in turn."""
        self._note(key, found)
        folder, _, name = key.rpartition("/")
        if key in self._scanned or ("." in name and not (is_script or is_code(key) or is_config(key))):
            return
        content = self.scanner.text(self.places.locate(key))
        if is_python(key, content) or key.endswith(".ipynb"):
            self._scan_python([key], bases, unique([folder], roots), folder)
            return
        self._scanned.add(key)
        if is_script or is_shell(key, content):
            self._follow(self._refs.names_in_script(key), unique(bases, [folder]))
        else:
            self._add_named(self._refs.named_by(key, bases), bases, roots)

    def _add_named(self, keys: Iterable[str], bases: Folders, roots: Folders) -> None:
        for key in filter(self._counts, keys):
            self._add(key, "named", bases, roots)

    def _scan_python(self, queue: list[str], bases: Folders, roots: Folders, own: str | None = None) -> None:
        named = []
        for importer in queue:
            if importer not in self._scanned:
                self._scanned.add(importer)
                for imported in self._refs.imported_by(importer, roots):
                    queue += self._note_imported(imported, own)
                named += self._refs.named_by(importer, bases)
        self._add_named(named, bases, roots)

    def _note_imported(self, imported: modules.Imported, own: str | None = None) -> list[str]:
        """`own` is the script's folder, which Python puts on the path by itself."""
        keys = [key for key in imported.files if key in self.files or self._counts(key)]
        for key in keys:
            self._note(key, "import")
        is_the_projects = keys and not self.places.in_package(keys[-1]) and not is_outside(keys[-1])
        if is_the_projects and imported.root not in (None, own):
            self.import_roots[imported.root or "."] = None
        return keys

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
        imported = self._refs.module(name, roots)
        if not imported.is_module(name):
            return False
        self._scan_python(self._note_imported(imported), bases, roots)
        if imported.files[-1] in self.files:
            self._note(imported.files[-1], "entry")
        return True

    def _add_function(self, module: str) -> None:
        self.import_roots["."] = None
        in_project = self._refs.module(module, self._roots)
        if not (in_project.is_module(module) and self.may_count(in_project.files[-1])):
            self.places.package = modules.installed_package(module)
        if not self._add_entry_module(module, _ROOT, self._roots):
            self.missing.append(f"function: no module '{module}' in the project or in ara's Python")

    def _add_input(self, pattern: str) -> None:
        """Nothing under `outputs` hides one of these."""
        kind = self.watch.kind(self.places.locate(pattern))
        paths = self.watch.glob(
            f"{globs.escape(self.scanner.root)}/{globs.escape(pattern) if kind else pattern}"
        )
        keys = list(filter(self.may_count, map(self.places.key, paths)))
        if not keys:
            self.missing.append(f"inputs: nothing matches '{pattern}'")
        for key in keys:
            if kind == "file" or not (_SPECS.fullmatch(key) or self.is_written(key)):
                self._add(key, "input", _ROOT, self._roots)

    def files_to_watch(self) -> list[str]:
        """Patterns of those that a trial might write without the hook seeing it."""
        keys = []
        for names, bases in self.names:
            keys += self._refs.keys(filter(words.is_a_name, (*names.files, *names.targets)), bases)
        all_bases = unique(*(bases for _, bases in self.names))
        for key in self._scanned:
            literals = self.scanner.literals(self.places.locate(key))
            texts = filter(looks_like_a_path, (*literals.texts, *literals.targets))
            keys += self._refs.keys(texts, unique(all_bases, [posixpath.dirname(key)]))
        return _as_patterns(keys)

    def folders_to_watch(self) -> list[str]:
        keys: list[str] = []
        for names, bases in self.names:
            keys += (
                key for key in self._refs.keys([*names.folders, *names.targets], bases) if key not in bases
            )
        return _as_patterns(keys)

    def is_for_any_seed(self, key: str) -> bool:
        """Whether it counts only because a name with {seed} in it stands for it."""
        keys = []
        for names, bases in self.names:
            keys += self._refs.keys((name for name in names.files if words.ANY_NUMBER in name), bases)
        return globs.matcher(_as_patterns(keys))(key)

    def targets(self) -> list[str]:
        """Patterns of what the command or a wrapper plainly writes to."""
        return _as_patterns(self._targets)

    def import_folders(self) -> list[str]:
        """Those that a wrapper puts on PYTHONPATH."""
        folders = []
        for names, bases in self.names:
            folders += self._refs.existing(names.import_folders, bases, "folder")
        return folders


def _as_patterns(keys: Iterable[str]) -> list[str]:
    usable = (
        key
        for key in keys
        if key and words.is_a_name(key) and not is_outside(key) and not key.startswith("-")
    )
    return sorted(set(map(words.as_glob, usable)))
