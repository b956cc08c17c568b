import pytest

from tests.harness import ACC, VARIES
from tests.report.hostile import AS_SHOWN, HOSTILE_ID, rendered


def value(arguments, holding=""):
    return f"Ours: <!-- ara:value {arguments} -->{holding}<!-- /ara -->."


def synced(project, file, text):
    file.write_bytes(text.encode())
    project.ara("sync", file)
    return file.read_bytes().decode()


@pytest.fixture
def page(tmp_path):
    return tmp_path / "page.md"


def test_values(lab, page):
    wanted = {
        "GOOD accuracy": "0.96",
        "good acc": "0.96",
        'GOOD "acc - base"': "0.86",
        "GOOD theta[1]": "2",
        "GOOD base": "0.1",
        "ABOVE status": "pilot_pass, undermined",
        "PLAN acc": "no result",
    }
    text = synced(lab, page, "\n".join(value(arguments, "old") for arguments in wanted))
    assert text == "\n".join(value(*pair) for pair in wanted.items())


def test_tables(lab, page):
    text = synced(
        lab,
        page,
        "<!-- ara:checks GOOD --><!-- /ara -->\n<!-- ara:status --tag 'paper one' -->\n<!-- /ara -->",
    )
    assert "GOOD: **pilot_pass**; 2 of 2 seeds passed." in text
    assert "| accuracy | outcome | 0.96 ± 0.014 | ≥ 0.9 | 0.93 | ✓ 2/2 |" in text
    assert "| ABOVE | pilot_pass, undermined | 2/2 (≥22%) | It scales. |" in text
    assert "BAD" not in text


def test_check_writes_nothing_and_names_the_line(lab, page):
    page.write_text("Title\n\n" + value("GOOD acc", "0.99"))
    assert "page.md:3 differs" in lab.ara("sync", "--check", page, code=1).text
    assert "0.99" in page.read_text()
    assert lab.json("sync", page)["files"][0]["outdated"] == [3]
    lab.ara("sync", "--check", page)


def test_code_is_left_alone(lab, page):
    marker = value("NO such")
    code = f"```\n{marker}\n```\n\n    {marker}\n\n`{marker}` ``a ` {marker}``\n\n"
    code += f"- a\n  ~~~\n  {marker}\n  ~~~\n\n"
    assert synced(lab, page, code + "a ` " + value("GOOD acc")) == code + "a ` " + value("GOOD acc", "0.96")


def test_line_endings_bom_mode_and_links_are_kept(lab, page, tmp_path):
    real = tmp_path / "real.md"
    real.touch(0o640)
    page.symlink_to(real)
    text = synced(lab, page, "\ufeff<!-- ara:status GOOD -->\r\n<!-- /ara -->\r\nend")
    assert text.startswith("\ufeff<!--") and text.endswith("-->\r\nend") and "| GOOD |" in text
    assert text.count("\n") == text.count("\r\n")
    assert page.is_symlink() and real.stat().st_mode & 0o777 == 0o640


def test_a_table_stays_inside_its_quotation(lab, page):
    text = synced(lab, page, "> - <!-- ara:status GOOD --><!-- /ara -->\n")
    assert all(line.startswith(">") for line in text.splitlines()) and "GOOD" in rendered(text)[0]
    lab.ara("sync", "--check", page)


def test_hostile_text_stays_text(lab, page):
    text = synced(
        lab, page, f"<!-- ara:status --><!-- /ara -->\n<!-- ara:checks '{HOSTILE_ID}' --><!-- /ara -->"
    )
    cells, kinds = rendered(text)
    assert cells.count(AS_SHOWN) == 3 and HOSTILE_ID in cells
    assert kinds <= {"text", "strong_open", "strong_close"}
    lab.ara("sync", "--check", page)


def test_a_number_that_no_longer_stands_says_so(project, page):
    project.claim(checks=[ACC], seeds=[1])
    project.ara("run", "C")
    source = value("C acc") + value("C base") + "\n\n<!-- ara:checks C --><!-- /ara -->"
    project.edit("probe.py", "print('edited')\n")
    text = synced(project, page, source)
    assert all(
        part in text for part in (">0.95 (stale)<", ">0.1 (stale)<", "Ours (stale)", "pilot_pass, stale")
    )
    project.ara("downgrade", "C", "--reason", "wrong")
    assert ">0.95 (stale, downgraded)<" in synced(project, page, source)
    project.evidence("C/*/seed-1/summary.json")[0].write_text('{"acc": 0.999, "base": 0.1}')
    text = synced(project, page, source)
    assert "(tampered, " in text and "0.999" not in text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (value("GODO acc"), "did you mean GOOD"),
        (value("GOOD bse"), "did you mean base"),
        (value("GOOD"), "takes a claim and a metric"),
        ("<!-- ara:cheks GOOD --><!-- /ara -->", "did you mean checks"),
        ("<!-- ara:checks GOOD -->\nprose\n\n<!-- ara:status --><!-- /ara -->", "is not closed"),
        ("a <!-- ara:value GOOD acc -->\nprose\n<!-- /ara -->", "on the same line"),
        ("a <!-- ara:status --><!-- /ara -->", "must start its line"),
        ("<!-- /ara -->", "closes no marker"),
    ],
)
def test_a_wrong_marker_changes_no_file(lab, page, tmp_path, text, said):
    good = tmp_path / "good.md"
    good.write_text(value("GOOD acc"))
    page.write_text(f"Title\n\n{text}")
    error = lab.ara("sync", good, page, code=2).text
    assert "page.md:3" in error and said in error
    assert good.read_text() == value("GOOD acc")


def test_unreadable_files(lab, page):
    assert "cannot be read" in lab.ara("sync", page, code=2).text
    page.write_bytes(b"\xff\xfe")
    assert "save it as UTF-8" in lab.ara("sync", page, code=2).text


def test_a_value_on_other_seeds_than_the_declared_ones_names_them(project, page):
    project.claim(checks=[ACC | {"name": "accuracy"}, VARIES])
    project.scores(0.99, s1=0.91, s2=0.93)
    project.ara("run", "C")
    project.ara("replicate", "C")
    wanted = {
        "C acc": "0.962 (seeds 1-2 and 3 drawn)",
        "C accuracy": "0.962 (seeds 1-2 and 3 drawn)",
        "C acc --no-seeds": "0.962",
    }
    text = synced(project, page, "\n".join(map(value, wanted)))
    assert text == "\n".join(value(*pair) for pair in wanted.items())
