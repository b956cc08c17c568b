"""Each reader, on files as frameworks write them and as people save them."""

import json
import math
import random
import tracemalloc

import pytest

from ara_cli.errors import AraError
from ara_cli.model.criteria import ResultSource
from ara_cli.model.trial import NoMatch, NotFinite, Unusable
from ara_cli.portable.formats import printed
from ara_cli.readers.files import parsed, read_content
from ara_cli.readers.histories import histories
from ara_cli.readers.metrics import nearest_paths, paths, require_usable
from ara_cli.readers.stored import in_memory
from tests.readers.events import write_events

TABLE = "epoch,loss,val acc\n0,1.5,\n0,,0.5\n1,0.25,\n"
ROWS = [{"epoch": 0, "loss": 1.5}, {"epoch": 0, "val acc": 0.5}, {"epoch": 1, "loss": 0.25}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
LOG = {"epoch": 1, "loss": 0.25, "val acc": 0.5, "history": ROWS}
STDOUT = ResultSource(path="stdout")


@pytest.fixture
def read(tmp_path):
    def read(name, content, source=None):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return parsed(read_content([path], source), path)

    return read


SAVED = {
    "clean.csv": TABLE,
    "tabs.tsv": TABLE.replace(",", "\t"),
    "tabs.csv": TABLE.replace(",", "\t"),
    "semicolons.csv": TABLE.replace(",", ";"),
    "windows.CSV": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "padded.csv": "   " + TABLE.replace(",", " ,   "),
    "empty rows.csv": "\n,,\n" + TABLE.replace("\n", "\n\n,,\n"),
    "comment.csv": '#{"t_start": 16.5, "env": "a", "b": 1, "c": 2}\n' + TABLE + "# done\n",
    "title.csv": "Results of Monday\n\n" + TABLE,
    "wide title.csv": "Results,,\n" + TABLE,
    "numpy.csv": "# " + TABLE,
    "resumed.csv": TABLE.replace("1,0.25", "epoch,loss,val acc\n1,0.25"),
    "trimmed.csv": TABLE.replace(",\n", "\n"),
    "clean.jsonl": LINES,
    "windows.jsonl": "\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n"),
    "titled.jsonl": "Results of Monday\n# a comment\n" + LINES,
    "metrics.json": LINES,
    "slurm-1.out": "starting\n" + LINES.replace("{", "INFO {") + "bye\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_a_log_reads_the_same_however_it_was_saved(read, name):
    assert read(name, SAVED[name]).load() == LOG


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "step;acc\n1;0,93\n", "line 2 has 0,93, with a decimal comma"),
        ("a.csv", "step;loss;acc\n1;0,9;0,55\n2;0,45;0,71\n", "line 3 has 0,71, with a decimal comma"),
        ("a.tsv", "loss\tacc\n0,9\t0,55\n0,45\t0,71\n", "line 3 has 0,71, with a decimal comma"),
        ("a.csv", 'step,acc\n1,"1,234.5"\n', "thousands separator"),
        ("a.csv", "loss;acc\n0,5;1.234\n", "line 2 has 1.234"),
        ("a.csv", "step,acc\n1,0,93\n", "3 cells under 2 names"),
        ("a.csv", "acc\n0,93\n", "decimal comma"),
        ("a.csv", "acc,acc\n0.1,0.9\n", "two columns"),
        ("a.csv", "step,loss,acc\n1,2,0.9\n2,1", "cut short"),
        ("a.csv", "1,0.9\n2,0.8\n", "row of column names"),
        ("a.csv", "step,acc\n", "no values"),
        ("a.csv", "step,acc\n1,0.9\n".encode("utf-16"), "UTF-8"),
        ("a.jsonl", '{"acc": 0.9}\n{"ac', "cut short"),
        ("a.jsonl", '{"acc": 0.9}\n{"acc": oops}\n{"done": true}\n', "oops"),
    ],
)
def test_what_is_ambiguous_gives_its_cause_and_no_number(read, name, content, cause):
    with pytest.raises((AraError, Unusable), match=cause):
        read(name, content).value("acc")


def test_an_unreadable_cell_that_no_check_reads_is_harmless(read):
    assert read("a.csv", 'layers,acc\n"64,64",0.9\n').value("acc") == 0.9


def test_an_empty_cell_is_skipped_and_a_nan_is_not(read):
    log = read("a.csv", "step,loss,acc\n0,1e24,0.5\n1,nan,\n")
    assert log.value("acc") == 0.5
    with pytest.raises(NotFinite):
        require_usable(log.value("loss"), "loss")
    with pytest.raises(NotFinite):
        log.value("min(history[*].loss)")


def test_paths_over_the_rows(read):
    log = read("monitor.csv", "r,l\n" + "".join(f"{-n}.0,{n}\n" for n in range(500)))
    assert [log.value(path) for path in ("r", "avg(history[-100:].r)", "length(history)")] == [
        -499,
        -449.5,
        500,
    ]
    assert log.value("history[0]") == {"r": 0, "l": 0} and log.value("length(history[0])") == 2
    assert read("a.jsonl", '{"history": 1}\n{"acc": 2}\n').value("history") == 1


@pytest.mark.parametrize(
    "last",
    [
        '{\n  "split": "test",\n  "acc": 0.41,\n  "by": {"acc": 1, "note": "a } in text"}\n}',
        'test [rank 0] {x}: {"acc": 0.41} in 3 s',
        "{'acc': 0.41, 'loss': nan, 'best': None, 'size': (1, -2), 'it': \"it's\"}",
        "{'split': 'test',\n 'acc': 0.41}",
        '50%\r\x1b[32m{"acc": \x1b[1m0.41\x1b[0m}',
        'never closed {"loss": 1\nso what\n{"acc": 0.41}',
        "{'acc': 0.41}\n{'model': Linear(3)}",
    ],
)
def test_the_last_object_printed_gives_the_value(read, last):
    assert read("printed", '{"epoch": 9, "acc": 0.99}\n' + last, STDOUT).value("acc") == 0.41


@pytest.mark.parametrize("last", ["{'acc': np.float64(0.4)}", "{'acc': tensor(0.4)}\nbye", '{\n  "acc": 0.4'])
def test_a_later_object_that_cannot_be_read_hides_the_earlier_value(read, last):
    log = read("printed", '{"acc": 0.99, "loss": 1}\n' + last, STDOUT)
    assert log.value("loss") == 1
    for metric in ("acc", "max(history[*].acc)"):
        with pytest.raises(Unusable, match=r"0\.4"):
            log.value(metric)


def test_objects_are_found_wherever_the_window_ends(read, monkeypatch):
    draw = random.Random(1)
    rows = [{"n": n, "text": "}'{ " * draw.randrange(9), "inner": {"a": [n]}} for n in range(200)]
    styles = [json.dumps, str, lambda row: json.dumps(row, indent=2)]
    text = "".join("x" * draw.randrange(50) + draw.choice(styles)(row) + "\n" for row in rows)
    for size in (7, 64, 1000):
        monkeypatch.setattr(printed, "_CHUNK", size)
        assert read("printed", text, STDOUT).value("history") == rows


def test_a_pattern_gives_a_log_of_its_matches(read):
    source = ResultSource(path="stdout", pattern=r"^test acc: (?P<acc>\S+)")
    text = "".join(f"test acc: 0.{n:05}\n{'-' * 99} test acc: 1\n" for n in range(20_000))
    log = read("printed", text, source)
    assert (log.value("acc"), log.value("length(history)")) == (0.19999, 20_000)
    assert math.isnan(read("printed", "test acc: 1\ntest acc: nan", source).value("acc"))
    with pytest.raises(AraError, match="nothing that it printed matches"):
        read("printed", "val acc: 1", source)


@pytest.mark.parametrize("pattern", [None, r'"acc": (?P<acc>[\d.]+)'])
def test_one_long_line_of_output_takes_little_memory(tmp_path, pattern):
    path = tmp_path / "printed"
    path.write_bytes(b"." * 60_000_000 + b'{"acc": 0.5}')
    tracemalloc.start()
    content = read_content([path], ResultSource(path="stdout", pattern=pattern))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert json.loads(content.summary) == {"acc": 0.5} and peak < 15_000_000


def test_the_event_files_of_a_folder_are_one_log(tmp_path):
    first = write_events(tmp_path, 1, [(1, "loss", 2.0), (1, "val/acc", 0.1), (2, "loss", 0.3)])
    second = write_events(tmp_path, 2, [(0, "val/acc", 0.9)])
    log = parsed(read_content([second, first]), first)
    assert (log.value("val/acc"), log.value("loss"), log.value("length(history)")) == (0.9, 0.3, 3)
    assert histories(str(tmp_path), [first.name, second.name]) == [log.value("history")]
    first.write_bytes(first.read_bytes()[:-5])
    with pytest.raises(AraError, match="cut short"):
        read_content([first])


def test_curves_come_from_any_log_and_a_broken_one_gives_what_it_has(tmp_path):
    files = {
        "a.csv": TABLE,
        "b.jsonl": '{"step": 1}\n{"step": 2}\n{"st',
        "state.json": json.dumps({"log_history": [{"step": 5}, {"step": 6}]}),
        "config.json": "{",
        "same.jsonl": LINES,
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    found = histories(str(tmp_path), [*files, "gone.csv"])
    assert found == [ROWS, [{"step": 1}, {"step": 2}], [{"step": 5}, {"step": 6}]]


@pytest.mark.parametrize("count", [2, 40])
def test_the_path_offered_for_a_history_gives_its_last_value(count):
    rows = []
    for step in range(count):
        rows += [
            {"step": 2 * step, "eval/acc": 90 - step, "ok": step == 0},
            {"step": 2 * step + 1, "loss": 0},
        ]
    result = in_memory({"log_history": rows})
    (offered,) = nearest_paths(result.load(), "eval/acc")
    assert result.value(offered.strip("'")) == 91 - count
    assert [result.value(path) for path, _ in paths(result.load())] == [2 * count - 1, 91 - count, False, 0]


def test_a_trace_of_several_models_offers_the_last_value_of_each():
    trace = [{"model": model, "loss": 9 - n + len(model)} for n in range(3) for model in ("a", "flat")]
    data = {"trace": trace, "losses": list(range(20)), "theta": [1, 2]}
    listed = dict(paths(data))
    assert list(listed.values()) == ["a", 8, "flat", 11, 19, [1, 2]]
    assert all(in_memory(data).value(path) == value for path, value in listed.items())


def test_rows_are_picked_by_one_field_or_two():
    rows = [{"model": model, "depth": depth, "nll": 1.5} for model in "ab" for depth in (1, 2)]
    listed = dict(paths({"rows": rows}))
    assert len(listed) == 12
    assert all(in_memory({"rows": rows}).value(path) == [value] for path, value in listed.items())


def test_a_path_that_finds_nothing_is_at_fault_and_a_null_is_the_results():
    result = in_memory({"history": [{"loss": 0.9}, {"loss": None, "step": 2}], "best": None})
    for path in ("histroy[?loss] | [-1].loss", "history[?lsos] | [-1].loss", "nope | @"):
        with pytest.raises(NoMatch):
            result.value(path)
    assert result.value("history[-1].loss") is None and result.value("best.loss") is None
