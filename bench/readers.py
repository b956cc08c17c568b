"""Times each reader of results, on a small log and on a large one:  python -m bench.readers [ROWS]"""

import json
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from ara_cli.portable.formats import table
from ara_cli.portable.formats.log import Content
from ara_cli.readers.result import of_content

Row = dict[str, float]


def _rows(count: int) -> Iterator[Row]:
    draw = random.Random(0).random
    for step in range(count):
        yield {"step": step, "loss": round(draw(), 6), "acc": round(draw(), 6), "lr": 0.001}


def _write_lines(path: Path, count: int, line: Callable[[Row], str], header: str = "") -> None:
    with path.open("w") as file:
        file.write(header)
        file.writelines(line(row) + "\n" for row in _rows(count))


def _write_events(path: Path, count: int) -> None:
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    with path.open("wb") as file:
        writer = RecordWriter(file)
        for row in _rows(count):
            event = Event(step=int(row["step"]))
            event.summary.value.add(tag="acc", simple_value=row["acc"])
            writer.write(event.SerializeToString())


def _write(name: str, path: Path, count: int) -> None:
    if name == "log.csv":
        _write_lines(path, count, lambda row: ",".join(map(str, row.values())), "step,loss,acc,lr\n")
    elif name == "log.jsonl":
        _write_lines(path, count, json.dumps)
    elif name == "stdout, JSON":
        _write_lines(path, count, lambda row: f"train: {json.dumps(row)}")
    elif name == "stdout, dicts":
        _write_lines(path, count, str)
    elif name == "pattern":
        _write_lines(path, count, lambda row: f"step {row['step']} acc: {row['acc']}")
    elif name == "events.tfevents":
        _write_events(path, count)
    else:
        path.write_text(json.dumps({"acc": 0.9, "history": list(_rows(count))}))


def _read(name: str, path: Path) -> Content:
    if name.startswith("stdout"):
        return table.read_printed(str(path), None)
    if name == "pattern":
        return table.read_printed(str(path), r"acc: (?P<acc>\S+)")
    return table.read_files(name, [str(path)])


def _measure(name: str, path: Path) -> str:
    """In a process of its own, so that the peak of memory is this reader's."""
    times = [time.process_time()]
    result = of_content(_read(name, path))
    for metric in ("", "acc", "max(history[*].acc)"):
        if metric:
            result.value(metric)
        times.append(time.process_time())
    seconds = " | ".join(f"{times[step + 1] - times[step]:.4f}" for step in range(3))
    return f"{seconds} | {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}"


def main(large: int) -> None:
    print("| Format | Rows | MB | Read, s | Last value, s | Path over history, s | Peak MB |")
    names = (
        "summary.json",
        "log.csv",
        "log.jsonl",
        "stdout, JSON",
        "stdout, dicts",
        "pattern",
        "events.tfevents",
    )
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name in names:
            for count in (100, large):
                path = Path(folder, "input")
                pool.submit(_write, name, path, count).result()
                measured = pool.submit(_measure, name, path).result()
                print(f"| {name} | {count:,} | {path.stat().st_size / 1e6:.1f} | {measured} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
