"""LaTeX papers, compiled by pdflatex and read back from the PDF."""

import shutil
import subprocess

import pytest

from ara_cli.errors import AraError
from ara_cli.report.paper import read_paper
from tests.report.hostile import HOSTILE
from tests.report.programs import program, text_of_pdf

PAPER = r"""\documentclass{article}
\usepackage{graphicx}
\usepackage{hyperref}
\input{ara}
\begin{document}
\tableofcontents
\section{It is \ara{value beats status}}
% \ara{value no such claim}
Ours reaches \ara{value beats test_acc --where method=ours_v2 % the new one
    --where dataset=xor --percent --digits 1} against
$a = \ara{value beats test_acc --where "method=R&D 5\%" --where dataset=xor}$ before.
Written \verb|\ara{value ID METRIC}|.
\input{sections/results}
\end{document}
"""
RESULTS = r"""\begin{table}[h]\centering
\caption{A loss of \ara{value beats test_acc --where "method==SUM(A1)" --where dataset=xor
  --versus method=ours_v2 --digits 2}.}
\ara{table beats test_acc --rows method --cols dataset --percent --digits 1}
\end{table}
\begin{table}[h]\centering\input{table}\end{table}
\includegraphics{figure}
"""


def compiled(folder, tmp_path):
    """In a copy, away from the project, with no ara to be found and no way to start a program."""
    pdflatex = program("pdflatex")
    copy = shutil.copytree(folder, tmp_path / "elsewhere", dirs_exist_ok=True)
    for _ in range(2):
        done = subprocess.run(
            [pdflatex, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"],
            cwd=copy,
            env={"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)},
            capture_output=True,
        )
        assert done.returncode == 0, done.stdout.decode(errors="replace")
    return text_of_pdf(copy / "paper.pdf")


def test_the_numbers_can_be_read_back_from_the_pdf(own_study, tmp_path):
    project, folder = own_study, own_study.root / "paper"
    project.write("paper/paper.tex", PAPER)
    project.write("paper/sections/results.tex", RESULTS.replace("\n", "\r\n").encode())
    project.ara("table", "beats", "val.loss", "--digits", "2", "-o", "paper/table.tex")
    project.ara("plot", "beats", "test_acc", "--x", "dataset", "-o", "paper/figure.pdf")
    project.ara("sync", "--check", "paper/paper.tex", code=1)
    assert not (folder / "ara.tex").exists()
    assert "5 markers in step" in project.ara("sync", "paper/paper.tex").text
    project.ara("sync", "--check", "paper.tex", "ara.tex", "sections/results.tex", cwd=folder)
    text = compiled(folder, tmp_path)
    for part in (
        "It is pilot_pass",
        "Ours reaches 90.0% against a = 0.88 before.",
        "A loss of −0.20.",
        "ours_v2 90.0 ± 3.1 80.0 ± 5.0 R&D 5% 88.0 ± 3.0 79.0 ± 3.0 =SUM(A1) 70.0 ± 3.0",
        "ours_v2 0.10 ± 0.03 0.20 ± 0.05",
        "test_acc in %: mean ± standard deviation over seeds 1-3.",
    ):
        assert part in text
    assert "stale" not in text and "??" not in text

    project.edit("study.py", "print('edited')\n")
    assert "paper.tex:7 differs" in project.ara("sync", "--check", "paper/paper.tex", code=1).text
    project.ara("sync", "paper/paper.tex")
    project.write("paper/paper.tex", PAPER.replace("before.", r"before. New: \ara{value beats size}."))
    text = compiled(folder, tmp_path)
    for part in ("90.0% [stale] against a = 0.88 [stale]", "These numbers do not stand: stale", "New: ??."):
        assert part in text


def test_hostile_text_stays_text(project, tmp_path):
    words = HOSTILE.replace("\n", " ").replace("\x1b", "") + r" \input{x} $^ -- α ≥"
    project.claim("C", [{"name": "[a] *b", "metric": "acc", "min": 0.9}], statement=words, seeds=[1])
    project.ara("run", "C")
    body = r"\input{ara}\ara{status}\par\ara{checks C}"
    project.write("paper/paper.tex", rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    project.ara("sync", "paper/paper.tex")
    text = compiled(project.root / "paper", tmp_path)
    for part in ("<script>", "a|b", "&amp;", "100%", "{{", r"\input{x}", "--", "α", "[a] *b", "≥ 0.9"):
        assert part in text


def test_two_papers_share_one_file_of_numbers(lab, tmp_path):
    (tmp_path / "paper.tex").write_text(r"\input{ara}\ara{value GOOD acc}")
    (tmp_path / "appendix.tex").write_text(r"\ara{value GOOD tiny}")
    lab.ara("sync", tmp_path / "paper.tex")
    assert r"\input{ara}" in lab.ara("sync", tmp_path / "appendix.tex").stderr
    numbers = (tmp_path / "ara.tex").read_text()
    assert r"{value GOOD acc}{0.96}% seeds 1-2" in numbers and r"\times10^{-12}" in numbers
    (tmp_path / "appendix.tex").write_text("\n" + r"\ara{valu GOOD tiny}")
    error = lab.ara("sync", tmp_path / "paper.tex", code=2).text
    assert "appendix.tex:2" in error and "did you mean value" in error
    assert (tmp_path / "ara.tex").read_text() == numbers


def test_a_file_of_the_authors_is_not_overwritten(lab, tmp_path):
    (tmp_path / "paper.tex").write_text(r"\ara{value GOOD acc}")
    (tmp_path / "ara.tex").write_text("A section about ara.")
    assert "rename it" in lab.ara("sync", tmp_path / "paper.tex", code=2).text
    assert (tmp_path / "ara.tex").read_text() == "A section about ara."


def test_what_is_read_of_a_paper(tmp_path):
    (tmp_path / "parts").mkdir()
    files = {
        "paper.tex": "\ufeff\\input glyphtounicode \\include{one}\\import{parts/}{two}\\arabic{page}\n"
        "\\begin{verbatim}\\ara{no}\\end{verbatim} 5\\% \\ara{a\\_b} \\\\% \\ara{no}\n%\\input{unused}",
        "one.tex": "\\input{paper}\n\n\\ara {one}",
        "unused.tex": "\\ara{no}",
        "parts/two.tex": "\\input{three.tex}",
        "parts/three.tex": "\\ara{th%\n   ree  {x}}",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    uses = read_paper(str(tmp_path / "paper.tex")).uses
    assert [(use.plain_words, use.line) for use in uses] == [("one", 3), ("three {x}", 1), ("a_b", 2)]


@pytest.mark.parametrize(
    ("text", "said"), [(r"\ara{value C 5% x}", "not closed"), (r"\def\a#1{\ara{value C #1}}", "macro")]
)
def test_words_that_tex_would_change_are_refused(tmp_path, text, said):
    (tmp_path / "paper.tex").write_text(text)
    with pytest.raises(AraError, match=said):
        read_paper(str(tmp_path / "paper.tex"))
