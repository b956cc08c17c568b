"""Trials that were written off without proof. Their batch stays on its host, in case a result turns up."""

import contextlib
import glob
import os
import time
from typing import TypedDict

from ara_cli.errors import AraError
from ara_cli.ledger import layout
from ara_cli.ledger.write import OpenRun
from ara_cli.runner.backends import open_backend
from ara_cli.runner.filing import record_of
from ara_cli.runner.tickets import Ticket, has_ticket
from ara_cli.runner.transport import Backend
from ara_cli.runner.work import Observer
from ara_cli.runner.worker.batch import Batch, Skipped, Wanted, tasks_of
from ara_cli.runner.worker.files import is_sound, read_json, write_json
from ara_cli.runner.worker.locks import locked
from ara_cli.spec.config import Host

HOPE_DAYS = 30


class Hope(TypedDict):
    ticket: Ticket
    wanted: Wanted
    until: float


def _file_of(folder: str) -> str:
    return f"{os.path.dirname(folder)}/.late-{os.path.basename(folder)}.json"


def is_awaited(folder: str) -> bool:
    return is_sound(_file_of(folder))


def keep_hoping(folder: str, ticket: Ticket, trials: list[Skipped]) -> None:
    wanted: Wanted = read_json(_file_of(folder))["wanted"] if is_awaited(folder) else {}
    for trial in trials:
        wanted[trial["job"]] = sorted({*wanted.get(trial["job"], ()), trial["seed"]})
    hope = Hope(ticket=ticket, wanted=wanted, until=time.time() + HOPE_DAYS * 86400)
    write_json(_file_of(folder), hope, durable=True)


def _look(root: str, folder: str, hope: Hope, backend: Backend, observer: Observer) -> dict[str, str]:
    progress = backend.poll(hope["wanted"])
    runs = {}
    for outcome in progress["done"]:
        job = hope["ticket"]["jobs"][outcome["job"]]
        if outcome["record"].get("ran_through"):
            files = Batch(folder).trial_files(outcome["job"], outcome["seed"]).files
            record = record_of(root, hope["ticket"], outcome, files)
            if late := OpenRun(root, job["claim"], job["run"]).add_late_trial(record, files):
                observer.filed(late, job["label"])
                runs[job["run"]] = job["claim"]
        hope["wanted"][outcome["job"]].remove(outcome["seed"])
    for trial in progress["skipped"]:
        hope["wanted"][trial["job"]].remove(trial["seed"])
    return runs


def _collect_one(root: str, folder: str, observer: Observer) -> dict[str, str]:
    hope: Hope = read_json(_file_of(folder))
    ticket = hope["ticket"]
    backend = open_backend(ticket["name"], Host.model_validate(ticket["host"]), folder, root, observer)
    runs = {}
    try:
        runs = _look(root, folder, hope, backend, observer)
        if not tasks_of(hope["wanted"]):
            backend.clear()
    except AraError as error:
        observer.note(f"could not look for late results: {error}")
    finally:
        backend.let_go()
    if tasks_of(hope["wanted"]) and time.time() < hope["until"]:
        write_json(_file_of(folder), hope, durable=True)
    else:
        os.remove(_file_of(folder))
        Batch(folder).remove()
    return runs


def collect_late(root: str, observer: Observer) -> dict[str, str]:
    """Files the results that have turned up. Returns the claim of each of their runs."""
    work = layout.work_folder(root)
    runs: dict[str, str] = {}
    for name in sorted(glob.glob(".late-*.json", root_dir=work)):
        folder = f"{work}/{name.removeprefix('.late-').removesuffix('.json')}"
        if not has_ticket(folder):
            with locked(f"{work}/.late.lock"), contextlib.suppress(FileNotFoundError):
                runs |= _collect_one(root, folder, observer)
    return runs
