import pytest
import yaml

HEADER = "| ID | Claim | Status | Evidence | Falsification |\n|---|---|---|---|---|\n"
STATUSES = ["supported pilot / medium reliability", "✅ 已验证", "❌", "verified"]


def specs(project):
    loaded = [yaml.safe_load(path.read_text()) for path in (project.root / "claims").iterdir()]
    return {spec["id"]: spec for spec in loaded}


def imported(project, text, *options):
    """Every spec must load, and none may have earned anything."""
    project.write("registry.md", text)
    done = project.json("import", "registry.md", *options)
    assert {claim["status"] for claim in project.json("status")["claims"]} == {"open"}
    return specs(project), {remark["line"]: remark["message"] for remark in done["remarks"]}


def test_a_registry_of_150_claims_comes_in_whole_and_only_once(project):
    text = "\ufeff# Registry\n"
    for stage in range(4):
        text += f"\n## Stage {stage}\n\n{HEADER}"
        for n in range(30):
            text += f"| `S{stage}-C{n:02}` | Law {n}: `a|b` \\| c | {STATUSES[n % 4]} "
            text += f"| `runs/{n}/` | Not {n}. |\n"
    text += "\n## 中文\n\n| 状态 | 编号 | 主张 | 依赖 | 负责 |\n|:-:|--|--|--|--|\n"
    text += "".join(f"| 🟡 | **镜像_{n}** | 卷积成立{n} | S0-C00、S1-C01 | 甲 |\n" for n in range(30))
    text += "\n## Review\n\n| Claim | Status | Note |\n|--|--|--|\n"
    text += "".join(f"| s0-c{n:02} | retracted | see {n} |\n" for n in range(10))
    found, remarks = imported(project, text.replace("\n", "\r\n"))

    assert len(found) == 150 and len(remarks) == 10
    first = found["S0-C01"]
    assert (first["statement"], first["falsified_if"]) == ("Law 1: `a|b` | c", "Not 1.")
    assert {
        "Status (written by hand, so it earns nothing): ✅ 已验证",
        "Status (written by hand, so it earns nothing): retracted",
        "Evidence: `runs/1/`",
        "Note: see 1",
    } <= set(first["notes"])
    chinese = found["镜像_7"]
    assert (chinese["statement"], chinese["depends_on"]) == ("卷积成立7", ["S0-C00", "S1-C01"])
    assert "负责: 甲" in chinese["notes"]

    project.edit("claims/S2-C02.yaml")
    before = {path: path.read_bytes() for path in project.root.glob("claims/*")}
    assert "read 160 rows: 0 claims added, 150 here already" in project.ara("import", "registry.md").text
    assert {path: path.read_bytes() for path in project.root.glob("claims/*")} == before


def test_odd_ids_and_dependencies_load_and_are_reported(project):
    rows = [
        "../x|a|",
        "a/b|b|",
        "a-b|c|a/b",
        "001|no|null",
        "null|d|001",
        "|e|GONE, a-b",
        "S|f|S",
        "S|other|",
    ]
    text = "|ID|Claim|Depends on|\n|-|-|-|\n" + "".join(f"|{row}|\n" for row in [*rows, "长" * 99 + "|g|"])
    found, remarks = imported(project, text)
    by_statement = {spec["statement"]: spec for spec in found.values()}
    assert set(by_statement) == {*"abcdefg", "no"}
    assert by_statement["a"]["id"] == "x" and "Id as written: ../x" in by_statement["a"]["notes"]
    assert found["a-b"]["depends_on"] == [by_statement["b"]["id"]]
    assert found["001"]["depends_on"] == ["null"] and "cycle" in found["null"]["notes"][0]
    assert by_statement["e"]["depends_on"] == ["a-b"] and "GONE" in by_statement["e"]["notes"][0]
    assert "Also stated as: other" in found["S"]["notes"]
    assert set(remarks) == {3, 4, 7, 8, 9, 10, 11}
    assert project.json("import", "registry.md")["added"] == []


def test_no_row_is_dropped_silently(project):
    found, remarks = imported(
        project,
        HEADER
        + "| A1 | P(y|x) beats |w| | ok | e | f |\n"
        + "| A2 | a | b | ok | e | f |\n"
        + "| **Later work** | | | | |\n\n"
        + "| A3 | after a blank line | ok | e | f |\n\n"
        + "# Hosts\n\n| Host | GPU |\n|-|-|\n| io | big |\n\n"
        + "| ID | 做法 | 状态 |\n|-|-|-|\n| B1 | 门控有效 | ✅ |\n\n"
        + "# Loose\n\n| B2 | no header |\n\n"
        + f"```\n{HEADER}| Z | an example | | | |\n```\n",
    )
    statements = {name: spec["statement"] for name, spec in found.items()}
    assert statements == {"A1": "P(y|x) beats |w|", "A2": "a", "A3": "after a blank line", "B1": "门控有效"}
    assert "The row as written: | A2 | a | b | ok | e | f |" in found["A2"]["notes"]
    assert set(remarks) == {4, 5, 11, 15, 21}


def test_no_spec_is_overwritten(project):
    project.claim("A", [], probe=False)
    project.write("claims/B.yaml", "id: other\nstatement: Mine.\n")
    text = "|ID|Claim|Dependencies|\n|-|-|-|\n|a|Theirs.||\n|B|New.|a|\n"
    found, remarks = imported(project, text)
    assert [found[name]["statement"] for name in ("A", "other", "B")] == ["It works.", "Mine.", "New."]
    assert "with another statement" in remarks[3]
    found, _ = imported(project, text, "--prefix", "LAB2-")
    assert found["LAB2-a"]["statement"] == "Theirs." and found["LAB2-B"]["depends_on"] == ["LAB2-a"]


def test_an_artifact(project):
    project.write(
        "paper/logic/claims.md",
        """\
        # Claims

        ## C01: Residuals help
        - **Statement**: Deep nets train
          with residuals.
        - **Conditions**: ImageNet
        - **Status**: supported
        - **Falsification criteria**: They do not.
        - **Dependencies**: none
        - **Tags**: depth, vision

        ## C02: Only a title
        - **Falsification:** Never.
        - **Dependencies**: [C01]

        ## C03: Bare
        """,
    )
    project.write("paper/logic/experiments.md", "## E01: Depth\n- **Verifies**: C01, C02\n- **Run**: a.py\n")
    assert project.json("import", "paper")["remarks"] == []
    first, second, third = (project.show(name) for name in ("C01", "C02", "C03"))
    assert (first["statement"], first["status"]) == ("Deep nets train with residuals.", "open")
    assert (first["tags"], first["falsified_if"]) == (["depth", "vision"], "They do not.")
    assert {"Conditions: ImageNet", "Title: Residuals help", "Experiment E01: Depth\nRun: a.py"} <= {
        *first["notes"]
    }
    assert (second["statement"], second["falsified_if"], second["depends_on"]) == (
        "Only a title",
        "Never.",
        ["C01"],
    )
    assert third["statement"] == "Bare"


@pytest.mark.parametrize(
    ("content", "path", "said"),
    [
        ("", "gone.md", "cannot be read"),
        ("", ".", "has no logic/claims.md"),
        ("|Host|GPU|\n|-|-|\n|io|big|\n", "r.md", "not imported: 1 row under Host, GPU"),
        ("编号".encode("gbk"), "r.md", "save it as UTF-8"),
    ],
)
def test_bad_input_starts_no_project(project, content, path, said):
    project.write("r.md", content)
    assert said in project.ara("import", path, code=2).text
    assert not (project.root / "claims").exists()


def test_tables_that_markdown_does_not_read_are_reported(project):
    rows = "| ID | Claim | Status |\n|---|---|---|\n| A-1 | P(a|b) is high |\n"
    indented = "".join(f"    {line}\n" for line in rows.splitlines())
    short_rule = "ID | Claim | Status\n---|---\nB-1 | text | ok\n"
    project.write("CLAIMS.md", f"# One\n\n{rows}\n# Two\n\n{indented}\n# Three\n\n{short_rule}")
    assert project.ara("import", "CLAIMS.md", code=None).text.count("does not read as a table") == 2
    assert project.show("A-1")["statement"] == "P(a|b) is high"


def test_several_registries_may_depend_on_each_other(project):
    header = "|ID|Claim|Depends on|Out of scope|\n|-|-|-|-|\n"
    project.write("a.md", header + "|A1|First.|B1|Scale.|\n|SAME|Ours.|||\n")
    project.write("b.md", header + "|B1|Second.|A1||\n|SAME|Theirs.|||\n")
    project.write("prose.md", "No table here.\n")
    done = project.json("import", "a.md", "b.md", "prose.md")
    found = specs(project)
    assert (found["A1"]["depends_on"], found["A1"]["not_proved"]) == (["B1"], ["Scale."])
    assert "cycle" in found["B1"]["notes"][0] and found["SAME"]["statement"] == "Ours."
    assert [(each["file"], each["line"]) for each in done["remarks"]] == [
        ("b.md", 3),
        ("b.md", 4),
        ("prose.md", 0),
    ]


@pytest.mark.parametrize("after", ["", "\n```sh\nls\n```\n"])
def test_an_unclosed_code_fence_hides_no_rows(project, after):
    rows = "| A1 | One. | ok | e | f |\n"
    text = f"{HEADER}{rows}\n```\npython run.py\n\n{HEADER}{rows.replace('1', '2')}{after}"
    found, remarks = imported(project, text)
    assert set(found) == {"A1", "A2"} and list(remarks) == [5] and "never closed" in remarks[5]
