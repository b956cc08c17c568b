"""What a probe's Python files show without being run."""

import ast
import functools
import sys
import warnings
from pathlib import Path, PurePosixPath

# Worth importing once, and known to read nothing at import that differs from trial to trial.
_HEAVY = ("torch", "torchvision", "numpy", "scipy", "pandas", "sklearn")
# Known to leave those alone, so it makes no difference that they now come second.
_HARMLESS = (
    *("click", "typer", "tyro", "fire", "hydra", "omegaconf", "pydantic", "yaml"),
    *("tqdm", "rich", "matplotlib", "PIL", "einops", "typing_extensions"),
)
_ACTIVE = (ast.Call, ast.Attribute, ast.Subscript)

Files = dict[str, str]  # the path of each of a probe's files, by its name in the project


@functools.cache
def content_of(path: str) -> bytes:
    return Path(path).read_bytes()


@functools.cache
def _statements(path: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(content_of(path)).body
    except (SyntaxError, ValueError, RecursionError):
        return []


def module_file(module: str, files: Files) -> str | None:
    """Its name in the project, if only one file can be that module."""
    stem = module.replace(".", "/")
    endings = (f"/{stem}.py", f"/{stem}/__init__.py")
    names = [name for name in files if f"/{name}".endswith(endings)]
    return names[0] if len(names) == 1 else None


def arguments_of(function: str, files: Files) -> list[str] | None:
    """The names that it takes. None if it takes any, or if only running it would tell."""
    module, _, name = function.partition(":")
    file = module_file(module, files)
    if file is None:
        return None
    statements = _statements(files[file])
    definitions = [each for each in statements if isinstance(each, ast.FunctionDef) and each.name == name]
    if len(definitions) != 1 or definitions[0].decorator_list or definitions[0].args.kwarg:
        return None
    for node in ast.walk(ast.Module(statements, [])):
        if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store):
            return None  # such as  main = wrapped(main)
    return [argument.arg for argument in (*definitions[0].args.args, *definitions[0].args.kwonlyargs)]


def _is_inert(statement: ast.stmt) -> bool:
    """Whether running it can change nothing outside its own module."""
    if isinstance(statement, ast.FunctionDef):
        parts = [*statement.args.defaults, *filter(None, statement.args.kw_defaults)]
        return not statement.decorator_list and not any(_acts(part) for part in parts)
    return isinstance(statement, ast.Expr | ast.Assign | ast.Pass) and not _acts(statement)


def _acts(node: ast.AST) -> bool:
    return any(isinstance(each, _ACTIVE) for each in ast.walk(node))


class _LeadingImports:
    """Follows a program while it only imports. After that it may set what a library reads on import."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.libraries: list[str] = []
        self.entered: set[str] = set()

    def through_file(self, name: str) -> bool:
        """Whether it can be followed to its end."""
        if name in self.entered:
            return True
        self.entered.add(name)
        return all(self._through_statement(statement, name) for statement in _statements(self.files[name]))

    def _through_statement(self, statement: ast.stmt, file: str) -> bool:
        if isinstance(statement, ast.Import):
            return all(self.through_module(alias.name) for alias in statement.names)
        if not isinstance(statement, ast.ImportFrom):
            return _is_inert(statement)
        package = PurePosixPath(file).parts[: -statement.level] if statement.level else ()
        module = ".".join([*package, *filter(None, [statement.module])])
        submodules = [f"{module}.{alias.name}" for alias in statement.names]
        own = [name for name in submodules if module_file(name, self.files)]
        return all(map(self.through_module, [module, *own]))

    def through_module(self, module: str) -> bool:
        parts = module.split(".")
        own = [module_file(".".join(parts[: count + 1]), self.files) for count in range(len(parts))]
        if any(own):
            return all(self.through_file(name) for name in own if name)
        if parts[0] in _HEAVY:
            self.libraries.append(module)
        return parts[0] in (*_HEAVY, *_HARMLESS) or parts[0] in sys.stdlib_module_names


def leading_libraries(entry: str, files: Files, is_module: bool) -> list[str]:
    """The heavy libraries that a script or a module imports before it does anything else, in that order."""
    imports = _LeadingImports(files)
    if is_module:
        imports.through_module(entry)
    elif entry in files:
        imports.through_file(entry)
    return list(dict.fromkeys(imports.libraries))
