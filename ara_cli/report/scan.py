"""What `ara adopt --scan` prints."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ara_cli.views.moving import Moved, Scanned
from ara_cli.views.wording import plural


def _moved(moved: Moved) -> str:
    parts = []
    if moved["results"]:
        parts.append(plural(len(moved["results"]), "result"))
    if moved["known"]:
        parts.append(f"{moved['known']:,} here already")
    if moved["checks"]:
        parts.append(f"{plural(len(moved['checks']), 'check')} from its gates")
    return ", ".join(parts)


def _left_over(done: Scanned) -> Iterator[str]:
    by_reason = defaultdict(list)
    for left in done["left_over"]:
        by_reason[left["reason"]].append("  ".join(filter(None, (left["claim"], left["path"]))))
    for reason, items in by_reason.items():
        yield from ("", f"{reason}:")
        yield from (f"  {item}" for item in items)


def scan_lines(done: Scanned) -> Iterator[str]:
    adopted = done["adopted"]
    id_width = max((len(moved["claim"]) for moved in adopted), default=0)
    status_width = max((len(moved["status"]) for moved in adopted), default=0)
    for moved in adopted:
        columns = (moved["claim"].ljust(id_width), moved["status"].ljust(status_width), _moved(moved))
        yield "  ".join(filter(None, columns))
    yield from _left_over(done)

    results = plural(sum(len(moved["results"]) for moved in adopted), "result")
    claims = plural(sum(bool(moved["results"]) for moved in adopted), "claim")
    left = f"{len(done['left_over']):,} left over"
    yield ""
    if done["dry_run"]:
        yield f"would adopt {results} for {claims}, with {left}; nothing was written"
        return
    yield f"adopted {results} for {claims}, with {left}"
    if statuses := Counter(moved["status"] for moved in adopted):
        yield ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
        yield "next: read the new checks, say  expect: failed  where a claim did not hold, then  ara gate"
