"""A seed's surroundings: its random stream, its device and its trace file."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch

TRACE_LINES = 100


def start(seed: int, device: str, *, float64: bool = False) -> torch.device:
    """Seed the CPU generator. Everything is drawn there and then moved, so all devices see the same data."""
    target = torch.device(device)
    if float64 and target.type == "mps":
        raise ValueError("this experiment needs float64, which mps does not have; use --device cpu or cuda")
    torch.default_generator.manual_seed(seed)
    return target


def write_trace(out: Path, **series: Sequence[float]) -> None:
    """Write equally long series, an entry an epoch, thinned because the file is committed."""
    epochs = list(enumerate(zip(*series.values(), strict=True), start=1))
    stride = max(1, len(epochs) // TRACE_LINES)
    with (out / "trace.jsonl").open("w", encoding="utf-8") as file:
        for epoch, values in epochs:
            if epoch == 1 or epoch == len(epochs) or epoch % stride == 0:
                rounded = {name: float(f"{value:.5g}") for name, value in zip(series, values, strict=True)}
                print(json.dumps({"epoch": epoch, **rounded}), file=file)
