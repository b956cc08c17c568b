"""Machines that share a folder but not their locks, and file systems that have none."""

import os
import signal

import pytest

from tests.harness import is_alive, wait_for
from tests.runner.lab import HELD, parent_of
from tests.runner.test_devices import GIVEN, gpus, with_gpus

# It has another name, and is granted every lock, as when the first machine's do not reach it.
SECOND_NODE = """
    import fcntl, os
    real = os.uname()
    os.uname = lambda: os.uname_result((real[0], "node2", *real[2:]))
    fcntl.flock = lambda *_: None
"""
NO_LOCKS = """
    import errno, fcntl
    def flock(*_): raise OSError(errno.ENOSYS, "Function not implemented")
    fcntl.flock = flock
"""


@pytest.fixture
def node2(lab):
    return lab.on_start_up("node2", SECOND_NODE)


def test_another_node_files_what_has_finished_and_leaves_the_rest_running(lab, node2):
    lab.script(HELD)
    lab.run("--detach", "--jobs", "2")
    running = lab.pid(2)
    lab.release(1)
    wait_for(lambda: lab.ara("collect", env=node2) and lab.records())
    assert "on another machine" in lab.json("show", "C", env=node2)["in_progress"]
    lab.ara("gate", env=node2, code=None)
    assert is_alive(running) and 2 not in lab.records() and lab.work_left()
    lab.release()
    lab.ara("collect", "--wait", env=node2)
    assert (lab.states(), lab.started()) == ({1: "finished", 2: "finished"}, [1, 2])
    assert (lab.standing(), lab.work_left()) == ("pilot_pass", [])


def test_only_the_node_that_ran_a_trial_finds_it_dead(lab, node2):
    lab.script(HELD, seeds=[1])
    lab.run("--detach")
    ours = [lab.pid(1)]
    for _ in ("keeper", "leader", "supervisor"):
        ours.append(parent_of(ours[-1]))
    for pid in reversed(ours[1:]):
        os.kill(pid, signal.SIGKILL)
    lab.wait_until_gone(*ours)
    assert "alone can tell" in lab.ara("collect", env=node2).text
    assert not lab.records()
    lab.ara("collect", code=None)
    assert lab.states() == {1: "interrupted"}


def test_another_node_can_cancel(lab, node2):
    lab.script(HELD)
    lab.run("--detach", "--jobs", "1")
    running = lab.pid(1)
    lab.ara("cancel", "C", env=node2)
    assert not is_alive(running) and lab.states() == {1: "cancelled", 2: "cancelled"}


def test_each_node_has_its_own_gpus(lab):
    with_gpus(lab, 1)
    second = lab.on_start_up("node2", SECOND_NODE.replace("fcntl.flock = ", ""))  # here locks do reach it
    for id, seed, env in (("C", 1, {}), ("D", 2, second)):
        lab.script(f"hold(); {GIVEN}", seeds=[seed], id=id)
        lab.ara("run", id, "--device", "cuda", "--detach", env=env)
        lab.pid(seed)
    lab.release()
    lab.ara("collect", "--wait")
    assert (gpus(lab), gpus(lab, "D")) == ({1: "0"}, {2: "0"})


def test_two_nodes_take_turns_on_a_result_file(lab, node2):
    body = "json.dump({'acc': 1, 'seed': seed}, open('result.json', 'w')); hold()"
    for id, seed, env in (("C", 1, {}), ("D", 2, node2)):
        lab.script(body, seeds=[seed], id=id, result="result.json")
        lab.ara("run", id, "--detach", env=env)
        lab.pid(1)
    lab.ara("collect")
    assert lab.started() == [1]
    lab.release()
    lab.ara("collect", "--wait")
    assert (lab.results()[1]["seed"], lab.results("D")[2]["seed"]) == (1, 2)


def test_without_locks_a_local_run_is_refused_and_slurm_works(on_slurm):
    lab = on_slurm
    lab.env |= lab.on_start_up("no locks", NO_LOCKS)
    lab.script(seeds=[1])
    assert "has no locks" in lab.ara("run", "C", code=3).text
    assert (lab.started(), lab.work_left(), lab.evidence("C/*/run.json")) == ([], [], [])
    lab.run()
    assert lab.standing() == "pilot_pass"


def test_a_result_is_filed_after_a_silent_node_was_given_up(lab, node2):
    lab.script("hold(); report(acc=0.1)", seeds=[1])
    lab.run("--detach")
    keeper = parent_of(lab.pid(1))
    os.kill(keeper, signal.SIGSTOP)
    try:
        lab.release()
        lab.wait_until_gone(lab.pid(1))
        lab.ara("cancel", "C", env=node2)
    finally:
        os.kill(keeper, signal.SIGCONT)
    assert lab.states() == {1: "cancelled"}
    lab.wait_until_gone(keeper)
    lab.ara("collect")
    assert (lab.standing(), lab.work_left()) == ("failed", [])
