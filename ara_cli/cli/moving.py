"""Commands that bring existing work in, and carry claims out."""

import shlex
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ara_cli.cli.options import HERE, Id, Json
from ara_cli.cli.outcome import finish
from ara_cli.errors import AraError
from ara_cli.report import console, table
from ara_cli.views.wording import plural

if TYPE_CHECKING:
    from ara_cli.interop.found import Options


def new(
    claim: Annotated[str, typer.Argument(metavar="ID", help="The new claim's id; with --from, any claim's.")],
    command: Annotated[
        str | None, typer.Option(metavar="CMD", help="The command that runs one seed.")
    ] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar="RESULT", help="List the metrics of this result file.")
    ] = None,
    statement: Annotated[str | None, typer.Option(metavar="TEXT", help="What you claim.")] = None,
    as_json: Json = False,
) -> None:
    """Write a commented spec."""
    from ara_cli.commands.new import new
    from ara_cli.report.runs import metric_lines

    made = new(HERE, claim, statement, command, source, console.note)
    if as_json:
        console.emit_json(made)
        return
    if not made["written"]:
        lines = [f"{made['file']} is left as it is. Paste under its `checks:` those that you need:"]
        console.emit(map(console.plain, [*lines, *(f"  {line}" for line in made["checks"])]))
        return
    name = shlex.quote(made["id"])
    then = f"ara adopt {name} {shlex.quote(source)}" if source and not command else f"ara run {name}"
    lines = [f"wrote {made['file']}", *metric_lines(made["metrics"]), f"next: add its checks, then  {then}"]
    console.emit(map(console.plain, lines))


def adopt(
    claim: Id = "",
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH", help="Result files, folders, tables or MLflow stores."),
    ] = None,
    rows: Annotated[
        str | None, typer.Option(metavar="JMESPATH", help="Split each file into these seeds.")
    ] = None,
    seed_from: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="The field or column that holds the seed, or `folder`."),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Leave out these paths or runs.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Take a result that names another claim.")] = False,
    explore: Annotated[
        bool, typer.Option("--explore", help="Keep the results without counting them.")
    ] = False,
    folder: Annotated[
        str | None, typer.Option("--scan", metavar="DIR", help="Match every result below DIR to its claim.")
    ] = None,
    checks_from: Annotated[
        list[str] | None, typer.Option(metavar="KEY", help="With --scan: where results hold their own gates.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="With --scan: list, and write nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Copy existing results in, and judge them."""
    from ara_cli.interop.found import Options

    options = Options(rows, seed_from, exclude or (), force, explore)
    if folder is not None:
        if claim or paths:
            raise AraError("--scan takes no ID or PATH", "it finds each result's claim by itself")
        _scan(folder, options, checks_from or [], dry_run, as_json)
        return
    if dry_run or checks_from:
        raise AraError(
            "--dry-run and --checks-from go with --scan", "to look without counting, pass  --explore"
        )
    if not claim or not paths:
        raise AraError("name a claim and its results", "ara adopt ID PATH...  or  ara adopt --scan DIR")
    from ara_cli.commands.adopt import adopt

    finish(adopt(HERE, claim, paths, options, console.note), as_json, "")


def _scan(folder: str, options: "Options", gate_keys: list[str], dry_run: bool, as_json: bool) -> None:
    from ara_cli.commands.scan import scan
    from ara_cli.report.scan import scan_lines

    done = scan(HERE, folder, options, gate_keys, dry_run, console.note)
    if as_json:
        console.emit_json(done)
    else:
        console.emit(map(console.plain, scan_lines(done)))


def import_(
    paths: Annotated[
        list[str], typer.Argument(metavar="FILE", help="Markdown registries, or the folder of an artifact.")
    ],
    prefix: Annotated[
        str, typer.Option(metavar="TEXT", help="Put this before each id, where registries share ids.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Write a spec for each claim of a Markdown registry or an Agent-Native Research Artifact."""
    from ara_cli.commands.importing import import_claims

    done = import_claims(HERE, paths, prefix, console.note)
    if as_json:
        console.emit_json(done)
        return
    console.emit(table.problem_lines(done["remarks"], colour=False), sys.stderr)
    added, existing = len(done["added"]), len(done["existing"])
    lines = [f"read {plural(done['rows'], 'row')}: {plural(added, 'claim')} added, {existing:,} here already"]
    if added:
        lines.append("next: each is open until it has checks and results; try  ara adopt --scan . --dry-run")
    console.emit(lines)


def export(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    as_json: Json = False,
) -> None:
    """Write the claims and their results as an Agent-Native Research Artifact."""
    from ara_cli.commands.export import export

    done = export(HERE, folder)
    if as_json:
        console.emit_json(done)
        return
    lines = [f"wrote {plural(len(done['files']), 'file')} to {folder}", "left for you to write:"]
    console.emit(map(console.plain, [*lines, *(f"  {task}" for task in done["left_to_write"])]))
