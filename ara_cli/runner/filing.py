"""Turns what a worker reports of a trial into its record, and hands that to the ledger."""

from dataclasses import replace
from typing import cast

from pydantic import TypeAdapter

from ara_cli.ledger.code import keep_code
from ara_cli.model.records import Environment, KeptFile, StepUse, TrialRecord
from ara_cli.model.words import TrialState
from ara_cli.readers.filing import completed
from ara_cli.runner.tickets import Ticket, trial_name
from ara_cli.runner.worker.batch import Outcome
from ara_cli.sources.filing import filed


def _as_reported(ticket: Ticket, outcome: Outcome) -> TrialRecord:
    job = ticket["jobs"][outcome["job"]]
    reported = outcome["record"]
    steps = {}
    for slot, index in job["steps"].get(str(outcome["seed"]), {}).items():
        steps[slot] = TypeAdapter(StepUse).validate_python(ticket["uses"][index])
    return TrialRecord(
        arm=job["arm"],
        seed=outcome["seed"],
        state=cast(TrialState, outcome["state"]),
        cause=outcome["cause"],
        exit_code=reported.get("exit_code"),
        started=reported.get("started", ""),
        seconds=reported.get("seconds"),
        ran_through=reported.get("ran_through", False),
        result_file=reported.get("result_file", ""),
        environment=Environment(**reported.get("environment", {})),
        steps=steps,
        files=reported.get("files", {}),
        kept={name: KeptFile(**kept) for name, kept in reported.get("kept", {}).items()},
        refused=reported.get("refused", []),
    )


def record_of(root: str, ticket: Ticket, outcome: Outcome, folder: str) -> TrialRecord:
    """`folder` holds the trial's files. The code that it was seen to use is kept on the way."""
    job = ticket["jobs"][outcome["job"]]
    record = _as_reported(ticket, outcome)
    with filed(root, job["claim"], f"{job['run']}/{trial_name(job, record.seed)}", outcome["used"]) as use:
        keep_code(root, use.to_keep)
        record = replace(record, sources=use.sources, traffic=use.traffic)
        ended_by_itself = record.exit_code is not None and record.state in ("finished", "no_result")
        if use.cause and ended_by_itself:
            record = replace(record, state="no_result", cause=use.cause, ran_through=False)
    return completed(record, folder)
