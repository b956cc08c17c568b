"""The ways in which a Slurm job waits, ends and vanishes."""

import os
import signal

import pytest

from tests.harness import wait_for
from tests.runner.lab import HELD, parent_of

# Half a result and exit code 0, as from a script that saves its work when told to stop.
TRAPS_TERM = (
    "signal.signal(signal.SIGTERM, lambda *_: (report(), os._exit(0))); open(state + '/set', 'w'); hold()"
)


def job_of(lab, slurm):
    return slurm.ask("squeue", "-h", "-n", f"ara-{lab.latest().name}", "-o", "%F").split()[0]


def wait_for_empty_queue(slurm):
    wait_for(lambda: not slurm.ask("squeue", "-h"), "the queue to empty")


def start_trapping(lab):
    lab.script(TRAPS_TERM, seeds=[1])
    lab.run("--detach")
    wait_for((lab.state / "set").exists)


def test_200_seeds_go_as_one_array(on_slurm, slurm):
    lab = on_slurm
    seeds = range(5000, 5200)  # above Slurm's highest index
    lab.write(
        "probe.sh",
        f'echo $1 0 >> "{lab.state}/starts"; echo "{{\\"acc\\": 1, \\"job\\": $SLURM_ARRAY_JOB_ID}}"\n',
    )
    lab.claim(seeds=seeds, probe={"command": "sh probe.sh {seed}", "result": "stdout"})
    lab.run()
    assert lab.started() == sorted(lab.results()) == list(seeds)
    assert len({result["job"] for result in lab.results().values()}) == 1


def test_more_seeds_than_an_array_holds(on_slurm):
    lab = on_slurm
    lab.use(setup=lab.stand_in("scontrol", "echo 'MaxArraySize = 2'"))
    lab.script("report(job=os.environ['SLURM_ARRAY_JOB_ID'])", seeds=(1, 2, 3))
    lab.run()
    assert lab.started() == [1, 2, 3]
    assert len({result["job"] for result in lab.results().values()}) == 2


def test_a_pending_job_says_why_and_may_be_cancelled_in_slurm(on_slurm, slurm):
    lab = on_slurm
    lab.use(slurm={"hold": True}, setup="export SQUEUE_PARTITION=urgent")
    lab.script()
    lab.run("--detach")
    assert "PENDING (JobHeldUser)" in lab.ara("collect").text
    assert "PENDING (JobHeldUser)" in lab.ara("logs", "C").text
    job = job_of(lab, slurm)
    slurm.ask("scancel", f"{job}_0")  # Slurm forgets this one at once
    slurm.ask("scancel", job)
    lab.ara("collect", "--wait", code=3)
    assert (lab.states(), lab.standing()) == ({1: "cancelled", 2: "cancelled"}, "open")


def test_scancel_of_a_running_seed_changes_no_status(on_slurm, slurm):
    lab = on_slurm
    start_trapping(lab)
    slurm.ask("scancel", job_of(lab, slurm))
    lab.ara("collect", "--wait", code=3)
    assert (lab.states(), lab.standing()) == ({1: "cancelled"}, "open")


def test_a_time_limit_is_found_after_slurm_has_forgotten_the_job(on_slurm, slurm):
    lab = on_slurm
    lab.use(slurm={"time": "10"}, setup=lab.stand_in("squeue", "true"))
    start_trapping(lab)
    slurm.ask("scontrol", "update", f"job={job_of(lab, slurm)}", "EndTime=now+1")
    wait_for_empty_queue(slurm)
    lab.ara("collect", code=3)
    assert "TIMEOUT" in lab.cause() and lab.standing() == "inconclusive"


def test_a_pre_empted_seed_is_invalid_even_if_cancelled_later(on_slurm, slurm):
    lab = on_slurm
    start_trapping(lab)
    slurm.ask("sbatch", "-p", "urgent", "-c", str(slurm.cpus), "-o", os.devnull, "--wrap", "true")
    wait_for_empty_queue(slurm)
    lab.ara("cancel", "C")
    assert lab.cause().startswith("pre-empted") and lab.standing() == "inconclusive"


def test_a_job_that_is_killed_is_lost(on_slurm):
    lab = on_slurm
    lab.script("os.path.exists(state + '/go') or hold(); report()", seeds=[1])
    lab.run("--detach")
    os.kill(parent_of(lab.pid(1)), signal.SIGKILL)
    lab.ara("collect", "--wait", code=3)
    assert lab.cause().startswith("lost") and lab.standing() == "inconclusive"
    lab.release()
    lab.ara("run", "--stale", *lab.where)
    assert lab.standing() == "pilot_pass"


@pytest.mark.parametrize(("state", "cause"), [("OUT_OF_MEMORY", "out of memory"), ("NODE_FAIL", "lost")])
def test_states_that_one_node_without_cgroups_cannot_reach(on_slurm, slurm, state, cause):
    lab = on_slurm
    lab.script(HELD, seeds=[1])
    lab.use(setup=lab.stand_in("squeue", f"cat {lab.state}/queue"))
    lab.run("--detach")
    assert "under way" in lab.ara("collect").text  # squeue fails: that is no news of the job
    (lab.state / "queue").write_text(f"{job_of(lab, slurm)}_0|{state}|None\n")
    lab.release()
    wait_for_empty_queue(slurm)
    lab.ara("collect", code=3)
    assert lab.cause().startswith(cause) and lab.standing() == "inconclusive"


def test_a_request_that_slurm_refuses(on_slurm):
    lab = on_slurm
    lab.use(slurm={"partition": "nowhere"})
    lab.script()
    assert "invalid partition" in lab.run(code=3).text.lower()
    assert (lab.states(), lab.standing(), lab.work_left()) == (
        {1: "not_started", 2: "not_started"},
        "open",
        [],
    )
    assert "invalid partition" in lab.ara("hosts", "far", code=3).text.lower()


def test_a_bare_slurm_key_submits_and_the_users_time_limit_wins(on_slurm):
    lab = on_slurm
    ask = "['squeue', '-h', '-j', os.environ['SLURM_JOB_ID'], '-o', '%l']"
    lab.script(f"report(limit=subprocess.check_output({ask}, text=True).strip())", seeds=[1], timeout="10m")
    for options, limit in ((None, "15:00"), ({"t": 20, "cpus_per_task": 2, "hold": False}, "20:00")):
        lab.use(slurm=options)
        lab.run()
        assert lab.results()[1]["limit"] == limit
