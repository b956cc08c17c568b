"""`ara sync`: keeps the numbers and tables of Markdown files and LaTeX papers equal to the evidence."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypedDict

from ara_cli.documents import ending, read_document, write_document
from ara_cli.errors import AraError
from ara_cli.planning.settle import settled_project
from ara_cli.project.entry import as_error
from ara_cli.project.measure import Measurer
from ara_cli.report import claim_tables, latex, markdown, markers, words
from ara_cli.report.arm_table import arm_table, as_grid
from ara_cli.report.grid import Grid
from ara_cli.report.paper import DEFINITIONS, Paper, read_paper
from ara_cli.report.value import quoted


class Synced(TypedDict):
    file: str
    markers: int
    outdated: list[int]  # the lines of the markers that differed from the evidence


class Outcome(NamedTuple):
    files: list[Synced]
    rewritten: dict[str, str]  # the new text of each file that is behind
    notes: list[str]


@contextmanager
def _at(file: str, line: int) -> Iterator[None]:
    try:
        yield
    except AraError as error:
        raise AraError(str(error), *error.hints, file=file, line=line) from None


def _grid(request: words.Table | words.Statuses, measure: Measurer) -> Grid:
    if isinstance(request, words.Table):
        return as_grid(arm_table(measure(request.numbers.claim), request))
    project = measure.project
    if project.problems and not request.claims:  # the table would lack that claim, and not say so
        raise as_error(project.problems[0])
    return claim_tables.statuses(project.summaries(project.select(request.claims, request.tags)))


def _in_markdown(request: words.Request, measure: Measurer) -> str | list[str]:
    if isinstance(request, words.Value):
        return markdown.value(quoted(measure(request.numbers.claim), request))
    if isinstance(request, words.Checks):
        return markdown.checks_block(measure(request.claim).claim)
    return markdown.grid_lines(_grid(request, measure))


def _in_latex(request: words.Request, measure: Measurer) -> latex.Filling:
    if isinstance(request, words.Value):
        return latex.value(quoted(measure(request.numbers.claim), request))
    if isinstance(request, words.Checks):
        return latex.checks_block(measure(request.claim).claim)
    return latex.block(_grid(request, measure))


def _sync_markdown(file: str, measure: Measurer, outcome: Outcome) -> None:
    source = read_document(file)
    fillings = []
    for marker in markers.find(source, file):
        with _at(file, marker.line):
            request = words.parse(marker.kind, marker.arguments.replace("\\|", "|"))
            fillings.append((marker, markers.laid_out(marker, _in_markdown(request, measure))))
    outdated = [marker.line for marker, content in fillings if source[marker.start : marker.end] != content]
    outcome.files.append(Synced(file=file, markers=len(fillings), outdated=outdated))
    if outdated:
        outcome.rewritten[file] = markers.filled(source, fillings)


def _written_before(target: str) -> str:
    if not os.path.exists(target):
        return ""
    text = read_document(target).removeprefix("\ufeff").replace("\r\n", "\n")
    if text.strip() and latex.HEADER not in text:
        raise AraError("was not written by ara, which would overwrite it", "rename it", file=target)
    return text


def _with_earlier_papers(named: list[Paper], folder: str, before: str) -> list[Paper]:
    """A paper and its supplement share one ara.tex, and syncing one must not undefine the other's numbers."""
    papers = {os.path.basename(paper.file): paper for paper in named}
    for name in latex.papers_in(before):
        path = os.path.normpath(os.path.join(folder, name))
        if name not in papers and os.path.isfile(path):
            papers[name] = read_paper(path)
    return list(papers.values())


def _sync_papers(named: list[Paper], measure: Measurer, outcome: Outcome) -> None:
    """Those of one folder."""
    folder = os.path.dirname(named[0].file)
    target = os.path.join(folder, DEFINITIONS)
    before = _written_before(target)
    papers = _with_earlier_papers(named, folder, before)
    fillings: dict[str, latex.Filling] = {}
    files: dict[str, Synced] = {}
    for paper in papers:
        files.setdefault(paper.file, Synced(file=paper.file, markers=0, outdated=[]))
        if paper.uses and not paper.loads_definitions:
            outcome.notes.append(f"{paper.file} must load its numbers: put  \\input{{ara}}  in its preamble")
    for use in dict.fromkeys(use for paper in papers for use in paper.uses):
        if use.words not in fillings:
            kind, _, arguments = use.plain_words.strip().partition(" ")
            with _at(use.file, use.line):
                fillings[use.words] = _in_latex(words.parse(kind, arguments), measure)
        synced = files.setdefault(use.file, Synced(file=use.file, markers=0, outdated=[]))
        synced["markers"] += 1
        if f"\n{latex.definition(use.words, fillings[use.words])}\n" not in before:
            synced["outdated"].append(use.line)
    text = latex.definitions([os.path.basename(paper.file) for paper in papers], fillings)
    if text != before:
        outcome.rewritten[target] = text
        if not any(synced["outdated"] for synced in files.values()):  # it has a number too many, say
            files[target] = Synced(file=target, markers=0, outdated=[1])
    outcome.files.extend(files.values())


def _papers_by_folder(files: Sequence[str]) -> list[list[Paper]]:
    """`ara sync *.tex` names ara.tex and the sections too, and those are no papers."""
    by_path = {os.path.realpath(file): file for file in files if os.path.basename(file) != DEFINITIONS}
    if files and not by_path:
        raise AraError("holds the numbers of a paper", "name the paper itself", file=files[0])
    papers = {path: read_paper(file) for path, file in by_path.items()}
    folders: dict[str, list[Paper]] = {}
    for path, paper in papers.items():
        if not any(paper.files < other.files for other in papers.values()):
            folders.setdefault(os.path.dirname(path), []).append(paper)
    return list(folders.values())


def sync(start: str, files: Sequence[str], check: bool) -> Outcome:
    """Writes nothing unless every marker of every file can be filled."""
    measure = Measurer(settled_project(start, cached=not check))
    outcome = Outcome([], {}, [])
    latex_files = [file for file in files if ending(file) in ("tex", "ltx")]
    for file in dict.fromkeys(files):
        if file not in latex_files:
            _sync_markdown(file, measure, outcome)
    for papers in _papers_by_folder(latex_files):
        _sync_papers(papers, measure, outcome)
    if not check:
        for file, text in outcome.rewritten.items():
            write_document(file, text)
    return outcome
