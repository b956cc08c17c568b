"""`ara table`, `ara plot`, `ara results`, and the markers that take the same words."""

import csv
import subprocess
import sys

import pytest

from tests.harness import strict_json
from tests.report.hostile import rendered
from tests.report.programs import text_of_pdf
from tests.report.study import METHODS

WORDS = "beats test_acc --rows method --cols dataset --percent --digits 1"
TABLE = """\
| method | xor | ring |
|---|---:|---:|
| ours_v2 | **90.0 ± 3.1** | 80.0 ± 5.0 |
| R&amp;D 5% | 88.0 ± 3.0 | 79.0 ± 3.0 |
| =SUM(A1) | 70.0 ± 3.0 | 60.0 ± 3.0 |

test_acc in %: mean ± standard deviation over seeds 1-3. Bold: the highest, where it leads every other method\
 (paired t-test, p &lt; 0.05).
"""


def marker(words, holding=""):
    return f"<!-- ara:{words} -->{holding}<!-- /ara -->"


def filled(project, file, *markers):
    """What each marker comes to hold."""
    file.write_text("\n\n".join(marker(words) for words in markers))
    project.ara("sync", file)
    return [part.partition("-->")[2].strip() for part in file.read_text().split("<!-- /ara -->")[:-1]]


def test_the_command_and_the_marker_give_one_table(study, tmp_path):
    assert study.ara("table", *WORDS.split()).stdout == TABLE
    same, turned, losses, averaged, gaps = filled(
        study,
        tmp_path / "page.md",
        f"table {WORDS}",
        "table beats test_acc --rows dataset --cols method",
        "table beats val.loss size --where dataset=xor",
        "table beats test_acc --across dataset",
        "table beats norm",
    )
    assert same == TABLE.strip()
    assert "| xor | **0.900 ± 0.031** | 0.880 ± 0.030 | 0.700 ± 0.030 |" in turned and turned.count("**") == 2
    assert "| ours_v2 | **0.100 ± 0.031** | 10 |" in losses and "dataset=xor" in losses
    assert "| ours_v2 | 0.850 ± 0.04" in averaged and "averaged over dataset" in averaged
    assert "| =SUM(A1) | not finite | not finite |" in gaps and "**" not in gaps
    assert set(METHODS) <= set(rendered(same)[0])


def test_values_of_arms_and_margins(study, tmp_path):
    ours = "--where method=ours_v2 --where dataset=xor"
    wanted = {
        f"test_acc {ours}": "0.9",
        f"test_acc {ours} --percent --digits 1 --sd": "90.0 ± 3.1%",
        f"test_acc {ours} --percent --seeds": "90% (seeds 1-3)",
        f'test_acc {ours} --versus "method=R&D 5%" --digits 3': "0.020",
        "test_acc --where method=ours_v2 --across dataset": "0.85",
        "margin --versus 'method==SUM(A1)'": "0.2",
        "norm --where 'method==SUM(A1)' --where dataset=xor": "not finite",
    }
    found = filled(study, tmp_path / "page.md", *(f"value beats {words}" for words in wanted))
    assert found == list(wanted.values())


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("value beats test_acc --where method=ours_v2", "add --where dataset=xor"),
        ("value beats margin", "add --versus method="),
        ("table beats test_ac", "did you mean test_acc"),
        ("table beats test_acc --rows metod", "did you mean method"),
        ("table beats test_acc --where dataset=moon", "choose from xor ring"),
        ("table beats test_acc --rows method --cols method", "named twice"),
        ("table beats margin", "name its metric, test_acc"),
        ("table beats method", "is not a number"),
        ("table beats test_acc --percnt", "--percent"),
    ],
)
def test_wrong_words(study, tmp_path, words, said):
    (tmp_path / "page.md").write_text(marker(words))
    assert said in study.ara("sync", tmp_path / "page.md", code=2).text


def test_arms_share_their_seeds_and_a_doubtful_table_has_no_bold(own_study, tmp_path):
    ours = "value beats test_acc --where method=ours_v2 --where dataset=xor"
    own_study.ara("run", "beats", "--seeds", "4", code=None)
    table, value = filled(own_study, tmp_path / "page.md", f"table {WORDS}", ours)
    assert "**89.2" in table and "seeds 1-4" in table and value.endswith("(seeds 1-4)")
    own_study.ara("run", "beats", "--seeds", "6", "--where", "method=ours_v2", code=None)
    assert filled(own_study, tmp_path / "page.md", ours)[0].startswith(value.split()[0] + " ")
    own_study.edit("study.py", "print('edited')\n")
    done = own_study.ara("table", *WORDS.split())
    assert "These numbers do not stand: stale" in done.stdout and "**89.2" not in done.stdout
    assert "stale" in own_study.ara("table", *WORDS.split(), "--format", "csv").stdout
    own_study.ara("plot", "beats", "test_acc", "-o", tmp_path / "stale.pdf")
    assert "do not stand: stale" in text_of_pdf(tmp_path / "stale.pdf")


def test_a_spreadsheet_gets_numbers_and_no_formula(study, tmp_path):
    study.ara("table", *WORDS.split(), "-o", tmp_path / "table.csv")
    rows = list(csv.reader((tmp_path / "table.csv").read_text().splitlines()))
    assert rows[0] == ["method", "xor", "xor sd", "ring", "ring sd", "seeds"]
    assert rows[3] == ["'=SUM(A1)", "70.0", "3.0", "60.0", "3.0", "seeds 1-3"]


def test_an_ending_of_another_command_is_refused(study, tmp_path):
    assert "ara table" in study.ara("report", "-o", tmp_path / "table.tex", code=2).text
    assert "ara plot" in study.ara("table", "beats", "test_acc", "-o", tmp_path / "t.pdf", code=2).text
    assert not list(tmp_path.iterdir())


def test_a_figure_is_labelled_and_the_same_each_time(study, tmp_path):
    words = ("plot", "beats", "norm", "--x", "dataset", "--by", "method", "-o")
    study.ara(*words, tmp_path / "a.pdf")
    (tmp_path / "matplotlibrc").write_text("font.size: 30\nlines.linestyle: dotted\n")
    study.ara(*words, tmp_path / "b.pdf", env={"MATPLOTLIBRC": str(tmp_path), "TZ": "Asia/Tokyo"})
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()
    text = text_of_pdf(tmp_path / "a.pdf")
    for part in (*METHODS, "xor", "ring", "95% intervals", "seeds 1-3", "not finite"):
        assert part in text


def test_without_matplotlib_the_error_says_how_to_install_it(study, tmp_path):
    (tmp_path / "matplotlib.py").write_text("raise ImportError")
    env = {"PYTHONPATH": f"{tmp_path}:{study.env['PYTHONPATH']}"}
    refused = study.ara("plot", "beats", "test_acc", "-o", tmp_path / "f.png", code=2, env=env)
    assert "pip install matplotlib" in refused.text


def test_a_row_for_each_trial(study):
    rows = strict_json(study.ara("results", "--format", "json").stdout)
    assert len(rows) == 18 and all(row["counted"] for row in rows)
    (row,) = [row for row in rows if (row["method"], row["dataset"], row["seed"]) == ("=SUM(A1)", "xor", 2)]
    assert (row["claim"], row["test_acc"], row["norm"]) == ("beats", 0.7, "NaN")
    assert row["val.loss"] == pytest.approx(0.3)
    assert row["metrics.run"] == "mine" and row["run"] == study.runs("beats")[0]
    assert "metrics.method" not in row
    lines = list(csv.DictReader(study.ara("results", "old name").stdout.splitlines()))
    assert {line["method"] for line in lines} == {"ours_v2", "R&D 5%", "'=SUM(A1)"} and len(lines) == 18


def test_crashed_and_exploratory_trials_are_rows_too(project):
    project.claim(probe={"command": "{python} probe.py {lr}", "params": {"lr": 1}})
    project.scores(0.95, s2="crash")
    project.ara("run", "C", code=3)
    project.ara("run", "C", "--seeds", "1", "--set", "lr=2")
    rows = project.json("results")
    assert [(row["seed"], row["lr"], row.get("acc")) for row in rows] == [
        (1, 1, 0.95),
        (2, 1, None),
        (1, 2, 0.95),
    ]
    assert rows[0]["counted"] and not rows[2]["counted"] and "the probe broke" in rows[1]["problem"]


def test_from_python(study):
    script = f"""
import sys
import ara_cli
assert [name for name in sys.modules if name.startswith("ara_cli")] == ["ara_cli"]
import ara_cli.commands.sync
rows = ara_cli.results(root={str(study.root)!r})
print(len(rows), len(ara_cli.results("beats", root={str(study.root)!r})), rows[0]["test_acc"])
"""
    done = subprocess.run([sys.executable, "-c", script], env=study.env, capture_output=True, text=True)
    assert done.stdout == "18 18 0.869\n", done.stderr


def test_adopted_results_name_their_seeds_only_if_they_have_any(project):
    project.claim("REAL", probe=False)
    project.claim("NUMBERED", probe=False)
    project.write("real.csv", "seed,acc\n7,0.91\n8,0.93\n")
    project.write("a/summary.json", {"acc": 0.91, "huge": 10**400})
    project.write("b/summary.json", {"acc": 0.93, "huge": 1})
    project.ara("adopt", "REAL", "real.csv")
    project.ara("adopt", "NUMBERED", "a", "b")
    words = ("value REAL acc", "value NUMBERED acc", "value NUMBERED huge")
    found = filled(project, project.root / "page.md", *words)
    assert found == ["0.92 (seeds 7-8)", "0.92 (2 adopted results)", "not finite"]


def test_seeds_that_do_not_differ_earn_no_bold(project):
    project.write("fixed.py", "import sys; print({'acc': float(sys.argv[1])})")
    probe = {"command": "{python} fixed.py {level}", "matrix": {"level": [0.91, 0.99]}, "result": "stdout"}
    project.claim(probe=probe)
    project.ara("run", "C")
    table = project.ara("table", "C", "acc").stdout
    assert "| 0.99 | 0.990 |" in table and "seeds 1-2, which do not differ" in table and "**" not in table
