"""Mistakes that only matter once a probe is to run. They are refused before anything is recorded."""

from ara_cli.errors import AraError, did_you_mean
from ara_cli.runner.reading import arguments_of
from ara_cli.runner.work import ArmWork, RunWork

_GPU_VARIABLES = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES")


def optional_params(work: ArmWork) -> list[str]:
    """Where there are steps, an axis may do no more than choose among their trials."""
    return list(work.arm.settings) if work.probe.needs else []


def _require_taken(claim: str, work: ArmWork, function: str) -> None:
    taken = arguments_of(function, work.code.shipment())
    if taken is None:
        return
    for name in (*work.probe.params, *work.probe.needs):
        if name not in taken and name not in optional_params(work):
            hint = did_you_mean(name, taken) or f"it takes  {'  '.join(taken) or 'nothing'}"
            raise AraError(
                f"{claim}: {function} takes no argument '{name}', so it would have no effect", hint
            )


def check(run: RunWork) -> None:
    for work in run.arms:
        for name in _GPU_VARIABLES:
            if name in work.probe.env:
                raise AraError(
                    f"{run.claim}: probe.env sets {name}, which ara sets for each trial",
                    "remove it; for several GPUs in each trial, write  gpus: 2  under probe",
                    f"to choose among the GPUs, pass --device cuda:N, or set {name} in the shell",
                )
        if work.probe.function:
            _require_taken(run.claim, work, work.probe.function)
