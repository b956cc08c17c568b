"""Finds the command, and turns expected errors into a message and an exit code."""

import importlib
import io
import os
import signal
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from ara_cli.errors import AraError
from ara_cli.report import console
from ara_cli.version import VERSION

# Each command's module, in the order of --help. Only the command that is called gets imported and built.
_MODULES = {
    "authoring": ("init", "register", "schema"),
    "running": ("run", "replicate", "recheck"),
    "hosts": ("collect", "logs", "cancel", "hosts"),
    "looking": ("status", "show", "stats", "gate"),
    "code": ("diff",),
    "deciding": ("downgrade", "reinstate", "amend", "freeze", "note"),
    "keeping": ("restore", "redact"),
    "papers": ("table", "plot", "results"),
    "sharing": ("report", "sync"),
    "moving": ("new", "adopt", "import", "export"),
}
_COMMANDS = {name: module for module, names in _MODULES.items() for name in names}


def _tidied(params: list[Any]) -> list[Any]:
    """Or --help would show flags as taking a <bool>."""
    for param in params:
        if getattr(param, "is_flag", False):
            param.metavar = ""
    return params


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _tidied(super().get_params(ctx))


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _COMMANDS:
            self.commands = dict.fromkeys(_COMMANDS, self)  # for typer's "did you mean"
            return None
        module = importlib.import_module(f"ara_cli.cli.{_COMMANDS[cmd_name]}")
        function = getattr(module, cmd_name, None) or getattr(module, f"{cmd_name}_")
        single = typer.Typer(add_completion=False, rich_markup_mode="markdown")
        single.command(cmd_name, cls=_Command, rich_help_panel=_COMMANDS[cmd_name].capitalize())(function)
        return typer.main.get_command(single)

    def get_params(self, ctx: Any) -> list[Any]:
        return _tidied(super().get_params(ctx))


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ara {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    folder: Annotated[str, typer.Option("-C", metavar="DIR", help="Work as if started in this folder.")] = "",
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Keeps research claims honest: a claim's status is computed from its evidence."""
    if folder:
        try:
            os.chdir(folder)
        except OSError as error:
            raise AraError(f"-C {folder}: {error.strerror}") from None


def _fail(error: AraError, code: int) -> None:
    console.emit_error(error)
    if "--json" in sys.argv:
        console.emit_json(
            {
                "error": {
                    "message": error.message,
                    "file": error.file,
                    "line": error.line,
                    "hints": error.hints,
                }
            }
        )
    sys.exit(code)


def run_command() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except AraError as error:
        _fail(error, error.exit_code)
    except OSError as error:  # a full disk, or a folder that cannot be written
        cause = AraError(
            error.strerror or str(error), "mend that; finished seeds are kept", file=str(error.filename or "")
        )
        _fail(cause, 3)
