"""What must hold alike on this machine, over ssh and through Slurm."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests import servers
from tests.harness import REPO
from tests.runner.lab import HELD

remotely = pytest.mark.parametrize("anywhere", ["over_ssh", "on_slurm"], indirect=True)


def test_metrics_are_identical_on_every_back_end(lab, slurm):
    bundled = "S1-KERNEL-MIRROR-C01"
    lab.write(f"claims/{bundled}.yaml", (REPO / f"claims/{bundled}.yaml").read_text())
    lab.write("noise.py", "import random\ndraw = lambda seed: random.Random(seed).random()\n")
    lab.script("import noise; report(x=noise.draw(seed))")
    lab.env |= slurm.env
    seen = []
    with servers.sshd(slurm) as login:
        for host in (None, login.host(), login.host(slurm={})):
            if host:
                lab.use(host)
            lab.run(bundled, "--seeds", "1")
            seen.append((lab.results(), lab.results(bundled)))
    assert seen[0] == seen[1] == seen[2]
    assert "learned_theta" in seen[0][1][1]
    assert lab.records()[1]["environment"]["slurm_job"]
    assert "torch" in lab.records(bundled)[1]["environment"]["libraries"]
    assert len({run["fingerprint"] for run in lab.show(bundled)["provenance"]}) == 1


def test_a_detached_run_is_followed_and_collected_without_the_cache(anywhere):
    lab = anywhere
    lab.script(HELD)
    assert "2 seeds under way" in lab.run("--detach", "--jobs", "2").text
    assert lab.standing() == "open"
    shutil.rmtree(lab.root / ".ara")
    assert "under way" in lab.ara("collect").text
    assert "nothing to run" in lab.ara("run", "--stale").text

    follower = lab.start("logs", "C", "-f", "--seed", "1")
    assert follower.stdout.readline() == "waiting 1\n"
    lab.release(1)
    assert follower.communicate()[0] == "released 1\n"
    lab.release(2)
    lab.ara("collect", "--wait")
    assert (lab.standing(), lab.started(), lab.work_left()) == ("pilot_pass", [1, 2], [])
    assert "seed 2 | released 2" in lab.ara("logs", "C").stdout
    assert "nothing to collect" in lab.ara("collect").text


def test_cancel_keeps_finished_seeds_and_changes_no_status(anywhere):
    lab = anywhere
    lab.script("os.path.exists(state + '/rerun') and hold(); report()", seeds=(1, 2, 3))
    lab.ara("run", "C")
    (lab.state / "rerun").touch()
    (lab.state / "starts").write_text("")
    lab.release(1)
    lab.run("--detach", "--jobs", "1")
    running = lab.pid(2)
    assert "cancelled" in lab.ara("cancel", "C").text
    lab.wait_until_gone(running)
    assert lab.states() == {1: "finished", 2: "cancelled", 3: "cancelled"}
    assert (lab.standing(), lab.started(), lab.work_left()) == ("pilot_pass", [1, 2], [])
    assert "2 cancelled" in lab.show()["history"][-1]["text"]


def test_crashes_and_timeouts_are_invalid_with_their_cause(anywhere):
    lab = anywhere
    body = """
        if seed == 1: open(out + "/absent/file")
        if seed == 2: hold()
        if seed == 3: report(); os.kill(os.getpid(), signal.SIGSEGV)
        if seed == 4: open("/no/such/folder/weights.pt")
    """
    lab.script(body, seeds=(1, 2, 3, 4), timeout=2)
    lab.run("--jobs", "2", code=3)
    assert lab.standing() == "inconclusive"
    assert "FileNotFoundError" in lab.cause(1) and "'{out}/absent/file'" in lab.cause(1)
    assert lab.cause(2).startswith("timeout")
    assert "signal 11" in lab.cause(3)
    assert "'.../weights.pt'" in lab.cause(4)


@remotely
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=["killed", "ctrl-c"])
def test_a_remote_run_outlives_its_client(anywhere, how):
    lab = anywhere
    lab.script(HELD)
    client = lab.begin("--jobs", "1")
    lab.pid(1)
    client.send_signal(how)
    client.communicate()
    assert client.returncode in (130, -signal.SIGKILL)
    assert "to collect from far" in lab.show()["in_progress"]
    lab.release()
    lab.ara("collect", "--wait")
    assert (lab.standing(), lab.started()) == ("pilot_pass", [1, 2])


@remotely
def test_data_is_linked_and_large_outputs_stay_on_the_host(anywhere):
    lab = anywhere
    body = """
        open(out + "/model.pt", "wb").truncate(6_000_000)
        report(text=open("sets/wmt/a.txt").read())
    """
    lab.script(body, seeds=[1], data=["sets/wmt"])
    lab.use(data_root=str(lab.state))
    assert "data_root" in lab.run(code=3).text
    assert not lab.evidence("C/*/run.json") and not list(lab.workdir.glob("runs/*"))

    (lab.state / "sets/wmt").mkdir(parents=True)
    (lab.state / "sets/wmt/a.txt").write_text("only there")
    lab.run()
    record = lab.records()[1]
    assert lab.results()[1]["text"] == "only there"
    assert [
        source["path"] for source in record["sources"] if source["kind"] == "data" and source["digest"]
    ] == ["sets/wmt"]
    place = record["kept"]["model.pt"]["place"]
    assert Path(place.replace("far:<workdir>", str(lab.workdir))).stat().st_size == 6_000_000
    assert str(lab.root.parent).encode() not in lab.committed()
    assert not list(lab.workdir.glob("runs/*")) and (lab.state / "sets/wmt/a.txt").exists()


@remotely
def test_setup_and_launcher_wrap_the_seeds_and_params_stay_text(anywhere):
    lab = anywhere
    text = "a b; $(touch x) `y` '中\""
    body = "report(seen=[os.environ['A'], os.environ['B'], sys.argv[1]])"
    lab.script(body, seeds=[1], command="{python} probe.py {text}", params={"text": text})
    lab.use(setup="echo loading; cat; export A=1", launcher="env B=2")
    lab.run(env={"LANG": "C", "LC_ALL": "C"})
    assert lab.results()[1]["seen"] == ["1", "2", text]


@remotely
def test_a_launcher_that_fails_changes_no_status(anywhere):
    lab = anywhere
    lab.script(seeds=[1])
    lab.use(launcher="no-such-launcher")
    assert "no-such-launcher" in lab.run(code=3).text
    assert (lab.states(), lab.standing()) == ({1: "not_started"}, "open")


def python_3_8():
    for path in (shutil.which("python3.8"), *Path.home().glob(".pyenv/versions/3.8*/bin/python")):
        if path and subprocess.run([path, "-V"], capture_output=True).returncode == 0:
            return str(path)
    return pytest.skip("Python 3.8 is not installed")


@remotely
def test_the_worker_runs_on_python_3_8(anywhere):
    lab = anywhere
    lab.script("print(json.dumps({'acc': 1}))", result="stdout")
    lab.write("train.py", "def main(seed):\n    return {'acc': 1, 'seed': seed}\n")
    lab.claim("F", probe={"function": "train:main"})
    lab.use(python=python_3_8())
    lab.run("F")
    assert {lab.records(id)[2]["environment"]["python"][:4] for id in "CF"} == {"3.8."}
    assert "Python 3.8." in lab.ara("hosts", "far").text


def test_hosts_lists_each_host_with_its_mend(lab, sshd, slurm):
    hosts = {
        "box": sshd.host(python=sys.executable),
        "cluster": {"slurm": {}, "workdir": str(lab.workdir)},
        "off": sshd.host("-p", str(servers.free_port())),
        "no-gpu": sshd.host(device="cuda:63"),
    }
    lab.write("ara.yaml", {"hosts": hosts})
    found = {host["name"]: host for host in lab.json("hosts", code=3, env=slurm.env)["hosts"]}
    assert [name for name, host in found.items() if host["ok"]] == ["local", "box", "cluster"]
    assert found["box"]["torch"] and found["box"]["devices"][0].startswith("cpu")
    assert found["cluster"]["partitions"][0].startswith("main")
    assert "Connection refused" in found["off"]["problem"] and found["off"]["hints"]
    assert "no device cuda:63" in found["no-gpu"]["problem"]
    assert "box (ssh) ok" in lab.ara("hosts", "box").text


@pytest.mark.parametrize("anywhere", ["lab", "over_ssh"], indirect=True)
def test_a_run_waits_while_another_branch_is_checked_out(anywhere):
    lab = anywhere
    lab.script(HELD)
    lab.commit()
    lab.run("--detach")
    lab.git("checkout", "-qb", "trial")
    lab.git("add", "evidence/C")
    lab.git("commit", "-qm", "started")
    lab.git("checkout", "-q", "main")
    lab.release()
    assert "another branch" in lab.ara("collect", "--wait", code=2).text
    assert "another branch" in lab.show()["in_progress"]
    lab.git("checkout", "-q", "trial")
    lab.ara("collect", "--wait")
    assert (lab.standing(), lab.started()) == ("pilot_pass", [1, 2])
