"""Signals, stray children and a full disk, in a local run."""

import os
import signal
import subprocess

import pytest

from tests.harness import is_alive, wait_for
from tests.runner.lab import HELD, parent_of

# Three children that ignore SIGTERM: a plain one, one in its own session, and a daemon. Each notes its pid.
STRAYS = """
signal.signal(signal.SIGTERM, signal.SIG_IGN)
for n, shell in enumerate(["%s", "%s", "(%s) &"], 101):
    child = f"exec sh -c 'echo {n} $$ >> $STATE/starts; exec sleep 170'"
    subprocess.Popen(shell % child, shell=True, start_new_session=n > 101)
while len(open(state + "/starts").readlines()) < 4:
    time.sleep(0.01)
"""


def strays(lab):
    return [lab.pid(n) for n in (101, 102, 103)]


@pytest.mark.parametrize(("rest", "code"), [("report()", 0), ("hold()", 3)], ids=["finished", "timeout"])
def test_no_child_outlives_its_seed(lab, rest, code):
    lab.script(STRAYS + rest, seeds=[1], timeout=3 if code else 100)
    lab.run(code=code)
    assert not any(map(is_alive, [lab.pid(1), *strays(lab)]))


def test_no_child_outlives_a_keeper_that_is_killed(lab):
    lab.script(STRAYS + "hold()", seeds=[1])
    client = lab.begin()
    children = strays(lab)
    os.kill(parent_of(lab.pid(1)), signal.SIGKILL)
    client.communicate()
    assert not any(map(is_alive, children)) and lab.states() == {1: "interrupted"}


@pytest.mark.parametrize(
    "how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda s: s.name
)
def test_a_client_that_is_stopped_keeps_finished_seeds(lab, how):
    lab.script(HELD, seeds=(1, 2, 3))
    lab.release(1)
    client = lab.begin("--jobs", "1", start_new_session=True)
    running = lab.pid(2)
    os.killpg(client.pid, how)
    client.communicate()
    assert client.returncode == (130 if how in (signal.SIGINT, signal.SIGTERM) else -how)
    lab.wait_until_gone(running)
    wait_for(lambda: not lab.show()["in_progress"])
    assert lab.states() == {1: "finished", 2: "interrupted", 3: "interrupted"}
    assert "2 interrupted" in lab.show()["history"][-1]["text"]
    lab.release()
    lab.ara("run", "--stale")
    assert (lab.started(), lab.standing()) == ([1, 2, 2, 3], "pilot_pass")


def test_a_stray_child_does_not_keep_a_killed_run_running(lab):
    lab.script(
        "os.system('sleep 170 & echo 101 $! >> $STATE/starts'); hold()",
        seeds=[1],
    )
    client = lab.begin()
    stray, ours = lab.pid(101), [parent_of(lab.pid(1))]
    while ours[0] != client.pid:
        ours.insert(0, parent_of(ours[0]))
    for how in (signal.SIGSTOP, signal.SIGKILL):
        for pid in ours:
            os.kill(pid, how)
    client.communicate()
    lab.wait_until_gone(*ours)
    try:
        assert not lab.show()["in_progress"] and lab.states() == {1: "interrupted"}
    finally:
        os.kill(stray, signal.SIGKILL)


@pytest.fixture
def small_disk(lab):
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", lab.root], capture_output=True
    ).returncode:
        pytest.skip("a small disk cannot be mounted here")
    yield lab.root
    subprocess.run(["umount", "--lazy", lab.root], check=True)


def fill(path, leaving):
    free = os.statvfs(path.parent)
    path.write_bytes(bytes(free.f_bavail * free.f_frsize - leaving))


def test_a_disk_that_fills_up_during_a_run(lab, small_disk):
    lab.script("hold(); open(out + '/model', 'wb').write(bytes(50_000)); report()", seeds=(1, 2, 3))
    lab.release(1)
    client = lab.begin("--jobs", "1")
    lab.wait_until_filed(1)
    lab.pid(2)
    fill(small_disk / "filler", 0)
    lab.release()
    assert "space" in "".join(client.communicate()) and client.returncode == 3
    assert lab.standing() == "inconclusive"  # looking needs no space
    (small_disk / "filler").unlink()
    wait_for(lambda: not lab.show()["in_progress"])
    assert lab.states() == {1: "finished", 2: "interrupted", 3: "interrupted"}
    lab.ara("run", "--stale")
    assert lab.standing() == "pilot_pass"


def test_a_disk_that_is_full_at_each_step_of_a_run(lab, small_disk):
    lab.script(seeds=[1])
    lab.run()
    codes = set()
    for pages in range(0, 48, 3):
        fill(small_disk / "filler", pages * 4096)
        codes.add(lab.run(code=None).returncode)
        (small_disk / "filler").unlink()
        shown = wait_for(lambda: not (shown := lab.show())["in_progress"] and shown)
        assert (shown["status"], shown["flags"]) == ("pilot_pass", [])
        assert not any("invalid" in run["text"] or "unfinished" in run["text"] for run in shown["history"])
    assert codes == {0, 3}


def test_a_result_survives_a_disk_that_fills_as_its_probe_exits(lab, small_disk):
    body = """
        report(acc=0.1)
        free = os.statvfs(out)
        open("filler", "wb").write(bytes(free.f_bavail * free.f_frsize))
    """
    lab.script(body, seeds=[1], outputs=["filler"])
    assert "space" in lab.run(code=3).text
    (small_disk / "filler").unlink()
    lab.ara("collect", "--wait")
    assert (lab.states(), lab.standing()) == ({1: "finished"}, "failed")


def test_an_empty_ticket_loses_nothing_and_two_are_explained(lab):
    lab.script(HELD, seeds=[1])
    lab.run("--detach")
    (ticket,) = lab.root.glob("evidence/.work/*/ticket.json")
    spare = ticket.with_suffix(".spare").read_text()
    for path in (ticket, ticket.with_suffix(".spare")):
        path.write_text("")
    assert lab.standing() == "open" and "ticket is damaged" in lab.ara("collect", code=2).text
    ticket.with_suffix(".spare").write_text(spare)
    lab.release()
    lab.ara("collect", "--wait")
    assert lab.standing() == "pilot_pass"


def test_git_clean_during_a_run_loses_no_failure(lab):
    lab.script("hold(); report(acc=0.1)", seeds=[1])
    lab.commit()
    lab.run("--detach")
    lab.git("clean", "-fdxq")
    lab.release()
    lab.ara("collect", "--wait", code=None)
    lab.ara("restore")
    assert lab.standing() == "failed"


def test_an_isolated_run_is_not_disturbed_by_editing(lab):
    lab.write("sets/a.txt", "linked")
    lab.write("tracked.cfg", "found")
    body = """
        hold()
        import rate
        report(seen=[rate.RATE, open("sets/a.txt").read(), "tracked" + ".cfg" in os.listdir()])
    """
    lab.write("rate.py", "RATE = 1\n")
    lab.script(body, data=["sets"])
    lab.commit()
    lab.run("--isolate", "--detach", "--jobs", "1")
    lab.write("rate.py", "RATE = 2\n")
    lab.release()
    lab.ara("collect", "--wait")
    assert [result["seen"] for result in lab.results().values()] == [[1, "linked", True]] * 2
    assert lab.standing() == "pilot_pass stale"
    lab.write("rate.py", "RATE = 1\n")
    assert lab.standing() == "pilot_pass" and not list(lab.root.glob(".git/**/.isolated/*"))
    lab.write("sets/a.txt", "edited")
    assert lab.standing() == "pilot_pass stale"


INTERRUPTED_WITH_A_LOCK = """\
import fcntl, os, signal
usual, looks = fcntl.flock, []
def flock(handle, how):
    usual(handle, how)
    if "control.lock" in os.readlink(f"/proc/self/fd/{handle}"):
        looks.append(handle)
        if len(looks) == 3:
            signal.raise_signal(signal.SIGINT)
fcntl.flock = flock
"""


def test_ctrl_c_just_as_a_lock_is_taken_still_ends_the_run(lab):
    lab.script("time.sleep(120)")
    client = lab.begin(env=lab.on_start_up("interrupted", INTERRUPTED_WITH_A_LOCK))
    try:
        client.communicate(timeout=60)
    finally:
        client.kill()
    assert client.returncode == 130 and not lab.work_left()
    assert lab.states() == {1: "interrupted", 2: "interrupted"}
