"""A ticket is all that a client needs to know of a batch in order to collect it."""

import os
from typing import Any, TypedDict

from ara_cli.errors import AraError
from ara_cli.runner.worker.files import read_json, write_json

_TICKET, _SPARE = "ticket.json", "ticket.spare"


class JobTicket(TypedDict):
    run: str
    claim: str
    arm: int
    label: str  # of the arm
    prefix: str  # of its trials' names
    seeds: list[int]
    steps: dict[str, dict[str, int]]  # by seed and slot, an index into `uses`


class Ticket(TypedDict):
    name: str  # of the host
    host: dict[str, Any]  # as it was set up then
    machine: str  # of the client that made the batch
    jobs: dict[str, JobTicket]
    uses: list[dict[str, Any]]  # each a StepUse


def trial_name(job: JobTicket, seed: int) -> str:
    return f"{job['prefix']}seed-{seed}"


def write_ticket(folder: str, ticket: Ticket) -> None:
    """Twice, since the batch's results could not be filed without it."""
    write_json(f"{folder}/{_SPARE}", ticket, durable=True)
    write_json(f"{folder}/{_TICKET}", ticket)


def has_ticket(folder: str) -> bool:
    return os.path.exists(f"{folder}/{_TICKET}")


def remove_ticket(folder: str) -> None:
    os.remove(f"{folder}/{_TICKET}")


def read_ticket(folder: str) -> Ticket | None:
    """None if the batch is over."""
    for name in (_TICKET, _SPARE):
        try:
            ticket: Ticket = read_json(f"{folder}/{name}")
        except ValueError:
            continue
        except (FileNotFoundError, NotADirectoryError):
            if name == _TICKET:
                return None
            break
        if "jobs" not in ticket:
            hint = "run `ara collect` with the release that started it; this one then reads what it filed"
            raise AraError("was started by an earlier release of ara", hint, file=folder)
        return ticket
    hint = "its results are in that folder or on its host; `ara adopt` takes them. Then remove the folder"
    raise AraError("its ticket is damaged, so this batch cannot be collected", hint, file=folder)
