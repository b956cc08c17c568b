"""What this machine is and has."""

from __future__ import annotations

import json
import os
import re
import sys
from typing import Any, NamedTuple

from ...portable.places import machine_id
from .batch import Refusal


class Device(NamedTuple):
    kind: str
    unit: str = ""  # as CUDA_VISIBLE_DEVICES names it
    model: str = ""

    def __str__(self) -> str:
        return f"{self.kind}:{self.unit}" if self.unit else self.kind


def joined(devices: list[Device]) -> Device:
    """Several GPUs, as one trial is given them."""
    models = dict.fromkeys(device.model for device in devices)
    return Device(devices[0].kind, ",".join(device.unit for device in devices), ", ".join(models))


def cpu_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _output_of(*argv: str) -> str:
    """Empty if the program is absent or fails."""
    import subprocess  # a run on the CPU starts sooner without it

    try:
        return subprocess.run(argv, capture_output=True, text=True, timeout=60, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return ""


def _listed(variable: str, default: list[str]) -> list[str]:
    if variable not in os.environ:
        return default
    return [name for name in os.environ[variable].replace(" ", "").split(",") if name]


def _nvidia_gpus() -> list[Device]:
    listing = _output_of("nvidia-smi", "--query-gpu=index,uuid,name", "--format=csv,noheader")
    rows = [line.split(", ", 2) for line in listing.splitlines() if line.count(", ") >= 2]
    if not rows:
        return []
    found = []
    for name in _listed("CUDA_VISIBLE_DEVICES", [row[0] for row in rows]):
        models = [model for index, uuid, model in rows if name == index or uuid.startswith(name)]
        if models or name.startswith("MIG-"):
            found.append(Device("cuda", name, "".join(models[:1])))
    return found


def _amd_gpus() -> list[Device]:
    """PyTorch calls these `cuda` too."""
    try:
        listing = json.loads(_output_of("rocm-smi", "--showproductname", "--json"))
    except ValueError:
        return []
    models = {}
    for card, fields in listing.items():
        if card.startswith("card"):
            series = [value for name, value in fields.items() if name.lower() == "card series"]
            models[card[len("card") :]] = "".join(series)
    # The runtime's variable comes first, and HIP numbers what that leaves from 0.
    reachable = [models.get(name, "") for name in _listed("ROCR_VISIBLE_DEVICES", list(models))]
    by_number = {str(number): model for number, model in enumerate(reachable)}
    visible = _listed("HIP_VISIBLE_DEVICES", _listed("CUDA_VISIBLE_DEVICES", list(by_number)))
    return [Device("cuda", name, by_number[name]) for name in visible if name in by_number]


def gpus() -> list[Device]:
    """Asked of the driver: asking torch would start CUDA, which cannot be forked."""
    return _nvidia_gpus() or _amd_gpus()


def _has_mps() -> bool:
    return (os.uname().sysname, os.uname().machine) == ("Darwin", "arm64")


def devices(wanted: str, gpus_each: int = 0) -> list[Device]:
    """All that trials may use. Refuses a machine that lacks what is asked for."""
    kind, _, index = wanted.partition(":")
    machine = os.uname().nodename
    found = gpus() if kind in ("cuda", "auto") else []
    usable = found[int(index) : int(index) + 1] if index else found
    if 0 < len(usable) < gpus_each:
        cause = f"probe.gpus asks for {gpus_each} GPUs, and {wanted} on {machine} gives {len(usable)}"
        raise Refusal(cause, "lower probe.gpus, or choose another --device or --host")
    if usable:
        return usable
    if kind in ("mps", "auto") and _has_mps():
        return [Device("mps")]
    if kind in ("cpu", "auto"):
        return [Device("cpu")]
    cause = "it is not Apple silicon"
    if kind == "cuda":
        cause = f"nvidia-smi and rocm-smi show {len(found) or 'no'} usable GPU(s)"
    raise Refusal(f"{machine} has no device {wanted}: {cause}", "choose another --device, or another --host")


def environment(device: Device) -> dict[str, Any]:
    system = os.uname()
    threads = os.environ["OMP_NUM_THREADS"]
    return {
        "hostname": system.nodename,
        "machine": machine_id(),
        "platform": f"{system.sysname} {system.machine}",
        "python": sys.version.split()[0],
        "device": str(device),
        "gpu": device.model,
        "threads": int(threads) if threads.isdigit() else None,
        "slurm_job": os.environ.get("SLURM_JOB_ID", ""),
    }


def kills_at_logout() -> bool:
    settings = _output_of("systemd-analyze", "cat-config", "systemd/logind.conf")
    chosen = re.findall(r"(?m)^\s*KillUserProcesses\s*=\s*(\w+)", settings)
    built_in = re.findall(r"(?m)^#KillUserProcesses=(\w+)", settings)  # the stock file lists the defaults
    return ["no", *built_in, *chosen][-1].lower() in ("yes", "true", "on", "1")


def survey(device: str) -> dict[str, Any]:
    """For `ara hosts`. Refuses a machine that lacks `device`."""
    from importlib import metadata

    devices(device)
    try:
        torch = metadata.version("torch")
    except metadata.PackageNotFoundError:
        torch = None
    found = [f"cpu ({cpu_count()} cores)", *(f"{gpu} {gpu.model}" for gpu in gpus())]
    if _has_mps():
        found.append("mps")
    return {
        "hostname": os.uname().nodename,
        "python": sys.version.split()[0],
        "torch": torch,
        "devices": found,
        "hints": [],
    }
