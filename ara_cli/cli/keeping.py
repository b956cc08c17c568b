"""Commands that look after evidence."""

import sys
from typing import Annotated

import typer

from ara_cli.cli.options import HERE, Ids, Json
from ara_cli.commands import redact as redacting
from ara_cli.commands import restore as restoring
from ara_cli.errors import AraError
from ara_cli.report import console, table
from ara_cli.views.wording import listing, plural

_MOST_LINES = 20


def _say(lines: list[str]) -> None:
    console.emit(map(console.plain, lines))


def _print_restored(done: restoring.Restored) -> None:
    lines = [f"restored {damage.file}" for damage in done.mended[:_MOST_LINES]]
    if len(done.mended) > _MOST_LINES:
        lines.append(f"and {len(done.mended) - _MOST_LINES} more")
    if done.code:
        lines.append(f"restored {plural(done.code, 'file')} of kept code")
    if lines:
        lines.append("commit evidence/ to keep it")
    lines += [f"no copy: {damage.file} {damage.problem}" for damage in done.beyond_repair[:_MOST_LINES]]
    if done.beyond_repair:
        lines.append("a copy lasts until git has the file, so look there:  git log --all --stat -- evidence")
    _say(lines or ["nothing has vanished, and nothing was altered"])
    if done.claims:
        console.emit(["", *table.claim_lines(done.claims)])


def _restore_evidence(claim: str | None, as_json: bool) -> None:
    done = restoring.restore(HERE, claim)
    if as_json:
        restored = [damage.file for damage in done.mended]
        damaged = [damage.file for damage in done.beyond_repair]
        console.emit_json({"restored": restored, "damaged": damaged, "claims": done.claims})
    else:
        _print_restored(done)
    if done.beyond_repair:
        raise typer.Exit(1)


def _restore_code(claim: str, run: str, folder: str, as_json: bool) -> None:
    written = restoring.write_code(HERE, claim, run, folder)
    if as_json:
        console.emit_json(written._asdict())
        return
    _say([f"wrote {plural(len(written.files), 'file')} of run {written.run} to {folder}"])
    if written.not_kept:
        why = "data, large, git-ignored, outside the project, or with a credential"
        _say([f"not kept ({why}): {listing(written.not_kept, _MOST_LINES)}"])


def restore(
    claim: Annotated[str | None, typer.Argument(metavar="ID", help="The default is every claim.")] = None,
    run: Annotated[str | None, typer.Argument(metavar="RUN", help="A run's id, or a part of it.")] = None,
    to: Annotated[str | None, typer.Option(metavar="DIR", help="A new folder for that run's code.")] = None,
    as_json: Json = False,
) -> None:
    """Bring back evidence that vanished before it was committed, or write out the code of a run."""
    if claim and run and to:
        _restore_code(claim, run, to, as_json)
    elif run is None and to is None:
        _restore_evidence(claim, as_json)
    else:
        raise AraError(
            "to write out a run's code, type  ara restore ID RUN --to DIR", "ara show ID  lists its runs"
        )


def _read_secret() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Secret", hide_input=True, err=True)).strip()
    return sys.stdin.buffer.read().decode("utf-8-sig", errors="surrogateescape").strip()


def _print_redacted(done: redacting.Redacted) -> None:
    lines = [f"{claim}: rewrote {plural(len(files), 'file')}" for claim, files in done.files.items()]
    if done.code:
        lines.append(f"removed {plural(done.code, 'file')} of kept code")
    if lines:
        lines.append("no status changed, and the history says so. Commit evidence/")
        lines.append("earlier commits and reports still hold the secret: revoke it")
    if done.left:
        lines.append(f"still there, in a name, a check or a damaged record: {listing(done.left, 3)}")
    _say(lines or ["no secret was found; to name one, pass --stdin"])


def redact(
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. It goes into the claim's history.")],
    ids: Ids = None,
    stdin: Annotated[
        bool, typer.Option("--stdin", help="Read the secret from stdin. On a terminal, ask for it.")
    ] = False,
    home: Annotated[bool, typer.Option("--home", help="Also write your home folder as `~`.")] = False,
    as_json: Json = False,
) -> None:
    """Take a secret out of the evidence. No status changes."""
    done = redacting.redact(HERE, ids or [], _read_secret() if stdin else None, home, reason)
    if as_json:
        console.emit_json(done._asdict())
    else:
        _print_redacted(done)
    if done.left:
        raise typer.Exit(1)
