"""What a probe prints and writes must become evidence that is fit to commit."""

import os
import re
import signal
import subprocess
import sys

import pytest

from tests.harness import ARA, wait_for
from tests.runner.lab import parent_of

TOKEN = "hf_4f9a7c1e55d2b8"


def test_any_bytes_may_be_printed(anywhere):
    lab = anywhere
    noise = r"bytes(range(256)) + b'\x1b[2J[red]\xff\xfe'"
    lab.script(f"os.write(1, {noise}); os.write(2, {noise}); report(); sys.exit(seed - 1)")
    texts = [lab.run(code=3).text, lab.ara("logs", "C").text, lab.ara("show", "C").text]
    assert not {"\x1b", "\0"} & set("".join(texts))
    assert lab.json("logs", "C")["lines"] and lab.show()["results"][0]["verdict"] == "pass"


@pytest.mark.parametrize("line_end", [r"\n", ""], ids=["lines", "one line"])
def test_a_gigabyte_of_log(lab, line_end):
    body = rf"""
        block = (b"x" * 99 + b"{line_end or "x"}") * 10_000
        print('{{"acc": 1}}')
        for _ in range({1000 if line_end else 300}):
            os.write(1, block)
        print("the end")
    """
    lab.script(body, seeds=[1], result="stdout")
    # The client alone would be a child of ours: the worker's processes are orphans, which this adopts.
    measure = """
import os, subprocess, sys
from ara_cli.runner.worker.processes import adopt_orphans
adopt_orphans()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
import contextlib, resource
with contextlib.suppress(ChildProcessError):
    while os.wait():
        pass
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
    done = subprocess.run(
        [sys.executable, "-c", measure, *ARA, "run", "C"], cwd=lab.root, env=lab.env, capture_output=True
    )
    code, kilobytes = map(int, done.stdout.split())
    print(f"largest process: {kilobytes // 1000} MB")
    whole = lab.records()[1]["kept"]["stdout.txt"]
    assert (lab.root / whole["place"]).stat().st_size == whole["size"] > 3e8
    (lab.root / whole["place"]).unlink()
    assert code == 0 and kilobytes < 200_000 / 4  # four of our processes serve a seed
    assert len(lab.committed()) < 1_100_000 and b"the end" in lab.committed()


def test_following_a_long_log_reaches_its_end(lab):
    lab.script("print(('x' * 999 + '\\n') * 2000, end=''); hold(); report()", seeds=[1])
    lab.run("--detach")
    follower = lab.start("logs", "C", "-f", "--seed", "1")
    assert sum(1 for _ in iter(follower.stdout.readline, "waiting 1\n")) == 2000
    lab.release()
    rest, notes = follower.communicate()
    assert rest == "released 1\n" and "the whole log is at evidence/.large" in notes


def test_outputs_of_any_name_and_size_survive_a_clone(anywhere):
    lab = anywhere
    body = r"""
        names = ["record.json", "_record.json", "log.txt", "a.log", "图 1\n.png", os.fsdecode(b"\xff")]
        names += [os.fsdecode(b"\xe9" * 80), os.fsdecode(b"\xe9" * 81), "/".join(["d" * 200] * 5)]
        names += [".gitattributes", ".git/HEAD", "sub/.gitignore", "__pycache__/a.pyc", ".DS_Store"]
        for name in [*names, ".gitignore"]:
            os.makedirs(os.path.dirname(f"{out}/{name}"), exist_ok=True)
            open(f"{out}/{name}", "w").write("*\r\n")
        open(out + "/model.pt", "wb").truncate(5_000_001)
        report()
        os.chmod(out + "/a.log", 0); os.chmod(out + "/sub", 0o500)
    """
    lab.write(".gitignore", "*.log\n*.json\n*.txt\n")
    lab.script(body, seeds=[1])
    lab.run()
    record = lab.records()[1]
    assert (len(record["files"]), list(record["kept"])) == (17, ["model.pt"])
    lab.commit()
    clone = lab.clone("-c", "core.autocrlf=true")
    assert clone.standing() == "pilot_pass" and not list(clone.root.glob("**/model.pt"))


def test_links_in_outputs_are_not_followed(anywhere):
    lab = anywhere
    private = lab.state / "private"
    private.write_text("not for git")
    shared = lab.state / "shared"
    shared.write_text("first")
    body = """
        os.symlink(state + "/private", out + "/file")
        os.symlink(state, out + "/folder")
        os.mkfifo(out + "/pipe")
        os.link(state + "/shared", out + "/hard")
        report()
    """
    lab.script(body, seeds=[1])
    lab.run()
    shared.write_text("second")
    assert sorted(lab.records()[1]["refused"]) == ["file", "folder", "pipe"]
    assert b"not for git" not in lab.committed() and private.exists()
    assert lab.standing() == "pilot_pass"


def test_secrets_and_local_paths_stay_out_of_evidence(lab):
    body = """
        token = os.environ["HF_TOKEN"]
        print(os.environ, flush=True)
        subprocess.run(["git", "config", "--list"])
        json.dump(dict(os.environ), open(out + "/env.json", "w"))
        report(config={"token": token, "password": os.environ["DB_PASSWORD"]})
        if seed == 2:
            raise ValueError(f"{token} in {os.getcwd()} or {out}/a or {sys.executable}")
    """
    lab.script(body, env={"WANDB_API_KEY": "0123456789abcdef"})
    lab.commit()
    lab.git("remote", "add", "origin", "https://me:ghp_inurl123@example.invalid/lab.git")
    lab.git("config", "http.extraheader", "AUTHORIZATION: basic aW5oZWFkZXI=")
    lab.run(code=3, env={"HF_TOKEN": TOKEN, "DB_PASSWORD": 'quoted"sésame'})
    shown = lab.committed() + lab.ara("show", "C", "--json").stdout.replace("0123456789abcdef", "").encode()
    for secret in (TOKEN, "ghp_inurl123", "aW5oZWFkZXI", "quoted", "0123456789abcdef"):
        assert secret.encode() not in shown
    assert "env.json" in lab.records()[1]["kept"] and lab.results()[1]["acc"] == 0.95
    for record in [*lab.evidence("C/*/*.json"), *lab.evidence("C/*/*/record.json")]:
        assert not re.search(r'[" ]/\w', record.read_text()), record.read_text()


def test_a_seed_salvaged_without_its_environment_leaks_no_secret(lab):
    lab.script("print(os.environ['HF_TOKEN']); open(state + '/printed', 'w'); hold()", seeds=[1])
    lab.run("--detach", env={"HF_TOKEN": TOKEN})
    wait_for((lab.state / "printed").exists)
    os.kill(parent_of(lab.pid(1)), signal.SIGKILL)
    lab.ara("collect", "--wait", code=3)
    assert TOKEN.encode() not in lab.committed()
    assert TOKEN in lab.read(lab.records()[1]["kept"]["log.txt"]["place"])
