"""The scalars in TensorBoard's event files, read through its own library."""

from __future__ import annotations

import os
import struct
from typing import Any, Iterator, Sequence

from .base import LogFormat, MissingLibrary, Row, Unreadable

_FRAME = 16  # bytes around each record


def _as_written(value: float) -> float:
    """Events hold 32 bits, in which 0.9 is 0.899999976. That must not miss `min: 0.9`."""
    stored = struct.pack("f", value)
    for digits in (6, 7, 8):
        short = float(f"{value:.{digits}g}")
        if abs(short) < 3.4e38 and struct.pack("f", short) == stored:
            return short
    return value


def _scalar(value: Any) -> float | None:
    if value.HasField("simple_value"):
        return _as_written(value.simple_value)
    if not value.HasField("tensor") or value.tensor.tensor_shape.dim:
        return None
    from tensorboard.util.tensor_util import make_ndarray

    array = make_ndarray(value.tensor)
    if array.dtype.kind not in "fiu":
        return None
    number: float = array.item()
    return _as_written(number) if array.dtype.name == "float32" else number


def _events(path: str) -> Iterator[Any]:
    try:
        from tensorboard.backend.event_processing.event_file_loader import RawEventFileLoader
        from tensorboard.compat.proto.event_pb2 import Event
    except ImportError:
        raise MissingLibrary("TensorBoard events", "tensorboard") from None

    size = 0
    for record in RawEventFileLoader(path).Load():
        size += len(record) + _FRAME
        yield Event.FromString(record)
    if size != os.path.getsize(path):  # the library stops at the damage, and says nothing
        raise Unreadable(f"{os.path.basename(path)} is cut short or damaged; close the writer at the end")


def _rows(paths: Sequence[str]) -> Iterator[Row]:
    """In the order of writing. Scalars that follow each other at one step are one row."""
    step = 0
    scalars: Row = {}
    for path in sorted(paths):  # their names begin with the time
        for event in _events(path):
            for value in event.summary.value:
                number = _scalar(value)
                if number is None:
                    continue
                if scalars and (event.step != step or value.tag in scalars):
                    yield {"step": step, **scalars}
                    scalars = {}
                step, scalars[value.tag] = event.step, number
    if scalars:
        yield {"step": step, **scalars}


def is_events(name: str) -> bool:
    return "tfevents" in os.path.basename(name)


FORMAT = LogFormat("TensorBoard events", lambda name, _: is_events(name), _rows, "tensorboard", True)
