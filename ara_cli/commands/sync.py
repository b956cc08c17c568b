"""`ara sync`: keeps marked tables and numbers in Markdown equal to the evidence."""

import re
import shlex
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypedDict

from ara_cli.documents import read_document, write_document
from ara_cli.errors import AraError
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.stats import centre
from ara_cli.project.index import Project, as_error, open_project
from ara_cli.report import markdown, markers, standing
from ara_cli.results.metrics import NoMatch, Unusable, lookup, nearest_paths, require_usable
from ara_cli.views import wording
from ara_cli.views.view import Detail

Look = Callable[[str], tuple[Judgement, Detail]]

_QUOTED = r"""'[^']*'|"[^"]*\""""


class Synced(TypedDict):
    file: str
    markers: int
    outdated: list[int]  # the lines of the markers that differed from the evidence


def _usable(value: Any, metric: str) -> Any:
    if isinstance(value, dict) or value == []:
        raise NoMatch(f"'{metric}' is not one value")
    if isinstance(value, list):
        items = [_usable(item, metric) for item in value]
        return items[0] if len(items) == 1 else items
    require_usable(value, metric)
    return value


def _mean(judgement: Judgement, metric: str) -> str:
    seeds = judgement.table.seeds.values()
    results = [seed.attempt.result for seed in seeds if seed.attempt and seed.readings]
    values = []
    for result in results:
        try:
            values.append(_usable(lookup(result, metric), metric))
        except Unusable:
            return "not finite"
        except NoMatch as problem:
            raise AraError(
                f"{judgement.claim.id}: {problem} in the result, and no check has that name",
                f"did you mean  {'  '.join(nearest_paths(result, metric))}",
            ) from None
    middle, sd = centre(values)
    return "differs by seed" if sd is None and any(v != middle for v in values) else wording.against(middle)


def _value(arguments: str, look: Look) -> str:
    # Not split as a shell would: a metric path has quotes of its own.
    words = re.fullmatch(rf"({_QUOTED}|\S+)\s+(.+)", arguments.replace("\\|", "|"))
    if not words:
        raise AraError("ara:value takes a claim and a metric", "write  <!-- ara:value ID METRIC -->")
    name, metric = (word[1:-1] if re.fullmatch(_QUOTED, word) else word for word in words.groups())
    judgement, claim = look(name)
    if metric == "status":
        return standing.standing(claim)
    checks = [check for check in claim["checks"] if check["name"] == metric]
    checks += [check for check in claim["checks"] if check["metric"] == metric and not check["minus"]]
    value = (wording.measured(checks[0]) if checks else _mean(judgement, metric)) or "no result"
    caveats = standing.caveats(claim)
    return f"{value} ({', '.join(caveats)})" if caveats else value


def _status_table(words: list[str], project: Project) -> list[str]:
    names, tags = [], []
    rest = iter(words)
    for word in rest:
        if word.partition("=")[0] == "--tag":
            tags.append(word.partition("=")[2] or next(rest, ""))
        else:
            names.append(word)
    if project.problems and not names:  # the table would lack that claim, and not say so
        raise as_error(project.problems[0])
    return markdown.status_table(project.summaries(project.select(names, tags)))


def _content(marker: markers.Marker, project: Project, look: Look) -> str | list[str]:
    if marker.kind == "value":
        return markdown.text(_value(marker.arguments, look))
    try:
        words = shlex.split(marker.arguments)
    except ValueError:
        raise AraError(
            "a quote is not closed", "close it, or put the id in the other kind of quotes"
        ) from None
    if marker.kind == "status":
        return _status_table(words, project)
    if len(words) != 1:
        raise AraError("ara:checks takes one claim", "write  <!-- ara:checks ID -->")
    return markdown.checks_block(look(words[0])[1])


def sync(start: str, files: Sequence[str], check: bool) -> list[Synced]:
    """Writes nothing unless every marker of every file can be filled."""
    project = open_project(start, cached=not check)

    @cache
    def look(name: str) -> tuple[Judgement, Detail]:
        head = project.find(name)
        judgement = project.judge(head)
        return judgement, project.details([head], [judgement])[0]

    synced, rewritten = [], {}
    for file in dict.fromkeys(files):
        source = read_document(file)
        fillings = []
        for marker in markers.find(source, file):
            try:
                fillings.append((marker, markers.laid_out(marker, _content(marker, project, look))))
            except AraError as error:
                raise AraError(str(error), *error.hints, file=file, line=marker.line) from None
        outdated = [
            marker.line for marker, content in fillings if source[marker.start : marker.end] != content
        ]
        synced.append(Synced(file=file, markers=len(fillings), outdated=outdated))
        if outdated and not check:
            rewritten[file] = markers.filled(source, fillings)
    for file, text in rewritten.items():
        write_document(file, text)
    return synced
