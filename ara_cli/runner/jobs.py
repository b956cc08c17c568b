"""Turns an arm of a run into the job that a worker runs."""

import os
import re

from ara_cli.ledger import layout
from ara_cli.ledger.packing import pack_job
from ara_cli.readers.job import result_job
from ara_cli.runner.reading import content_of, leading_libraries
from ara_cli.runner.refusals import optional_params
from ara_cli.runner.work import ArmWork, RunWork
from ara_cli.runner.worker.batch import Job, Sharing
from ara_cli.spec import command

_PYTHON = ["", "python", ""]
# Only the classes of torch.optim import the compiler. For other code that import would be a second lost.
_MAKES_AN_OPTIMISER = re.compile(
    rb"optim\.[A-Z]\w*\(|optim(\.\w+)? import .*\b[A-Z]|getattr\((torch\.)?optim"
)


def _sharing(work: ArmWork, argv: list[list[str]], env: dict[str, list[str]]) -> Sharing:
    sharing = Sharing(function=False, libraries=[], optimisers=False)
    if any(template[1:] for template in env.values()):  # an import could read what differs from seed to seed
        return sharing
    function = work.probe.function
    is_plain_script = argv[:1] == [_PYTHON] and len(argv) > 1 and len(argv[1]) == 1
    if not (function or is_plain_script):
        return sharing
    files = {name: path for name, path in work.code.shipment().items() if name.endswith(".py")}
    text = b"".join(map(content_of, files.values()))
    if function:
        sharing["function"] = b"ARA_SEED" not in text and b"ARA_OUT" not in text
        sharing["libraries"] = leading_libraries(function.partition(":")[0], files, is_module=True)
    else:
        sharing["libraries"] = leading_libraries(os.path.normpath(argv[1][0]), files, is_module=False)
    # What an optimiser imports takes its settings from variables named TORCH..., which the code may yet set.
    sharing["optimisers"] = bool(_MAKES_AN_OPTIMISER.search(text)) and b"TORCH" not in text
    return sharing


def make_job(root: str, run: RunWork, arm: int, device: str, in_place: bool, host: str) -> Job:
    """`host` is empty for this machine. Its steps are filled in by the caller."""
    work = run.arms[arm]
    probe, slots = work.probe, list(work.probe.needs)
    argv = command.words(probe.command, probe.params, slots) if probe.command else []
    env = {name: command.template(value, probe.params, slots) for name, value in probe.env.items()}
    return Job(
        name=run.job_name(arm),
        run=run.id,
        seeds=list(work.seeds),
        root=root,
        argv=argv,
        function=probe.function or "",
        params=probe.params,
        optional=optional_params(work),
        env=env,
        steps={},
        sharing=_sharing(work, argv, env),
        device=device,
        gpus=probe.gpus,
        turns=f"claim {run.claim}" if any(each.code.takes_turns for each in run.arms) else "",
        timeout=probe.timeout,
        exit_codes=probe.exit_codes,
        data=probe.data,
        large=f"{layout.large_folder(root)}/{run.id}",
        large_label=f"{layout.large_label(root)}/{run.id}",
        prefix=run.trial_prefix(arm),
        sources=work.code.job(in_place, host),
        result=result_job(probe.source, command.template(probe.source.path, probe.params, slots)),
        pack=pack_job(root, probe),
    )
