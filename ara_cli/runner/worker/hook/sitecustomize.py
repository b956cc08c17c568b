"""Runs inside each Python process of a trial, and notes which files it reads, writes, imports and starts.

The project's modules are compiled from their source, so old bytecode never runs in their place. This file is
on the start-up path of the user's script, under whatever Python that has: it imports next to nothing, and
nothing that goes wrong here may reach the script.
"""

from __future__ import annotations

import atexit
import os
import stat
import sys
from importlib.machinery import PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, NoReturn

FOLDER = os.path.dirname(os.path.abspath(__file__))
END_OF_NOTE = b"\0\n"

_STDLIB = os.path.dirname(os.__file__) + "/"
_UNWATCHED = ("-packages/", "/__pycache__/", "/.git/", "/.cache/", "/wandb/", "/mlruns/")
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/lib/", "/usr/share/", _STDLIB, FOLDER + "/")
_WRITING = os.O_WRONLY | os.O_RDWR
_OWN_WRITE = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOCTTY | os.O_NONBLOCK | os.O_CLOEXEC
_COPIED_ENDINGS = (".py", ".ipynb", ".json", ".yaml", ".yml", ".toml")
_MAX_COPIED, _MAX_COPIES = 1 << 20, 400


class Crowd:
    """Tells when so many files of a folder have been read that the folder should stand for them."""

    ENTRIES, FILES, CROWDED_ENTRIES = 200, 2000, 3

    def __init__(self, root: str) -> None:
        self.root = root
        self.entries: dict[str, set[str]] = {}
        self.files: dict[str, int] = {}
        self.crowded: set[str] = set()

    def add(self, path: str) -> str:
        """Takes each file once. Returns the folder that it makes crowded, if any."""
        folders = []
        folder = os.path.dirname(path)
        while not (self.root + "/").startswith(folder.rstrip("/") + "/"):
            folders.append(folder)
            self.entries.setdefault(folder, set()).add(path)
            self.files[folder] = self.files.get(folder, 0) + 1
            path, folder = folder, os.path.dirname(folder)
        crowded = [each for each in folders if len(self.entries[each]) > self.ENTRIES]
        if folders and self.files[folders[-1]] > self.FILES:
            crowded += [each for each in folders if self.files[each] > self.FILES // 2]
        if not crowded:
            return ""
        return self._sum_up(folders[folders.index(crowded[0]) :])

    def _sum_up(self, folders: list[str]) -> str:
        """The first of these, each of which is inside the next; or a later one that is full of its like."""
        self.crowded.add(folders[0])
        summed_up = self.files[folders[0]]
        for folder in folders:
            self.files[folder] -= summed_up
        if folders[1:] and len(self.crowded & self.entries[folders[1]]) > self.CROWDED_ENTRIES:
            return self._sum_up(folders[1:])
        return folders[0]


class _Memory:
    """What this process has noted, so as to note it once."""

    def __init__(self) -> None:
        self.watched = os.environ.get("ARA_WATCH", "/").split("\n")  # the root comes first
        self.noted: set[object] = set()
        self.crowd = Crowd(self.watched[0])
        self.crowded: tuple[str, ...] = ()
        self.copies = 0


_memory = _Memory()
_quiet: tuple[str, ...] = ()  # how paths begin, as the script spells them, whose reading needs no note
_is_outermost = True


def forget() -> None:
    global _memory, _quiet
    _memory, _quiet = _Memory(), ()


def _write(path: str, content: bytes) -> None:
    handle = os.open(path, _OWN_WRITE, 0o600)
    try:
        os.write(handle, content)
    finally:
        os.close(handle)


def _note(*fields: object) -> None:
    try:  # noqa: SIM105 (contextlib would slow the start)
        _write(os.environ["ARA_NOTES"], os.fsencode("\0".join(map(str, fields))) + END_OF_NOTE)
    except (KeyError, OSError):  # a child that outlives its trial, or that cleared its environment
        pass


def stamp(path: str) -> str:
    """Size, and times of last write and last change. Empty unless it is a plain file."""
    try:
        facts = os.stat(path)
    except (OSError, ValueError):
        return ""
    if not stat.S_ISREG(facts.st_mode):
        return ""
    return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"


def _is_own(path: str) -> bool:
    return any(
        path.startswith(folder + "/") and "-packages/" not in path[len(folder) :]
        for folder in _memory.watched
    )


def _is_watched(path: str) -> bool:
    notes = os.environ.get("ARA_NOTES")
    if not notes or path.startswith((os.path.dirname(notes) + "/", _STDLIB)):
        return False
    for folder in _memory.watched:
        if path == folder or path.startswith(folder + "/"):
            inner = path[len(folder) :]
            if not any(part in inner for part in _UNWATCHED):
                return True
    return not path.startswith(_SYSTEM) and not any(part in path for part in _UNWATCHED)


def _copy(path: str, now: str, content: bytes | None) -> str:
    """Keeps a source as it was read, to tell later whether an edit changed its meaning."""
    is_small = int(now.split()[0]) <= _MAX_COPIED or path.endswith(".ipynb")
    if not path.endswith(_COPIED_ENDINGS) or not is_small or _memory.copies >= _MAX_COPIES:
        return ""
    _memory.copies += 1
    if content is None:
        with open(path, "rb") as file:
            content = file.read()
    copy = f"{os.environ['ARA_NOTES']}.{os.urandom(6).hex()}"
    _write(copy, content)
    return copy


def _hush(spelled: str, path: str) -> None:
    """Lets further reads in the crowded folder of `path` pass at the cost of one comparison."""
    global _quiet
    folder = next(each for each in _memory.crowded if path.startswith(each))
    rest = path[len(folder) :]
    if len(spelled) > len(rest) and spelled.endswith(rest) and len(_quiet) < 100:
        _quiet = (spelled[: -len(rest)], *_quiet)


def _saw(use: str, name: Any, content: bytes | None = None) -> None:
    """`use` is read, loaded, started or wrote."""
    spelled = os.fsdecode(name)
    path = os.path.abspath(spelled)
    if use == "read" and path.startswith(_memory.crowded):
        _hush(spelled, path)
        return
    if not _is_watched(path):
        return
    now = stamp(path)
    once = (use, path) if use == "wrote" else (path, now)
    if once in _memory.noted or (not now and use != "wrote"):
        return
    _memory.noted.add(once)  # first, since copying it opens it again
    _note(use, path, now, _copy(path, now, content) if use in ("read", "loaded") else "")
    if use == "read" and path not in _memory.noted:
        _memory.noted.add(path)
        folder = _memory.crowd.add(path)
        if folder:
            _memory.crowded = (folder + "/", *_memory.crowded)
            _note("crowded", folder)


def _on_open(name: Any, mode: object, flags: int) -> None:
    if isinstance(name, int) or flags == _OWN_WRITE:
        return
    if not flags and isinstance(mode, str) and mode[:1] in "wax":  # opened by C code of Python's own
        flags = os.O_WRONLY
    if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL | os.O_APPEND):  # "a+" is how many open a log
        _saw("read", name)
    if flags & _WRITING:
        _saw("wrote", name)


def _on_start(program: Any, arguments: Any, folder: Any, environ: Any) -> None:
    if isinstance(arguments, (str, bytes)):
        arguments = [arguments]
    for argument in (program, *arguments[:100]):
        text = os.fsdecode(argument or "")
        for word in dict.fromkeys([text, *text.replace("=", " ").split()[:100]]):
            _saw("started", os.path.join(os.fsdecode(folder or ""), word.strip("\"';")))
    _pass_on(os.environ if environ is None else environ)


def _pass_on(environ: Any) -> None:
    """A script that gives its child another PYTHONPATH would drop this hook."""
    if "ARA_NOTES" not in os.environ or not all(isinstance(name, str) for name in environ):
        return
    given = environ.get("PYTHONPATH", "")
    if FOLDER not in given.split(os.pathsep):
        environ["PYTHONPATH"] = os.pathsep.join([FOLDER, given]) if given else FOLDER
    for name in ("ARA_NOTES", "ARA_WATCH", "ARA_IN_PYTHON"):
        if name not in environ:
            environ[name] = os.environ[name]


def _on_chdir(*_: object) -> None:
    global _quiet
    _quiet = ()


def _on_import(name: str, file: str | None, *_: object) -> None:
    if file:  # only a compiled module has one here
        _saw("loaded", file)


def _note_crash(error: BaseException, code: object) -> None:
    import traceback

    if "--multiprocessing-fork" in getattr(sys, "orig_argv", ()):  # its parent answers for it
        return
    in_own_code = any(
        _is_own(frame.f_code.co_filename) for frame, _ in traceback.walk_tb(error.__traceback__)
    )
    script = (getattr(sys, "argv", None) or [""])[0]
    script = "" if script in ("", "-", "-c") else os.path.abspath(script)
    message = f"{type(error).__name__}: {error}".strip(": ").partition("\n")[0].replace("\0", "")
    _note("crash", script, _is_outermost, in_own_code, code, message[:300])


_HANDLERS: dict[str, Callable[..., None]] = {
    "open": _on_open,
    "import": _on_import,
    "os.chdir": _on_chdir,
    "os.rename": lambda old, new, *_: _saw("wrote", new),
    "ctypes.dlopen": lambda name: _saw("loaded", name or ""),
    "sqlite3.connect": lambda name: _saw("started", name),
    "subprocess.Popen": _on_start,
    "os.exec": lambda program, arguments, environ: _on_start(program, arguments, "", environ),
    "os.posix_spawn": lambda program, arguments, environ: _on_start(program, arguments, "", environ),
    "os.system": lambda command: _on_start("", command, "", None),
    "sys.excepthook": lambda hook, kind, error, frames: _note_crash(error, ""),
}


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    """Called for every event of the process, so the common cases come first."""
    if event == "open":
        name, _, flags = arguments
        if type(name) is str and name.startswith(_quiet) and not flags & _WRITING:
            return
    elif event not in _HANDLERS:
        return
    try:  # noqa: SIM105
        _HANDLERS[event](*arguments)
    except Exception:
        pass


def _has_current_bytecode(path: str) -> bool:
    """Python's own test misses an edit that keeps the size and falls within the same second."""
    from importlib.util import cache_from_source

    try:
        return os.stat(cache_from_source(path)).st_mtime_ns > os.stat(path).st_ctime_ns
    except OSError:
        return False


def _watch_modules() -> None:
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, fullname: str) -> object:
        _watch_torch_save()
        path = os.path.abspath(loader.path)
        if not _is_watched(path):
            return usual(loader, fullname)
        try:  # noqa: SIM105
            _saw("loaded", path)
        except OSError:
            pass
        if not _is_own(path) and _has_current_bytecode(path):  # an editable library may be large
            return usual(loader, fullname)
        return loader.source_to_code(loader.get_data(path), path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


def _watch_torch_save() -> None:
    """It writes from C++, where no audit event is raised, and it is how most checkpoints are written."""
    writer = getattr(sys.modules.get("torch.serialization"), "_open_zipfile_writer_file", None)
    if writer is None or hasattr(writer, "_ara_watches"):
        return
    usual = writer.__init__

    def opened(self: object, name: object, *arguments: object, **options: object) -> None:
        _audit("open", (str(name), "w", os.O_WRONLY))
        usual(self, name, *arguments, **options)

    writer.__init__, writer._ara_watches = opened, True


def _watch_exit() -> None:
    """Hydra, for one, prints an exception that nothing caught, and then calls sys.exit(1)."""
    usual = sys.exit

    def exit(code: Any = None) -> NoReturn:
        error = sys.exc_info()[1]
        if code and isinstance(error, Exception) and _is_outermost and os.getpid() == pid:
            _note_crash(error, code)
        usual(code)

    pid = os.getpid()
    sys.exit = exit


def _note_libraries() -> None:
    _note("python", sys.version.split()[0])
    for name, module in list(sys.modules.items()):
        facts = getattr(module, "__dict__", {})
        if "." not in name and name[:1] != "_" and "-packages/" in str(facts.get("__file__")):
            version = facts.get("__version__")
            _note("library", name, version if isinstance(version, str) else "", facts["__file__"])
    if hasattr(sys.modules.get("torch"), "get_num_threads"):
        _note("threads", sys.modules["torch"].get_num_threads())


def watch() -> None:
    global _is_outermost
    forget()
    _is_outermost = "ARA_IN_PYTHON" not in os.environ
    os.environ["ARA_IN_PYTHON"] = "1"
    _note("watching")
    _watch_modules()
    _watch_torch_save()
    _watch_exit()
    atexit.register(_note_libraries)
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(_audit)


def _run_the_one_we_hide() -> None:
    others = [entry for entry in sys.path if not entry.endswith("/runner/worker/hook")]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if __name__ == "sitecustomize":
    _run_the_one_we_hide()
    if "ARA_WATCH" in os.environ:
        watch()
