"""Ctrl-C as a request to wind up."""

import contextlib
import signal
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def deferred(wind_up: Callable[[], None]) -> Iterator[None]:
    """The first interrupt calls `wind_up`, and is raised only once the block has ended.

    Otherwise it could strike while a lock is half taken, and winding up would wait for that lock for ever.
    A second interrupt is raised at once.
    """
    usual = signal.default_int_handler
    numbers = [number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) is usual]
    was_interrupted = False

    def restore() -> None:
        for number in numbers:
            signal.signal(number, usual)

    def on_interrupt(*_: object) -> None:
        nonlocal was_interrupted
        was_interrupted = True
        restore()
        wind_up()

    for number in numbers:
        signal.signal(number, on_interrupt)
    try:
        yield
    finally:
        restore()
    if was_interrupted:
        raise KeyboardInterrupt
