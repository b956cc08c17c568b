"""The training loop, its optimisers and its trace."""

import json
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import pytest
import torch

from ara_cli.probes.treeheap.optimisers import adam, gradient_descent
from ara_cli.probes.treeheap.runtime import write_trace
from ara_cli.probes.treeheap.training import train


@pytest.mark.parametrize("anneal", [False, True])
@pytest.mark.parametrize(("ours", "theirs"), [(adam, torch.optim.Adam), (gradient_descent, torch.optim.SGD)])
def test_training_agrees_with_torch_optim(ours, theirs, anneal):
    model = torch.nn.Linear(5, 3)
    twin = deepcopy(model)
    batches = torch.randn(4, 16, 5)

    def loss_of(layer, batch):
        # The second term has a gradient whose strides are not those of the weight.
        return (layer(batch) - 1).square().mean() + (layer.weight.T @ batch[:3]).sin().mean()

    losses = train(
        model.parameters(), lambda batch: loss_of(model, batch), lambda: batches,
        epochs=10, rate=0.02, optimiser=ours, anneal=anneal,
    )  # fmt: skip

    optimiser, expected = theirs(twin.parameters(), lr=0.02), []
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0 if anneal else 1.0, total_iters=10)
    for _ in range(10):
        expected.append(0.0)
        for batch in batches:
            optimiser.zero_grad()
            loss = loss_of(twin, batch)
            loss.backward()
            optimiser.step()
            expected[-1] += loss.item() / len(batches)
        schedule.step()
    torch.testing.assert_close(model.state_dict(), twin.state_dict())
    assert losses == pytest.approx(expected, abs=1e-5)


def test_training_imports_neither_the_compiler_stack_nor_the_rest_of_ara(tmp_path):
    script = f"""
import pathlib, sys
from ara_cli.probes.echo_inverse_gate import run
run(1, "cpu", pathlib.Path({str(tmp_path)!r}), "flag", 1, 0.02, 2.0, 0.02, 16, 0.5, False)
print([name for name in ("torch._dynamo", "sympy", "pydantic", "ara_cli.errors") if name in sys.modules])
"""
    root = Path(__file__).parents[2]
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=root, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "[]"


def test_a_long_trace_is_thinned_but_keeps_both_ends(tmp_path):
    write_trace(tmp_path, loss=[float(step) for step in range(1001)], other=[0.5] * 1001)
    lines = [json.loads(line) for line in (tmp_path / "trace.jsonl").read_text().splitlines()]
    assert lines[0] == {"epoch": 1, "loss": 0, "other": 0.5}
    assert lines[-1] == {"epoch": 1001, "loss": 1000, "other": 0.5}
    assert len(lines) < 110
