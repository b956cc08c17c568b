"""Kills at random moments, and many runs at once. ARA_STRESS=1 gives the full counts."""

import contextlib
import json
import os
import random
import signal
import time
from pathlib import Path

from tests.harness import wait_for

KILLS, RUNS = (200, 50) if os.environ.get("ARA_STRESS") == "1" else (8, 6)


def family(pid):
    found = [pid]
    for each in found:
        with contextlib.suppress(OSError):
            found += map(int, Path(f"/proc/{each}/task/{each}/children").read_text().split())
    return found


def test_kills_at_random_moments(lab):
    lab.script("open(out + '/curve', 'w').write('x' * 100_000); time.sleep(0.02); report()", seeds=range(6))
    began = time.monotonic()
    lab.run()
    duration, dice = time.monotonic() - began, random.Random(0)
    filed = {}
    for _ in range(KILLS):
        client = lab.begin()
        time.sleep(dice.uniform(0.2, 1) * duration)  # before that, Python is still starting
        processes = family(client.pid)
        ours = [pid for pid in processes if not is_probe(pid)]
        how = dice.choice([signal.SIGINT, signal.SIGTERM, signal.SIGKILL, signal.SIGKILL])
        victims = dice.choice([ours[:1], ours, [dice.choice(ours)]])
        for pid in victims:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, how)
        client.communicate(timeout=120)
        lab.wait_until_gone(*processes)
        assert lab.standing() == "pilot_pass"
        now = {path: path.read_bytes() for path in lab.evidence("C/*/seed-*/record.json")}
        assert filed.items() <= now.items()
        filed = now

    wait_for(lambda: not lab.show()["in_progress"])
    assert len(lab.evidence("C/*/run.json")) == len(lab.evidence("C/*/end.json")) and not lab.work_left()
    assert {json.loads(record)["state"] for record in filed.values()} <= {"finished", "interrupted"}
    lab.run()
    lab.ara("gate")


def is_probe(pid):
    """A probe that is killed has crashed, which is another matter."""
    with contextlib.suppress(OSError):
        return b"probe.py" in Path(f"/proc/{pid}/cmdline").read_bytes()
    return False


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
