"""Kills at random moments, and many runs at once. ARA_STRESS=1 gives the full counts."""

import contextlib
import json
import os
import random
import signal
import time
from pathlib import Path

import pytest

from tests import servers
from tests.harness import wait_for
from tests.runner.relay import Relay

KILLS, RUNS = (200, 50) if os.environ.get("ARA_STRESS") == "1" else (8, 6)


def family(pid, generations):
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split() if generations else []
    except OSError:
        children = []
    return [pid, *(each for child in children for each in family(int(child), generations - 1))]


def test_kills_at_random_moments(lab):
    lab.script("open(out + '/curve', 'w').write('x' * 100_000); time.sleep(0.02); report()", seeds=range(6))
    began = time.monotonic()
    lab.run()
    duration, dice = time.monotonic() - began, random.Random(0)
    filed = {}
    for _ in range(KILLS):
        client = lab.begin()
        time.sleep(dice.uniform(0.2, 1) * duration)  # before that, Python is still starting
        ours = family(client.pid, 3)  # supervisor, leader, keepers; to kill a probe is to crash it
        how = dice.choice([signal.SIGINT, signal.SIGTERM, signal.SIGKILL, signal.SIGKILL])
        victims = dice.choice([ours[:1], ours, [dice.choice(ours)]])
        for pid in victims:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, how)
        client.communicate(timeout=120)
        lab.wait_until_gone(*ours)
        assert lab.standing() == "pilot_pass"
        now = {path: path.read_bytes() for path in lab.evidence("C/*/seed-*/record.json")}
        assert filed.items() <= now.items()
        filed = now

    wait_for(lambda: not lab.show()["in_progress"])
    assert len(lab.evidence("C/*/run.json")) == len(lab.evidence("C/*/end.json")) and not lab.work_left()
    assert {json.loads(record)["state"] for record in filed.values()} <= {"finished", "interrupted"}
    lab.run()
    lab.ara("gate")


def test_runs_at_once(lab):
    claims = ["C" if n % 2 else f"D{n}" for n in range(RUNS)]
    for id in set(claims):
        lab.script(id=id)
    clients = [lab.start("run", id) for id in claims]
    texts = [client.communicate() for client in clients]
    assert [client.returncode for client in clients] == [0] * RUNS, texts
    assert len(lab.evidence("*/*/end.json")) == RUNS
    assert len(lab.evidence("*/*/seed-*/summary.json")) == len(lab.started()) == 2 * RUNS
    lab.ara("gate", "--strict")


@pytest.mark.parametrize("scheduler", [None, {}], ids=["ssh", "slurm"])
def test_cuts_and_kills_at_random_moments_start_no_remote_seed_twice(lab, slurm, scheduler):
    lab.script()
    with servers.sshd(slurm) as login, Relay(login.port) as relay:
        lab.use(login.host("-p", str(relay.port)) | ({} if scheduler is None else {"slurm": scheduler}))
        began = time.monotonic()
        lab.run()
        duration, dice = min(1, time.monotonic() - began), random.Random(0)
        for turn in range(KILLS // 4):
            client = lab.begin("--seeds", f"{10 * turn + 10}-{10 * turn + 12}")
            time.sleep(dice.uniform(0.2, 1) * duration)
            (client.kill if turn % 2 else relay.cut)()
            client.communicate(timeout=120)
            lab.ara("collect", "--wait", code=None)
    records = [json.loads(path.read_text()) for path in lab.evidence("C/*/seed-*/record.json")]
    assert sorted(record["seed"] for record in records) == lab.started() == sorted(set(lab.started()))
    assert {record["state"] for record in records} == {"finished"}
    assert (lab.standing(), lab.work_left()) == ("pilot_pass", [])
