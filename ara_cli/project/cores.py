"""Spreads the work on a large project over this machine's cores."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_MOST_CORES = 8  # a login node is shared with other people


def _answer(work: Callable[[Sequence[Item]], Answer], share: Sequence[Item], pipe: Any) -> None:
    try:
        pipe.send(work(share))
    except BaseException:  # the parent then does this share itself, and meets the error there
        pipe.close()


def in_shares(items: Sequence[Item], work: Callable[[Sequence[Item]], Answer], fewest: int) -> list[Answer]:
    """The answer for each share of the items. Forks inherit all that this process has loaded.

    For a share of under `fewest` items, a fork costs more than it saves.
    """
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" and threading.active_count() == 1 else 1
    count = min(cores, _MOST_CORES, len(items) // fewest)
    if count < 2:
        return [work(items)]
    from multiprocessing import get_context

    forks, others = get_context("fork"), []
    for share in (items[index::count] for index in range(1, count)):
        ours, theirs = forks.Pipe(duplex=False)
        forks.Process(target=_answer, args=(work, share, theirs), daemon=True).start()
        theirs.close()
        others.append((ours, share))
    answers = [work(items[::count])]
    for pipe, share in others:
        try:
            answers.append(pipe.recv())
        except EOFError:
            answers.append(work(share))
    return answers
