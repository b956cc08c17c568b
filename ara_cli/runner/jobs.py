"""Turns a probe into the job that a worker runs."""

from collections.abc import Sequence

from ara_cli.hashing import chunks
from ara_cli.runner.worker.batch import Job
from ara_cli.sources.fingerprint import Code
from ara_cli.spec import command
from ara_cli.spec.claim import Probe


def _may_share_an_import(probe: Probe, code: Code) -> bool:
    """Not if importing could read something that differs from seed to seed."""
    if not probe.function or any(command.template(value, probe.params)[1:] for value in probe.env.values()):
        return False
    sources = (b"".join(chunks(code.path(key))) for key in code.fingerprint.files if key.endswith(".py"))
    return not any(b"ARA_SEED" in source or b"ARA_OUT" in source for source in sources)


def make_job(run: str, probe: Probe, code: Code, seeds: Sequence[int], large: str) -> Job:
    """`large` is the place, from the project root, for outputs that stay out of git."""
    return Job(
        run=run,
        seeds=list(seeds),
        root=code.root,
        argv=command.words(probe.command, probe.params) if probe.command else [],
        function=probe.function or "",
        preload=_may_share_an_import(probe, code),
        params=probe.params,
        env={name: command.template(value, probe.params) for name, value in probe.env.items()},
        result=command.template(probe.result, probe.params),
        exit_codes=probe.exit_codes,
        timeout=probe.timeout,
        sources=code.fingerprint.files,
        package=code.package,
        import_roots=list(dict.fromkeys([*code.import_roots, *(["."] if probe.function else [])])),
        data=probe.data,
        large=f"{code.root}/{large}",
        large_label=large,
    )


def shares_a_result_file(job: Job) -> bool:
    return job["result"] != ["stdout"] and not {"out", "seed"} & set(job["result"][1::2])
