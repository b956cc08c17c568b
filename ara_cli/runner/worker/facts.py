"""What this machine is and has."""

from __future__ import annotations

import os
import sys
from typing import Any, NamedTuple

from ...hashing import hash_bytes
from .batch import Refusal, tail


class Device(NamedTuple):
    kind: str
    unit: str = ""  # as CUDA_VISIBLE_DEVICES names it
    model: str = ""

    def __str__(self) -> str:
        return f"{self.kind}:{self.unit}" if self.unit else self.kind


def machine_id() -> str:
    return hash_bytes(os.fsencode(os.uname().nodename + tail("/etc/machine-id")))[:16]


def cpu_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def gpus() -> list[Device]:
    """Asked of the driver: asking torch would start CUDA, which cannot be forked."""
    import subprocess  # a run on the CPU starts sooner without it

    query = ["nvidia-smi", "--query-gpu=index,uuid,name", "--format=csv,noheader"]
    try:
        listing = subprocess.run(query, capture_output=True, text=True, timeout=60, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    rows = [line.split(", ", 2) for line in listing.splitlines() if line.count(", ") >= 2]
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(row[0] for row in rows))
    found = []
    for name in visible.replace(" ", "").split(","):
        models = [model for index, uuid, model in rows if name == index or (name and uuid.startswith(name))]
        if models or name.startswith("MIG-"):
            found.append(Device("cuda", name, "".join(models[:1])))
    return found


def _has_mps() -> bool:
    return (os.uname().sysname, os.uname().machine) == ("Darwin", "arm64")


def devices(wanted: str) -> list[Device]:
    kind, _, index = wanted.partition(":")
    found = gpus() if kind in ("cuda", "auto") else []
    if found and (not index or int(index) < len(found)):
        return [found[int(index)]] if index else found
    if kind in ("mps", "auto") and _has_mps():
        return [Device("mps")]
    if kind in ("cpu", "auto"):
        return [Device("cpu")]
    cause = (
        f"nvidia-smi shows {len(found) or 'no'} usable GPU(s)"
        if kind == "cuda"
        else "it is not Apple silicon"
    )
    raise Refusal(
        f"{os.uname().nodename} has no device {wanted}: {cause}", "choose another --device, or another --host"
    )


def environment(device: Device) -> dict[str, Any]:
    system = os.uname()
    return {
        "hostname": system.nodename,
        "machine": machine_id(),
        "platform": f"{system.sysname} {system.machine}",
        "python": sys.version.split()[0],
        "device": str(device),
        "gpu": device.model,
        "slurm_job": os.environ.get("SLURM_JOB_ID", ""),
    }


def survey(device: str | None) -> dict[str, Any]:
    """For `ara hosts`. Refuses a machine that lacks `device`."""
    from importlib import metadata

    devices(device or "cpu")
    try:
        torch = metadata.version("torch")
    except metadata.PackageNotFoundError:
        torch = None
    accelerators = [f"{gpu} {gpu.model}" for gpu in gpus()] + ["mps"] * _has_mps()
    return {
        "hostname": os.uname().nodename,
        "python": sys.version.split()[0],
        "torch": torch,
        "devices": [f"cpu ({cpu_count()} cores)", *accelerators],
    }
