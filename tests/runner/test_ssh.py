"""Shipping, and the faults of an ssh link and an ssh host."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from tests import servers
from tests.harness import is_alive, wait_for
from tests.runner.lab import HELD, parent_of
from tests.runner.relay import Relay

MEGABYTE = 1_000_000


@pytest.fixture
def relay(lab, sshd):
    with Relay(sshd.port) as relay:
        lab.use(sshd.host("-p", str(relay.port)))
        yield relay


def test_sources_and_small_tracked_files_are_shipped_and_only_once(lab, relay):
    for name in (".env", "notes.txt", "unused.py", "pkg/used.py"):
        lab.write(name, "# text\n")
    lab.write("table.bin", os.urandom(MEGABYTE))
    body = "import pkg.used; report(files=sorted(f'{d}/{n}' for d, _, ns in os.walk('.') for n in ns))"
    lab.script(body, inputs=["table.bin"])
    lab.write("large.bin", bytes(5 * MEGABYTE + 1))
    lab.commit()
    lab.write("untracked.txt", "text")
    lab.run()
    sent = {name.removeprefix("./") for name in lab.results()[1]["files"]}
    assert sent == set(lab.git("ls-files").split()) - {".env", "large.bin"}
    assert relay.carried["up"] > MEGABYTE

    relay.carried["up"] = 0
    lab.edit("probe.py")
    lab.run()
    assert relay.carried["up"] < 30_000  # less than the worker, too

    max(lab.workdir.glob("store/*"), key=lambda path: path.stat().st_size).write_text("rotted")
    lab.run()
    assert relay.carried["up"] > MEGABYTE and lab.standing() == "pilot_pass"


def test_a_remote_run_has_its_own_copy_of_the_sources(over_ssh):
    lab = over_ssh
    lab.script(HELD)
    lab.run("--detach", "--jobs", "1")
    lab.edit("probe.py", "raise SystemExit(1)\n")
    lab.release()
    lab.ara("collect", "--wait")
    assert lab.standing() == "pilot_pass stale"


def test_a_file_that_was_not_shipped_is_explained(over_ssh):
    over_ssh.write("table.csv", "1")
    over_ssh.script("open('table' + '.csv')", seeds=[1])
    assert "probe.inputs" in over_ssh.run(code=3).text


@pytest.mark.parametrize(
    ("way", "after"),
    [("up", 20_000), ("up", MEGABYTE), ("down", MEGABYTE)],
    ids=["installing", "sending", "fetching"],
)
def test_a_link_cut_in_a_transfer(lab, relay, way, after):
    lab.write("table.bin", os.urandom(2 * MEGABYTE))
    lab.script(
        "open(out + '/copy', 'wb').write(open('table.bin', 'rb').read()); report()", inputs=["table.bin"]
    )
    relay.cut_after[way] = after
    if after < MEGABYTE:  # a host that has never answered is not tried again
        lab.run(code=3)
    lab.run()
    assert (relay.cuts, lab.started(), lab.standing()) == (1, [1, 2], "pilot_pass")
    assert (lab.latest() / "seed-1/copy").read_bytes() == (lab.root / "table.bin").read_bytes()


def test_a_link_cut_while_running_is_reopened_or_left_for_collect(lab, relay):
    lab.script(HELD)
    client = lab.begin("--jobs", "1")
    lab.pid(1)
    relay.cut()
    lab.release(1)
    lab.wait_until_filed(1)
    relay.cut(for_good=True)
    assert "ara collect" in client.communicate()[1] and client.returncode == 3
    assert "gone for good" in lab.ara("cancel", "C", code=3).text

    lab.script(HELD, id="D")  # another run is collected all the same
    lab.ara("run", "D", "--detach", "--seeds", "3")
    lab.release()
    lab.ara("collect", "--wait", code=3)
    assert lab.states("D") == {3: "finished"}
    relay.down = False
    lab.ara("collect", "--wait")
    assert (lab.started(), lab.standing()) == ([1, 2, 3], "pilot_pass")


def test_a_client_killed_while_sending_leaves_nothing_to_collect(lab, relay):
    lab.write("table.bin", os.urandom(2 * MEGABYTE))
    lab.script(inputs=["table.bin"])
    relay.cut_after["up"], relay.stays_down = MEGABYTE, True
    client = lab.begin()
    wait_for(lambda: relay.cuts)
    client.kill()
    client.communicate()
    assert not lab.show()["in_progress"]
    assert (lab.work_left(), lab.started()) == ([], [])


def test_a_worker_that_dies_leaves_a_lost_seed(over_ssh):
    lab = over_ssh
    lab.script(HELD, seeds=[1])
    lab.run("--detach")
    os.kill(parent_of(lab.pid(1)), signal.SIGKILL)
    lab.ara("collect", "--wait", code=3)
    assert lab.cause().startswith("lost") and lab.standing() == "inconclusive"


def test_a_purged_work_folder_leaves_lost_seeds(over_ssh):
    lab = over_ssh
    lab.script(HELD, seeds=[1])
    lab.run("--detach")
    running = lab.pid(1)
    shutil.rmtree(lab.workdir)
    lab.wait_until_gone(running)
    lab.ara("collect", code=3)
    assert lab.cause().startswith("lost") and lab.standing() == "inconclusive"


def test_a_login_script_that_prints(lab):
    with_login = servers.serve_or_skip(servers.sshd())
    server = next(with_login)
    (server.home / ".bashrc").write_text("printf 'Welcome \\377 {'; echo quota >&2; touch ~/greeted\n")
    lab.use(server.host(workdir="~/my work"))
    lab.script()
    lab.run()
    assert (server.home / "greeted").exists() and (server.home / "my work/store").exists()
    assert lab.standing() == "pilot_pass"
    with_login.close()


def assert_refused(lab, *words):
    lab.script()
    text = lab.run(code=3).text
    assert all(word in text for word in words), text
    assert (lab.standing(), lab.evidence("C/*/run.json"), lab.work_left()) == ("open", [], [])


def test_a_closed_port(lab, sshd):
    lab.use(sshd.host("-p", str(servers.free_port())))
    assert_refused(lab, "Connection refused")


def test_a_changed_host_key(lab, sshd):
    known = lab.state / "known_hosts"
    known.write_text(f"box {servers.make_key(lab.state / 'other')}")
    lab.use(sshd.host("-o", f"UserKnownHostsFile={known}"))
    assert_refused(lab, "IDENTIFICATION HAS CHANGED", "known_hosts")
    assert not lab.workdir.exists()


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("python", "~/no venv/python", ["no venv/python", "`python`"]),
        ("python", "false", ["exit code 1", "`python`"]),
        ("setup", "echo no module cuda; false", ["no module cuda", "`setup`"]),
        ("workdir", "/proc/none/work", ["/proc/none", "`workdir`"]),
    ],
)
def test_a_host_that_cannot_be_set_up(over_ssh, field, value, words):
    over_ssh.use(**{field: value})
    assert_refused(over_ssh, *words)


def test_a_python_that_is_too_old(over_ssh):
    pretend = "import sys; sys.version_info = (3, 6, 9); sys.version = '3.6.9'"
    setup = over_ssh.stand_in("old", f'exec {over_ssh.host["python"]} -c "{pretend}; $2" "$3"')
    over_ssh.use(setup=setup, python="old")
    assert_refused(over_ssh, "3.6.9 is too old", "`python`")


def test_a_name_without_an_entry_is_an_ssh_destination(over_ssh, sshd):
    lab = over_ssh
    lab.stand_in("ssh", f'exec {shutil.which("ssh")} -F {sshd.config} $MORE "$@"')
    lab.env["PATH"] = f"{lab.state}/bin:{lab.env['PATH']}"
    lab.script()
    lab.ara("run", "C", "--host", "box")
    assert "on box" in lab.show()["history"][-1]["text"]
    closed = {"MORE": f"-p {servers.free_port()}"}
    assert "did you mean far" in lab.ara("run", "C", "--host", "farr", env=closed, code=3).text
    assert "cannot start with -" in lab.ara("run", "C", "--host=-V", code=2).text


def test_ssh_options_may_be_one_string(over_ssh, sshd):
    over_ssh.use(ssh_options=f"-F {sshd.config} -o 'Compression yes'")
    assert over_ssh.json("hosts", "far")["hosts"][0]["ok"]


@pytest.mark.parametrize("gives_up", [False, True], ids=["waited for", "given up"])
def test_a_result_is_filed_when_the_work_folder_is_back(over_ssh, gives_up):
    lab = over_ssh
    lab.script("hold(); report(acc=0.1)", seeds=[1])
    lab.run("--detach")
    running = lab.pid(1)
    away = lab.workdir.rename(lab.state / "unmounted")
    assert "nothing is lost" in lab.ara("collect", code=3).text
    assert not lab.records() and is_alive(running)
    if gives_up:
        lab.ara("cancel", "C")
        assert lab.cause().startswith("lost") and lab.standing() == "inconclusive"
    shutil.rmtree(lab.workdir)
    away.rename(lab.workdir)
    lab.release()
    wait_for(lambda: list(lab.workdir.glob("batches/*/*/seed-1/done.json")))
    lab.ara("collect")
    assert (lab.standing(), lab.started(), lab.work_left()) == ("failed", [1], [])


def test_data_is_read_once_on_a_host_and_not_by_its_jobs(over_ssh):
    lab = over_ssh
    (lab.state / "sets").mkdir()
    (lab.state / "sets/big.bin").write_bytes(os.urandom(2 * MEGABYTE))
    spy = f"""
        import sys
        def note(event, arguments):
            if event == "open" and str(arguments[0]).endswith("big.bin"):
                print("job" if "batch" in sys.argv else "login", file=open({str(lab.state / "reads")!r}, "a"))
        sys.addaudithook(note)
    """
    lab.use(data_root=str(lab.state), setup=f"export PYTHONPATH={lab.on_start_up('spy', spy)['PYTHONPATH']}")
    lab.script(data=["sets"])
    lab.run()
    lab.run()
    assert (lab.state / "reads").read_text().split() == ["login"]


def test_a_remote_command_in_the_users_config_is_no_obstacle(lab, sshd):
    config = lab.state / "config"
    config.write_text(f"{sshd.config.read_text()}RemoteCommand tmux attach\nRequestTTY force\n")
    lab.use({"ssh": "box", "ssh_options": ["-F", str(config)]})
    assert lab.json("hosts", "far")["hosts"][0]["ok"]


def test_other_sessions_outlive_a_connection_of_ours_that_carries_them(lab, sshd):
    sharing = ["-o", "ControlMaster=auto", "-o", f"ControlPath={sshd.home}/master"]
    lab.use(sshd.host(*sharing))
    lab.script(HELD, seeds=[1])
    client = lab.begin()
    lab.pid(1)
    argv = ["ssh", "-F", sshd.config, *sharing, "box", "echo in; cat"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        assert other.stdout.readline() == "in\n"
        lab.release()
        client.communicate()
        assert other.communicate("still here\n")[0] == "still here\n"


def test_what_a_slow_login_says_is_shown_while_it_waits(over_ssh):
    lab = over_ssh
    lab.use(setup=f"echo sign in at the portal; until [ -e {lab.state}/go ]; do sleep 0.1; done")
    client = lab.start("hosts", "far")
    assert "sign in at the portal" in client.stderr.readline()
    lab.release()
    assert "ok" in client.communicate()[0]


def test_hosts_tries_the_launcher_and_warns_of_killing_at_logout(over_ssh):
    lab = over_ssh
    for settings, warns in (
        ("#KillUserProcesses=no", False),
        ("#KillUserProcesses=no\nKillUserProcesses=yes", True),
    ):
        lab.use(setup=lab.stand_in("systemd-analyze", f"echo '{settings}'"), launcher="env A=1")
        assert ("KillUserProcesses" in lab.ara("hosts", "far").text) == warns
    lab.use(launcher="no-such-launcher")
    assert "no-such-launcher" in lab.ara("hosts", "far", code=3).text


def test_editors_accept_the_options_that_ara_does(lab):
    jsonschema = pytest.importorskip("jsonschema")
    hosts = {"a": {"slurm": {"cpus-per-task": 8, "exclusive": True, "hold": None}}, "b": {"slurm": None}}
    schema = json.loads(lab.ara("schema", "config").stdout)
    jsonschema.validate({"hosts": hosts | {"c": {"ssh": "c", "ssh_options": ["-p", 22]}}}, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"hosts": {"a": {"slurm": {"gres": ["gpu"]}}}}, schema)
