"""The ways in which a Slurm job waits, ends and vanishes."""

import os
import shutil
import signal
from types import SimpleNamespace

import pytest

from ara_cli.runner.worker import sbatch
from ara_cli.runner.worker import slurm as scheduler
from tests import servers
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


def test_half_a_result_is_not_kept_if_the_signal_reaches_the_probe_first(on_slurm):
    lab = on_slurm
    start_trapping(lab)
    with open(f"/proc/{parent_of(lab.pid(1))}/fd/2", "a") as log:
        log.write("slurmstepd: error: *** JOB 1 ON node CANCELLED AT 2027-01-01T00:00:00 ***\n")
    os.kill(lab.pid(1), signal.SIGTERM)
    lab.ara("collect", "--wait", code=3)
    assert "SIGTERM" in lab.cause() and lab.standing() == "inconclusive"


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


def spy_on(lab, *programs):
    """Returns a function that gives the arguments of each call so far."""
    for name in programs:
        setup = lab.stand_in(name, f'echo {name} "$@" >> {lab.state}/calls; exec {shutil.which(name)} "$@"')
    lab.use(setup=setup)
    return lambda: [line.split() for line in (lab.state / "calls").read_text().splitlines()]


def test_a_job_is_asked_about_by_its_id_whatever_its_name(on_slurm, slurm):
    lab = on_slurm
    calls = spy_on(lab, "squeue")
    lab.script(HELD, seeds=[1])
    lab.run("--detach")
    job = job_of(lab, slurm)
    slurm.ask("scontrol", "update", f"job={job}", "name=renamed")
    assert "under way" in lab.ara("collect").text
    lab.release()
    lab.ara("collect", "--wait")
    assert lab.standing() == "pilot_pass"
    assert {call[call.index("-j") + 1] for call in calls()} == {job}


def test_questions_to_slurm_back_off_to_one_a_minute(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(scheduler, "time", SimpleNamespace(monotonic=lambda: clock.now))
    news, asked = scheduler.News(), []
    for clock.now in range(3600):
        if news.is_due(expects_an_end=False):
            asked.append(clock.now)
    assert len([second for second in asked if second < 60]) <= 10
    assert asked[-1] - asked[-2] == 60
    assert news.is_due(expects_an_end=True)


def test_options_become_the_flags_that_sbatch_takes():
    options = {"exclusive": "yes", "hold": "No", "kill_on_invalid_dep": "yes", "c": "8", "mem": "4G"}
    assert sbatch.flags(options) == ["--exclusive", "--kill-on-invalid-dep=yes", "-c8", "--mem=4G"]


def test_a_partitions_time_limit_caps_ours_and_refuses_the_users(on_slurm):
    lab = on_slurm
    ask = "['squeue', '-h', '-j', os.environ['SLURM_JOB_ID'], '-o', '%l']"
    lab.script(f"report(limit=subprocess.check_output({ask}, text=True).strip())", seeds=[1], timeout="2h")
    lab.use(slurm={"partition": "short", "time": "1:00:00"})
    assert "over the partition's limit" in lab.run(code=3).text
    assert lab.states() == {1: "not_started"}
    lab.use(slurm={"partition": "short"})
    lab.run()
    assert lab.results()[1]["limit"] == "30:00"


def test_limits_on_arrays_and_on_submitted_jobs_and_a_named_cluster(on_slurm):
    """The stand-ins take two elements in an array and three in the queue, and call the cluster `far`."""
    lab = on_slurm
    squeue = shutil.which("squeue")
    lab.stand_in("scontrol", "echo 'MaxArraySize = 1001'; echo 'SchedulerParameters = max_array_tasks=2'")
    lab.stand_in("squeue", f'[ "$1" = --clusters=far ] && shift && exec {squeue} "$@"')
    limited = f"""
        size=$(($(echo "$@" | sed 's/.*--array=0-\\([0-9]*\\).*/\\1/') + 1))
        [ $size -le 2 ] || exit 1
        [ $(($({squeue} -hr | wc -l) + size)) -le 3 ] || {{ echo QOSMaxSubmitJobPerUserLimit >&2; exit 1; }}
        echo "$({shutil.which("sbatch")} "$@");far"
    """
    lab.use(setup=lab.stand_in("sbatch", limited))
    lab.script(HELD, seeds=range(1, 6))
    lab.run("--detach")
    wait_for(lambda: lab.started() == [1, 2, 3])
    assert "room in Slurm's queue" in lab.ara("logs", "C").text
    lab.release()
    lab.ara("collect", "--wait")
    assert (lab.started(), lab.standing()) == ([1, 2, 3, 4, 5], "pilot_pass")


def test_gpus_are_asked_of_a_slurm_that_counts_them(on_slurm):
    lab = on_slurm
    lab.stand_in("scontrol", "echo 'GresTypes = gpu'")
    lab.use(setup=lab.stand_in("sbatch", 'echo "$@" >&2; exit 1'))
    lab.script(gpus=2)
    assert "--gres=gpu:2" in lab.run(code=3).text
    lab.use(slurm={"gpus": "a100:2"})
    assert "--gres" not in lab.run(code=3).text


def test_a_result_from_a_node_that_was_written_off_is_still_filed(on_slurm, slurm):
    lab = on_slurm
    lab.script("hold(); report(acc=0.1)", seeds=[1])
    lab.use(setup=lab.stand_in("squeue", f"cat {lab.state}/queue"))
    lab.run("--detach")
    lab.pid(1)
    (lab.state / "queue").write_text(f"{job_of(lab, slurm)}_0|NODE_FAIL|None\n")
    lab.ara("collect", code=3)
    assert lab.cause().startswith("lost") and lab.standing() == "inconclusive"
    lab.release()
    wait_for_empty_queue(slurm)
    lab.ara("collect")
    assert lab.standing() == "failed" and not list(lab.workdir.glob("batches/[!.]*"))
    assert "nothing to collect" in lab.ara("collect").text


def test_hosts_tries_setup_inside_a_job(on_slurm):
    lab = on_slurm
    lab.use(setup='[ -z "$SLURM_JOB_ID" ] || { echo no module on this node; false; }')
    text = lab.ara("hosts", "far", code=3).text
    assert "no module on this node" in text and "setup failed" in text
    lab.script(seeds=[1])
    assert "no module on this node" in lab.run(code=3).text
    assert lab.standing() == "open"


def test_setup_may_use_a_function_of_the_login_shell(lab, slurm):
    with servers.sshd(slurm) as login:
        (login.home / ".bashrc").write_text('conda() { export CONDA_ENV="$2"; }\n')
        lab.use(login.host(slurm={}, setup="conda activate ml"))
        lab.script("report(env=os.environ['CONDA_ENV'])", seeds=[1])
        lab.run()
    assert lab.results()[1]["env"] == "ml"
