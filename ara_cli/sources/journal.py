"""Which probes wrote which files in this checkout, so that judging one claim need not read them all."""

import contextlib
import json
import os
from typing import NamedTuple

from ara_cli.model.version import Traffic
from ara_cli.sources.checkout import Checkout


class Entry(NamedTuple):
    claim: str
    trial: str
    place: str
    start: float
    end: float
    written: list[str]


def _path(checkout: Checkout) -> str:
    return f"{checkout.private_folder}/written.jsonl"


def entry_of(claim: str, trial: str, traffic: Traffic) -> Entry:
    return Entry(claim, trial, traffic.place, traffic.start, traffic.end, list(traffic.written))


def add(checkout: Checkout, claim: str, trial: str, traffic: Traffic) -> None:
    if not traffic.written:
        return
    entry = entry_of(claim, trial, traffic)
    with contextlib.suppress(OSError):
        os.makedirs(checkout.private_folder, exist_ok=True)
        with open(_path(checkout), "ab", buffering=0) as file:
            file.write(json.dumps(entry).encode() + b"\n")


def entries(checkout: Checkout) -> list[Entry]:
    def read() -> list[Entry]:
        checkout.watch.will_read(_path(checkout))
        found = []
        with contextlib.suppress(OSError), open(_path(checkout), "rb") as file:
            for line in file:
                with contextlib.suppress(ValueError, TypeError):  # cut short by a full disk
                    found.append(Entry(*json.loads(line)))
        return found

    return checkout.watch.shared("journal", read)


def written_here(checkout: Checkout) -> tuple[str, ...]:
    def collect() -> tuple[str, ...]:
        return tuple(sorted({path for entry in entries(checkout) for path in entry.written}))

    return checkout.watch.shared("written here", collect)
