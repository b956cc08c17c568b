"""What a trial holds while it runs: a place among those that run at once, its GPUs, its turn and its port."""

from __future__ import annotations

import os

from ...hashing import hash_bytes
from . import facts, results
from .batch import Batch, Job, Plan
from .facts import Device
from .files import fill
from .locks import Lease, NoLocks, try_lock

# Below the range from which the system numbers outgoing connections.
_PORTS = range(20000, 30000)


class Held:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.locks: list[int] = []
        self.leases: list[Lease] = []

    def lock(self, path: str, shared: bool = False) -> bool:
        handle = try_lock(path, shared)
        if handle is not None:
            self.locks.append(handle)
        return handle is not None

    def renew(self) -> None:
        for lease in self.leases:
            lease.renew()

    def hand_over(self) -> None:
        """To a forked keeper, which releases it."""
        for lease in self.leases:
            lease.hand_over()
        self.leases = []
        self.release()

    def release(self) -> None:
        for lease in self.leases:
            lease.release()
        while self.locks:
            os.close(self.locks.pop())


def turns_of(job: Job, seed: int) -> list[str]:
    """Trials that would write the same project file take turns, even across runs and machines."""
    names = [job["turns"]] if job["turns"] else []
    if results.takes_turns(job["result"]):
        slots = dict.fromkeys(job["result"]["path"][1::2], "")
        names.append(fill(job["result"]["path"], {**slots, "seed": str(seed)}))
    return [hash_bytes(os.fsencode(f"{job['root']}/{name}"))[:16] for name in names]


class Slots:
    """A machine's room for the trials of one batch that ask for the same device."""

    def __init__(self, batch: Batch, plan: Plan, job: Job) -> None:
        self.batch = batch
        self.devices = facts.devices(job["device"], job["gpus"] or 0)
        self.kind = self.devices[0].kind
        self.gpus_each = (job["gpus"] or 0) if self.kind == "cuda" else 0
        self.count = plan["at_once"] or (facts.cpu_count() if self.kind == "cpu" else len(self.devices))

    def _gpu_lock(self, device: Device, name: str) -> str:
        return os.path.join(self.batch.shared_locks, f"{device}.{name}")

    def _take_a_place(self, held: Held) -> bool:
        return any(held.lock(self.batch.path(f"place-{number}")) for number in range(self.count))

    def _take_whole_gpus(self, held: Held) -> bool:
        taken: list[Device] = []
        for device in self.devices:
            if len(taken) < self.gpus_each and held.lock(self._gpu_lock(device, "whole")):
                taken.append(device)
        if len(taken) < self.gpus_each:
            return False
        held.device = facts.joined(taken)
        return True

    def _take_a_share(self, held: Held) -> bool:
        """Every GPU gets one trial before any gets a second."""
        for number in range(self.count):
            turn, index = divmod(number, len(self.devices))
            held.device = self.devices[index]
            if held.lock(self._gpu_lock(held.device, "whole"), shared=True):
                if held.lock(self._gpu_lock(held.device, str(turn))):
                    return True
                os.close(held.locks.pop())
        return False

    def _take_device(self, held: Held) -> bool:
        if self.kind == "cpu":
            return self._take_a_place(held)
        if self.gpus_each:
            return self._take_a_place(held) and self._take_whole_gpus(held)
        return self._take_a_share(held)

    def _take_turns(self, held: Held, job: Job, seed: int) -> bool:
        for name in turns_of(job, seed):
            lease = Lease(os.path.join(self.batch.shared_locks, name))
            if not lease.take():
                return False
            held.leases.append(lease)
        return True

    def take(self, job: Job, seed: int) -> Held | None:
        """All that the trial needs, or nothing, so that no two wait for each other."""
        held = Held(self.devices[0])
        if self._take_device(held) and self._take_turns(held, job, seed):
            return held
        held.release()
        return None


def _is_free(port: int) -> bool:
    import socket

    with socket.socket() as trial:
        try:
            trial.bind(("", port))
        except OSError:
            return False
    return True


def free_port(locks: str) -> int:
    """It stays reserved among our trials until this process ends: a probe may bind it only much later."""
    os.makedirs(locks, exist_ok=True)
    first = int.from_bytes(os.urandom(2), "big")
    for offset in range(len(_PORTS)):
        port = _PORTS[(first + offset) % len(_PORTS)]
        try:
            if _is_free(port) and try_lock(os.path.join(locks, f"port-{port}")) is not None:
                return port
        except NoLocks:
            return port
    raise OSError(f"no port from {_PORTS[0]} to {_PORTS[-1]} is free")
