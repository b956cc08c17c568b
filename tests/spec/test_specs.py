"""Specs as people write them, and the errors for those that cannot be used."""

import json

import pytest

from tests.harness import PROBE

CLEAN = """\
id: 001
statement: no
expect: pilot_pass
probe:
  command: "{python} probe.py"
  seeds: [1, 2]
checks:
  - {name: no, metric: acc, min: 9e-1, role: outcome}
"""

AS_SAVED = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "case": CLEAN.replace("outcome", "Outcome")
    .replace("pilot_pass", "Pilot-Pass")
    .replace("expect", "Expect")
    .encode(),
    "document marks": f"---\n{CLEAN}---\n".encode(),
    "unquoted placeholder": CLEAN.replace('"{python} probe.py"', "{python} 'probe.py'  # note").encode(),
    "seed range": CLEAN.replace("[1, 2]", "1-2").encode(),
    "quoted number": CLEAN.replace("9e-1", '"0.9"').encode(),
    "empty fields": (CLEAN + "tags:\ndepends_on: ~\n").encode(),
    "merge key": CLEAN.replace("{name: no,", "{<<: {min: 5, name: no},").encode(),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_spec_is_read_as_its_writer_meant(project, form):
    project.write("probe.py", PROBE)
    project.scores(0.95)
    project.write("claims/sub folder/a.yml", AS_SAVED[form])
    (claim,) = project.json("run", "001")["claims"]
    assert (claim["id"], claim["statement"], claim["status"]) == ("001", "no", "pilot_pass")
    assert (claim["checks"][0]["name"], claim["checks"][0]["min"], claim["seeds"]["total"]) == ("no", 0.9, 2)


HEAD = "id: BAD\nstatement: s\n"
BOMB = "a: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 8)}]\n" for n in range(1, 12)
)
BROKEN = {
    "duplicate key": (HEAD + "statement: t\n", 3, "duplicate key 'statement'"),
    "misspelt field": (HEAD + "checks:\n  - metric: a\n    mn: 1\n", 5, "did you mean min"),
    "unknown field": (HEAD + "checks:\n  - metric: a\n    treshold: 1\n", 5, "the fields here are"),
    "min above max": (HEAD + "checks:\n  - metric: a\n    min: 2\n    max: 1\n", 5, "swap them"),
    "no bound": (HEAD + "checks:\n  - metric: a\n", 4, "give it min or max"),
    "nan bound": (HEAD + "checks:\n  - {metric: a, min: nan}\n", 4, "finite"),
    "decimal comma": (HEAD + "checks:\n  - metric: a\n    min: 0,9\n", 5, "must be a number"),
    "no outcome": (HEAD + "checks:\n  - {metric: a, min: 1, role: control}\n", 3, "role `outcome`"),
    "misspelt role": (HEAD + "checks:\n  - {metric: a, min: 1, role: outcom}\n", 4, "did you mean outcome"),
    "pasted space": (HEAD + "tags:\u00a0[a]\n", 4, "NO-BREAK SPACE"),
    "tab": (HEAD + "probe:\n\tcommand: x\n", 4, "holds TAB"),
    "no statement": ("id: BAD\n", 1, "statement: is required"),
    "id escapes": ("id: ../x\nstatement: s\n", 1, "cannot name a folder"),
    "input escapes": (HEAD + "probe: {command: x, inputs: [../x]}\n", 3, "inside the project"),
    "shell operator": (HEAD + "probe:\n  command: a | b\n", 4, "sh -c"),
    "variable first": (HEAD + "probe:\n  command: A=1 b\n", 4, "probe.env"),
    "placeholder": (HEAD + "probe:\n  command: a {sed}\n", 4, "did you mean seed"),
    "unquoted colon": (HEAD + "falsified_if: this: that\n", 3, "quote a value"),
    "seed or count": (HEAD + "probe: {command: x, seeds: 5}\n", 3, "or 1-5"),
    "zero rate": (HEAD + "min_pass_rate: 0\n", 3, "greater than 0"),
    "unknown dependency": (HEAD + "depends_on: [GOOOD]\n", 3, "did you mean GOOD"),
    "cycle": (HEAD + "depends_on: [BAD]\n", 3, "BAD -> BAD"),
    "two claims": (HEAD + "---\n" + HEAD, 4, "one claim in each file"),
    "alias bomb": (BOMB, 6, "limit of 100,000 values"),
    "deep": ("a: " + "[" * 100_000, 1, "limit of 50 levels"),
}


def test_each_bad_spec_gets_its_file_line_and_mend_and_the_others_still_show(project):
    project.claim("GOOD")
    for number, (text, _, _) in enumerate(BROKEN.values()):
        project.write(f"claims/{number}.yaml", text.replace("BAD", f"BAD{number}"))
    project.write("claims/huge.yaml", HEAD + "#" * 1_000_000)
    result = project.ara("status", code=2)
    assert "GOOD" in result.stdout
    messages = {
        block.split()[0]: " ".join(block.split()) for block in ("\n" + result.stderr).split("\nclaims/")[1:]
    }
    for number, (kind, (_, line, words)) in enumerate(BROKEN.items()):
        assert words.replace("BAD", f"BAD{number}") in messages[f"{number}.yaml:{line}"], kind
    assert "limit of 1 MB" in messages["huge.yaml"]
    project.ara("gate", code=2)
    project.ara("run", "--all", code=2)
    project.ara("run", "GOOD")


def test_claims_that_share_a_name_are_both_refused(project):
    project.claim("A", aliases=["shared"])
    project.claim("B", aliases=["SHARED"])
    assert {error["file"] for error in project.json("status", code=2)["errors"]} == {
        "claims/A.yaml",
        "claims/B.yaml",
    }
    assert "duplicate" in project.ara("run", "A", code=2).text


def test_a_mistyped_id_tag_or_command_gets_a_suggestion(project):
    project.claim("LR-WARMUP-C01", tags=["optimiser"])
    assert project.show("lr-warmup-c01")["id"] == "LR-WARMUP-C01"
    assert "did you mean LR-WARMUP-C01" in project.ara("run", "lr-warmpu-c01", code=2).text
    assert "did you mean optimiser" in project.ara("status", "--tag", "optimizer", code=2).text
    assert "'status'" in project.ara("statu", code=2).text
    assert "no claim" in project.json("show", "nothing", code=2)["error"]["message"]


def test_params_reach_a_command_as_written_and_stay_one_word(project):
    project.write("args.py", "import json, sys; print(json.dumps({'args': sys.argv[1:]}))")
    project.write(
        "claims/c.yaml",
        """\
        id: C
        statement: s
        probe:
          command: "{python} args.py {lr} {version} {text} {sizes} {{lr}}"
          params: {lr: 1e-5, version: 1.10, text: "a b; $(touch x) {seed}", sizes: [1, 2]}
          result: stdout
        checks:
          - {metric: args, equals: ["1e-5", "1.10", "a b; $(touch x) {seed}", "1", "2", "{lr}"]}
        """,
    )
    project.ara("run", "C")
    assert not (project.root / "x").exists()


def test_any_script_in_ids_paths_and_keys_works_with_no_locale(project):
    project.write("训练 脚本.py", "print('{\"准确率\": 0.95}')")
    project.claim(
        "镜像 一",
        [{"metric": "准确率", "min": 0.9}],
        probe={"command": "{python} '训练 脚本.py'", "result": "stdout"},
    )
    bare = {"LANG": "C", "LC_ALL": "C"}
    assert "准确率" in project.ara("run", "镜像 一", env=bare).stdout
    project.edit("训练 脚本.py")
    assert "训练 脚本.py changed" in project.ara("gate", code=1, env=bare).text


def test_users_text_stays_text_in_the_terminal(project):
    project.claim(
        statement="[red]x[/red] \x1b[31m",
        not_proved=["[/nothing]"],
        checks=[{"name": "\n::error::x", "metric": "acc", "min": 1}],
    )
    shown = project.ara("run", "C", code=1, env={"GITHUB_ACTIONS": "true"}).stdout
    assert "[red]x[/red] \\x1b[31m" in shown and "[/nothing]" in shown
    assert not any(line.lstrip().startswith("::") for line in shown.splitlines())


def test_the_schema_describes_a_spec(project):
    schema = json.loads(project.ara("schema").stdout)
    assert schema["required"] == ["id", "statement"]
    assert "mechanism" in schema["$defs"]["Check"]["properties"]["role"]["enum"]
    assert "hosts" in json.loads(project.ara("schema", "config").stdout)["properties"]
